"""Importing a label sheet, with a preview, and a segmentation."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidgetItem

from medqa_studio.domain.errors import Cancelled
from medqa_studio.domain.summaries import ImagesMissing, ImportSummary
from medqa_studio.domain.text import counted
from medqa_studio.formats.label_sheets import ROLES, is_label_sheet, read_label_sheet
from medqa_studio.formats.tables import ColumnsNeeded
from medqa_studio.gui.dialogs.mapping import ask_columns, ask_encodings
from medqa_studio.gui.dialogs.summary import summary_dialog
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import Dialog, choose_file, choose_files, choose_folder, form
from medqa_studio.gui.widgets.inputs import Choice
from medqa_studio.gui.widgets.layout import row
from medqa_studio.gui.widgets.tables import TextTable
from medqa_studio.gui.widgets.text import Line, Text
from medqa_studio.gui.wording import without_flags
from medqa_studio.workflows.importing.labels import AmbiguousName, TiedSheet
from medqa_studio.workflows.importing.structures import SeveralFit


def import_labels(session: Session) -> None:
    path = choose_file(session.window, "Import a label sheet")
    import_sheet(session, path, ask_encodings(session, [path]).get(path, ""))


def took_as_label_sheet(session: Session, needed: ColumnsNeeded, encoding: str) -> bool:
    """Imports a dropped table as a label sheet, if it has findings and no questions."""
    if "question" in needed.guess or not session.read(partial(is_label_sheet, needed.path, encoding)):
        return False
    import_sheet(session, needed.path, encoding)
    return True


def import_sheet(session: Session, path: Path, encoding: str) -> None:
    columns: dict[str, str] = {}
    images: Path | None = None

    def read(findings: list[str] | None = None) -> TiedSheet:
        sheet = session.run_job("Reading the sheet", partial(read_label_sheet, path, columns, findings, encoding))
        return session.run_job("Finding its images", partial(session.workflows.labels.tie, sheet, images))

    while True:
        try:
            tied = read()
            preview = _SheetPreview(session, tied)
            if preview.ask():
                break
            if not preview.wants_columns:
                raise Cancelled
            raise ColumnsNeeded(tied.sheet.table, "is read with these columns", ROLES, tied.sheet.roles)
        except ColumnsNeeded as needed:
            columns = ask_columns(session.window, needed, "Preview")
        except (AmbiguousName, ImagesMissing) as refusal:
            why = Text(without_flags(str(refusal)), wrap=True)
            if not Dialog(session.window, "Where are the images?", why, confirm="Choose their folder…").ask():
                return
            images = choose_folder(session.window, "The folder that holds the images")
    if set(preview.ticked) != set(tied.sheet.finding_columns):
        tied = read(preview.ticked)
    _report(session, session.run_job("Importing", lambda _: session.workflows.labels.add(tied)))


class _SheetPreview(Dialog):
    """What was read. In a sheet with a column for each finding, the user ticks the columns that are findings."""

    def __init__(self, session: Session, tied: TiedSheet) -> None:
        sheet, counts = tied.sheet, session.read(tied.counts)
        self.wants_columns, self.ticked = False, list(sheet.finding_columns)
        others = [name for name in sheet.possible_columns if sheet.finding_columns and name not in self.ticked]
        words = session.workflows.annotations.words()
        table = TextTable("Findings", ["In the sheet", "In questions", "Present", "Absent", "Uncertain or blank"], 1)
        table.fill(
            [*((name, words(name), *numbers) for name, *numbers in counts), *((n, "", "", "", "") for n in others)]
        )
        for line in range(table.rowCount() if sheet.finding_columns else 0):
            if cell := table.item(line, 0):
                cell.setCheckState(Qt.CheckState.Checked if line < len(counts) else Qt.CheckState.Unchecked)
        table.itemChanged.connect(self._tick)
        found = [counted(len(tied.findings), "image")]
        found += [counted(len(set(tied.patients.values())), "patient")] if tied.patients else []
        boxes = sum(len(each.boxes) for each in tied.findings.values())
        found += [counted(boxes, "box", "boxes")] if boxes else []
        notes = Text("\n".join([*sheet.notes, *tied.notes]), "muted", wrap=True)
        parts = Text(f"{sheet.table.path.name}: {', '.join(found)}.", wrap=True), (table, 1), notes
        extra = [button("Choose the columns…", self._choose_columns)]
        super().__init__(session.window, "Import these findings?", *parts, confirm="Import", extra=extra)
        self.sized(56, 46)

    def _tick(self, cell: QTableWidgetItem) -> None:
        self.ticked = [name for name in self.ticked if name != cell.text()]
        self.ticked += [cell.text()] * (cell.checkState() == Qt.CheckState.Checked)
        self.confirm_button.setEnabled(bool(self.ticked))

    def _choose_columns(self) -> None:
        self.wants_columns = True
        self.reject()


def import_segmentation(session: Session) -> None:
    import_segmentations(session, choose_files(session.window, "Import NIfTI, DICOM SEG, RTSTRUCT or PNG labels"))


def import_segmentations(session: Session, paths: list[Path]) -> None:
    names: list[Path] = []
    chosen = Line("From the segmentation’s own header or file name", "muted")

    def choose_names() -> None:
        names[:] = [choose_file(session.window, "JSON, ITK-SNAP labels, or a table of number and name")]
        chosen.setText(names[0].name)

    what = Text(paths[0].name if len(paths) == 1 else counted(len(paths), "file"), wrap=True)
    parts = what, row(Text("Names"), (chosen, 1), button("Choose a file…", choose_names))
    if not Dialog(session.window, "Import a segmentation", *parts, confirm="Import", ems=44).ask():
        raise Cancelled
    file, image = next(iter(names), None), ""
    encoding = ask_encodings(session, names).get(file, "") if file else ""
    while True:
        work = partial(session.workflows.segmentations.import_paths, paths, image, file, encoding)
        try:
            return _report(session, session.run_job("Importing", work))
        except SeveralFit as several:
            scans = Choice("Image", ((scan.title, scan.id) for scan in several.scans), letters=30)
            why = Text(f"{several.path.name} fits {len(several.scans)} images.", wrap=True)
            if not Dialog(session.window, "Which was segmented?", why, form(("Image", scans)), confirm="Import").ask():
                return None
            image = scans.value


def _report(session: Session, summary: ImportSummary) -> None:
    session.did(summary.headline)
    if summary_dialog(session.window, summary.headline, summary.details, "Generate questions…").ask():
        session.trigger("study.generate")
