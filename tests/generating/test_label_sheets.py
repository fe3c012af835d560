import shutil

import pytest
from PIL import Image

from medqa_studio.cli import main
from medqa_studio.domain.annotations import FindingBox, ImageFindings
from medqa_studio.domain.errors import InputError
from medqa_studio.domain.wording import is_anatomy, words_for

from support.projects import picture
from support.segmented import pictured


@pytest.fixture
def imported(tmp_path):
    project, workflows = pictured(tmp_path)

    def read(text, **named):
        (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
        read.summary = workflows.labels.import_sheet(tmp_path / "sheet.csv", **named)
        return {image.label: workflows.annotations.findings(image.id) for image in workflows.library.all_images()}

    read.workflows = workflows
    with project:
        yield read


def test_a_list_of_findings_rules_out_the_others_but_a_blank_or_a_doubt_does_not(imported):
    found = imported("Image Index,Finding Labels\n0.png,Effusion|Mass\n1,No Finding\n2.png,\n3.png,mass?\nx.png,Edema")
    assert found["0.png"] == ImageFindings(("Effusion", "Mass"), ("Edema",))
    assert found["1.png"] == ImageFindings((), ("Edema", "Effusion", "Mass"))
    assert found["2.png"] == ImageFindings()
    assert found["3.png"] == ImageFindings((), ("Edema", "Effusion"), ("Mass",))
    assert "1 row whose image is not in the project, such as x.png in row 6" in "".join(imported.summary.notes)


def test_in_a_column_for_each_uncertain_and_blank_never_become_no(imported):
    head = "Path,Sex,Name,No Finding,Edema,Fracture,Grade\n"
    found = imported(head + "0.png,1,PLANTED,,1.0,-1.0,2\n1.png,0,x,1.0,,,0\n2.png,0,y,,no,Yes,1")
    assert found["0.png"] == ImageFindings(("Edema",), (), ("Fracture",))
    assert found["1.png"] == ImageFindings()
    assert found["2.png"] == ImageFindings(("Fracture",), ("Edema",))
    assert b"PLANTED" not in imported.workflows.path.read_bytes()


@pytest.mark.parametrize("cell", ["No evidence of mass", "Mass excluded", "Mass: no", "without mass", "NAD", "Nil"])
def test_a_denial_is_no_finding_of_its_own(imported, cell):
    found = imported(f"image,findings\n0,Mass\n1,{cell}")
    assert (found["0.png"], found["1.png"]) == (ImageFindings(("Mass",)), ImageFindings((), ("Mass",)))


def test_what_a_denial_may_reach_is_not_present(imported):
    found = imported('image,findings\n0,"No mass, edema or hernia"\n1,"No mass; edema"\n2,"No mass, edema"')
    assert found["0.png"] == ImageFindings((), ("mass",), ("edema", "hernia"))
    assert found["1.png"].present == ("edema",)
    assert found["2.png"] == ImageFindings((), ("mass",), ("edema",))


@pytest.mark.parametrize("marks", ["✓ ✗", "✔\ufe0f X", "Ja Nein", "oui non", "Sí no", "x 0"])
def test_ticks_crosses_and_other_languages_say_yes_and_no(imported, marks):
    yes, no = marks.split()
    found = imported(f"image,Mass,Edema\n0,{yes},{no}\n1,{no},{no}")
    assert (found["0.png"], found["1.png"]) == (
        ImageFindings(("Mass",), ("Edema",)),
        ImageFindings((), ("Edema", "Mass")),
    )


@pytest.mark.parametrize("marks", ["✗,", "x,✓"])
def test_a_cross_that_may_mean_either_is_uncertain(imported, marks):
    assert imported(f"image,Mass,Edema\n0,{marks}")["0.png"].uncertain == ("Mass",)
    assert f'"{marks[0]}" counted as uncertain.' in imported.summary.notes


def test_a_diagnosis_rules_out_the_other_diagnoses(imported):
    found = imported('image_id,dx\n0,"melanoma, invasive"\n1,nevus\n2,unknown')
    assert found["0.png"] == ImageFindings(("melanoma, invasive",), ("nevus",))
    assert found["2.png"] == ImageFindings()


def test_a_patients_history_is_no_finding_unless_it_is_chosen(imported):
    found = imported("image,Mass,Diabetic,Inpatient,Diabetic retinopathy\n0,Y,Y,N,N")
    assert found["0.png"] == ImageFindings(("Mass",), ("Diabetic retinopathy",))


def test_boxes_say_only_what_is_present_and_add_to_an_earlier_sheet(imported):
    imported("image,findings\n0.png,Mass|Edema\n1.png,Hernia")
    found = imported("Image Index,Finding Label,Bbox [x,y,w,h],,,\n0.png,Mass,24,16,24,32\n1.png,Edema,900,1,5,5")
    box = FindingBox("Mass", 0.25, 0.25, 0.5, 0.75)
    assert found["0.png"] == ImageFindings(("Edema", "Mass"), ("Hernia",), (), (box,))
    assert "does not lie within" in imported.summary.skipped[0].cause


def test_a_row_for_each_finding_says_whether_it_is_present(imported):
    found = imported("image,finding,present\n0,Mass,1\n0,Edema,0\n1,Mass,\n1,Edema,-1\n2,Mass,yes\n3,No Finding,0")
    assert found["0.png"] == ImageFindings(("Mass",), ("Edema",))
    assert found["1.png"] == ImageFindings(uncertain=("Edema",))
    assert found["2.png"] == ImageFindings(("Mass",))
    assert found["3.png"] == ImageFindings()


def test_rows_that_disagree_make_a_finding_uncertain(imported):
    assert imported("image,Mass\n0.png,1\n0.png,0")["0.png"] == ImageFindings(uncertain=("Mass",))


@pytest.mark.parametrize("column", ["Hospital No.", "NHS number", "Patient name"])
def test_a_hospitals_own_column_groups_the_patients(imported, column):
    imported(f"image,Mass,{column}\n0,1,PLANTED1\n1,0,PLANTED1\n2,0,PLANTED2")
    assert [image.patient for image in imported.workflows.library.all_images()] == [1, 1, 2, None]
    assert b"PLANTED" not in imported.workflows.path.read_bytes()


def test_patients_are_grouped_without_their_ids_and_undo_takes_all_back(imported):
    sheet, workflows = "image,Mass,Patient ID\n0.png,1,MRN98765\n1.png,0,MRN98765\n2.png,0,MRN11111", imported.workflows
    imported(sheet)
    imported(sheet)
    assert not imported.summary.added.total()
    assert [image.patient for image in workflows.library.all_images()] == [1, 1, 2, None]
    assert b"MRN98765" not in workflows.path.read_bytes()
    workflows.history.undo()
    assert not workflows.annotations.exist()
    assert {image.patient for image in workflows.library.all_images()} == {None}


def test_a_remark_that_may_identify_someone_is_no_finding(imported):
    found = imported("image,findings\n0,Mass; d/w Dr Planted\n1,Edema\n2,recalled 1961-03-04")
    assert found["0.png"] == ImageFindings(("Mass",))
    assert found["1.png"] == ImageFindings(("Edema",), ("Mass",))
    assert found["2.png"] == ImageFindings()
    assert "2 findings that may identify someone" in "".join(imported.summary.notes)
    assert b"Planted" not in imported.workflows.path.read_bytes()


def test_files_that_share_a_name_are_refused_and_then_tied_by_md5(tmp_path, capsys):
    project, workflows = pictured(tmp_path, 1)
    for number in (1, 2):
        (folder := tmp_path / "train" / f"patient0000{number}").mkdir(parents=True)
        Image.fromarray(picture(number + 10)).save(folder / "view1.png")
    project.import_paths(tmp_path / "train")
    (sheet := tmp_path / "s.csv").write_text(
        "Path,Edema\nv1/train/patient00001/view1.png,1\nv1/train/patient00002/view1.png,0"
    )
    assert main(["import-labels", str(project.path), str(sheet)]) == 1
    assert "row 2: 2 of the project's images are named view1.png" in capsys.readouterr().err
    assert not workflows.annotations.exist()
    assert main(["import-labels", str(project.path), str(sheet), "--images", str(tmp_path / "train")]) == 0
    found = [
        (image.patient, workflows.annotations.findings(image.id).present) for image in workflows.library.all_images()
    ]
    assert found == [(1, ("Edema",)), (2, ()), (None, ())]
    project.close()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image,label\n0.png,3\n1.png,2", "no column of findings"),
        (f"image,findings\n0.png,{'The heart is large. ' * 9}", "free text"),
        ("a,b\n1,0", "no column that names the image"),
        ("image,finding,x,y,w,h\n0.png,Mass,1,2,3,wide", "row 2: its box"),
    ],
)
def test_a_sheet_that_cannot_be_read_is_refused(imported, text, cause):
    with pytest.raises(InputError, match=cause):
        imported(text)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *((f"Mass {joiner} Edema", ImageFindings(("Edema", "Mass"))) for joiner in ("&", "/", "and")),
        ("Mass & Hernia", ImageFindings(("Hernia", "Mass"), ("Edema",))),
        ("Nodule / Mass", ImageFindings(("Nodule / Mass",), ("Edema",), ("Mass",))),
        ("Head & neck cyst", ImageFindings(("Head & neck cyst",), ("Edema", "Mass"))),
        ("No Mass & Edema", ImageFindings(uncertain=("Edema", "Mass"))),
    ],
)
def test_joined_findings_are_split_only_where_that_is_safe(imported, cell, expected):
    assert imported(f"image,findings\n0,{cell}\n1,Mass\n2,Edema")["0.png"] == expected


