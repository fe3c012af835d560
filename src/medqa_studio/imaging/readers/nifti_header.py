"""What a NIfTI header says: where the voxels are, how they are stored, and how they lie in the patient."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from nibabel.nifti1 import Nifti1Header
from nibabel.nifti2 import Nifti2Header
from numpy.typing import NDArray

from medqa_studio.domain.images import Tone
from medqa_studio.imaging.geometry import nearest_axes
from medqa_studio.imaging.readers.kinds import nifti_version, open_content
from medqa_studio.imaging.readers.refusals import Unreadable

# The directions of rising slice, row and column in the patient (+x left, +y posterior, +z head).
_AXIAL = ((0, 0, 1), (0, 1, 0), (1, 0, 0))
_CORONAL = ((0, 1, 0), (0, 0, -1), (1, 0, 0))
_SAGITTAL = ((-1, 0, 0), (0, 0, -1), (0, 1, 0))
_MM_IN_UNIT = {1: 1000.0, 3: 0.001}  # metres and microns; files that name no unit mean mm
_CIFTI_INTENTS = range(3000, 3100)


@dataclass(frozen=True)
class Placement:
    """How a stored volume, indexed slowest axis first, becomes slices, rows and columns."""

    axes: tuple[int, ...]
    signs: tuple[int, ...]
    steps: NDArray[np.float64]  # mm in the patient from one slice, row and column to the next


def read_fields(path: Path) -> Any:
    with open_content(path) as stream:
        head = stream.read(Nifti2Header.sizeof_hdr)
    header_type: Any = Nifti1Header if nifti_version(head) == 1 else Nifti2Header
    if len(head) < header_type.sizeof_hdr:
        raise Unreadable("the file is cut short within its header")
    fields = header_type(head[: header_type.sizeof_hdr], check=False)
    if int(fields["intent_code"]) in _CIFTI_INTENTS:
        raise Unreadable("a CIFTI matrix of brain surface data, not a picture")
    return fields


def shape_of(fields: Any) -> tuple[tuple[int, ...], int]:
    """Returns a volume's size, slowest axis first, and the number of volumes in all further dimensions."""
    count, *sizes = map(int, fields["dim"])
    if not 1 <= count <= 7 or min(sizes[:count]) < 1:
        raise Unreadable("the header gives the picture no size")
    sizes = [*sizes[:count], 1, 1]
    return (sizes[2], sizes[1], sizes[0]), math.prod(sizes[3:])


def voxel_type(fields: Any) -> np.dtype[Any]:
    code = int(fields["datatype"])
    if code not in (2, 4, 8, 16, 32, 64, 128, 256, 512, 768, 1024, 1280, 1792, 2304):
        raise Unreadable(f"voxels of NIfTI data type {code} are not read")
    dtype: np.dtype[Any] = fields.get_data_dtype()
    return dtype


def scaling(fields: Any) -> Tone:
    slope, intercept = float(fields["scl_slope"]), float(fields["scl_inter"])
    if not slope or not math.isfinite(slope):
        return Tone()
    return Tone(slope, intercept if math.isfinite(intercept) else 0.0)


def locate_voxels(path: Path, fields: Any) -> tuple[Path, int]:
    offset = int(fields["vox_offset"])
    if b"+" in fields["magic"].item():
        return path, max(offset, fields.single_vox_offset)
    stem = Path(path.name.removesuffix(".gz")).stem
    for suffix in (".img", ".img.gz", ".IMG"):
        if (voxel_file := path.with_name(stem + suffix)).is_file():
            return voxel_file, max(offset, 0)
    raise Unreadable("a NIfTI header whose .img file of voxels is missing")


def affine_of(fields: Any) -> NDArray[np.float64]:
    """Returns the mm in the patient of a step along each stored axis, fastest first, and then of the first voxel."""
    if fields["sform_code"] > 0:
        affine = fields.get_sform()
    else:
        fields = fields.copy()
        sizes = np.abs(fields["pixdim"][1:4])
        fields["pixdim"][:4] = [-1 if fields["pixdim"][0] < 0 else 1, *np.where(sizes > 0, sizes, 1)]
        affine = fields.get_qform()
    return np.asarray(affine[:3].T * (-1, -1, 1) * _mm_in_unit(fields), np.float64)


def _mm_in_unit(fields: Any) -> float:
    return _MM_IN_UNIT.get(int(fields["xyzt_units"]) & 7, 1.0)


def stored_steps(fields: Any) -> NDArray[np.float64]:
    """Returns a row for each stored axis, slowest first."""
    steps = affine_of(fields)[2::-1]
    if not steps[0].any() and shape_of(fields)[0][0] == 1:  # a lone slice needs no thickness
        steps[0] = np.cross(steps[2], steps[1]) / _mm_in_unit(fields)
    if not np.isfinite(steps).all() or np.linalg.matrix_rank(steps) < 3:
        raise Unreadable("the header's orientation matrix is damaged")
    return steps


def placement_of(fields: Any, shape: tuple[int, ...]) -> Placement:
    steps = stored_steps(fields)
    directions = steps / np.linalg.norm(steps, axis=1, keepdims=True)
    # A lone slice stays in its plane: its axial cuts would be single lines.
    across = int(np.abs(directions[shape.index(1)]).argmax()) if shape.count(1) == 1 else 2
    axes, signs = nearest_axes(np.array((_SAGITTAL, _CORONAL, _AXIAL)[across]), directions)
    return Placement(axes, signs, steps[list(axes)] * np.array(signs)[:, None])
