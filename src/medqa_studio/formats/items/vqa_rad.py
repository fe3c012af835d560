"""VQA-RAD (Lau et al., 2018): the publisher's JSON, XLSX and XML, and the `trainset.json` and `testset.json` copies."""

import re
from collections.abc import Iterator, Mapping

from medqa_studio.domain.errors import Skipped
from medqa_studio.domain.records import ItemRecord
from medqa_studio.formats.items.base import ItemFile, ItemFormat
from medqa_studio.formats.items.rows import publishers_id, split_named
from medqa_studio.formats.tables import Row, Table

# The JSON's name for each field, with the workbook's.
_FIELDS = {
    "qid": "QID_unique",
    "phrase_type": "QID_para",
    "qid_linked_id": "QID_linked",
    "image_case_url": "IMAGEID_case",
    "image_name": "IMAGEID",
    "image_organ": "IMAGEORGAN",
    "evaluation": "EVALUATION",
    "question": "QUESTION",
    "question_rephrase": "Q_REPHASE",
    "question_relation": "Q_RELATION",
    "question_frame": "Q_FRAMED",
    "question_type": "Q_TYPE",
    "answer": "ANSWER",
    "answer_type": "A_TYPE",
    "modality": "MODALITY",
}
_SIGNATURE = ("qid", "phrase_type", "image_name", "question", "answer")
_EXTRA = ("phrase_type", "evaluation", "question_rephrase", "question_relation", "question_frame")
_CATEGORIES = {
    "MODALITY": "modality",
    "PLANE": "plane",
    "ORGAN": "organ",
    "ABN": "abnormality",
    "PRES": "presence",
    "PRSE": "presence",
    "POS": "position",
    "COLOR": "colour",
    "SIZE": "size",
    "ATTRIB": "attribute",
    "ATRIB": "attribute",
    "COUNT": "counting",
    "OTHER": "other",
}
_IMAGE_FOLDERS = ("VQA_RAD Image Folder", "images")
_LOST_APOSTROPHE = re.compile(r"(?<=\w)\ufffd(?=s\b)")  # the workbook still has it


def recognises(table: Table) -> bool:
    return all(table.find(field, _FIELDS[field]) for field in _SIGNATURE)


def read(table: Table) -> ItemFile:
    columns = {field: table.find(field, other) for field, other in _FIELDS.items()}
    # The copies number their rows anew, and only the file's name tells their split.
    is_copy = columns["qid_linked_id"] is None
    named_split = split_named(table.path.stem)

    def records() -> Iterator[ItemRecord | Skipped]:
        cases: dict[str, str] = {}
        items = []
        for row in table.rows():
            fields = _fields(row, columns)
            if not fields["question"] or not fields["image_name"]:
                yield Skipped(row.place, f"the {'image' if fields['question'] else 'question'} is empty")
                continue
            # Some images' case ids count up from row to row, as a spreadsheet's fill leaves them.
            case = cases.setdefault(fields["image_name"], fields["image_case_url"].rpartition("=")[2])
            is_test = fields["phrase_type"].startswith("test")
            split = "test" if is_test else named_split if is_copy else "train"
            items.append(_record(row.place, fields, None if is_copy else publishers_id(fields["qid"]), split, case))
        yield from _originals_first(items)

    return ItemFile("vqa-rad", _IMAGE_FOLDERS, records, table.notes, unique_ids=True, is_copy=is_copy)


def _fields(row: Row, columns: Mapping[str, str | None]) -> dict[str, str]:
    fields = {field: _LOST_APOSTROPHE.sub("’", row[column]) for field, column in columns.items()}
    fields = {field: "" if text == "NULL" else text for field, text in fields.items()}
    fields["image_name"] = fields["image_name"].rpartition("/")[2]  # the workbook gives a URL
    fields["phrase_type"] = fields["phrase_type"].lower()
    fields["question_relation"] = fields["question_relation"].lower()
    return fields


def _record(place: str, fields: Mapping[str, str], source_id: str | None, split: str, case: str) -> ItemRecord:
    codes = re.findall(r"\w+", fields["question_type"].upper())
    kind = fields["answer_type"].lower()
    return ItemRecord(
        place=place,
        images=(fields["image_name"],),
        question=fields["question"],
        answer=fields["answer"],
        source_id=source_id,
        kind=kind if kind in ("closed", "open") else "",
        split=split,
        modality=fields["modality"],
        categories=tuple(dict.fromkeys(_CATEGORIES.get(code, code) for code in codes)),
        tags=(fields["image_organ"].lower(),) if fields["image_organ"] else (),
        paraphrase_group=fields["qid_linked_id"],
        patient=case,
        extra={field: fields[field] for field in _EXTRA if fields[field]},
    )


def _originals_first(items: list[ItemRecord]) -> list[ItemRecord]:
    """Keeps the file's order, but moves a paraphrase that comes before its original to just after it."""
    originals: dict[str, int] = {}
    for index, item in enumerate(items):
        if item.paraphrase_group and not item.extra.get("phrase_type", "").endswith("para"):
            originals.setdefault(item.paraphrase_group, index)

    def position(index: int) -> tuple[int, bool]:
        original = originals.get(items[index].paraphrase_group, index)
        return max(index, original), index < original

    return [items[index] for index in sorted(range(len(items)), key=position)]


FORMAT = ItemFormat([*_FIELDS, *_FIELDS.values()], recognises, read)
