"""Tying segmentation files to their scans, within an import."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from medqa_studio.domain.annotations import StoredStructure
from medqa_studio.domain.errors import InputError, Skipped
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.image_names import stem_of
from medqa_studio.domain.images import Image
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.summaries import ImportSummary
from medqa_studio.domain.text import counted, encodable, fold
from medqa_studio.domain.wording import is_anatomy
from medqa_studio.formats.tables.table import quoted
from medqa_studio.imaging.readers.finding import Found
from medqa_studio.imaging.readers.kinds import FileKind, file_md5
from medqa_studio.imaging.readers.refusals import Unreadable, reading
from medqa_studio.imaging.segmentations import is_dicom_segmentation, read_segmentation
from medqa_studio.imaging.segmentations.fitting import MOST_STRUCTURES, Check, Misfit, Segmentation
from medqa_studio.imaging.segmentations.raster import RasterSegmentation, picture_beside, picture_stem
from medqa_studio.imaging.voxels import Voxels
from medqa_studio.store import Store
from medqa_studio.store.history.actions import PendingAction
from medqa_studio.store.history.decisions import Register
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.queries import annotations
from medqa_studio.store.queries.annotations import StructureName
from medqa_studio.workflows.importing.known_images import images_by_md5

_SAYS_SO = re.compile(r"seg|mask|label|(?<![a-z])(?:roi|gt)(?![a-z])", re.IGNORECASE)


class SeveralFit(InputError):
    """Geometry does not tell the segmentation's scan. The user has to."""

    def __init__(self, path: Path, scans: Sequence[Image]) -> None:
        labels = quoted((scan.label for scan in scans), 4)
        super().__init__(path, f"it fits {len(scans)} images, {labels}; name one with import-segmentation --image")
        self.scans = scans


