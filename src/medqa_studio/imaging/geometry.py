"""Where a picture lies in the patient: planes of a volume, pixel sizes and side letters."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.images import Direction, Header, Layout, Region
from medqa_studio.domain.views import Plane, Point, View

# Downward and rightward on screen, by radiological convention.
_DOWN_AND_RIGHT = {
    Plane.AXIAL: ((0, 1, 0), (1, 0, 0)),
    Plane.CORONAL: ((0, 0, -1), (1, 0, 0)),
    Plane.SAGITTAL: ((0, 0, -1), (0, 1, 0)),
}
_LETTERS = ("RL", "AP", "FH")
_OBLIQUE = 0.35  # a direction earns a further letter once it leans about 20° that way


@frozen
class Grid:
    """The slices of one plane."""

    slices: int
    rows: int
    columns: int
    aspect: float
    spacing: tuple[float, float] | None
    orientation: tuple[Direction, Direction] | None
    axes: tuple[int, ...] = (0, 1, 2)  # the stored axis behind slice, row and column
    signs: tuple[int, ...] = (1, 1, 1)  # -1 where that axis runs backwards

    @property
    def square_size(self) -> tuple[int, int]:
        """Width and height once pixels are square. One side grows, so no detail is lost."""
        if self.aspect >= 1:
            return self.columns, round(self.rows * self.aspect)
        return round(self.columns / self.aspect), self.rows

    @property
    def pixel_mm(self) -> float | None:
        """The side of a pixel once pixels are square; None if the file gives no spacing."""
        return min(self.spacing) if self.spacing else None

    def region(self, view: View) -> Region:
        """Returns the part of the whole picture that the view shows."""
        return view.crop or Region(0, 0, *self.square_size)

    def in_whole(self, view: View, point: Point) -> Point:
        """Returns a point of a view's picture as shares of the uncropped one."""
        if (crop := view.crop) is None:
            return point
        width, height = self.square_size
        x, y = crop.left + point[0] * (crop.right - crop.left), crop.top + point[1] * (crop.bottom - crop.top)
        return x / width, y / height

    def recropped(self, view: View, crop: Region | None) -> View:
        """Returns the view with another crop. Its marks and measurements stay on the same anatomy."""
        if crop == view.crop:
            return view
        (width, height), new = self.square_size, self.region(replace(view, crop=crop))

        def move(point: Point) -> Point:
            x, y = self.in_whole(view, point)
            across, down = new.right - new.left, new.bottom - new.top
            return round((x * width - new.left) / across, 5), round((y * height - new.top) / down, 5)

        return replace(
            view,
            crop=crop,
            marks=tuple(replace(mark, points=tuple(map(move, mark.points))) for mark in view.marks),
            measurements=tuple(replace(m, start=move(m.start), end=move(m.end)) for m in view.measurements),
        )


def stored_plane(header: Header) -> Plane | None:
    """Returns the plane of a volume's own slices; None if no other plane can be cut."""
    return (
        plane_of_slices(header) if header.layout is Layout.VOLUME and header.spacing and header.slice_spacing else None
    )


def plane_of_slices(header: Header) -> Plane | None:
    if header.orientation is None:
        return None
    # The cross product, written out: each step of slice asks, and NumPy's takes far longer.
    (a, b, c), (d, e, f) = header.orientation
    normal = {Plane.SAGITTAL: b * f - c * e, Plane.CORONAL: c * d - a * f, Plane.AXIAL: a * e - b * d}
    return max(normal, key=lambda plane: abs(normal[plane]))


def grid_of(header: Header, plane: Plane | None) -> Grid:
    if plane is None or not (header.orientation and header.spacing and header.slice_spacing):
        return Grid(header.slices, header.rows, header.columns, header.aspect, header.spacing, header.orientation)
    right, down = header.orientation
    stored = np.array([np.cross(right, down), down, right])
    wanted_down, wanted_right = _DOWN_AND_RIGHT[plane]
    axes, signs = nearest_axes(np.array([np.cross(wanted_right, wanted_down), wanted_down, wanted_right]), stored)
    slices, rows, columns = ((header.slices, header.rows, header.columns)[axis] for axis in axes)
    _, row_mm, column_mm = ((header.slice_spacing, *header.spacing)[axis] for axis in axes)
    _, down, right = (tuple((stored[axis] * sign).tolist()) for axis, sign in zip(axes, signs, strict=True))
    return Grid(slices, rows, columns, row_mm / column_mm, (row_mm, column_mm), (right, down), axes, signs)


def nearest_axes(wanted: np.ndarray, stored: np.ndarray) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Returns which of three stored directions lies nearest to each wanted one, and -1 where it runs backwards."""
    agreement = wanted @ stored.T
    axes = max(permutations(range(3)), key=lambda order: np.abs(agreement[range(3), order]).sum())
    return axes, tuple(1 if agreement[place, axis] >= 0 else -1 for place, axis in enumerate(axes))


def side_letters(grid: Grid) -> tuple[str, str, str, str] | None:
    """Returns the letters for the left, top, right and bottom edges, if the file says how the patient lies."""
    if grid.orientation is None:
        return None
    right, down = map(np.array, grid.orientation)
    return _letters(-right), _letters(-down), _letters(right), _letters(down)


def _letters(direction: np.ndarray) -> str:
    strongest_first = np.argsort(-np.abs(direction))
    return "".join(
        _LETTERS[axis][int(direction[axis] > 0)] for axis in strongest_first if abs(direction[axis]) > _OBLIQUE
    )
