"""Every answer of every run, gathered into cases with their grades, rulings and reasons for dispute."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from medqa_studio.domain import disputes
from medqa_studio.domain.disputes import Answer, Case, Reason
from medqa_studio.domain.grades import Grade, Outcome
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.items import Content, Item
from medqa_studio.domain.leverage import in_queue_order, weigh_disputes
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.runs import REAL, Prediction, Run
from medqa_studio.domain.samples import mark_sample
from medqa_studio.domain.settings import Settings
from medqa_studio.domain.text import answer_key, fold, is_yes_or_no
from medqa_studio.grading import exact, rules
from medqa_studio.grading.extraction import chosen_option, final_answer, reply_choosing, yes_or_no
from medqa_studio.store import Store
from medqa_studio.store.history.topics import STUDY, Topic
from medqa_studio.store.queries.samples import recorded_draws
from medqa_studio.workflows.runs.routine import mark_routine


@dataclass
class GradedAnswers:
    runs: list[Run]
    answers: dict[str, list[Answer]] = field(default_factory=dict)  # by run
    # By run, the answers to a question or a picture that has changed since. They are in no case and no score.
    outdated: dict[str, list[Prediction]] = field(default_factory=dict)
    without_item: Counter[str] = field(default_factory=Counter)  # by run, the answers whose item is gone or a draft
    cases: dict[str, Case] = field(default_factory=dict)
    unsaved_grades: list[tuple[str, Grade]] = field(default_factory=list)  # made just now, by subject

    def open_disputes(self) -> list[Case]:
        """Returns every open dispute in the queue's order, with the routine ones last."""
        return in_queue_order(case for case in self.cases.values() if case.is_open)

    def queue(self) -> list[Case]:
        """Returns the open disputes that need a person."""
        return in_queue_order(case for case in self.cases.values() if case.needs_person)


def load_graded_answers(store: Store, progress: Progress = silent) -> GradedAnswers:
    """Writes nothing. Offline grades that the file lacks are worked out on the way."""
    predictions = {run: list(store.runs.predictions(run.id).values()) for run in store.runs.all()}
    # In the order of the answers, so that every later pass over those reads memory from end to end.
    answered = list(dict.fromkeys(prediction.item for of_run in predictions.values() for prediction in of_run))
    graded = grade_predictions(store, predictions, {item.id: item for item in store.items.load(answered)}, progress)
    real = [case for case in graded.cases.values() if case.is_real]
    mark_sample(real, recorded_draws(store.file), store.items.settings())
    weigh_disputes(graded.answers)
    return graded


def grade_predictions(
    store: Store, predictions: Mapping[Run, Sequence[Prediction]], items: Mapping[str, Item], progress: Progress
) -> GradedAnswers:
    """Gathers answers into cases against the given items, which may be earlier revisions."""
    graded = GradedAnswers(list(predictions))
    # The real runs come first, so that a case's text and the harnesses' grades of it are theirs.
    graded.answers = {run.id: [] for run in graded.runs}
    known: dict[tuple[str, str, str], Case] = {}  # by item, variant and text, as runs share most of their answers
    for done, run in enumerate(sorted(graded.runs, key=lambda run: run.condition != REAL)):
        progress("Loading the models’ answers", done, len(graded.runs))
        _gather(store, graded, run, predictions[run], items, known)
    _add_grades(store, graded, progress)
    rulings = store.runs.rulings()
    for case in graded.cases.values():
        case.ruling = rulings.get(case.id)
    _find_disputes(store, graded)
    return graded


def _find_disputes(store: Store, graded: GradedAnswers) -> None:
    cases = [case for case in graded.cases.values() if case.is_real]
    flagged = {standing.subject for standing in store.decisions.on(Topic.FLAG)}
    for case in cases:
        case.reasons = disputes.grader_reasons(case.grades)
    mark_routine(cases)
    for case in cases:
        if case.id in flagged:
            case.call_for_person(Reason.FLAGGED)
        if case.ruling and case.ruling.contested:
            case.call_for_person(Reason.RULINGS_DISAGREE)
    disputes.mark_consensus(cases, gist)


def gist(case: Case) -> Hashable:
    """Returns what an answer comes down to: an option's number, yes or no, or else its words."""
    content = case.item.content
    if content.options and (option := chosen_option(case.text, content.options)) is not None:
        return option
    if is_yes_or_no(content.answer) and (said := yes_or_no(case.text)) is not None:
        return "yes" if said else "no"
    return answer_key(final_answer(case.text))