def test_a_plus_joins_two_findings(imported):
    assert imported("image,findings\n0,Mass + Edema")["0.png"].present == ("Edema", "Mass")


@pytest.mark.parametrize(
    ("text", "is_hinted"),
    [("image,findings\n0,Mass", True), ("image,Mass\n0,1", True), ("image,question,Mass\n0,Is it?,1", False)],
)
def test_import_points_a_label_sheet_to_its_own_command(tmp_path, capsys, text, is_hinted):
    (sheet := tmp_path / "sheet.csv").write_text(text)
    assert main(["import", str(tmp_path / "new.medqa"), str(sheet)]) == 1
    assert ("import-labels" in capsys.readouterr().err) == is_hinted


def test_a_merge_keeps_the_sheets_of_both_copies(imported, tmp_path):
    copy = shutil.copy(imported.workflows.path, tmp_path / "copy.medqa")
    (tmp_path / "other.csv").write_text("image,Edema,Mass\n0.png,1,0")
    assert main(["import-labels", str(copy), str(tmp_path / "other.csv")]) == 0
    imported("image,Mass,Hernia\n0.png,1,0")
    assert main(["merge", str(imported.workflows.path), str(copy)]) == 0
    assert imported("image,Mass\n1.png,1")["0.png"] == ImageFindings(("Edema",), ("Hernia",), ("Mass",))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("kidney_left", "left kidney"),
        ("Pleural_Thickening", "pleural thickening"),
        ("Lt Lung", "left lung"),
        ("Parotid_R", "right parotid"),
        ("Left-Hippocampus", "left hippocampus"),
        ("vertebrae_L1", "L1 vertebra"),
        ("rib_right_11", "right 11th rib"),
        ("lung_upper_lobe_left", "left upper lobe"),
        ("SpinalCord", "spinal cord or canal"),
        ("COVID-19", "COVID-19"),
    ],
)
def test_names_become_words(name, words):
    assert words_for(name) == words


