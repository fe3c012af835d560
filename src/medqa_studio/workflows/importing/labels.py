"""Tying a label sheet's rows to the project's images."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.annotations import FindingBox, ImageFindings
from medqa_studio.domain.errors import InputError, Skipped, StudioError
from medqa_studio.domain.identifier_patterns import suspects_in
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.image_names import bare_name
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.summaries import ImagesMissing, ImportSummary
from medqa_studio.domain.text import counted, fold
from medqa_studio.formats.label_marks import Said
from medqa_studio.formats.label_sheets import LabelRow, LabelSheet, read_label_sheet
from medqa_studio.imaging.readers.kinds import file_md5
from medqa_studio.store import Store
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.queries import annotations
from medqa_studio.workflows.base import Workflow, in_bulk
from medqa_studio.workflows.given_paths import check_folder_of_images
from medqa_studio.workflows.importing.image_finder import ImageFinder, NotFound
from medqa_studio.workflows.importing.known_images import images_by_label, images_by_md5

_LABELLED = "labelled image"


class AmbiguousName(InputError):
    """Names do not tell the sheet's images apart. The folder of its files does."""


@dataclass
class TiedSheet:
    """What a sheet would add. Nothing is in the project yet."""

    sheet: LabelSheet
    findings: dict[str, ImageFindings] = field(default_factory=dict)  # by image
    patients: dict[str, str] = field(default_factory=dict)  # salted keys, by image
    notes: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def counts(self) -> list[tuple[str, int, int, int]]:
        """Returns each finding with the number of images where it is present, absent, and uncertain or blank."""
        present = Counter(name for each in self.findings.values() for name in each.present)
        absent = Counter(name for each in self.findings.values() for name in each.absent)
        total = len(self.findings)
        return [(n, present[n], absent[n], total - present[n] - absent[n]) for n in sorted(self.sheet.findings)]


class Labels(Workflow):
    def import_sheet(
        self,
        path: Path,
        images: Path | None = None,
        columns: Mapping[str, str] | None = None,
        findings: Sequence[str] | None = None,
        encoding: str = "",
        progress: Progress = silent,
    ) -> ImportSummary:
        return self.add(self.tie(read_label_sheet(path, columns, findings, encoding, progress), images, progress))

    def tie(self, sheet: LabelSheet, images: Path | None = None, progress: Progress = silent) -> TiedSheet:
        """Finds each row's image: by its name, or given the folder of `images`, by its file's MD5."""
        path = sheet.table.path
        if self._store.file.addressee:
            raise InputError(path, "a packet takes no label sheet; import it in the project")
        check_folder_of_images(images)
        find = _by_md5(self._store, images) if images else _by_name(self._store)
        rows, untied, tied = defaultdict[str, list[LabelRow]](list), list[LabelRow](), TiedSheet(sheet)
        for count, row in enumerate(_without_identifiers(sheet)):
            progress(f"Reading {path.name}", count, 0)
            if not row.image:
                tied.skipped.append(Skipped(f"{path.name}, {row.place}", "it names no image"))
                continue
            try:
                found = find(row.image)
            except StudioError as error:
                raise AmbiguousName(path, str(error), row.place) from error
            for image in found:
                rows[image].append(row)
            if not found:
                untied.append(row)
        if not rows:
            if untied and not images and self._store.index.has_images():
                raise ImagesMissing(path, len(untied), untied[0].image)
            raise InputError(path, "none of its rows names an image that is in the project; import the images first")
        if untied:
            example = f"such as {untied[0].image} in {untied[0].place}"
            tied.notes.append(f"Left out {counted(len(untied), 'row')} whose image is not in the project, {example}.")
        if sheet.withheld:
            tied.notes.append(f"Left out {counted(len(sheet.withheld), 'finding')} that may identify someone.")
        self._join(tied, rows, progress)
        return tied

    @in_bulk
    def add(self, tied: TiedSheet) -> ImportSummary:
        """Records the findings. What a sheet says of a finding replaces what an earlier one said."""
        summary = ImportSummary(skipped=tied.skipped, notes=[*tied.sheet.notes, *tied.notes])
        with self._act(ActionKind.IMPORT, f"import the findings of {counted(len(tied.findings), 'image')}") as action:
            earlier = annotations.scoped(self._store.file, Topic.FINDINGS, tied.findings)
            for image, findings in tied.findings.items():
                before = ImageFindings.agreed(map(ImageFindings.from_json, earlier[image].values()))
                now = before.updated_by(findings)
                (summary.present if now == before else summary.added)[_LABELLED] += 1
                if now != before:
                    # Under its own scope, so that a merge keeps the sheets of both copies.
                    for scope in earlier[image]:
                        action.decide(Topic.FINDINGS, image, None, scope)
                    action.decide(Topic.FINDINGS, image, now, content_id(now)[:8])
            for image, patient in tied.patients.items():
                action.decide(Topic.PATIENT, image, patient)
        patients = f" and {counted(len(set(tied.patients.values())), 'patient')}" if tied.patients else ""
        summary.notes.insert(0, f"The sheet has {counted(len(tied.sheet.findings), 'finding')}{patients}.")
        return summary

    def _join(self, tied: TiedSheet, rows: Mapping[str, Sequence[LabelRow]], progress: Progress) -> None:
        vocabulary, contradicted = set(tied.sheet.findings), 0
        boxed = self._store.images.load(image for image in rows if any(row.box for row in rows[image]))
        for count, (image, own) in enumerate(rows.items()):
            progress("Tying the rows to images", count, len(rows))
            said = {how: {name for row in own for name in row.said if row.said[name] is how} for how in Said}
            present, absent, uncertain = said[Said.PRESENT], said[Said.ABSENT], said[Said.UNCERTAIN]
            # Rows of one image add up, unless one of them calls it normal.
            if any(row.rest_absent and not row.said for row in own):
                absent |= vocabulary
            elif all(row.rest_absent for row in own):
                absent |= vocabulary - present
            contradicted += bool(present & absent)
            boxes = []
            for row in filter(lambda row: row.box, own):
                header = boxed[image].header
                if isinstance(box := _box_of(row, header.columns, header.rows), str):
                    tied.skipped.append(Skipped(f"the box of {tied.sheet.table.path.name}, {row.place}", box))
                else:
                    boxes.append(box)
            findings = ImageFindings(tuple(present), tuple(absent), tuple(uncertain), tuple(boxes))
            tied.findings[image] = ImageFindings.agreed([findings])
            if patient := next((row.patient for row in own if row.patient), ""):
                tied.patients[image] = self._store.images.patient_key(patient)
        if contradicted:
            tied.notes.append(f"The rows of {counted(contradicted, 'image')} disagree; those findings are uncertain.")


