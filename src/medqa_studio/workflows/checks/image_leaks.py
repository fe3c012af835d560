"""Images of the split that are also in another split of the project."""

from collections.abc import Iterator, Sequence

from medqa_studio.domain.findings import Finding, LeakPair, Placed, Why
from medqa_studio.domain.text import counted
from medqa_studio.workflows.checks.scope import Scope

_RELATIONS = {
    Why.SAME_IMAGE: "also in",
    Why.SAME_VOLUME: "with other slices or frames in",
    Why.NEAR_COPY: "with a near copy in",
    Why.SAME_PATIENT: "whose patient is also in",
}


def check(scope: Scope) -> Iterator[Finding]:
    splits = sorted({pair.other.split for pair in scope.pairs_inside if isinstance(pair.other, Placed)})
    where = splits[0] if len(splits) == 1 else "another split"
    remedy = "Take each out of one split, or make a seeded split."
    return findings_of(scope, scope.pairs_inside, where, remedy)


def findings_of(scope: Scope, pairs: Sequence[LeakPair], where: str, remedy: str) -> Iterator[Finding]:
    """Yields one finding for each reason, so that each has its own figure."""
    counted_before: set[str] = set()
    for why in Why:
        if not (these := tuple(pair for pair in pairs if pair.why is why)):
            continue
        images = {pair.test.image for pair in these}
        items = scope.items_on(images)
        title = f"{counted(len(images), f'{scope.split} image')} {_RELATIONS[why]} {where}"
        repeated = len(images & counted_before)
        overlap = f", of which the findings above already count {repeated:,}" if repeated else ""
        doubt = "" if why is Why.SAME_IMAGE else " A pair can be ruled a false alarm."
        message = f"Found {title} ({counted(len(items), 'item')}){overlap}. {remedy}{doubt}"
        yield Finding("image-leak", True, message, items, title, these)
        counted_before |= images
