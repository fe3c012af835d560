"""Counting what the project recorded about a release, for its card."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from medqa_studio.degradations import catalogue
from medqa_studio.domain.annotations import GENERATED
from medqa_studio.domain.findings import Finding
from medqa_studio.domain.generated import generated_sentence
from medqa_studio.domain.items import Item
from medqa_studio.domain.report_figures import Estimate
from medqa_studio.domain.reviews import (
    BlindAnswer,
    RejectReason,
    Review,
    Status,
    Verdict,
    reader_key,
    same_reader,
    status_of,
)
from medqa_studio.domain.variants import PlannedType
from medqa_studio.formats.exports.evidence import (
    Evidence,
    FindingLine,
    Flow,
    ReaderLine,
    SourceLine,
    VariantLine,
    Verification,
)
from medqa_studio.store import Store
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.queries.releases import items_ever_by_source, moved_since_import, writers
from medqa_studio.workflows.authoring import AUTHORED
from medqa_studio.workflows.blinding import Blinding
from medqa_studio.workflows.releasing.selection import Selection
from medqa_studio.workflows.scanning.coverage import scan_counts


def gather(
    store: Store,
    selection: Selection,
    agreement: Mapping[str, Estimate | None],
    findings: Sequence[FindingLine],
    training_sets: int,
) -> Evidence:
    by_source = Counter(item.source for item in selection.leaving)
    moved = moved_since_import(store.file)
    sources = [
        SourceLine(
            s.label, s.licence, s.citation, s.corrected, by_source[s.id], moved.get(s.id, 0) if s.citation else 0
        )
        for s in selection.sources.values()
    ]
    variants = _variants(selection.plans)
    verification = _verification(store, selection.leaving, agreement)
    false_alarms = len(store.decisions.on(Topic.FALSE_ALARM))
    flow, text_scan = _flow(store, selection), scan_counts(store, selection.leaving)
    checked = findings, training_sets, false_alarms, text_scan
    return Evidence(flow, sources, verification, variants, *checked, generated=generated_sentence(selection.leaving))


def finding_lines(findings: Sequence[Finding], selection: Selection) -> list[FindingLine]:
    leaving = {item.id for item in selection.leaving}
    groups = defaultdict(list)
    for finding in findings:
        groups[not finding.blocking, finding.kind].append(finding)
    return [
        FindingLine(
            kind,
            not warns,
            [found.title for found in group],
            len({id_ for found in group for id_ in found.items} & leaving),
        )
        for (warns, kind), group in sorted(groups.items())
    ]


def _flow(store: Store, selection: Selection) -> Flow:
    ever = items_ever_by_source(store.file)
    total, removed = sum(row[1] for row in ever), sum(row[2] for row in ever)
    written = sum(count for source, count, _ in ever if source == AUTHORED)
    held_back = {reason: len(items) for reason, items in selection.held_back.items()}
    elsewhere = total - removed - len(selection.leaving) - sum(held_back.values())
    reasons = Counter(map(_reject_reason, selection.held_back.get(Status.REJECTED, [])))
    generated = sum(count for source, count, _ in ever if source == GENERATED)
    origins = total - generated - written, generated, written
    return Flow(*origins, removed, elsewhere, held_back, reasons, selection.variants_held_back)


def _reject_reason(item: Item) -> str:
    # An imported table's own words stay in the project: they may name anyone.
    reviews = [*filter(None, [item.tie_break]), *_counted_reviews(item)]
    given = (r.reason for r in reviews if r.verdict is Verdict.REJECT and r.reason in tuple(RejectReason))
    return next(given, "other or not given").replace("-", " ")


def _counted_reviews(item: Item) -> list[Review]:
    return [r for r in item.reviews if r.verdict is not Verdict.PASS and item.may_be_verified_by(r.reader)]


def _verification(store: Store, items: Sequence[Item], agreement: Mapping[str, Estimate | None]) -> Verification:
    wrote = writers(store.file)
    blind = Blinding(store, "").truly_blind_answers(items)
    given = [(item, review) for item in items for review in _counted_reviews(item)]
    broken = [
        (item, item.tie_break)
        for item in items
        if item.tie_break and status_of(item.verdicts, item.readers_needed) is Status.CONFLICT
    ]
    return Verification(
        readers_asked=items[0].settings.readers,
        overlap=items[0].settings.overlap,
        readers=_readers([review for _, review in given]),
        items_by_verdicts=Counter(len(item.verdicts) for item in items),
        blind=sum(_was_blind(review, blind[item.id]) for item, review in given),
        by_author=len({item.id for item, review in (*given, *broken) if _is_own_acceptance(item, review, wrote)}),
        tie_breaks=len(broken),
        imported_tie_breaks=sum(review.imported for _, review in broken),
        tie_breaks_by_own_reader=sum(
            any(same_reader(review.reader, other.reader) for other in _counted_reviews(item)) for item, review in broken
        ),
        edited=sum(item.source != AUTHORED and bool(item.revision.author) for item in items),
        agreement=agreement,
    )


def _was_blind(review: Review, answers: Sequence[BlindAnswer]) -> bool:
    return not review.imported and any(a.level == 0 and same_reader(a.reader, review.reader) for a in answers)


def _is_own_acceptance(item: Item, review: Review, wrote: set[tuple[str, str]]) -> bool:
    return review.verdict is Verdict.ACCEPT and (item.id, reader_key(review.reader)) in wrote


def _readers(reviews: Sequence[Review]) -> list[ReaderLine]:
    # In the order of their counts, which says nothing about their names.
    by_reader = defaultdict(list)
    for review in reviews:
        by_reader[reader_key(review.reader)].append(review)
    counts = []
    for own in by_reader.values():
        accepted = sum(review.verdict is Verdict.ACCEPT for review in own)
        counts.append((accepted, len(own) - accepted, sum(review.imported for review in own)))
    return [ReaderLine(*line) for line in sorted(counts, reverse=True)]


def _variants(plans: Sequence[PlannedType]) -> list[VariantLine]:
    labels = {kind.id: kind.label for kind in catalogue()}
    by_type = defaultdict(list)
    for plan in plans:
        by_type[labels.get(plan.type, plan.type)].append(plan)
    lines = []
    for label, of_type in sorted(by_type.items()):
        dropped = Counter(plan.dropped.replace("-", " ") for plan in of_type if plan.dropped)
        kept = sum(plan.is_kept for plan in of_type)
        lines.append(VariantLine(label, kept, len(of_type) - kept - dropped.total(), dropped))
    return lines