def _gather(
    store: Store,
    graded: GradedAnswers,
    run: Run,
    predictions: Sequence[Prediction],
    items: Mapping[str, Item],
    known: dict[tuple[str, str, str], Case],
) -> None:
    older = store.items.revisions({p.revision for p in predictions} - {item.revision.id for item in items.values()})
    answers, is_real = graded.answers[run.id], run.condition == REAL
    outdated = graded.outdated[run.id] = []
    for prediction in predictions:
        item = items.get(prediction.item)
        if item is None or item.is_draft:
            graded.without_item[run.id] += 1
            continue
        now = item.content
        then = older[prediction.revision].content if prediction.revision in older else now
        if then is not now and as_asked(then) != as_asked(now):
            outdated.append(prediction)
            continue
        text = _in_todays_options(prediction.text, then, now)
        if (case := known.get(key := (item.id, prediction.variant, text))) is None:
            subject = content_id("graded", now.prompt, now.answer, now.options, answer_key(text))
            case_id = content_id("case", subject, [still.id for still in now.stills], prediction.variant)
            case = known[key] = graded.cases.setdefault(case_id, Case(case_id, subject, item, prediction.variant, text))
        answers.append(Answer(prediction, run.model, item, case, then.options != now.options, is_real))
        case.answers.append(answers[-1])
        # The harness graded against the reference of its time.
        is_alike = prediction.grades and (then.answer, then.options) == (now.answer, now.options)
        if is_alike and (is_real or not case.is_real):
            held = {(grade.grader, grade.verdict) for grade in case.grades}
            case.grades += [grade for grade in prediction.grades if (grade.grader, grade.verdict) not in held]


def as_asked(content: Content) -> Hashable:
    """Returns what a model was shown, apart from letter case, spacing and the order of the options."""
    return fold(content.prompt), frozenset(map(fold, content.options)), content.stills


def _in_todays_options(text: str, then: Content, now: Content) -> str:
    # A letter would point at another option once the options have changed.
    if then.options and then.options != now.options and (option := chosen_option(text, then.options)) is not None:
        return reply_choosing(then.options[option], now.options)
    return text


def _add_grades(store: Store, graded: GradedAnswers, progress: Progress) -> None:
    stored = store.runs.grades()
    synonyms = tuple(map(tuple, store.decisions.value(Topic.SYNONYMS, STUDY) or ()))
    synonyms_id, settings = content_id(synonyms) if synonyms else "", store.items.settings()
    is_usual = (settings.broader, settings.narrower) == (Settings.broader, Settings.narrower)
    for count, case in enumerate(graded.cases.values()):
        if count % 200 == 0:
            progress("Grading", count, len(graded.cases))
        held = stored.setdefault(case.subject, [])
        content, accepted = case.item.content, case.item.accepted
        # The rules' version also names the project's additions to them.
        version = rules.VERSION
        if accepted or synonyms or content.tolerance is not None or not is_usual:
            additions = content_id(accepted, synonyms_id, content.tolerance, settings.broader, settings.narrower)
            version += f"+{additions[:8]}"
        by_match, by_rules = _find(held, exact.GRADER, exact.VERSION), _find(held, rules.GRADER, version)
        if by_match is None:
            by_match = exact.grade_exact(content.answer, case.text, content.options)
        if by_rules is None:
            found = rules.grade_item(case.item, case.text, synonyms)
            by_rules = Grade(found.grader, version, found.verdict, found.reason)
        for grade in (by_match, by_rules):
            if grade not in held:
                held.append(grade)
                graded.unsaved_grades.append((case.subject, grade))
        case.grades += [by_match, by_rules, *_latest_of_each_judge(held, accepted)]


def _find(grades: Sequence[Grade], grader: str, version: str) -> Grade | None:
    return next((grade for grade in grades if (grade.grader, grade.version) == (grader, version)), None)


def judged_version(version: str, accepted: Sequence[str]) -> str:
    """Returns a judge's version together with the accepted answers that it was given."""
    return f"{version}+{content_id(accepted)[:8]}" if accepted else version


def _latest_of_each_judge(grades: Sequence[Grade], accepted: Sequence[str]) -> list[Grade]:
    # A verdict outranks a failure, whichever came first. One that rested on other accepted answers has lapsed.

    def is_current(grade: Grade) -> bool:
        return grade.version == judged_version(grade.version.partition("+")[0], accepted)

    judged = [grade for grade in grades if grade.family == "judge" and ("+" not in grade.version or is_current(grade))]
    best_last = sorted(judged, key=lambda grade: (grade.verdict is not Outcome.FAILED, is_current(grade)))
    return list({grade.grader: grade for grade in best_last}.values())
