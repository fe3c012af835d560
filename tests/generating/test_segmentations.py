import shutil
import struct
from itertools import permutations

import imagecodecs
import nibabel as nib
import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom.encaps import encapsulate
from scipy import ndimage
from skimage.draw import polygon2mask

from medqa_studio import Project
from medqa_studio.cli import main
from medqa_studio.domain.errors import InputError
from medqa_studio.domain.images import Region
from medqa_studio.imaging.outlines import edges_of
from medqa_studio.imaging.voxels import Voxels, runs_by_label
from medqa_studio.project import workflows_of
from medqa_studio.store.queries.annotations import every_structure_decision
from medqa_studio.workflows.backups.recovery import recover

from support.segmented import AFFINE, NAMES, as_shown, label_map, pictured, save_nifti, save_scan, scanned, voxels_of


@pytest.fixture
def bare(tmp_path):
    project, workflows = scanned(tmp_path, segmented=False)
    with project:
        yield workflows


def is_the_label_map(found):
    return found.keys() == set(NAMES.values()) and all(
        np.array_equal(found[name], as_shown(label_map()) == number) for number, name in NAMES.items()
    )


def test_a_label_map_in_any_orientation_gives_the_same_voxels(bare, tmp_path):
    for count, axes in enumerate(permutations(range(3))):
        signs = [1 if (count + 1) >> bit & 1 else -1 for bit in range(3)]
        turned = nib.Nifti1Image(label_map().astype(np.float32), AFFINE).as_reoriented(np.c_[axes, signs])
        nib.save(turned, tmp_path / "turned.nii")
        summary = bare.segmentations.import_paths([tmp_path / "turned.nii"], names=tmp_path / "names.json")
        assert summary.added["structure"] == (0 if count else 5)
        assert is_the_label_map(voxels_of(bare))


def test_itk_snaps_label_descriptions_name_the_structures(bare, tmp_path):
    lines = ["########", "# ITK-SnAP Label Description File", '    0   0  0  0    0  0  0  "Clear Label"']
    lines += [f'{number:5} 255  0  0  0.5  1  1  "{name}"' for number, name in NAMES.items()]
    (names := tmp_path / "labels.txt").write_text("\n".join(lines), newline="\r\n")
    nib.save(nib.Nifti1Image(label_map(), AFFINE), tmp_path / "drawn.nii")
    bare.segmentations.import_paths([tmp_path / "drawn.nii"], names=names)
    assert is_the_label_map(voxels_of(bare))
    names.write_text("\n".join(lines)[:-3])
    with pytest.raises(InputError, match="line 8: an ITK-SNAP label needs"):
        bare.segmentations.import_paths([tmp_path / "drawn.nii"], names=names)


def test_a_cropped_label_map_is_put_in_its_place(bare, tmp_path):
    nib.save(nib.Nifti1Image(label_map(), AFFINE).slicer[5:30, 2:25, 1:14], tmp_path / "part.nii")
    bare.segmentations.import_paths([tmp_path / "part.nii"], names=tmp_path / "names.json")
    assert np.array_equal(voxels_of(bare)["kidney_left"][1:14], as_shown(label_map())[1:14] == 3)
    assert bare.annotations.structures(bare.library.all_images()[0])[0].covered == range(1, 14)


@pytest.mark.parametrize(
    ("place", "change", "cause"),
    [
        ((2, 3), 500, "elsewhere"),
        ((0, 3), 1, "between"),
        ((0, 3), 6, "shifted"),
        ((0, 0), 1, "pixels are"),
        ((0, 1), 0.3, "tilted"),
    ],
)
def test_one_that_fits_no_scan_is_refused_with_the_reason(bare, tmp_path, place, change, cause):
    affine = AFFINE.copy()
    affine[place] += change
    with pytest.raises(InputError, match=f"other.nii: it fits no image.*ct.nii.*{cause}"):
        bare.segmentations.import_paths([save_nifti(tmp_path / "other.nii", label_map(), affine)])
    assert not bare.annotations.exist()


def test_one_that_fits_several_needs_its_image_named(bare, tmp_path):
    bare.importing.import_paths([save_scan(tmp_path / "later.nii", seed=1)])
    paths = [save_nifti(tmp_path / "organs.nii", label_map())]
    with pytest.raises(InputError, match="fits 2 images"):
        bare.segmentations.import_paths(paths)
    bare.segmentations.import_paths(paths, "later.nii")
    assert [len(bare.annotations.structures(image)) for image in bare.library.all_images()] == [0, 5]


