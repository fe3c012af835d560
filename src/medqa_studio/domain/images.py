"""What is known of an image. These fields are the whole allow-list: nothing else of a file's header is kept."""

from enum import StrEnum
from typing import Any, Self, TypeAlias

from medqa_studio.domain.exams import Location, Position, exam_title
from medqa_studio.domain.frozen import frozen

Direction: TypeAlias = tuple[float, float, float]  # in the patient: +x left, +y posterior, +z head


class Modality(StrEnum):
    CT = "ct"
    MRI = "mri"
    XRAY = "xray"
    ULTRASOUND = "ultrasound"
    ENDOSCOPY = "endoscopy"
    DERMOSCOPY = "dermoscopy"
    HISTOPATHOLOGY = "histopathology"
    FUNDUS = "fundus"
    OTHER = "other"
    UNKNOWN = "unknown"

    @property
    def label(self) -> str:
        return {"ct": "CT", "mri": "MRI", "xray": "X-ray"}.get(self.value, self.value.capitalize())


class Layout(StrEnum):
    PICTURE = "picture"
    STACK = "stack"  # several frames that form no regular grid, so no other plane can be cut
    VOLUME = "volume"  # parallel, evenly spaced slices, rising along row direction × column direction
    CINE = "cine"


class WindowFunction(StrEnum):
    LINEAR = "linear"
    LINEAR_EXACT = "linear-exact"
    SIGMOID = "sigmoid"


@frozen
class Window:
    centre: float
    width: float
    function: WindowFunction = WindowFunction.LINEAR

    def __post_init__(self) -> None:
        # 40 and 40.0 must give one id.
        object.__setattr__(self, "centre", float(self.centre))
        object.__setattr__(self, "width", float(self.width))

    @classmethod
    def spanning(cls, low: float, high: float) -> Self:
        """Returns the window that is black at `low` and white at `high`."""
        width = high - low or 1
        return cls(low + width / 2, width, WindowFunction.LINEAR_EXACT)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(data["centre"], data["width"], WindowFunction(data.get("function", "linear")))


UNCHANGED_8_BIT = Window.spanning(0, 255)


@frozen
class Lut:
    first: int  # the input that maps to entries[0]
    bits: int
    entries: tuple[int, ...]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(data["first"], data["bits"], tuple(data["entries"]))


@frozen
class Tone:
    """How one frame's stored numbers become values, and the file's own way to show those."""

    slope: float = 1.0
    intercept: float = 0.0
    modality_lut: Lut | None = None
    window: Window | None = None
    voi_lut: Lut | None = None
    # Stored numbers that are no values, and look the same in any window.
    padding: tuple[float, float] | None = None  # the lowest and highest of those that are black
    white: float | None = None  # that of an overlay

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        luts = {name: Lut.from_json(data[name]) for name in ("modality_lut", "voi_lut") if name in data}
        window = Window.from_json(data["window"]) if "window" in data else None
        return cls(
            data.get("slope", 1.0),
            data.get("intercept", 0.0),
            modality_lut=luts.get("modality_lut"),
            window=window,
            voi_lut=luts.get("voi_lut"),
            padding=tuple(data["padding"]) if "padding" in data else None,
            white=data.get("white"),
        )


@frozen
class Header:
    rows: int
    columns: int
    layout: Layout = Layout.PICTURE
    slices: int = 1
    volumes: int = 1  # frame number = volume × slices + slice
    colour: bool = False
    modality: Modality = Modality.UNKNOWN
    inverted: bool = False  # MONOCHROME1
    unit: str = ""  # of the values, from a fixed vocabulary such as "HU"; never a file's free text
    aspect: float = 1.0  # a pixel's height over its width
    spacing: tuple[float, float] | None = None  # mm between rows, then between columns
    spacing_at_detector: bool = False  # a projection's spacing, which magnifies the patient
    slice_spacing: float | None = None
    orientation: tuple[Direction, Direction] | None = None  # of the picture's rightward, then downward, direction
    frame_ms: float | None = None
    text_risk: str = ""  # why burned-in text is likely, in our own words
    value_range: tuple[float, float] = (0.0, 255.0)  # over all frames; set when the image is packed

    @property
    def frame_count(self) -> int:
        return self.slices * self.volumes

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        parsed = dict(data)
        parsers: dict[str, Any] = {
            "layout": Layout,
            "modality": Modality,
            "spacing": tuple,
            "value_range": tuple,
            "orientation": lambda pair: tuple(map(tuple, pair)),
        }
        for name in parsers.keys() & data.keys():
            parsed[name] = parsers[name](data[name])
        return cls(**parsed)


