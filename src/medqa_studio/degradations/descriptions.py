"""What each type is called, what it suits and how strong its levels are, as `resources/degradations.json` says."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from numbers import Integral, Real
from typing import Any, Self

from medqa_studio.bundled import resource_json
from medqa_studio.domain.images import Header, Modality

_BELOW_FAT = -200  # HU. A CT that has no such value is on some other scale


class Category(StrEnum):
    ARTIFACTS = "artifacts"
    MOTION = "motion"
    INTENSITY = "intensity"
    NOISE = "noise"
    RESOLUTION_AND_BLUR = "resolution_and_blur"
    OURS = "beyond_medq_deg"  # a category of their own, so that no score mixes them with the published types

    @property
    def label(self) -> str:
        return "Beyond MedQ-Deg" if self is Category.OURS else self.value.replace("_", " ").capitalize()


class Basis(StrEnum):
    """What a type acts on."""

    PICTURE = "picture"  # eight bits, after the window
    SECTOR = "sector"  # the scan within an ultrasound screen's picture
    VALUES = "values"  # at full depth, before the window
    HOUNSFIELD = "hounsfield"  # values that measure attenuation

    @classmethod
    def of(cls, header: Header, modality: Modality) -> "Basis":
        """Returns the most that an image offers."""
        low, high = map(float, header.value_range)
        if modality is Modality.ULTRASOUND:
            return cls.SECTOR
        if header.colour:
            return cls.PICTURE
        if header.unit == "HU" or (modality is Modality.CT and low < _BELOW_FAT):
            return cls.HOUNSFIELD
        return cls.PICTURE if low >= 0 and high <= 255 and low.is_integer() and high.is_integer() else cls.VALUES


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    minimum: float
    maximum: float
    step: float
    levels: tuple[float, float]  # the defaults at L1 and L2

    @classmethod
    def from_json(cls, name: str, data: dict[str, Any]) -> Self:
        minimum, maximum = map(float, data["range"])
        moderate, severe = map(float, data["levels"])
        return cls(name, data["label"], minimum, maximum, float(data["step"]), (moderate, severe))


@dataclass(frozen=True)
class DegradationType:
    id: str
    label: str
    category: Category
    description: str
    published_name: str  # in MedQ-Deg's files
    modalities: frozenset[Modality]  # empty where the type suits all
    parameters: tuple[Parameter, ...]
    basis: Basis = Basis.PICTURE
    # The bases before the window that it can act on, each with the parameters that it has there if they are others.
    deeper: Mapping[Basis, tuple[Parameter, ...]] = field(default_factory=dict, compare=False)

    @property
    def credited_label(self) -> str:
        return f"{self.label}, ours" if self.category is Category.OURS else self.label

    def on(self, offered: Basis) -> "DegradationType":
        """Returns the type as it acts on an image that offers this basis."""
        if offered is Basis.HOUNSFIELD and offered not in self.deeper:
            offered = Basis.VALUES
        if offered in self.deeper:
            return replace(self, basis=offered, parameters=self.deeper[offered] or self.parameters)
        return replace(self, basis=offered) if offered is Basis.SECTOR else self

    def suits(self, modality: str) -> bool:
        """Whether the type fits the modality. An unknown one gets only the types that fit all."""
        return find_modality(modality) in (self.modalities or set(Modality))

    def defaults(self, level: int) -> dict[str, float]:
        # Level 0, the original, has no parameters.
        if isinstance(level, bool) or not isinstance(level, Integral) or level not in (0, 1, 2):
            raise ValueError(f"the level must be 0, 1 or 2, not {level!r}")
        return {parameter.name: parameter.levels[level - 1] for parameter in self.parameters if level}

    def resolve(self, level: int, overrides: Mapping[str, float] | None = None) -> dict[str, float]:
        """Returns the level's defaults with `overrides` checked and laid over them."""
        values = self.defaults(level)
        if overrides is None:
            return values
        if not isinstance(overrides, Mapping):
            raise ValueError(f"parameters must map names to numbers, not be a {type(overrides).__name__}")
        known = {parameter.name: parameter for parameter in self.parameters}
        for name, value in overrides.items():
            if name not in known:
                raise ValueError(f"{self.id} has no parameter {name!r}; it has {', '.join(known)}")
            low, high = known[name].minimum, known[name].maximum
            if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high:
                raise ValueError(f"{name} of {self.id} must be a number from {low:g} to {high:g}, not {value!r}")
            values[name] = float(value)
        return values if level else {}

    @classmethod
    def from_json(cls, id: str, data: dict[str, Any]) -> Self:
        return cls(
            id=id,
            label=data["label"],
            category=Category(data["category"]),
            description=data["description"],
            published_name=data.get("published_name", id),
            modalities=frozenset(map(Modality, data.get("modalities", ()))),
            parameters=_parameters(data["parameters"]),
            deeper={Basis(name): _parameters(own) for name, own in data.get("before_window", {}).items()},
        )


def _parameters(data: dict[str, Any]) -> tuple[Parameter, ...]:
    return tuple(Parameter.from_json(*entry) for entry in data.items())


@cache
def catalogue() -> tuple[DegradationType, ...]:
    """Returns every type, grouped by category."""
    return tuple(DegradationType.from_json(*entry) for entry in resource_json("degradations.json").items())


def find_type(name: str) -> DegradationType:
    """Returns the type with this id or published name."""
    for kind in catalogue():
        if name in (kind.id, kind.published_name):
            return kind
    raise ValueError(f"there is no degradation {name!r}; choose from {', '.join(kind.id for kind in catalogue())}")


def find_modality(name: str) -> Modality:
    """Returns the modality with this id or label, such as "X-ray"."""
    try:
        return Modality(str(name).lower().replace("-", ""))
    except ValueError:
        raise ValueError(f"there is no modality {name!r}; choose from {', '.join(Modality)}") from None