def test_only_names_of_the_fixed_vocabulary_need_no_confirming():
    assert all(map(is_anatomy, ("Liver", "Lt Lung", "vertebrae_T12", "rib_left_7")))
    assert not any(map(is_anatomy, ("Liver PLANTED", "liver 20240101", "liver 01 02 24", "12", "")))


@pytest.mark.parametrize("column", ["findings", "diagnosis"])
@pytest.mark.parametrize("cell", ["mass or edema", "Mass vs. edema", "mass/edema"])
def test_a_choice_between_two_findings_rules_out_neither(imported, column, cell):
    found = imported(f"image,{column}\n0,Mass\n1,Edema\n2,{cell}")["2.png"]
    assert (found.absent, found.uncertain) == ((), ("Edema", "Mass"))


@pytest.mark.parametrize("cell", ["r/o mass", "Likely mass", "mass cannot be excluded", "mass (possible)"])
def test_a_reports_hedge_makes_no_finding_of_its_own(imported, cell):
    assert imported(f"image,findings\n0,Mass\n1,{cell}")["1.png"] == ImageFindings(uncertain=("Mass",))


def test_half_of_a_second_corner_does_not_spoil_a_box(imported):
    found = imported("image,finding,x,y,w,h,x2\n0.png,Mass,24,16,24,32,48")
    assert found["0.png"].boxes == (FindingBox("Mass", 0.25, 0.25, 0.5, 0.75),)
