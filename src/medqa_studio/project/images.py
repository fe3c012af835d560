"""Images, and what is known of them."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from medqa_studio.domain.errors import InputError, StudioError
from medqa_studio.domain.images import Image, Window
from medqa_studio.domain.items import ItemFilter, split_name
from medqa_studio.project.arguments import AnyPath, Columns, Names, checked, names_in, path_or_none, paths_in
from medqa_studio.project.base import OpenProject, public, workflows_of
from medqa_studio.project.results import Data, TextResult, import_result, import_text, with_message
from medqa_studio.project.watching import progress, say

if TYPE_CHECKING:
    from medqa_studio.imaging.codec import Picture

_MODALITY_ADVICE = (
    "For CT, MRI and other types: undo this, set modalities in the window (Degrade, Plan…), and plan again."
)


class ImageMethods(OpenProject):
    @public
    def import_paths(
        self,
        *paths: AnyPath,
        images: AnyPath | None = None,
        split: str = "",
        columns: Columns = None,
        encoding: str = "",
    ) -> TextResult:
        """Imports images, folders, benchmark files or tables of items."""
        from medqa_studio.formats.label_sheets import is_label_sheet
        from medqa_studio.formats.tables import ColumnsNeeded

        if not paths:
            raise StudioError("Give a file or a folder to import.")
        importing, folder = workflows_of(self).importing, path_or_none(images)
        try:
            return import_text(importing.import_paths(paths_in(paths), folder, split, columns, progress(), encoding))
        except ColumnsNeeded as needed:
            if "question" in needed.guess or not is_label_sheet(needed.path, encoding, fewest_columns=1):
                raise
            raise InputError(needed.path, f"{needed.cause}. If it is a label sheet, use import-labels") from needed

    @public
    def images(self) -> list[Data]:
        """Lists the images, by patient, exam and series."""
        return list(map(_as_json, workflows_of(self).library.all_images()))

    @public
    def scan_text(self) -> list[Data]:
        """Looks for burned-in text in the images not yet scanned, and lists all images in the order of their import."""
        workflows = workflows_of(self)
        say(*workflows.scanning.scan(progress=progress()).sentences)
        ids = workflows.library.image_ids()
        images = workflows.library.images(ids)
        return [_as_json(images[image_id]) for image_id in ids]

    @public
    def import_labels(
        self,
        table: AnyPath,
        *,
        images: AnyPath | None = None,
        findings: Names = (),
        columns: Columns = None,
        encoding: str = "",
    ) -> Data:
        """Gives images their findings from a label sheet: by file name, or given the folder `images`, by MD5."""
        sheet = Path(table), path_or_none(images), columns, names_in(findings) or None
        return import_result(workflows_of(self).labels.import_sheet(*sheet, encoding, progress()))

    @public
    def import_segmentation(
        self, path: AnyPath, *, image: str = "", names: AnyPath | None = None, encoding: str = ""
    ) -> Data:
        """Ties a segmentation, or a folder of them, to its image."""
        segmentations = workflows_of(self).segmentations
        return import_result(segmentations.import_paths([Path(path)], image, path_or_none(names), encoding, progress()))

    @public
    def degrade(self, *, split: str | None = None, types: Names = (), seed: int = 0) -> Data:
        """Plans one to three degradations, at both levels, for each item that has none."""
        wanted = ItemFilter(split=split and split_name(split))
        plan = workflows_of(self).degrading.plan(wanted, names_in(types), seed)
        by_type = dict(sorted(plan.types.items()))
        data = {
            "items": plan.items,
            "types": by_type,
            "planned_before": plan.planned_before,
            "unsuited": plan.unsuited,
            "unknown_modality": plan.unknown,
        }
        lines = (f"{count:7,}  {type_id}" for type_id, count in by_type.items())
        return with_message(data, plan, *lines, plan.unknown and _MODALITY_ADVICE)

    @staticmethod
    @checked
    def render(
        path: AnyPath,
        output: AnyPath | None = None,
        *,
        slice: int | None = None,
        volume: int = 0,
        window: Sequence[float] | None = None,
        degrade: str | None = None,
        level: int | None = None,
        seed: int = 0,
    ) -> "Picture":
        """Returns a file or one series' folder as 8-bit pixels, and writes any `output` as a PNG."""
        from medqa_studio.formats.saving import whole_file
        from medqa_studio.imaging.encoding import to_png
        from medqa_studio.workflows.rendering import render

        if (degrade is None) != (level is None):
            raise StudioError("degrade and level go together.")
        if window is not None and not (len(window) == 2 and math.isfinite(window[0]) and 0 < window[1] < math.inf):
            raise StudioError("A window is a centre and a width above 0, such as (40, 400).")
        if output is not None and Path(output).resolve() == Path(path).resolve():
            raise InputError(Path(output), "is the input, and will not be overwritten")
        degradation = None if degrade is None or level is None else (degrade, level, seed)
        picture = render(Path(path), slice, volume, Window(window[0], window[1]) if window else None, degradation)
        if output is not None:
            with whole_file(Path(output)) as unfinished:
                unfinished.write_bytes(to_png(picture))
        return picture


def _as_json(image: Image) -> Data:
    return {**image.as_json(), "flagged_because": image.text_risk or None, "summary": image.summary}