class SegmentationImporter:
    def __init__(self, store: Store, action: PendingAction, summary: ImportSummary) -> None:
        self._store = store
        self._action = action
        self._summary = summary
        self._sure: list[Found] = []
        self._likely: list[Found] = []  # by their voxels alone: they are images unless they fit a scan
        self._scans: list[Image] = []
        self._by_md5: dict[str, list[Image]] = {}
        self._counts = Counter[str]()

    def set_aside(self, file: Found) -> bool:
        """Keeps a file for `tie_set_aside` if it seems to be a segmentation, and returns whether it did."""
        with suppress(InputError), reading(file.path):
            # A file that the project holds as an image stays one, as items may show it.
            if (kept := self._place_for(file)) is not None and file_md5(file.path) not in self._known_md5s:
                kept.append(file)
                return True
        return False

    def _place_for(self, file: Found) -> list[Found] | None:
        if file.kind is FileKind.DICOM:
            return self._sure if is_dicom_segmentation(file.path) else None
        if file.kind is FileKind.NIFTI:
            from medqa_studio.imaging.segmentations.nifti import NiftiSegmentation

            labels = NiftiSegmentation(file.path)
            if not (labels.is_declared or labels.looks_like_labels()):
                return None
            says_so = _SAYS_SO.search("/".join(Path(file.name).parts[-2:])) or is_anatomy(stem_of(file.path.name))
            return self._sure if labels.is_declared or says_so else self._likely
        is_beside = file.kind is not FileKind.JPEG and picture_beside(file.path)
        return self._sure if is_beside and RasterSegmentation(file.path) else None

    @cached_property
    def _known_md5s(self) -> set[str]:
        return set(images_by_md5(self._store, self._store.images.ids()))

    def tie_set_aside(self, progress: Progress) -> Iterator[Path]:
        """Ties the files that were set aside. Those that turn out to be images are yielded, to be added at once."""
        for files in (self._likely, self._sure):
            if files:
                self.load_scans()
            for file in files:
                try:
                    self.add(file.path, progress, by_name_too=True)
                except InputError as error:
                    if files is self._sure or isinstance(error, SeveralFit):
                        self._summary.skipped.append(Skipped(file.name, f"a segmentation, but {error.cause}"))
                    else:
                        yield file.path
        self._likely, self._sure = [], []
        self.finish()

    def load_scans(self, only: Sequence[str] | None = None) -> None:
        """Reads the project's images, with what this action is about to say of them."""
        pending = {register: value for register, (_, value) in self._action.values.items()}
        added = [subject for subject, topic, _ in pending if topic == Topic.IMAGE]
        scans = self._store.images.load(only or [*self._store.images.ids(), *added]).values()
        self._scans = [
            replace(
                scan,
                label=pending.get(Register(scan.id, Topic.LABEL, ""), scan.label),
                position=pending.get(Register(scan.id, Topic.POSITION, ""), scan.position),
            )
            for scan in scans
        ]
        self._by_md5, md5s = defaultdict(list), self._store.images.source_md5s()
        for scan in self._scans:
            for md5 in md5s.get(scan.id, ()):
                self._by_md5[md5].append(scan)

    def add(
        self,
        path: Path,
        progress: Progress,
        names: Mapping[int, str] | None = None,
        is_chosen: bool = False,
        by_name_too: bool = False,
    ) -> None:
        """Adds a file's structures to the one scan that it fits. `names` are the user's, and need no confirming."""
        segmentation = read_segmentation(path)
        step, parts = f"Reading {encodable(path.name)}", defaultdict(list)
        with reading(path):
            scan, covered = self._scan_for(path, segmentation, is_chosen, by_name_too)
            for number, some in segmentation.runs_on(scan, lambda done, total: progress(step, done, total)):
                parts[number].append(some)
                if len(parts) > MOST_STRUCTURES:
                    raise Unreadable(f"it has more than {MOST_STRUCTURES:,} different values, so it is no label map")
        header, masked = scan.header, annotations.masked_regions(self._store.file, scan.id)
        known, twins = annotations.structure_names(self._store.file, scan.id), Counter[str]()
        own = segmentation.names or dict.fromkeys(parts if len(parts) == 1 else (), stem_of(path.name))
        self._counts["empty"] += not parts
        for number in sorted(parts):
            voxels = Voxels.joined((header.slices, header.rows, header.columns), parts.pop(number))
            runs = voxels.encoded()
            twins[runs] += 1
            structure = content_id("structure", scan.id, runs, twins[runs])
            given, written = (names or {}).get(number, ""), encodable(own.get(number, ""))[:200]
            name = StructureName(given or written, bool(given) or is_anatomy(written))
            stored = StoredStructure(
                voxels.without(masked).encoded() if masked else runs, covered[0], covered[-1], number
            )
            self._record(scan.id, structure, stored, name, known)

    def finish(self) -> None:
        counts, notes = self._counts, self._summary.notes
        if counts["unconfirmed"]:
            notes.append(
                f"Confirm the name of {counted(counts['unconfirmed'], 'structure')} before questions can use it: "
                "in Generate questions › Names (or with --names)."
            )
        if counts["replaced"]:
            notes.append(f"Replaced {counted(counts['replaced'], 'earlier structure')} of the same name.")
        if counts["empty"]:
            notes.append(f"Found nothing on the scan in {counted(counts['empty'], 'segmentation file')}.")
        counts.clear()

    def _record(
        self, image: str, id_: str, stored: StoredStructure, name: StructureName, known: Mapping[str, StructureName]
    ) -> None:
        decide = self._action.decide
        (self._summary.present if id_ in known else self._summary.added)["structure"] += 1
        decide(Topic.STRUCTURE, image, stored, id_)
        if name.confirmed:
            decide(Topic.STRUCTURE_NAME, image, name.text, id_)
        elif id_ not in known or not known[id_].confirmed:
            decide(Topic.LABEL, id_, name.text or None, image)
            self._counts["unconfirmed"] += 1
        # A corrected outline takes the place of the old one.
        for other, its in known.items() if name.text and id_ not in known else ():
            if fold(its.text) == fold(name.text) and (image, Topic.STRUCTURE, other) not in self._action.values:
                decide(Topic.STRUCTURE, image, None, other)
                decide(Topic.STRUCTURE_NAME, image, None, other)
                self._counts["replaced"] += 1

    def _scan_for(
        self, path: Path, segmentation: Segmentation, is_chosen: bool, by_name_too: bool
    ) -> tuple[Image, range]:
        scans, stem = self._scans, fold(picture_stem(Path(f"{stem_of(path.name)}.png")))
        if isinstance(segmentation, RasterSegmentation) and not is_chosen:
            picture = picture_beside(path)
            scans = self._by_md5.get(file_md5(picture), []) if picture else []
            scans = scans or [scan for scan in self._scans if fold(stem_of(scan.label)) == stem]
            if not scans:
                raise InputError(path, "it is named after no picture in the project; rename it (or give --image)")
        frame = self._store.images.frame_key(segmentation.frame)
        fitting, misfits = {}, list[tuple[Misfit, Image]]()
        for scan in scans:
            try:
                covered = segmentation.covers(scan)
                if frame and not is_chosen and scan.position and scan.position.frame not in ("", frame):
                    raise Misfit("it names another frame of reference (overrule that with --image)", Check.FRAME)
                fitting[scan] = covered
            except Misfit as misfit:
                misfits.append((misfit, scan))
        if not fitting:
            if not misfits:
                raise InputError(path, "its scan is not in the project; import that first")
            nearest, scan = max(misfits, key=lambda each: (each[0].failed, each[1].header.slices))
            raise InputError(path, f'it fits no image in the project. Compared with "{scan.label}", {nearest}')
        framed = [scan for scan in fitting if frame and scan.position and scan.position.frame == frame]
        fitting = {scan: fitting[scan] for scan in framed or fitting}
        # A data set's scans often share one grid, and its files their names.
        alike = [scan for scan in fitting if by_name_too and fold(stem_of(scan.label)).removesuffix("_0000") == stem]
        if len(alike) != 1 and len(fitting) > 1:
            raise SeveralFit(path, list(fitting))
        scan = alike[0] if len(alike) == 1 else next(iter(fitting))
        return scan, fitting[scan]
