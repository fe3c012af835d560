"""Asking a model, and keeping each answer as it comes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.identity import new_id
from medqa_studio.domain.model_names import model_name
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.prompts import check_prompt, default_prompts
from medqa_studio.domain.runs import ASKED, Prediction, Run, TiedBy
from medqa_studio.domain.text import counted
from medqa_studio.endpoint.batch import Batch
from medqa_studio.endpoint.chat import Reply, question_request, read_reply
from medqa_studio.endpoint.faults import Fault
from medqa_studio.endpoint.keys import Keyring, clean_key, without_key
from medqa_studio.endpoint.retrying import GetReply
from medqa_studio.store.history.topics import STUDY, Topic
from medqa_studio.store.tables.runs import RunPart
from medqa_studio.workflows.asking.plans import Order, Plan, Task, make_plan
from medqa_studio.workflows.asking.questions import Question, questions
from medqa_studio.workflows.base import Workflow, in_bulk

KEYS = Keyring("MedQA Studio ask", "Type it each time, or give the command --key-env.")
_KEY_ADVICE = "Type one in the window, or give the command --key-env."
_SHORTEST_SECRET = 8  # a key such as "none" is also an answer


class Trial(NamedTuple):
    """One answer that is not yet in the project, so that trying prompts out leaves no runs behind."""

    question: Question
    prediction: Prediction


@dataclass
class Tally:
    """How a sitting has gone so far."""

    answers: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cut: int = 0  # answers that ended at the limit on tokens
    failed: Counter[str] = field(default_factory=Counter)  # calls, by cause
    withheld: Counter[str] = field(default_factory=Counter)

    @property
    def summary(self) -> str:
        tokens = f" ({self.tokens_in:,} tokens sent, {self.tokens_out:,} received)" if self.tokens_in else ""
        withheld = "".join(f" Withheld, as {why}: {counted(count, 'item')}." for why, count in self.withheld.items())
        cut = f" The limit on tokens cut {self.cut:,} short." if self.cut else ""
        return f"Got {counted(self.answers, 'answer')}{tokens}.{cut}{withheld}"

    @property
    def failures(self) -> str:
        causes = " ".join(f"{count:,} × {cause}" for cause, count in self.failed.most_common(3))
        return causes and f"{counted(self.failed.total(), 'call')} failed; ask again to retry. {causes}"


class Asking(Workflow):
    def prompts(self) -> dict[str, str]:
        """Returns the study's prompt for each kind of question."""
        return default_prompts() | {
            standing.scope: standing.value for standing in self._store.decisions.on(Topic.PROMPT)
        }

    def set_prompts(self, prompts: Mapping[str, str]) -> None:
        with self._act(ActionKind.SETTING, "edit the prompts") as action:
            for kind, template in prompts.items():
                check_prompt(kind, template)
                action.decide(Topic.PROMPT, STUDY, None if template == default_prompts()[kind] else template, kind)

    @in_bulk
    def plan(self, order: Order) -> Plan:
        return make_plan(self._store, order)

    def try_one(self, plan: Plan, key: str = "", may_leave: bool = False, progress: Progress = silent) -> Trial:
        first, tally = [task._replace(epochs=task.epochs[:1]) for task in plan.tasks[:1]], Tally()
        answers = [one for arrived in self._answers(plan, first, key, may_leave, tally, progress) for one in arrived]
        if not answers:
            raise StudioError(next(iter(tally.failed), "There is nothing to ask."))
        return answers[0]

    def ask(
        self,
        plan: Plan,
        tally: Tally,
        key: str = "",
        may_leave: bool = False,
        progress: Progress = silent,
        trials: Sequence[Trial] = (),
    ) -> None:
        """Commits each answer as it arrives. `tally` is filled meanwhile, and so also tells of a sitting that fails."""
        tasks, tried = _after_trials(plan, trials)
        part = new_id()
        self._keep(part, plan.order, tried, tally)
        for arrived in self._answers(plan, tasks, key, may_leave, tally, progress):
            self._keep(part, plan.order, arrived, tally)

    def _answers(
        self, plan: Plan, tasks: Sequence[Task], key: str, may_leave: bool, tally: Tally, progress: Progress
    ) -> Iterator[list[Trial]]:
        order = plan.order
        if not (order.endpoint.is_local or may_leave):
            raise StudioError(f"Nothing was sent. {plan.destination} To allow that, give --send-images.")
        key = clean_key(key or KEYS.find(order.endpoint.base_url))

        def ask(reply: GetReply, question: Question) -> Reply:
            said = read_reply(reply(partial(question_request, question.prompt, question.pictures, order.sampling)))
            return replace(said, text=without_key(said.text, key)) if len(key) >= _SHORTEST_SECRET else said

        waiting, total = questions(self._store, order, tasks, tally.withheld), sum(len(task.epochs) for task in tasks)
        for arrived in Batch(order.endpoint, key, ask, _KEY_ADVICE).run(waiting, total, progress):
            tally.failed.update(result.reason for _, result in arrived if isinstance(result, Fault))
            tally.cut += sum(result.is_cut for _, result in arrived if isinstance(result, Reply))
            yield [Trial(one, _prediction(order, one, result)) for one, result in arrived if isinstance(result, Reply)]

    def _keep(self, part: str, order: Order, answers: Sequence[Trial], tally: Tally) -> None:
        if not answers:
            return
        runs, predictions = self._store.runs, dict(enumerate((one.prediction for one in answers), tally.answers))
        if tally.answers:
            with self._store.file.transaction():
                if not self._store.decisions.value(Topic.RUN, part):
                    raise StudioError("Asking stopped, as its run was removed or undone.")
                runs.add_predictions(part, predictions)
        else:
            run = Run(order.run_id, self._name_of(order), ASKED, condition=order.condition, settings=order.settings)
            with self._act(ActionKind.IMPORT, f"ask {run.title}") as action:
                runs.add_part(RunPart(part, run, part), predictions)
                action.decide(Topic.RUN, part, True)
        tally.answers += len(answers)
        tally.tokens_in += sum(one.tokens_in for one in predictions.values())
        tally.tokens_out += sum(one.tokens_out for one in predictions.values())

    def _name_of(self, order: Order) -> str:
        # A model that was renamed keeps that name under another condition, or the two could not be paired.
        name = model_name(order.endpoint.model)
        return next((run.model for run in self._store.runs.all() if ("model", name) in run.settings), name)


def _prediction(order: Order, question: Question, reply: Reply) -> Prediction:
    where = order.run_id, question.item.id, question.item.revision.id
    said = Prediction(*where, reply.text, question.variant, question.epoch, tied_by=TiedBy.ID)
    return replace(said, tokens_in=reply.tokens_in, tokens_out=reply.tokens_out)


def _after_trials(plan: Plan, trials: Sequence[Trial]) -> tuple[list[Task], list[Trial]]:
    """Returns the tasks that are left, and the trials that did the others."""
    alike = [trial for trial in trials if trial.prediction.run == plan.order.run_id]
    held = {(trial.question.item.id, trial.question.variant, trial.question.epoch): trial for trial in alike}
    tasks, used = [], list[Trial]()
    for task in plan.tasks:
        done = {epoch: held[key] for epoch in task.epochs if (key := (task.item, task.variant, epoch)) in held}
        used += done.values()
        if left := tuple(epoch for epoch in task.epochs if epoch not in done):
            tasks.append(task._replace(epochs=left))
    return tasks, used
