"""Grading answers by exact match, the rules and a judge."""

from collections import Counter, defaultdict
from dataclasses import replace

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.disputes import Case
from medqa_studio.domain.grades import Outcome
from medqa_studio.domain.items import Kind
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.text import is_yes_or_no
from medqa_studio.grading.judge import Judge, JudgeCase, find_key, judge_all
from medqa_studio.store.history.topics import STUDY, JudgeChoice, Topic
from medqa_studio.workflows.base import Workflow
from medqa_studio.workflows.runs.graded_answers import GradedAnswers, judged_version, load_graded_answers


class Grading(Workflow):
    def grade(self, progress: Progress = silent) -> GradedAnswers:
        """Gives exact match and the rules every answer that they have not yet seen."""
        graded = load_graded_answers(self._store, progress)
        if graded.unsaved_grades:
            self._store.runs.add_grades(graded.unsaved_grades)
        return graded

    def last_judge(self) -> Judge | None:
        known = self._store.decisions.value(Topic.JUDGE, STUDY)
        return Judge(known["model"], known["base_url"]) if known else None

    @staticmethod
    def awaiting(judge: Judge, graded: GradedAnswers) -> list[Case]:
        """Returns the open answers on which this judge has given no verdict, one case for each distinct text."""
        return list(
            {(case.subject, case.item.accepted): case for case in graded.cases.values() if _needs(judge, case)}.values()
        )

    def ask_judge(self, judge: Judge, progress: Progress = silent, key: str = "") -> Counter[Outcome]:
        """Asks the judge. Each grade is committed as it arrives, so a run that was stopped goes on where it ended."""
        with self._act(ActionKind.SETTING, "set up a judge") as action:
            action.decide(Topic.JUDGE, STUDY, JudgeChoice(judge.model, judge.base_url))
        # The judge is not told an item's history or captions, so one verdict may serve several subjects.
        subjects = defaultdict[JudgeCase, list[str]](list)
        for case in self.awaiting(judge, self.grade(progress)):
            content = case.item.content
            subjects[JudgeCase(content.question, content.answer, case.text, case.item.accepted)].append(case.subject)
        verdicts = Counter[Outcome]()
        for asked, grade in judge_all(judge, subjects, key or find_key(judge.base_url), progress):
            versioned = replace(grade, version=judged_version(grade.version, asked.accepted))
            self._store.runs.add_grades([(subject, versioned) for subject in subjects[asked]])
            verdicts[grade.verdict] += 1
        return verdicts


def _needs(judge: Judge, case: Case) -> bool:
    content = case.item.content
    if content.kind is not Kind.OPEN or is_yes_or_no(content.answer) or case.item.reference_in_doubt:
        return False
    version = judged_version(judge.version, case.item.accepted)
    given = [grade for grade in case.grades if (grade.grader, grade.version) == (judge.grader, version)]
    return all(grade.verdict is Outcome.FAILED for grade in given)
