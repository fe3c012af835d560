"""Cutting packets, sending work back, and merging it."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QCompleter, QRadioButton, QWidget

from medqa_studio.domain.errors import Cancelled
from medqa_studio.domain.reviews import reader_name
from medqa_studio.domain.text import counted, shortened
from medqa_studio.gui.dialogs.reader import settle_name
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import (
    PROJECT_FILES,
    Dialog,
    choose_files,
    choose_new_file,
    confirm,
    form,
    read_only,
)
from medqa_studio.gui.widgets.inputs import Choice, Field, Several, number_field
from medqa_studio.gui.widgets.layout import STRETCH, boxed, row
from medqa_studio.gui.widgets.text import Text
from medqa_studio.workflows.packets.cutting import PacketOptions, PacketSummary

_ABOUT_PACKETS = (
    "A packet is a small project for one reader, which opens straight into their queue. It holds nobody else’s "
    "verdicts, no model’s name and no file name, but it does hold the pictures."
)
_MASK_FIRST = "The text would travel with the packet. To mask it first, cancel, and see Library › Images."


def cut_packet(session: Session) -> None:
    workflows, counts = session.workflows, session.read(session.workflows.library.counts)
    reader = Field("For", "The reader’s name")
    known = session.read(partial(workflows.study.readers, with_imported=True))
    reader.setCompleter(QCompleter(known, reader))
    split = Choice("Split", [("Every split", None), *((name or "No split", name) for name in sorted(counts.split))])
    modality = Several("Modalities", ((each.label, each) for each in counts.modality))
    tag = Several("Categories or tags", ((each.label, each) for each in sorted(counts.tag)))
    count, size = (
        number_field("At most", 0, 0, 1_000_000, " items"),
        number_field("No larger than", 0, 0, 100_000, " MB"),
    )
    for limit in (count, size):
        limit.setSpecialValueText("No limit")
    holds = [QCheckBox(label) for label in ("Items", "Disputes", "Variants")]
    for box in holds:
        box.setChecked(True)
    estimate = Text(role="note", wrap=True)
    estimate.hide()

    def request() -> tuple[str, PacketOptions]:
        limits = count.value() or None, size.value() * 1_000_000 or None
        items, disputes, variants = (box.isChecked() for box in holds)
        return reader_name(reader.text()), PacketOptions(
            split.value, tag.values, modality.values, *limits, items, disputes, variants
        )

    def guess() -> None:
        estimate.say(str(session.run_job("Estimating", partial(workflows.packets.estimate, *request()))))

    def cut() -> None:
        reader.setText(settle_name(dialog, reader.text(), known))
        name, options = request()
        expected = session.run_job("Estimating", partial(workflows.packets.estimate, name, options))
        if expected.why_large and not options.max_bytes:
            options = _cut_to_size(session, dialog, expected, options)
        if flagged := expected.flagged_images:
            title = f"{counted(flagged, 'image')} in it may carry burned-in text"
            if not confirm(dialog, title, _MASK_FIRST, "Make it anyway"):
                raise Cancelled
        path = choose_new_file(dialog, "Save the packet", f"{workflows.path.stem} for {name}.medqa", PROJECT_FILES)
        summary = session.run_job("Making the packet", partial(workflows.packets.cut, path, name, options))
        workflows.overview.note_packet(name, summary.items)
        session.did(f"{path.name}: {summary}")

    fields = [(field.accessibleName(), field) for field in (reader, split, modality, tag, count, size)]
    parts = (
        Text(_ABOUT_PACKETS, "muted", wrap=True),
        form(*fields, ("Include", boxed(row(*holds, STRETCH, gap=16)))),
        estimate,
    )
    dialog = Dialog(
        session.window,
        "Make a packet",
        *parts,
        confirm="Save as…",
        apply=cut,
        ems=42,
        extra=[button("Estimate", guess)],
    )
    dialog.ask()


def _cut_to_size(session: Session, parent: QWidget, expected: PacketSummary, options: PacketOptions) -> PacketOptions:
    smaller = session.run_job("Estimating", partial(session.workflows.packets.smaller, expected.reader, options))
    ways = [(QRadioButton(words), way) for words, way in [*smaller, ("Everything, to send another way", options)]]
    ways[0][0].setChecked(True)
    later = Text("Items that do not fit go into the next packet, once this one is merged.", "muted", wrap=True)
    parts = Text(str(replace(expected, flagged_images=0)), wrap=True), *(choice for choice, _ in ways), later
    if not Dialog(parent, "Cut the packet to size?", *parts, confirm="Continue", ems=42).ask():
        raise Cancelled
    return next(way for choice, way in ways if choice.isChecked())


def send_back(session: Session) -> None:
    path = choose_new_file(
        session.window, "Save your decisions", f"Decisions of {session.workflows.reader}.medqa", PROJECT_FILES
    )
    summary = session.run_job("Writing your decisions", lambda _: session.workflows.packets.send_back(path))
    advice = (
        f"{summary}\n\nSend this file to the study’s lead:\n{path}\n\nYou can go on working, and send back again later."
    )
    Dialog(session.window, "Ready to send", Text(advice, wrap=True)).ask()


def merge(session: Session) -> None:
    merging = session.workflows.merging
    paths = choose_files(session.window, "Merge returned decisions, packets or copies", PROJECT_FILES)
    preview = session.run_job("Comparing", partial(merging.preview, paths))

    def apply() -> None:
        summary = session.run_job("Merging", partial(merging.merge, paths))
        session.pictures.forget()
        session.did(summary.headline)

    details = read_only("What it will add", "\n".join(preview.details))
    sources = Text(f"From {shortened(', '.join(path.name for path in paths), 200)}", "muted", wrap=True)
    parts = Text(preview.headline, wrap=True), sources, *([details] if preview.details else [])
    title, verb = ("There is nothing new to merge", "") if preview.is_empty else ("What the merge will add", "Merge")
    Dialog(session.window, title, *parts, confirm=verb, apply=apply, ems=50).ask()
