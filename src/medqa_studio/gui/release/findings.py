"""A finding of the release check, with the way to mend it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from medqa_studio.domain.findings import Finding
from medqa_studio.domain.text import counted, shortened
from medqa_studio.gui.clearing.starting import clear_flagged, scan_and_clear
from medqa_studio.gui.release.leaks import LeakDialog
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import Dialog
from medqa_studio.gui.widgets.layout import STRETCH, boxed, column, row
from medqa_studio.gui.widgets.tables import TextTable
from medqa_studio.gui.widgets.text import Text
from medqa_studio.workflows.blinding import images_of

_NOTES_LISTED = 500


def finding_card(session: Session, finding: Finding, blocks_now: bool) -> QWidget:
    sign, tone = (
        ("✗ Blocks", "bad") if blocks_now else ("! Blocks once verified" if finding.blocking else "! Warning", "warn")
    )
    title = row(
        Text(sign, "strong", tone), (Text(finding.title, "strong", wrap=True), 1), Text(finding.kind, "small"), gap=10
    )
    ways = [button(label, handler) for label, handler in _ways_to_mend(session, finding)]
    return boxed(
        column(title, Text(_advice(finding), "muted", wrap=True), row(*ways, STRETCH, gap=6), gap=6, margins=(14, 10)),
        "card",
    )


def _advice(finding: Finding) -> str:
    """Returns the message without a first sentence that only repeats the title."""
    return finding.message.removeprefix(f"{finding.title}. ").removeprefix(f"Found {finding.title}. ")


def _ways_to_mend(session: Session, finding: Finding) -> list[tuple[str, Callable[[], object]]]:
    items, title = finding.items, finding.title
    by_kind: dict[str, tuple[str, Callable[[], object]]] = {
        "burned-in-text": ("Mask or clear the images", partial(_on_images_of, session, items, clear_flagged)),
        "unscanned-images": ("Scan them", partial(_on_images_of, session, items, scan_and_clear)),
        "unverified": ("Verify", partial(session.go, "verify")),
        "stale": ("Verify", partial(session.go, "verify")),
        "conflict": ("Settle", session.break_ties),
        "unreviewed-variants": ("Review", partial(session.go, "degrade")),
    }
    ways = [by_kind[finding.kind]] if finding.kind in by_kind else []
    if finding.pairs:
        ways.append(("Compare side by side…", partial(_compare, session, finding)))
    if finding.notes:
        ways.append(("Details…", partial(_show_notes, session, finding)))
    if items:
        ways.append((f"Open {counted(len(items), 'item')}", partial(session.show_items, items, title)))
    return ways


def _on_images_of(session: Session, items: Sequence[str], step: Callable[[Session, set[str]], object]) -> None:
    step(session, session.read(lambda: images_of(session.workflows.library.items(items))))


def _compare(session: Session, finding: Finding) -> None:
    before = session.workflows.history.undoable()
    LeakDialog(session, finding.pairs).ask()
    if session.workflows.history.undoable() != before:
        session.changed.emit()


def _show_notes(session: Session, finding: Finding) -> None:
    notes = finding.notes[:_NOTES_LISTED]
    items = {item.id: item for item in session.workflows.library.items([note.item for note in notes if note.item])}
    for item in items.values():
        # A note may quote the reference.
        session.workflows.blinding.note_shown((), reference_of=item)
    table = TextTable("Details", ["Item", "What was found"], wide=1)
    named = {item.id: f"{item.number}  {shortened(item.content.question, 60)}" for item in items.values()}
    table.fill((named.get(note.item, ""), note.text) for note in notes)
    table.selectRow(0)
    ruled = set[str]()

    def rule_out() -> None:
        item = items[notes[table.currentRow()].item]
        session.workflows.checking.rule_no_identifier(item)
        ruled.add(item.id)
        left = [line for line, note in enumerate(notes) if note.item not in ruled]
        for line, note in enumerate(notes):
            table.setRowHidden(line, note.item in ruled)
        if left:
            table.selectRow(left[0])
        else:
            dialog.reject()

    extra = [button("This identifies nobody", rule_out)] if finding.kind == "identifier" else []
    dialog = Dialog(
        session.window, finding.title, (table, 1), confirm="Edit the item" if items else "", extra=extra
    ).sized(70, 38)
    if dialog.ask() and (chosen := notes[table.currentRow()].item):
        session.edit_item(chosen, then_back_to="release")
    elif ruled:
        session.changed.emit()
