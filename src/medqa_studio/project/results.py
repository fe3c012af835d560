"""What the methods return: values that JSON can hold, with the command's words under `message`."""

from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from medqa_studio.domain.summaries import ImportSummary

Data: TypeAlias = dict[str, Any]


class TextResult(str):
    """The text that a method is promised to return, which also gives its data: `result["added"]`, or all as `data`."""

    data: Data

    def __getitem__(self, key: Any) -> Any:
        return self.data[key] if isinstance(key, str) else super().__getitem__(key)


def text_result(text: str, data: Data) -> TextResult:
    result = TextResult(text)
    result.data = data
    return result


def with_message(data: Data, *lines: object) -> Data:
    return {**data, "message": "\n".join(str(line) for line in lines if line)}


def import_result(summary: "ImportSummary") -> Data:
    data = {
        "added": dict(+summary.added),
        "present": dict(+summary.present),
        "skipped": [{"name": skipped.name, "cause": skipped.cause} for skipped in summary.skipped],
        "missing_images": summary.missing_images,
        "notes": list(summary.notes),
    }
    return with_message(data, summary.headline, *summary.details)


def import_text(summary: "ImportSummary") -> TextResult:
    data = import_result(summary)
    return text_result(data["message"], data)
