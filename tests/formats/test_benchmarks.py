import json
import pickle
import subprocess
import sys

import pytest

from medqa_studio.domain.errors import InputError, Skipped
from medqa_studio.domain.records import Degradation, Embedded
from medqa_studio.formats.items import looks_like_items, read_items
from medqa_studio.formats.tables.degraded import degradation_named

from support.benchmarks import encoded, png, write_json, write_parquet, write_tsv

PMC_HEADER = "Figure_path,Question,Anwser,Choice A,Choice B,Choice C,Choice D,Anwser_label\n"


@pytest.fixture
def excerpt(shared_data):
    return lambda name: list(read_items(shared_data / "benchmarks" / name).records)


def held(seed, path=None):
    return {"bytes": png(seed), "path": path}


def test_slake_keeps_its_ids_types_and_cases(excerpt):
    first = excerpt("slake/test.json")[0]
    assert (first.source_id, first.split, first.patient, first.kind) == ("11934", "test", "xmlab102", "open")
    assert (first.categories, first.sub_tasks) == (("modality",), ("Modality",))
    assert first.tags == ("Lung", "vqa", "language: en")
    assert [item.source_id for item in excerpt("slake/train.json") if not item.answer] == ["1622"]


def test_pmc_vqa_keeps_the_caption_from_readers(excerpt):
    first = excerpt("pmc-vqa-v2/test_2.csv")[0]
    assert (first.source_id, first.split, first.patient, first.tags) == ("62", "test", "PMC8253867", ())
    assert first.answer == first.options[1] == "Left Anterior Descending Coronary Artery"
    assert first.extra["caption"].startswith("CT pulmonary")


def test_pmc_vqa_strips_a_letter_once_and_lists_a_row_that_contradicts_itself(saved):
    rows = "PMC1_a.jpg,What?,A non-enhanced tumor, A:A non-enhanced tumor , B: B: cyst ,,,A\n"
    rows += "PMC1_a.jpg,Which?,x,A:x,B:y,,,B\n"
    item, skipped = read_items(saved(PMC_HEADER + rows, "train.csv")).records
    assert (item.options, item.answer) == (("A non-enhanced tumor", "B: cyst"), "A non-enhanced tumor")
    assert (item.split, skipped) == ("train", Skipped("row 3", 'the answer "x" and its label B name different options'))


def test_an_omnimedvqa_answer_is_text_even_if_it_is_a_letter(tmp_path):
    row = {"dataset": "Blood", "question_id": "Blood_1", "question_type": "Other", "question": "Which group?"}
    row |= {"gt_answer": "A", "image_path": "Images/1.png", "option_A": "B", "option_B": "A", "option_C": None}
    (item,) = read_items(write_json(tmp_path / "Blood.json", [{**row, "modality": "MR"}])).records
    assert (item.answer, item.options, item.modality) == ("A", ("B", "A"), "MR")
    assert (item.source_id, item.tags, item.sub_tasks) == ("Blood_1", ("Blood",), ("Other",))


def test_gmai_hides_its_category_and_has_no_test_answers(excerpt):
    first = excerpt("gmai-mmbench/GMAI-MMBench_VAL.tsv")[0]
    assert (first.answer, first.extra["category"], first.split, first.categories) == ("stomach", "stomach", "val", ())
    assert (first.tags, first.sub_tasks) == (("General Surgery", "Mask level"), ("Organ Recognition - Abdomen",))
    assert {(i.answer, i.split) for i in excerpt("gmai-mmbench/GMAI_mm_bench_TEST_part_1.tsv")} == {("", "test")}


def test_mmmu_keeps_its_pictures_in_order(excerpt):
    item = excerpt("mmmu/Pharmacy/test-00000-of-00001.parquet")[1]
    assert [picture.name for picture in item.images] == [f"test_Pharmacy_246_{n}.png" for n in (1, 2, 3, 4)]
    assert (item.answer, item.split, item.extra) == ("<image 4>", "test", {})
    assert item.tags == ("Pharmacy", "Chemical Structures", "difficulty: medium")


def test_mmmus_withheld_and_listed_answers(tmp_path):
    row = {"id": "dev_Pharmacy_1", "question": "How?", "image_1": held(1), "topic_difficulty": "Easy"}
    rows = [{**row, "options": "['x', \"it's\"]", "answer": "?"}, {**row, "options": "[]", "answer": "['1/2', '0.5']"}]
    withheld, listed = read_items(write_parquet(tmp_path / "part", rows)).records
    assert (withheld.answer, withheld.options, withheld.split) == ("", ("x", "it's"), "dev")
    assert (listed.answer, listed.accepted) == ("1/2", ("0.5",))


def test_a_kit_row_borrows_from_an_earlier_or_a_later_row(tmp_path):
    images = ["2.0", f"['{encoded(1)}', '{encoded(2)}']", encoded(3), "1", "9", ""]
    rows = [{"question": "Why?", "answer": "None ", "image": image} for image in images]
    *items, lost, empty = read_items(write_tsv(tmp_path / "kit.tsv", rows)).records
    one, two = (Embedded(png(3)),), (Embedded(png(1)), Embedded(png(2)))
    assert [item.images for item in items] == [one, two, one, two]
    assert (items[0].answer, empty.cause) == ("None", "the image is empty")
    assert 'index "9"' in lost.cause