def test_in_a_folder_binary_maps_are_tied_and_never_become_images(tmp_path):
    save_scan(tmp_path / "case" / "ct.nii.gz")
    for number, name in {**NAMES, 9: "brain"}.items():
        save_nifti(tmp_path / "case" / "a" / f"{name}.nii.gz", (label_map() == number).astype(np.uint8))
    with Project(tmp_path / "p.medqa", "lead", create=True) as project:
        assert "Added 1 image and 5 structures" in project.import_paths(tmp_path / "case")
        assert is_the_label_map(voxels_of(workflows_of(project)))


@pytest.mark.parametrize("is_a_layer", [False, True])
def test_a_png_beside_its_picture_is_tied_to_it(tmp_path, is_a_layer):
    project, workflows = pictured(tmp_path, 2)
    mask = np.zeros((64, 96), np.uint8)
    mask[10:20, 30:50] = 255
    red_layer = np.dstack([np.full((64, 96, 3), (255, 0, 0), np.uint8), mask])
    Image.fromarray(red_layer if is_a_layer else mask).save(tmp_path / "images" / "1_mask.png")
    with project:
        assert "Added 1 structure." in project.import_paths(tmp_path / "images")
        assert np.array_equal(*voxels_of(workflows, workflows.library.all_images()[1]).values(), [mask > 0])


def test_a_free_text_name_is_a_label_until_it_is_confirmed(bare, tmp_path):
    image = nib.Nifti1Image(label_map(), AFFINE)
    names = {1: "liver", 2: "PLANTED lesion", 3: "omentum"}
    table = "".join(f'<Label Key="{key}" Red="1"><![CDATA[{name}]]></Label>' for key, name in names.items())
    image.header.extensions.append(nib.nifti1.Nifti1Extension(0, table.encode()))
    nib.save(image, tmp_path / "named.nii")
    bare.segmentations.import_paths([tmp_path / "named.nii"])
    listed = {name.source: name for name in bare.annotations.names()}
    assert [source for source, name in listed.items() if not name.structures] == ["liver"]
    bare.annotations.set_words({listed["omentum"]: "omentum", listed["PLANTED lesion"]: "splenic cyst"})
    bare.privacy.relabel()
    assert b"PLANTED" not in bare.path.read_bytes()
    assert set(voxels_of(bare)) == {"liver", "splenic cyst", "omentum", "structure 4", "structure 5"}


def test_a_mask_erases_the_voxels_under_it_and_a_purge_all_of_them(tmp_path):
    project, workflows = scanned(tmp_path)
    image, expected = workflows.library.all_images()[0], as_shown(label_map()) == 1
    before = {stored.number: stored.runs for _, stored in every_structure_decision(workflows._store.file, image.id)}
    copy = shutil.copy(project.path, tmp_path / "copy.medqa")
    workflows.privacy.mask(image.id, [Region(10, 8, 20, 14)], clears=False)
    expected[:, 8:14, 10:20] = False
    assert np.array_equal(voxels_of(workflows)["liver"], expected)
    assert main(["merge", str(project.path), str(copy)]) == 0
    assert before[1][-60:].encode() not in project.path.read_bytes()
    assert np.array_equal(voxels_of(workflows)["liver"], expected)
    assert b"kidney_left" in project.path.read_bytes()
    workflows.privacy.purge([image.id])
    assert b"kidney_left" not in project.path.read_bytes()
    assert not every_structure_decision(workflows._store.file, image.id)
    project.close()


def test_a_backup_has_the_structures_until_their_image_is_purged(tmp_path):
    project, workflows = scanned(tmp_path)
    with project:
        backup = workflows.backups.keep()
        recover(tmp_path / "restored.medqa", backup, pixels_from=[project.path])
        with Project(tmp_path / "restored.medqa") as restored:
            assert is_the_label_map(voxels_of(workflows_of(restored)))
        workflows.privacy.purge(workflows.library.image_ids())
        assert not any(b"kidney_left" in each.path.read_bytes() for each in workflows.backups.list())


