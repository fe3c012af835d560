"""Each grader against people's rulings."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from medqa_studio.domain.disputes import Case
from medqa_studio.domain.grades import Grade, Outcome
from medqa_studio.domain.report import Chart, Column, ReportRow, ReportTable, Section, section
from medqa_studio.domain.report_figures import Cell, Estimate, Measure
from medqa_studio.domain.text import counted
from medqa_studio.grading import rules
from medqa_studio.stats.agreement import cohen_kappa, raw_agreement, with_interval
from medqa_studio.workflows.reporting.estimated import MOST_OUT_OF_REACH, is_drawn, sample_of

_GRADER = Column("grader", "Grader")
_RULINGS = (Outcome.CORRECT, Outcome.PARTIAL, Outcome.INCORRECT)
_FEW_AUDITED = 20


class _Graded(NamedTuple):
    case: Case
    said: Outcome
    ruled: Outcome | None


def graders(cases: Collection[Case], synonyms: Sequence[Sequence[str]], sample: ReportTable) -> Section:
    by_grader: dict[str, list[_Graded]] = {}
    has_rulings = any(case.ruling for case in cases)
    for case in cases:
        if has_rulings and case.is_real and not case.item.reference_in_doubt:
            ruled = case.ruled_outcome
            for grade in case.grades:
                said = _unaided(grade, case, synonyms) if ruled else grade.verdict
                by_grader.setdefault(grade.label, []).append(_Graded(case, said, ruled))
    tested = {name: by_grader[name] for name in sorted(by_grader) if any(one.ruled for one in by_grader[name])}
    return section("graders", "Graders", [sample, _summary(tested), _confusion(tested)], list(_cautions(tested)))


def _unaided(grade: Grade, case: Case, synonyms: Sequence[Sequence[str]]) -> Outcome:
    # Accepted answers come from the rulings, so the rules are tested without them.
    if grade.grader != rules.GRADER or not case.item.accepted:
        return grade.verdict
    return rules.grade_item(case.item, case.text, synonyms, with_accepted=False).verdict


def _audited(decided: Iterable[_Graded]) -> int:
    return sum(bool(one.ruled) and is_drawn(one.case) for one in decided)


def _error_rate(decided: Sequence[_Graded]) -> Estimate | None:
    """Returns the share of a grader's verdicts that a person would overturn. Disputes alone would overstate it."""
    errors = [float(one.said is not one.ruled) if one.ruled else None for one in decided]
    if not decided or (None in errors and not _audited(decided)):
        return None
    # What no draw could reach is mostly open disputes, for which the ruled ones are the best guess.
    outside = [error for one, error in zip(decided, errors, strict=True) if error is not None and not one.case.stratum]
    guess = sum(outside) / len(outside) if outside else 0.0
    sample = sample_of([one.case for one in decided], errors, [0 if one.case.stratum else guess for one in decided])
    if not outside and sample.out_of_reach.mean() > MOST_OUT_OF_REACH:
        return None
    total = sample.total(np.arange(len(decided)), np.full(len(decided), 1 / len(decided)))
    return total.of_these(len(errors) - errors.count(None))


def _summary(tested: Mapping[str, list[_Graded]]) -> ReportTable:
    rows = []
    for name, graded in tested.items():
        decided = [one for one in graded if one.said.score is not None]
        pairs = [(one.said, one.ruled) for one in decided if one.ruled]
        cells: dict[str, Cell] = {
            "grader": name,
            "grades": len(graded),
            "undecided": len(graded) - len(decided),
            "ruled": len(pairs),
            "audited": _audited(decided),
            "agreement": with_interval(raw_agreement, pairs),
            "kappa": with_interval(cohen_kappa, pairs),
            "error_rate": _error_rate(decided),
        }
        rows.append(ReportRow(cells, _item_ids(one for one in graded if one.ruled)))
    about = (
        "Agreement and Cohen's kappa are over the ruled answers, most of which are the hard ones. The error rate is "
        "over all that a grader decided: the random sample stands for the answers that nobody ruled. "
        "These figures are of the whole study."
    )
    columns = (
        _GRADER,
        Column("grades", "Grades", Measure.COUNT),
        Column("undecided", "Unsure or failed", Measure.COUNT),
        Column("ruled", "Ruled", Measure.COUNT),
        Column("audited", "Audited", Measure.COUNT),
        Column("agreement", "Agrees with rulings", Measure.RATE),
        Column("kappa", "Kappa", Measure.COEFFICIENT),
        Column("error_rate", "Error rate", Measure.RATE),
    )
    chart = Chart(("agreement", "error_rate"), ("grader",))
    return ReportTable("graders", "Graders against the rulings", about, columns, rows, chart)


def _confusion(tested: Mapping[str, list[_Graded]]) -> ReportTable:
    rows = []
    for name, graded in tested.items():
        ruled = [one for one in graded if one.ruled]
        counts = Counter((one.said, one.ruled) for one in ruled)
        for said in Outcome:
            if members := [one for one in ruled if one.said is said]:
                cells = {f"ruled_{ruling}": counts[said, ruling] for ruling in _RULINGS}
                rows.append(ReportRow({"grader": name, "said": said.value, **cells}, _item_ids(members)))
    counts_columns = (Column(f"ruled_{ruling}", f"Ruled {ruling}", Measure.COUNT) for ruling in _RULINGS)
    about = "What each grader said of the ruled answers. The same answer from several runs counts once."
    return ReportTable(
        "confusion", "Confusion matrices", about, (_GRADER, Column("said", "It said"), *counts_columns), rows
    )


def _cautions(tested: Mapping[str, list[_Graded]]) -> Iterator[str]:
    cases = {one.case for graded in tested.values() for one in graded}
    if any(not case.reasons for case in cases) and not any(is_drawn(case) and case.ruling for case in cases):
        yield "No grader has an error rate until a random sample is ruled: Study › Rule a sample."
    for name, graded in tested.items():
        decided = [one for one in graded if one.said.score is not None]
        if 0 < (audited := _audited(decided)) < _FEW_AUDITED and not all(one.ruled for one in decided):
            yield f"{name}: the error rate rests on only {counted(audited, 'audited answer')}."


def _item_ids(graded: Iterable[_Graded]) -> list[str]:
    return list(dict.fromkeys(one.case.item.id for one in graded))