@frozen
class Region:
    """A rectangle of stored pixels; right and bottom are exclusive."""

    left: int
    top: int
    right: int
    bottom: int


@frozen
class Image:
    """An image as the project lists it."""

    id: str
    label: str
    header: Header
    modality: Modality
    masks: str = ""  # an id of the regions that were blanked, if any
    text_cleared: bool = False  # a reader looked and found no identifying text
    item_count: int = 0
    text_reported: bool = False  # a reader saw identifying content, and nobody has cleared the image since
    text_boxes: tuple[Region, ...] = ()  # where a scan found text that nobody has masked or cleared since
    # A packet has none of these four. They may give an answer away, so a blind reader is not shown the description.
    patient: int | None = None  # numbered within this file
    exam: int | None = None  # numbered within the patient, in order of time where that is known
    days: int | None = None  # since the patient's exam before this one
    description: str = ""  # of the series, in a fixed vocabulary
    position: Position | None = None

    @property
    def exam_title(self) -> str:
        return exam_title(self.patient, self.exam, self.days)

    @property
    def title(self) -> str:
        """Such as "Patient 12 › Exam 2, 94 days later › MR brain, axial T2 FLAIR"; at least the label."""
        return " › ".join(filter(None, [self.exam_title, self.description or self.label]))

    def origin(self, index: int = 0) -> Location | None:
        """Returns the centre of a stored slice's top left pixel, in the patient."""
        header = self.header
        if self.position is None or header.orientation is None:
            return None
        origins = self.position.origins
        if header.layout is not Layout.VOLUME or not header.slice_spacing:
            return origins[min(index, len(origins) - 1)]
        (rx, ry, rz), (dx, dy, dz) = header.orientation
        (x, y, z), mm = origins[0], index * header.slice_spacing
        return x + mm * (ry * dz - rz * dy), y + mm * (rz * dx - rx * dz), z + mm * (rx * dy - ry * dx)

    def shares_frame_with(self, other: "Image") -> bool:
        """Whether a location in one is the same place in the other. Files that name no frame must have one grid."""
        if self.origin() is None or other.origin() is None or not (self.position and other.position):
            return self.id == other.id
        if self.position.frame or other.position.frame:
            return (self.position.frame, self.patient) == (other.position.frame, other.patient)
        ours, theirs = (
            (i.position, i.header.slices, i.header.spacing, i.header.slice_spacing, i.header.orientation)
            for i in (self, other)
        )
        return ours == theirs

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "label": self.label,
            "modality": self.modality.value,
            "patient": self.patient,
            "exam": self.exam,
            "days_later": self.days,
            "description": self.description,
            "flagged": self.may_carry_text,
            "boxes": [[box.left, box.top, box.right, box.bottom] for box in self.text_boxes],
            "items": self.item_count,
        }

    @property
    def text_risk(self) -> str:
        """Why someone must look for identifying text; empty if nobody need."""
        if self.text_reported:
            return "a reader rejected an item on it for identifying content"
        if self.text_boxes:
            return "a scan found text in it"
        return "" if self.text_cleared else self.header.text_risk.rstrip(".")

    @property
    def may_carry_text(self) -> bool:
        return bool(self.text_risk)

    @property
    def summary(self) -> str:
        header = self.header
        parts = [] if self.modality is Modality.UNKNOWN else [self.modality.label]
        parts.append(f"{header.columns}×{header.rows}")
        if header.slices > 1:
            parts.append(f"{header.slices} {'frames' if header.layout is Layout.CINE else 'slices'}")
        if header.volumes > 1:
            parts.append(f"{header.volumes} volumes")
        return " · ".join(parts)