def _without_identifiers(sheet: LabelSheet) -> Iterator[LabelRow]:
    """Drops remarks such as "seen by Dr Smith". One may hide a finding, so its row rules out no other."""
    for row in sheet.rows():
        remarks = {name for name in row.said if any(suspects_in(name))}
        sheet.withheld |= remarks
        said = {name: how for name, how in row.said.items() if name not in remarks}
        yield row._replace(said=said, rest_absent=False) if remarks else row


def _box_of(row: LabelRow, columns: int, rows: int) -> FindingBox | str:
    """Returns the row's box, or why it cannot be used."""
    shown = [name for name, said in row.said.items() if said is Said.PRESENT]
    if len(shown) != 1:
        return "the row does not name exactly one finding"
    are_shares = max(row.box) <= 1
    left, top, right, bottom = (n / (1 if are_shares else (columns, rows)[i % 2]) for i, n in enumerate(row.box))
    if not (-0.01 <= left < right <= 1.01 and -0.01 <= top < bottom <= 1.01):
        return f"it does not lie within the picture's {columns}×{rows} pixels"
    return FindingBox(shown[0], *(round(min(max(share, 0.0), 1.0), 5) for share in (left, top, right, bottom)))


def _by_name(store: Store) -> Callable[[str], Sequence[str]]:
    images, first_paths = images_by_label(store), dict[str, str]()

    def find(written: str) -> Sequence[str]:
        name = bare_name(written)
        found, folder = images.get(fold(name), ()), fold(written.replace("\\", "/").rpartition("/")[0])
        if len(found) > 1 or (found and first_paths.setdefault(found[0], folder) != folder):
            where = f"{len(found)} of the project's images are" if len(found) > 1 else "files in several folders are"
            raise StudioError(f"{where} named {name}; give the folder of images (--images) to tie them by content")
        return found

    return find


def _by_md5(store: Store, folder: Path) -> Callable[[str], Sequence[str]]:
    images, finder = images_by_md5(store, store.images.ids()), ImageFinder([folder])

    def find(written: str) -> Sequence[str]:
        try:
            path = finder.find(written)
        except NotFound:
            return ()
        file = path if path.is_file() else next((each for each in sorted(path.glob("*")) if each.is_file()), None)
        return images.get(file_md5(file), ()) if file else ()

    return find
