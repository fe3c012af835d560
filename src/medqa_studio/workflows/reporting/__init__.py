"""The report. Each module beside this one works out one part of it."""

from collections.abc import Iterator

from medqa_studio.domain.items import ItemFilter
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.report import WHOLE_STUDY, Report, Scope, Section, section
from medqa_studio.domain.report_figures import Estimate
from medqa_studio.domain.reviews import Status
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.queries.reports import given_reviews, items_with, tags_by_item
from medqa_studio.store.queries.state import state_of
from medqa_studio.workflows.base import Workflow, in_bulk
from medqa_studio.workflows.blinding import Blinding
from medqa_studio.workflows.degrading import Degrading
from medqa_studio.workflows.reporting.agreement import agreement_tables, coefficients, estimates, first_readings
from medqa_studio.workflows.reporting.breakdowns import breakdowns
from medqa_studio.workflows.reporting.confidence import confidence
from medqa_studio.workflows.reporting.estimated import Estimator
from medqa_studio.workflows.reporting.generated import generated_tables
from medqa_studio.workflows.reporting.graders import graders
from medqa_studio.workflows.reporting.humans import human_accuracy
from medqa_studio.workflows.reporting.leaderboard import Leaderboard
from medqa_studio.workflows.reporting.picture_gain import picture_gain
from medqa_studio.workflows.reporting.readers import Readers
from medqa_studio.workflows.reporting.robustness import robustness
from medqa_studio.workflows.reporting.scopes import InScope, Scopes, checked, standing_releases
from medqa_studio.workflows.runs.graded_answers import GradedAnswers, load_graded_answers
from medqa_studio.workflows.study import Study


class Reporting(Workflow):
    def report(self, progress: Progress = silent, scope: Scope = WHOLE_STUDY) -> Report:
        """Writes nothing. The scope limits every score, but graders and readers are judged on the whole study."""
        return self.report_with_answers(progress, scope)[0]

    @in_bulk
    def report_with_answers(
        self, progress: Progress = silent, scope: Scope = WHOLE_STUDY, graded: GradedAnswers | None = None
    ) -> tuple[Report, GradedAnswers]:
        """`graded` saves reading the answers again, if only the scope has changed."""
        scope, graded = checked(self._store, scope), graded or load_graded_answers(self._store, progress)
        scopes = Scopes(self._store, graded, progress)
        chosen = scopes.within(scope)
        progress("Ranking the models", 0, 0)
        leaderboard = Leaderboard(chosen.runs, Estimator(scopes.cases(scope)), graded.without_item)
        by_scope = scopes.side_by_side(scope.split, [run.name for run in leaderboard.ranked])
        sections = leaderboard.sections(by_scope, _on_scope(scope, chosen, graded))
        for part in self._about_models(graded, chosen, leaderboard):
            progress("Breaking the scores down", 0, 0)
            sections.append(part)

        progress("Comparing the readers", 0, 0)
        reviews = given_reviews(self._store.file)
        readers, readings = Readers(self._store, reviews), first_readings(reviews)
        agreement = agreement_tables(readings, tags_by_item(self._store.file), readers.by_key)
        sections.append(section("readers", "Readers", [*readers.tables(), *agreement, *generated_tables(self._store)]))

        progress("Grading the blind answers", 0, 0)
        answered = list(
            self._store.items.load(list(filter(chosen.holds, items_with(self._store.file, Topic.BLIND_ANSWER))))
        )
        blind = Blinding(self._store, self._reader).truly_blind_answers(answered)
        sections.append(human_accuracy(answered, blind, self._synonyms()))

        with_data = [part for part in sections if part.tables or (part.id in ("humans", "picture") and part.cautions)]
        sample = leaderboard.estimates.as_json()
        headlines = _headlines(chosen, graded, readers)
        report = Report(leaderboard.as_json(), coefficients(readings), headlines, with_data, scope, sample)
        return report, graded

    def scopes(self) -> list[Scope]:
        """Returns the scopes worth offering, first the one for a paper: the verified items, once there are any."""
        index, verified = self._store.index, ItemFilter(status=Status.VERIFIED)
        splits, with_verified = sorted(index.count_by_split(ItemFilter())), index.count_by_split(verified)
        offers = [Scope(status=Status.VERIFIED)] if with_verified else []
        offers.append(WHOLE_STUDY)
        for split in splits if len(splits) > 1 else ():
            offers += [Scope(split, Status.VERIFIED), Scope(split)] if split in with_verified else [Scope(split)]
        counts = index.count_by_status(ItemFilter()) if with_verified else {}
        offers += [Scope(status=status) for status in Status if status is not Status.VERIFIED and counts.get(status)]
        return [*offers, *(Scope(release=release.name) for release in standing_releases(self._store))]

    def agreement(self) -> dict[str, Estimate | None]:
        """Returns raw agreement and the four coefficients, each None where it is undefined. It reads no run."""
        return estimates(first_readings(given_reviews(self._store.file)))

    def state(self) -> object:
        # Quick to ask, and equal for as long as the report would be the same.
        return state_of(self._store.file)

    def _about_models(self, graded: GradedAnswers, chosen: InScope, leaderboard: Leaderboard) -> Iterator[Section]:
        ranked = leaderboard.ranked
        yield breakdowns(ranked)
        yield picture_gain(chosen.runs)
        variants = self._store.variants.load({unit.variant for run in ranked for unit in run.units})
        recipes = {variant_id: variant.recipe for variant_id, variant in variants.items()}
        plans = [plan for _, planned in Degrading(self._store, self._reader).all_plans() for plan in planned]
        yield robustness(ranked, recipes, [plan for plan in plans if chosen.holds(plan.item)])
        yield confidence(ranked, recipes)
        yield graders(graded.cases.values(), self._synonyms(), leaderboard.estimates.sample())

    def _synonyms(self) -> list[list[str]]:
        return Study(self._store, self._reader).synonyms()


def _on_scope(scope: Scope, chosen: InScope, graded: GradedAnswers) -> list[str]:
    held, every = chosen.answers, sum(map(len, graded.answers.values()))
    if held >= every:
        return list(chosen.cautions)
    return [f"{scope.label} only: these scores rest on {held:,} of the {every:,} answers.", *chosen.cautions]


def _headlines(chosen: InScope, graded: GradedAnswers, readers: Readers) -> list[tuple[str, str]]:
    cases = [case for case in graded.cases.values() if chosen.holds(case.item.id)]
    counts = {
        "run": len(graded.runs),
        "answer": chosen.answers,
        "ruling": sum(case.ruled_outcome is not None for case in cases),
        "open dispute": sum(case.needs_person for case in cases),
        "reader": len(readers.by_key),
        "review": sum(map(len, readers.standing.values())),
    }
    return [(f"{count:,}", noun if count == 1 else f"{noun}s") for noun, count in counts.items() if count]
