"""The pages behind Generate: the words for names, the project's own templates, and what was generated so far."""

from collections.abc import Callable
from typing import TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QTableWidgetItem, QWidget

from medqa_studio.domain.generated import GeneratedCounts, generated_counts
from medqa_studio.domain.text import counted
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import Dialog, form
from medqa_studio.gui.widgets.inputs import Choice, Field, Paragraphs
from medqa_studio.gui.widgets.tables import TextTable
from medqa_studio.gui.widgets.text import Text
from medqa_studio.workflows.generating.facts import Rule

Editor: TypeAlias = Callable[[Session, QWidget], None]

_RULES = {
    Rule.FINDING_PRESENT: "Yes or no: is a finding shown",
    Rule.FINDING_CHOICE: "A choice: which finding is shown",
    Rule.STRUCTURE_PRESENT: "Yes or no: is a structure on the slice",
    Rule.STRUCTURE_NAME: "A choice: what is in the box",
    Rule.STRUCTURE_SIDE: "Left or right: the side of the box",
    Rule.STRUCTURE_SIZE: "The longest diameter in the box, in mm",
}
_SOURCE, _WORDS, _IMAGES, _CONFIRM = range(4)


def template_title(template: str) -> str:
    """Returns what a built-in template asks, or the name of one of the project's own."""
    return next((title for rule, title in _RULES.items() if rule == template), template)


def edit_names(session: Session, parent: QWidget) -> None:
    names = session.read(session.workflows.annotations.names)
    table = TextTable("Names", ["In the source", "In questions", "Images", "Confirm"], wide=_WORDS)
    table.fill((name.source, name.words, name.images, "") for name in names)
    table.setEditTriggers(QAbstractItemView.EditTrigger.AllEditTriggers)
    table.setColumnHidden(_CONFIRM, not any(name.structures for name in names))

    def cell(line: int, column: int) -> QTableWidgetItem:
        return table.item(line, column) or QTableWidgetItem()

    for line, name in enumerate(names):
        for column in (_SOURCE, _IMAGES, _CONFIRM):
            cell(line, column).setFlags(cell(line, column).flags() & ~Qt.ItemFlag.ItemIsEditable)
        if name.structures:
            cell(line, _CONFIRM).setCheckState(Qt.CheckState.Unchecked)

    def save() -> None:
        table.setCurrentCell(-1, -1)  # ends the edit
        changes = {
            name: typed
            for line, name in enumerate(names)
            if (typed := cell(line, _WORDS).text()) != name.words
            or cell(line, _CONFIRM).checkState() == Qt.CheckState.Checked
        }
        session.workflows.annotations.set_words(changes)
        session.changed.emit()

    about = "Click a name’s words to correct them for all new questions."
    if any(name.structures for name in names):
        about += " A name from a file’s header may identify someone: it is used only once you tick or retype it."
    Dialog(parent, "Names", Text(about, wrap=True), (table, 1), confirm="Save", apply=save).sized(56, 46).ask()


def edit_templates(session: Session, parent: QWidget) -> None:
    generating = session.workflows.generating
    templates = {template.id: template for template in generating.templates()}
    own = [(name, name) for name, template in templates.items() if name != template.rule]
    which, name = Choice("Template", [("A new one", ""), *own]), Field("Name", "Such as chest-findings")
    rule = Choice("It asks", ((label, each) for each, label in _RULES.items()))
    wordings = Paragraphs("Wordings")

    def show_rule() -> None:
        if not which.value:
            wordings.setPlainText("\n".join(templates[rule.value].wordings))

    def show_template() -> None:
        name.setText(which.value)
        for field in (name, rule):
            field.setEnabled(not which.value)
        if template := templates.get(which.value):
            rule.choose(Rule(template.rule))
            wordings.setPlainText("\n".join(template.wordings))
        show_rule()

    def save() -> None:
        generating.save_template(name.text(), rule.value, wordings.text().splitlines())

    which.activated.connect(show_template)
    rule.activated.connect(show_rule)
    show_template()
    about = Text("One wording a line; {name} is the finding or structure. With no wording, it is deleted.", wrap=True)
    fields = form(("Template", which), ("Name", name), ("It asks", rule))
    Dialog(parent, "Own templates", fields, about, (wordings, 1), confirm="Save", apply=save).sized(52, 34).ask()


def show_generated(session: Session, parent: QWidget) -> None:
    generating, rows = session.workflows.generating, list[GeneratedCounts]()
    table = TextTable("Generated items", ["Template and subject", "Items", "Decided", "Rejected", "Unreviewed"])
    said = Text("Choose a template, or one of its findings or structures, to withdraw what nobody has read.", wrap=True)

    def fill() -> None:
        rows[:], words = (
            session.read(lambda: generated_counts(generating.generated())),
            session.workflows.annotations.words(),
        )
        table.fill(
            (
                template_title(each.template) if each.subject is None else f"      {words(each.subject)}",
                each.items,
                each.decided,
                "–" if each.rejected_share is None else f"{each.rejected:,} ({each.rejected_share:.0%})",
                each.untouched,
            )
            for each in rows
        )
        follow()

    def follow() -> None:
        count = rows[table.currentRow()].untouched if 0 <= table.currentRow() < len(rows) else 0
        withdrawing.setText(f"Withdraw {counted(count, 'unreviewed item')}" if count else "Withdraw")
        withdrawing.setEnabled(bool(count))

    def withdraw() -> None:
        chosen = rows[table.currentRow()]
        count = session.run_job("Withdrawing", lambda _: generating.withdraw(chosen.template, chosen.subject))
        said.setText(f"Withdrew {counted(count, 'item')}. Edit › Undo brings them back.")
        session.did(said.text())
        fill()

    withdrawing = button("Withdraw", withdraw)
    table.itemSelectionChanged.connect(follow)
    fill()
    Dialog(parent, "Generated so far", said, (table, 1), extra=[withdrawing]).sized(56, 46).ask()
