"""The study's settings and guidelines."""

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from medqa_studio.domain.settings import FIELDS, OF_VERIFYING
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import Dialog, form, read_only
from medqa_studio.gui.widgets.inputs import Choice, Paragraphs, number_field
from medqa_studio.gui.widgets.layout import STRETCH, Part, column, row
from medqa_studio.gui.widgets.text import Text, caption

_SECTIONS = {
    "Verifying": (*OF_VERIFYING, "suspects-first"),
    "Adjudicating": ("broader", "narrower", "audit-size", "audit-seed", "show-grades"),
    "Exporting": ("needs-image",),
}
_SYNONYM_SEPARATOR = "="


def edit_settings(session: Session) -> None:
    study = session.workflows.study
    before = study.settings().by_key()
    fields = {key: _field(key, value) for key, value in before.items()}
    sections: list[Part] = []
    for section, keys in _SECTIONS.items():
        numbers = [(FIELDS[key].metadata["label"], fields[key]) for key in keys if not isinstance(before[key], bool)]
        boxes = [fields[key] for key in keys if isinstance(fields[key], QCheckBox)]
        sections.append(column(caption(section), *[form(*numbers)] * bool(numbers), *boxes, STRETCH))
    synonyms = Paragraphs("Synonyms", "One group a line, such as:  ground glass = GGO = hazy opacity")
    synonyms.setPlainText("\n".join(f" {_SYNONYM_SEPARATOR} ".join(group) for group in study.synonyms()))

    synonyms_before = synonyms.text()

    def save() -> None:
        values = {key: _value(field) for key, field in fields.items()}
        changed = {key: value for key, value in values.items() if value != before[key]}
        session.run_job("Applying the settings", lambda _: study.configure(changed))
        if synonyms.text() != synonyms_before:
            study.set_synonyms([line.split(_SYNONYM_SEPARATOR) for line in synonyms.text().splitlines()])

    # Side by side, so that it fits a laptop's screen with larger text too.
    verifying, adjudicating, exporting = sections
    both = row(column(verifying, exporting, gap=14), adjudicating, gap=32)
    parts = both, 4, caption("Phrases that the grader should treat as synonyms"), (synonyms, 1)
    if Dialog(session.window, "Study settings", *parts, confirm="Save", apply=save).sized(76, 36).ask():
        session.did("Saved the settings.")


def _value(field: QCheckBox | QSpinBox | Choice) -> object:
    if isinstance(field, QCheckBox):
        return field.isChecked()
    return field.value() if isinstance(field, QSpinBox) else field.value


def _field(key: str, value: bool | int | str) -> QCheckBox | QSpinBox | Choice:
    about = FIELDS[key].metadata
    if isinstance(value, str):
        choice = Choice(about["label"], [(each, each) for each in about["choices"]])
        choice.setCurrentIndex(about["choices"].index(value))
        return choice
    if not isinstance(value, bool):
        return number_field(about["label"], value, about["low"], about["high"])
    box = QCheckBox(about["label"])
    box.setChecked(value)
    return box


def show_guidelines(session: Session) -> None:
    none_yet = "This study has no guidelines yet. The lead can write them here, and they travel with every packet."
    view = read_only("Guidelines", session.workflows.study.guidelines())
    view.setPlaceholderText(none_yet)

    def edit() -> None:
        _edit_guidelines(dialog, session)
        view.setPlainText(session.workflows.study.guidelines())

    editing = [] if session.workflows.addressee else [button("Edit…", edit)]
    dialog = Dialog(session.window, "Guidelines", (view, 1), extra=editing).sized(50, 36)
    dialog.ask()


def _edit_guidelines(parent: QWidget, session: Session) -> None:
    study = session.workflows.study
    text = Paragraphs("Guidelines")
    text.setPlainText(study.guidelines())
    hint = Text("What should a reader accept, and what reject? Readers open this with F3.", "muted")
    dialog = Dialog(
        parent, "Edit the guidelines", hint, (text, 1), confirm="Save", apply=lambda: study.set_guidelines(text.text())
    )
    dialog.sized(50, 36).ask()