def test_an_index_does_not_make_a_plain_table_the_kits(saved):
    file = read_items(saved("index,image,question,answer\n1,2,Why?,no\n2,b.png,How?,so\n"))
    assert (file.is_plain, [item.images for item in file.records]) == (True, [("2",), ("b.png",)])


@pytest.mark.parametrize(("column", "is_plain"), [("hint", False), ("patient", True)])
def test_a_table_of_image_paths_is_the_kits_only_with_the_kits_columns(saved, column, is_plain):
    assert read_items(saved(f"index,image_path,question,answer,{column}\n1,a.png,Why?,no,x\n")).is_plain is is_plain


def test_nothing_is_evaluated_or_unpickled(saved, tmp_path):
    code = f"[open({str(tmp_path / 'ran')!r}, 'w')]"
    rows = [{"question": "Why?", "answer": "no", "image": image, "image_path": code} for image in (encoded(1), code)]
    assert len(list(read_items(write_tsv(tmp_path / "kit.tsv", rows)).records)) == 2
    assert not (tmp_path / "ran").exists()
    with pytest.raises(InputError, match="pickle"):
        read_items(saved(pickle.dumps([{"question": "Why?"}]), "test_vqa.pkl"))


def test_parquet_with_several_pictures_and_class_labels(tmp_path):
    rows = [
        {"image": held(1, "a.png"), "images": [held(1), held(2)], "question": "Same?", "answer": n} for n in (0, -1)
    ]
    features = {"answer": {"_type": "ClassLabel", "names": ["no", "yes"]}}
    item, draft = read_items(write_parquet(tmp_path / "data" / "validation-0.parquet", rows, features)).records
    assert (item.images, item.answer, draft.answer) == ((Embedded(png(1)), Embedded(png(2))), "no", "")
    assert (item.split, item.source) == ("validation", "")


def test_parquet_is_read_without_pandas(shared_data):
    script = (
        "import sys, pathlib, medqa_studio.formats.items as f; list(f.read_items(pathlib.Path(sys.argv[1])).records)"
    )
    path = shared_data / "benchmarks/pathvqa/data/test-00000-of-00001.parquet"
    assert subprocess.run([sys.executable, "-c", f"{script}; sys.exit('pandas' in sys.modules)", path]).returncode == 0


def test_a_parquet_file_that_was_cut_short_is_refused(tmp_path):
    path = write_parquet(tmp_path / "a.parquet", [{"image": held(1), "question": "Why?", "answer": "no"}])
    path.write_bytes(path.read_bytes()[:-20])
    assert not looks_like_items(path)
    with pytest.raises(InputError, match="damaged, cut short"):
        read_items(path)


def test_an_image_folder_names_its_pictures_in_three_ways(saved):
    names = [
        {"file_name": "a", "file_names": ["a", "b"]},
        {"second_file_name": "b", "file_name": "a"},
        {"file_name": "c"},
    ]
    lines = "\n".join(json.dumps({**row, "question": "Why?", "answer": "NA"}) for row in names)
    items = list(read_items(saved(lines, "train/metadata.jsonl")).records)
    assert [(item.images, item.split) for item in items] == [(("a", "b"), "train")] * 2 + [(("c",), "train")]


def test_an_inspect_sample_with_choices(saved):
    content = [{"type": "image", "image": f"data:image/png;base64,{encoded(1)}"}, {"type": "text", "text": "Which?"}]
    sample = {"id": 7, "input": [{"role": "user", "content": content}], "choices": ["left", "right"], "target": "B"}
    (item,) = read_items(saved(json.dumps({**sample, "metadata": {"category": "position"}}), "test.jsonl")).records
    assert (item.images, item.answer, item.source_id) == ((Embedded(png(1)),), "right", "7")
    assert (item.categories, item.split) == (("position",), "test")


def test_an_empty_option_in_a_list_keeps_its_letter(saved):
    row = {"image": "a.png", "question": "Which?", "answer": "C", "options": ["x", "", "y", "z"]}
    assert next(read_items(saved(json.dumps(row))).records).answer == "y"


def test_files_of_answers_are_not_items(shared_data):
    assert not any(map(looks_like_items, (shared_data / "runs").iterdir()))


@pytest.mark.parametrize(
    ("words", "meaning"),
    [
        (("downsample_artifact", "Mild"), Degradation("low_resolution", 1)),
        (("sparse_view", "L2"), Degradation("sparse_view", 2)),
        (("fog", "extreme"), Degradation("fog", None)),
        (("ghosting", ""), Degradation("ghosting", None)),
        (("ghosting", "L0"), None),
        (("None", ""), None),
    ],
)
def test_the_words_for_a_degradation(words, meaning):
    assert degradation_named(*words) == meaning


@pytest.mark.parametrize(("name", "split"), [("trainset_latest", "train"), ("testset", "test"), ("latest", "")])
def test_only_a_whole_word_names_the_split_of_a_copy_of_vqa_rad(tmp_path, name, split):
    row = {"qid": 1, "phrase_type": "freeform", "image_name": "a.jpg", "question": "Normal?", "answer": "no"}
    (record,) = read_items(write_json(tmp_path / f"{name}.json", [row])).records
    assert record.split == split


@pytest.mark.parametrize(("written", "level"), [("0.00", None), ("1.00", 1), ("2,0", 2), ("1.00E+00", 1)])
def test_a_level_may_be_written_with_decimals(written, level):
    found = degradation_named("gaussian_noise", written)
    assert (found and found.level, found is None) == (level, level is None)
