"""Exporting, splitting by seed, and correcting licences."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.file_names import legal_name
from medqa_studio.domain.findings import Finding
from medqa_studio.domain.items import ItemFilter
from medqa_studio.domain.text import counted
from medqa_studio.gui import preferences
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import Dialog, choose_folder, form
from medqa_studio.gui.widgets.inputs import Choice, Field, number_field
from medqa_studio.gui.widgets.layout import boxed, row
from medqa_studio.gui.widgets.tables import TextTable
from medqa_studio.gui.widgets.text import Text
from medqa_studio.workflows.releasing import FORMATS, Preview
from medqa_studio.workflows.splitting import DEFAULT_SHARES, SplitPlan


def export(session: Session, preview: Preview, findings: Sequence[Finding], against: Sequence[Path]) -> None:
    formats = Choice("Format", ((each.label, each) for each in FORMATS))
    formats.choose(next((each for each in FORMATS if each.id == preferences.text("format")), None))
    description, name, folder = Text(role="small", wrap=True), Field("Release", text=preview.name), Field("Folder")
    name.setEnabled(preview.is_new)
    beside = [session.workflows.path.resolve().parent]
    kinds = preview.blocking_kinds(findings)
    titles = {found.kind: found.title for found in reversed(findings) if preview.is_blocked_by(found)}
    allowed = {kind: QCheckBox(f"Allow, and say so in the dataset card: {titles[kind]}") for kind in kinds}

    def suggest_folder() -> None:
        description.setText(formats.value.description)
        stem = re.sub(r"[^\w.]", "-", f"{session.workflows.path.stem}-{name.text()}")  # easy to type in a shell
        if not folder.isModified():
            folder.setText(str(beside[0] / legal_name(stem, f"-{formats.value.id}")))

    def browse() -> None:
        beside[0] = choose_folder(dialog, "Where the export’s own folder goes")
        folder.setModified(False)
        suggest_folder()

    def apply() -> None:
        if refused := [titles[kind] for kind, box in allowed.items() if not box.isChecked()]:
            raise StudioError(f"Fix this first, or tick its box to export in spite of it: {'; '.join(refused)}.")
        if not folder.text().strip():
            raise StudioError("Choose a folder.")
        target = beside[0] / Path(folder.text().strip()).expanduser()
        work = partial(
            session.workflows.releasing.export,
            target,
            formats.value.id,
            preview.split,
            kinds,
            name=name.text(),
            against=against,
        )
        exported = session.run_job("Exporting", work)
        preferences.remember("format", formats.value.id)
        session.said.emit(
            f"Exported release {exported.release.name}, {counted(len(preview.leaving), 'item')}, to {target}"
        )

    fields = form(
        ("Format", formats),
        ("", description),
        ("Release", name),
        ("Folder", boxed(row((folder, 1), button("Browse…", browse)))),
    )
    dialog = Dialog(
        session.window,
        f"Export the {preview.split} split",
        fields,
        *allowed.values(),
        confirm="Export",
        apply=apply,
        ems=48,
    )
    formats.activated.connect(suggest_folder)
    name.textChanged.connect(suggest_folder)
    suggest_folder()
    if dialog.ask():
        session.changed.emit()


def split_by_seed(session: Session) -> None:
    splitting = session.workflows.splitting
    shares = {
        name: number_field(name.capitalize(), round(DEFAULT_SHARES.get(name, 0)), 0, 100, " %")
        for name in session.read(session.workflows.library.splits)
    }
    seed = number_field("Seed", 0, 0, 2**31 - 1)
    table, outcome = TextTable("The new splits", ["Split", "Items", "Images"]), Text(role="muted", wrap=True)
    plans: list[SplitPlan] = []

    def forget_preview() -> None:
        plans.clear()
        table.fill([])
        outcome.setText("Preview the split to see its counts.")
        dialog.confirm_button.setEnabled(False)

    def preview() -> None:
        weights = {name: field.value() for name, field in shares.items() if field.value()}
        plans[:] = [session.run_job("Splitting", partial(splitting.preview, weights, seed.value(), ItemFilter()))]
        table.fill((name, counts.items, counts.images) for name, counts in plans[0].counts.items())
        outcome.setText(" ".join([f"{counted(plans[0].moved, 'item')} would move.", *plans[0].warnings]))
        dialog.confirm_button.setEnabled(True)

    def apply() -> None:
        session.run_job("Splitting", lambda _: splitting.apply(plans[0]))

    about = (
        "This assigns every item to a split again, balanced by category and modality. A patient, an image, its near "
        "copies and a paraphrase group are never separated. Undo takes it back."
    )
    fields = form(*((field.accessibleName(), field) for field in (*shares.values(), seed)))
    parts = Text(about, "muted", wrap=True), row(fields, (table, 1), gap=20), outcome
    dialog = Dialog(
        session.window,
        "Split at random (seeded)",
        *parts,
        confirm="Apply",
        apply=apply,
        ems=46,
        extra=[button("Preview", preview)],
    )
    for field in (*shares.values(), seed):
        field.valueChanged.connect(forget_preview)
    forget_preview()
    if dialog.ask():
        session.did(f"Moved {counted(plans[0].moved, 'item')}.")


def edit_licences(session: Session) -> None:
    sources = session.workflows.sources
    fields = {source: Field(source.label, text=source.licence) for source in session.read(sources.in_use)}

    def save() -> None:
        for source, field in fields.items():
            if field.text() != source.licence:
                sources.set_licence(source.id, field.text())

    about = Text("The dataset card states these. Check each against its publisher’s own terms.", "muted", wrap=True)
    rows = form(*((source.label, field) for source, field in fields.items()))
    Dialog(session.window, "Sources and licences", about, rows, confirm="Save", apply=save, ems=52).ask()
