"""Splitting, checking and exporting."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from medqa_studio.domain.items import TEST
from medqa_studio.domain.text import counted
from medqa_studio.project.arguments import AnyPath, Names, Paths, names_in, paths_in
from medqa_studio.project.base import OpenProject, public, workflows_of
from medqa_studio.project.results import Data, TextResult, text_result, with_message
from medqa_studio.project.watching import progress

if TYPE_CHECKING:
    from medqa_studio.domain.findings import Finding
    from medqa_studio.domain.releases import Release


class ReleaseMethods(OpenProject):
    @public
    def split(self, *, shares: Mapping[str, float] | None = None, seed: int = 0, preview: bool = False) -> Data:
        """Splits all items at random, keeping related ones together. With `preview`, nothing is changed."""
        from medqa_studio.workflows.splitting import DEFAULT_SHARES

        splitting = workflows_of(self).splitting
        plan = splitting.preview(DEFAULT_SHARES if shares is None else shares, seed, progress=progress())
        if not preview:
            splitting.apply(plan)
        data = {
            "splits": {name: {"items": each.items, "images": each.images} for name, each in plan.counts.items()},
            "moved": plan.moved,
            "groups": plan.groups,
            "largest_group": plan.largest_group,
            "warnings": list(plan.warnings),
        }
        return with_message(
            data,
            *(f"{name}: {counted(n.items, 'item')} on {counted(n.images, 'image')}" for name, n in plan.counts.items()),
            f"{'Would move' if preview else 'Moved'} {counted(plan.moved, 'item')},"
            f" keeping {counted(plan.groups, 'group')} whole; the largest has {plan.largest_group:,}.",
            *plan.warnings,
        )

    @public
    def check(self, *, split: str = TEST, against: Paths = (), encoding: str = "") -> Data:
        """Runs the release check. A blocking finding raises nothing here; `export` refuses it."""
        findings = workflows_of(self).checking.check(split, paths_in(against), progress(), encoding)
        return {"findings": list(map(_with_examples, findings))}

    @public
    def export(
        self,
        folder: AnyPath,
        format: str,
        split: str = TEST,
        allow: Names = (),
        *,
        name: str = "",
        against: Paths = (),
        encoding: str = "",
    ) -> TextResult:
        """Writes the verified items of a split as a release, and returns its name."""
        what = Path(folder), format, split, names_in(allow), progress()
        done = workflows_of(self).releasing.export(*what, name=name, against=paths_in(against), encoding=encoding)
        release = done.release
        data = {
            **release.as_json(),
            "is_new": done.is_new,
            "held_back": done.held_back,
            "variants_held_back": done.variants_held_back,
            "allowed": done.allowed,
        }
        lines = [
            f"Exported release {release.name}{'' if done.is_new else ' again'} to {Path(folder)}: {_size(release)}.",
            done.is_new and release.changes is not None and str(release.changes),
            *(f"Held back ({why}): {counted(count, 'item')}." for why, count in done.held_back.items()),
            *(f"Held back ({why}): {counted(count, 'variant')}." for why, count in done.variants_held_back.items()),
            *done.errata,
            done.allowed and f"The card says that these blocking findings were allowed: {', '.join(done.allowed)}.",
        ]
        return text_result(release.name, with_message(data, *lines))

    @public
    def releases(self) -> list[Data]:
        """Lists the releases, oldest first, with what changed in each."""
        return [with_message(each.as_json(), _line(each)) for each in workflows_of(self).releasing.releases()]


def _with_examples(finding: "Finding") -> Data:
    notes = [{"item": note.item or None, "text": note.text} for note in finding.notes]
    return {**finding.as_json(), "pairs": [pair.as_json() for pair in finding.pairs], "notes": notes}


def _line(release: "Release") -> str:
    line = f"{release.name} ({release.contents.split or 'no split'}, {release.time[:10]}): {_size(release)}."
    return line if release.changes is None else f"{line} {release.changes}"


def _size(release: "Release") -> str:
    items, variants = len(release.contents.items), len(release.contents.variants)
    return counted(items, "item") + (f" and {counted(variants, 'variant')}" if variants else "")
