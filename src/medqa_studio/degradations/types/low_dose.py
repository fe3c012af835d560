"""Low-dose CT: each ray's photon count is Poisson, about a mean given by Beer and Lambert's law.

The error in the sinogram is reconstructed by filtered back-projection and added to the picture, which therefore keeps
its sharpness. Rays through the most tissue count fewest photons, so the mottle is strongest in the middle and streaks
along the body's long axis.
"""

import math

import numpy as np

from medqa_studio.degradations.pixels import Floats, Picture
from medqa_studio.degradations.settings import Inputs
from medqa_studio.degradations.tomography import WATER, Scan, rescan

_VIEWS = 360
_WHITE_ATTENUATION = 10  # along the longer side: mid-grey then weakens a ray as about 25 cm of water does
_MOST_ATTENUATION = 6  # a scanner raises its tube current for a larger body
_MATRIX = 512  # the usual scanner's, for which the photon count is given
_WATER_PER_MM = 0.019
_USUAL_FIELD_MM = 400
_PAST_BOWTIE = 0.7  # a scanner's filter evens out the rest of the differences between rays
_LEAST_OWN_NOISE, _MOST_OWN_NOISE = 5, 25  # HU, of a diagnostic scan


def apply(picture: Picture, settings: Inputs) -> Picture:
    def artifact(plane: Floats) -> Floats:
        scan = Scan(plane.shape, np.linspace(0, np.pi, _VIEWS, endpoint=False))
        size = max(plane.shape)
        sinogram = scan.project(plane)
        per_grey = _WHITE_ATTENUATION / (255 * size)
        current = max(1, float(np.exp(per_grey * sinogram.max() - _MOST_ATTENUATION)))
        # Finer pixels need more photons for the same noise, and a narrower ray holds fewer.
        photons = 1000 * settings["photons"] * current * max(size / _MATRIX, 0.1) ** 2 * scan.pitch
        expected = photons * np.exp(-per_grey * sinogram)
        return scan.reconstruct(np.log(expected / _counts(expected, settings.noise())) / per_grey)

    return rescan(picture, artifact, _MATRIX)


def apply_to_hounsfield(values: Floats, settings: Inputs) -> Floats:
    """Adds the noise that the scan would have had at a share of its own dose, so that the total goes as 1/√dose.

    The attenuation along each ray gives the noise its pattern, and the noise that the scan already has its strength."""
    field_mm = settings.scale.pixel_mm * max(values.shape) if settings.scale.pixel_mm else _USUAL_FIELD_MM
    # Pixels of over a millimetre average noise away, and there anatomy would pass for it.
    most = _MOST_OWN_NOISE / max(settings.scale.pixel_mm or 1, 1)

    def artifact(plane: Floats) -> Floats:
        scan = Scan(plane.shape, np.linspace(0, np.pi, _VIEWS, endpoint=False))
        attenuation = scan.project(plane) * (_WATER_PER_MM * field_mm / max(plane.shape) / WATER)
        deviation = np.exp(_PAST_BOWTIE * (attenuation - attenuation.max()) / 2) / np.sqrt(scan.pitch)
        pattern = scan.reconstruct(deviation * settings.noise().standard_normal(deviation.shape, np.float32))
        own = min(max(_noise_in_tissue(plane, plane), _LEAST_OWN_NOISE), most)
        added = own * math.sqrt(100 / settings["dose"] - 1)
        return pattern * (added / (_noise_in_tissue(pattern, plane) or math.inf))

    return rescan(values, artifact, _MATRIX)


def _noise_in_tissue(layer: Floats, plane: Floats) -> float:
    """Returns a layer's deviation where the plane shows soft tissue, by a median that edges hardly sway."""
    corners = [np.s_[:-2, :-2], np.s_[2:, 2:], np.s_[:-2, 2:], np.s_[2:, :-2]]
    twist = layer[corners[0]] + layer[corners[1]] - layer[corners[2]] - layer[corners[3]]
    is_tissue = np.logical_and.reduce([abs(plane[corner] - WATER) < 250 for corner in corners])
    sample = twist[is_tissue] if is_tissue.any() else twist
    return float(np.median(abs(sample))) * 1.4826 / 2 if sample.size else 0.0


def _counts(expected: Floats, random: np.random.Generator) -> Floats:
    """Poisson counts by the Cornish-Fisher expansion, with which a ray has the same luck at every dose."""
    luck = random.standard_normal(expected.shape, np.float32)
    counts = np.rint(expected + np.sqrt(expected) * luck + (luck * luck - 1) / 6)
    return np.asarray(np.maximum(counts, 0.5))  # the logarithm needs more than none