def test_runs_agree_with_plain_arrays():
    flags = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(9, 14, 17)), 1.5) > 0.03
    runs = [runs for index, plane in enumerate(flags) for _, runs in runs_by_label(plane, index)]
    voxels = Voxels.decoded(flags.shape, Voxels.joined(flags.shape, [*runs[::-1], *runs]).encoded())
    for axes in permutations(range(3)):
        turned = flags.transpose(axes)[::-1, :, ::-1]
        assert voxels.areas_across(axes[0])[::-1].tolist() == turned.sum(axis=(1, 2)).tolist()
        for index, plane in enumerate(turned):
            if section := voxels.cut(axes, (-1, 1, -1), index):
                assert np.array_equal(section.flags(Region(0, 0, *plane.shape[::-1])), plane)
                assert section.is_one_piece() == (ndimage.label(plane)[1] == 1)
                rim = sum(np.count_nonzero(np.diff(np.pad(plane, 1), axis=axis)) for axis in (0, 1))
                assert np.abs(edges_of(section)[:, 2:] - edges_of(section)[:, :2]).sum() == rim
                points = np.argwhere(plane) * (2, 1)
                furthest = np.linalg.norm(points[:, None] - points, axis=2).max()
                assert 0.99 <= section.longest_diameter((2, 1)) - furthest <= 2.01
            assert bool(section) == plane.any()


@pytest.mark.parametrize("compressed", [False, True])
def test_dicom_seg_with_overlaps_matches_pydicom(shared_data, tmp_path, compressed):
    folder = shared_data / "department" / "dicom-seg"
    seg = pydicom.dcmread(folder / "partial_overlaps.dcm")
    frames = seg.pixel_array
    if compressed:
        seg.BitsAllocated, seg.BitsStored, seg.HighBit = 8, 8, 7
        seg.SegmentationType, seg.MaximumFractionalValue, seg.PixelData = "FRACTIONAL", 255, (frames * 255).tobytes()
        seg.compress(pydicom.uid.RLELossless)
    seg.save_as(tmp_path / "seg.dcm")
    with Project(tmp_path / "p.medqa", "lead", create=True) as project:
        project.import_paths(folder / "ct-3slice", tmp_path / "seg.dcm")
        found = voxels_of(workflows_of(project))
    assert sum(voxels.sum() for voxels in found.values()) == frames.sum()
    for frame, groups in zip(frames, seg.PerFrameFunctionalGroupsSequence, strict=True):
        name = seg.SegmentSequence[groups.SegmentIdentificationSequence[0].ReferencedSegmentNumber - 1].SegmentLabel
        index = round(groups.PlanePositionSequence[0].ImagePositionPatient[2] + 128.69)
        assert np.array_equal(found[name][index], frame)


def test_rtstruct_matches_scikit_image_and_goes_to_its_own_scan(shared_data, tmp_path):
    folder = shared_data / "department"
    with Project(tmp_path / "p.medqa", "lead", create=True) as project:
        project.import_paths(folder / "ct" / "ct.nii.gz")
        with pytest.raises(InputError, match="fits no image"):
            workflows_of(project).segmentations.import_paths([folder / "rtstruct" / "rtss.dcm"])
        project.import_paths(folder / "rtstruct")
        found = voxels_of(workflows_of(project))
    expected = np.zeros((512, 512), bool)
    body = pydicom.dcmread(folder / "rtstruct" / "rtss.dcm", force=True).ROIContourSequence[0]
    for points in (np.reshape(contour.ContourData, (-1, 3)) for contour in body.ContourSequence):
        if points[0, 2] > 168:
            expected ^= polygon2mask((512, 512), (points[:, 1::-1] - (-524, -275)) / 1.074219)
    assert expected.sum() > 5000
    assert (found["BODY"][0] != expected).sum() <= 3


@pytest.mark.parametrize("packed", [False, True])
def test_one_bit_frames_in_rle_are_read_however_they_are_packed(shared_data, tmp_path, packed):
    folder = shared_data / "department" / "dicom-seg"
    seg = pydicom.dcmread(folder / "liver.dcm")
    frames = seg.pixel_array.copy()
    plain = [(np.packbits(frame, bitorder="little") if packed else frame).tobytes() for frame in frames]
    seg.PixelData = encapsulate([struct.pack("<2I56x", 1, 64) + imagecodecs.packbits_encode(each) for each in plain])
    seg["PixelData"].is_undefined_length, seg.file_meta.TransferSyntaxUID = True, pydicom.uid.RLELossless
    seg.save_as(tmp_path / "seg.dcm")
    with Project(tmp_path / "p.medqa", "lead", create=True) as project:
        project.import_paths(folder / "ct-3slice", tmp_path / "seg.dcm")
        assert np.array_equal(voxels_of(workflows_of(project))["Liver"], frames)
