"""Exporting a split as a named, frozen release."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.errors import InputError, StudioError
from medqa_studio.domain.findings import Finding
from medqa_studio.domain.items import TEST, Item, split_name
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.releases import Changes, Contents, Release
from medqa_studio.domain.variants import Variant
from medqa_studio.formats.exports import FORMATS, find_format
from medqa_studio.formats.exports.card import card
from medqa_studio.formats.exports.dataset import Dataset
from medqa_studio.formats.exports.errata import ERRATA, Errata, errata_page
from medqa_studio.formats.exports.folder import Staging, staging
from medqa_studio.formats.exports.manifest import write_manifest
from medqa_studio.store.history.topics import Topic
from medqa_studio.workflows.base import Workflow, in_bulk
from medqa_studio.workflows.checks import Checking
from medqa_studio.workflows.releasing.catalogue import Catalogue
from medqa_studio.workflows.releasing.derived import with_derived_columns
from medqa_studio.workflows.releasing.errata import find_errata
from medqa_studio.workflows.releasing.evidence import finding_lines, gather
from medqa_studio.workflows.releasing.pictures import save_pictures
from medqa_studio.workflows.releasing.selection import Selection, select
from medqa_studio.workflows.reporting import Reporting
from medqa_studio.workflows.sources import Sources

__all__ = ["ALLOW_ALL", "FORMATS", "Blocked", "Exported", "Preview", "Releasing"]

ALLOW_ALL = "all"


class Blocked(StudioError):
    def __init__(self, kinds: Sequence[str]) -> None:
        self.kinds = tuple(kinds)
        super().__init__(
            f"Not exported: the release check has blocking findings ({', '.join(kinds)})."
            " Run the check to see and mend them, or name them in --allow."
        )


@dataclass(frozen=True)
class Preview:
    split: str
    leaving: list[Item]
    variants: list[tuple[Variant, bool]]  # each with whether its readers found it answerable
    held_back: dict[str, list[Item]]  # by reason
    changes: Changes | None  # since the split's latest release, if it has one
    name: str  # that an export would get
    is_new: bool  # if not, this content is already the release of that name, and can have no other
    variants_held_back: dict[str, int]  # by reason

    def blocking_kinds(self, findings: Sequence[Finding]) -> list[str]:
        """Returns the kinds of finding that an export must be allowed."""
        return sorted({found.kind for found in findings if self.is_blocked_by(found)})

    def is_blocked_by(self, finding: Finding) -> bool:
        return finding.blocking and not set(finding.items).isdisjoint(item.id for item in self.leaving)


@dataclass(frozen=True)
class Exported:
    release: Release
    is_new: bool
    held_back: dict[str, int]  # items, by reason
    allowed: list[str]  # the blocking kinds that were overruled
    variants_held_back: dict[str, int]  # by reason
    errata: Sequence[Errata]


class Releasing(Workflow):
    def releases(self) -> list[Release]:
        """Returns the releases of every split, oldest first."""
        return Catalogue(self._store).standing

    @in_bulk
    def preview(self, split: str = TEST) -> Preview:
        chosen, catalogue = self._select(split), Catalogue(self._store)
        contents = Contents.of(chosen.split, chosen.rows())
        changes, name = catalogue.changes(contents), catalogue.release_of(contents).name
        is_new = catalogue.holding(contents) is None
        return Preview(
            chosen.split,
            chosen.leaving,
            chosen.variants,
            chosen.held_back,
            changes,
            name,
            is_new,
            chosen.variants_held_back,
        )

    @in_bulk
    def export(
        self,
        folder: Path,
        format_id: str,
        split: str = TEST,
        allow: Collection[str] = (),
        progress: Progress = silent,
        *,
        name: str = "",
        against: Sequence[Path] = (),
        encoding: str = "",
        findings: Sequence[Finding] | None = None,
    ) -> Exported:
        """Writes a release. With `findings` no check is run: they must be this split's as it is now."""
        format_, chosen = find_format(format_id), self._select(split)
        if not chosen.leaving:
            raise InputError(self._store.file.path, f"the {chosen.split or 'unnamed'} split has no verified item")
        rows, catalogue = with_derived_columns(self._store, chosen, chosen.rows()), Catalogue(self._store)
        release = catalogue.release_of(Contents.of(chosen.split, rows), name)
        with staging(folder) as stage:
            if findings is None:
                findings = Checking(self._store, self._reader).check(chosen.split, against, progress, encoding)
            found = finding_lines(findings, chosen)
            overruled = [line.kind for line in found if line.overruled]
            if ALLOW_ALL not in allow and (refused := [kind for kind in overruled if kind not in allow]):
                raise Blocked(refused)
            agreement = Reporting(self._store, self._reader).agreement()
            evidence = gather(self._store, chosen, agreement, found, len(set(against)))
            errata = find_errata(self._store, Sources(self._store, self._reader), chosen, catalogue.before(release))
            evidence = replace(evidence, errata=errata)
            save_pictures(stage.pictures, self._store, chosen, rows, progress)
            tables = format_.write(stage.new, Dataset(chosen.split, rows, stage.pictures, progress))
            text = card(release, rows, evidence, tables, format_.usage)
            (stage.new / "README.md").write_text(text, "utf-8", newline="\n")
            if errata:
                (stage.new / ERRATA).write_text(errata_page(release.name, errata), "utf-8", newline="\n")
            write_manifest(stage.new, format_.id, release, tables, progress)
            if release in catalogue.standing:
                stage.publish()
            else:
                release = self._record_and_publish(release, stage)
        held_back = {reason: len(items) for reason, items in chosen.held_back.items()}
        is_new = catalogue.holding(release.contents) is None
        return Exported(release, is_new, held_back, overruled, chosen.variants_held_back, errata)

    def _select(self, split: str) -> Selection:
        return select(self._store, Sources(self._store, self._reader), split_name(split))

    def _record_and_publish(self, release: Release, stage: Staging) -> Release:
        # A project that cannot be written leaves no folder, and a folder that cannot be placed no release.
        with self._store.file.transaction():
            # Another program may have taken the name since.
            Catalogue(self._store).release_of(release.contents, release.name)
            with self._act(ActionKind.ORGANISE, f"record release {release.name}") as action:
                action.decide(Topic.RELEASE, release.contents.checksum, replace(release, reader="", time=""))
            recorded = Catalogue(self._store).release_of(release.contents)
            stage.publish()
        return recorded
