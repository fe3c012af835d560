"""Other files of the same study: packets, copies and backups."""

import math
from pathlib import Path

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.images import Modality
from medqa_studio.domain.tags import Tag
from medqa_studio.domain.text import fold
from medqa_studio.project.arguments import AnyPath, Names, Paths, checked, names_in, one_of, paths_in
from medqa_studio.project.base import OpenProject, public, workflows_of
from medqa_studio.project.results import Data, with_message
from medqa_studio.project.watching import progress

PACKET_PARTS = ("items", "disputes", "variants")


class CopyMethods(OpenProject):
    @public
    def packet(
        self,
        output: AnyPath,
        reader: str,
        *,
        split: str | None = None,
        tags: Names = (),
        modalities: Names = (),
        count: int | None = None,
        max_size: float | None = None,
        neighbours: bool = True,
        only: Names = (),
    ) -> Data:
        """Cuts a small project of what still needs that reader's verdict. `max_size` is in megabytes."""
        from medqa_studio.workflows.packets.cutting import FITS_AN_EMAIL, PacketOptions

        if max_size is not None and not math.isfinite(max_size * 1e6):
            raise StudioError("A packet's size must be a number of megabytes.")
        workflows = workflows_of(self)
        parts = [one_of("part", part, PACKET_PARTS) for part in names_in(only)] or PACKET_PARTS
        wanted = PacketOptions(
            split,
            tuple(tag for name in names_in(tags) for tag in _tags_named(name, workflows.library.tags_in_use())),
            tuple(one_of("modality", name.lower(), Modality) for name in names_in(modalities)),
            count,
            None if max_size is None else math.floor(max_size * 1e6),
            neighbours=neighbours,
            **{part: part in parts for part in PACKET_PARTS},
        )
        cut = workflows.packets.cut(Path(output), reader, wanted, progress())
        smaller = workflows.packets.smaller(reader, wanted, progress()) if cut.why_large and not max_size else []
        advice = [
            f"{words}, with --max-size {FITS_AN_EMAIL / 1e6:g}{'' if way.neighbours else ' --no-neighbours'}"
            for words, way in smaller
        ]
        keys = ("reader", *PACKET_PARTS, "bytes", "left_out", "flagged_images")
        return with_message({key: getattr(cut, key) for key in keys}, cut, *advice)

    @public
    def send_back(self, output: AnyPath) -> Data:
        """Writes a small file of a packet's decisions, to be merged."""
        sent = workflows_of(self).packets.send_back(Path(output))
        data = {"decisions": sent.decisions, "bytes": sent.bytes, "imports_left_out": sent.imports_left_out}
        return with_message(data, sent)

    @public
    def merge(self, *others: AnyPath, dry_run: bool = False) -> Data:
        """Merges packets, send-backs or whole copies: all of them, or none."""
        if not others:
            raise StudioError("Give a file to merge.")
        merging = workflows_of(self).merging
        merged = (merging.preview if dry_run else merging.merge)(paths_in(others), progress())
        data = {
            "added": {reader: dict(counts) for reader, counts in merged.added.items()},
            "edit_conflicts": list(merged.edit_conflicts),
            "disagreements": list(merged.disagreements),
            "notes": list(merged.notes),
        }
        ending = "Not merged: this was a dry run." if dry_run else "Merged."
        return with_message(data, merged.headline, *merged.details, ending)

    @public
    def backup(self) -> Data:
        """Keeps a backup of the decisions. Its `path` is None if none was made."""
        made = workflows_of(self).backups.keep()
        words = made.path if made else "No new backup: nothing has changed, or another program is writing."
        return with_message({"path": made and str(made.path)}, words)

    @staticmethod
    @checked
    def restore(path: AnyPath, backup: AnyPath | None = None, *, pixels: Paths = (), list: bool = False) -> Data:
        """Brings back a project that is not open, by default from its latest backup. `list` only lists the backups."""
        from medqa_studio.workflows.backups.recovery import Backup, backups_for, recover

        if list:
            found = [{"time": each.time, "path": str(each.path)} for each in backups_for(Path(path))]
            return with_message({"backups": found}, *(f"{each['time']}\t{each['path']}" for each in found))
        done = recover(Path(path), None if backup is None else Backup.at(Path(backup)), paths_in(pixels), progress())
        data = {
            "backup": done.backup and str(done.backup.path),
            "set_aside": done.set_aside and str(done.set_aside),
            "damaged_records": len(done.damaged),
            "images_without_pixels": done.images_without_pixels,
            "variants_without_pixels": done.variants_without_pixels,
        }
        return with_message(data, *done.lines)


def _tags_named(name: str, in_use: list[Tag]) -> list[Tag]:
    if found := [tag for tag in in_use if fold(name) in map(fold, (tag.name, tag.label, str(tag)))]:
        return found
    raise StudioError(f"No item has the tag {name!r}.")
