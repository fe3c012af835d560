import pickle
from dataclasses import FrozenInstanceError, asdict, dataclass, field, replace

import pytest

from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.images import Window


def classes(decorate):
    @decorate
    class Base:
        name: str
        size: float = 1

        def __post_init__(self):
            object.__setattr__(self, "size", float(self.size))

    @decorate
    class Noted(Base):
        notes: list = field(default_factory=list, repr=False, compare=False)

    return Base, Noted


def behaviour(base, noted):
    one, same, other = noted("a", 2, ["x"]), noted(name="a", size=2.0), base("a", 2)
    comparisons = one == same, one == other, one != replace(one, size=3), other == base("a", 2), other == ("a", 2.0)
    return repr(one), repr(other), asdict(same), hash(one), hash(other), comparisons, same.notes is noted("b").notes


def test_it_behaves_as_a_frozen_dataclass():
    assert behaviour(*classes(frozen)) == behaviour(*classes(dataclass(frozen=True)))


def test_it_refuses_changes_and_wrong_arguments():
    base, _ = classes(frozen)
    with pytest.raises(FrozenInstanceError):
        base("a").size = 2
    with pytest.raises(FrozenInstanceError):
        del base("a").name
    with pytest.raises(TypeError, match=r"Base.*'name'"):
        base()


def test_values_that_were_never_initialised_here_compare_by_their_fields():
    base, _ = classes(frozen)
    one, other = object.__new__(base), object.__new__(base)  # as a worker process unpickles them
    for value in (one, other):
        vars(value).update(name="a", size=1.0)
    assert len({one, other}) == 1
    assert pickle.loads(pickle.dumps(Window(40, 400))) == Window(40, 400)
