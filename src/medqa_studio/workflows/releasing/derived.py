"""The columns that follow from the project's images: each picture's spacing and marks, and the row's case."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from medqa_studio.domain.groups import Groups
from medqa_studio.domain.images import Header, Image, Region
from medqa_studio.domain.items import Item
from medqa_studio.domain.releases import ReleaseRow
from medqa_studio.domain.variants import IMPORTED, ON_PICTURE, Recipe
from medqa_studio.domain.views import Mark, View
from medqa_studio.imaging.geometry import grid_of
from medqa_studio.store import Store
from medqa_studio.store.queries.origins import patient_keys
from medqa_studio.workflows.blinding import images_of
from medqa_studio.workflows.pictures import modalities_of
from medqa_studio.workflows.releasing.selection import Selection


def with_derived_columns(store: Store, selection: Selection, rows: Sequence[ReleaseRow]) -> list[ReleaseRow]:
    items = {item.id: item for item in selection.leaving}
    images = store.images.load(images_of(selection.leaving))
    recipes = {variant.id: variant.recipe for variant, _ in selection.variants}
    cases, filled = _cases(store, selection.leaving, list(images)), []
    for row in rows:
        item, recipe = items[row.fields["clean_id"]], recipes.get(row.id)
        # Nobody knows what was done to the geometry of a variant that came ready-made.
        geometry = {} if recipe and recipe.version == IMPORTED else _geometry(item.content.stills, images, recipe)
        filled.append(replace(row, fields={**row.fields, **geometry, "case": cases[item.id]}))
    return filled


def _cases(store: Store, items: Sequence[Item], images: Sequence[str]) -> dict[str, int]:
    """Numbers the groups that a patient, an exam or an image joins, in an order that tells nothing."""
    groups, of_image, of_item = Groups[str](), store.index.images.groups(images), patient_keys(store.file)
    for item in items:
        for key in (of_item.get(item.id, item.id), *(of_image[view.image] for view in item.content.views)):
            groups.join(item.id, key)
    numbers: dict[str, int] = {}
    return {id_: numbers.setdefault(groups.root(id_), len(numbers) + 1) for id_ in sorted(item.id for item in items)}


def _geometry(stills: Sequence[View], images: Mapping[str, Image], recipe: Recipe | None) -> dict[str, Any]:
    spacing, marks = [], []
    for number, view in enumerate(stills, 1):
        grid = grid_of(images[view.image].header, view.plane)
        part = grid.region(view)
        spacing.append(grid.pixel_mm and round(grid.pixel_mm, 6))
        for mark in _moved(view, part, images[stills[0].image].header, images[view.image].header, recipe):
            points = [[round(x, 5), round(y, 5)] for x, y in mark.points]
            marks.append({"picture": number, "shape": mark.shape.value, "points": points})
    at_detector = any(images[view.image].header.spacing_at_detector for view in stills)
    return {
        "spacing": json.dumps(spacing) if any(spacing) else None,
        "spacing_at_detector": at_detector if any(spacing) else None,
        "marks": json.dumps(marks) if marks else None,
    }


def _moved(view: View, part: Region, first: Header, header: Header, recipe: Recipe | None) -> Sequence[Mark]:
    if not (view.marks and recipe):
        return view.marks
    from medqa_studio.workflows.degraded_views import moved_marks

    modality = recipe.modality if recipe.version == ON_PICTURE else modalities_of([first, header], recipe.modality)[1]
    return moved_marks(view.marks, (part.bottom - part.top, part.right - part.left), header, modality, recipe)
