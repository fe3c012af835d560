"""Getting each case's verdict, and asking once more where that may help."""

from collections.abc import Iterable, Iterator

from medqa_studio.domain.grades import Grade, Outcome
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.endpoint.batch import Batch
from medqa_studio.endpoint.faults import Fault, FaultKind
from medqa_studio.endpoint.keys import clean_key, fit_to_keep
from medqa_studio.endpoint.retrying import GetReply
from medqa_studio.grading.judge.keys import KEY_VARIABLE
from medqa_studio.grading.judge.prompt import REPLY_TOKENS, THINKING_TOKENS, JudgeCase, request_for
from medqa_studio.grading.judge.replies import read_verdict, was_still_thinking
from medqa_studio.grading.judge.settings import Judge

MAX_CASE_CHARACTERS = 20_000  # some servers silently drop the start of a prompt that is too long


def judge_all(
    judge: Judge, cases: Iterable[JudgeCase], key: str | None, progress: Progress = silent
) -> Iterator[tuple[JudgeCase, Grade]]:
    """Yields each case with its grade, in the order of arrival.

    When `progress` raises Cancelled, the grades that have arrived are yielded and Cancelled is raised again.
    A fault that every case would meet gives failed grades for the cases tried, and then a StudioError.
    """
    waiting, key = list(cases), clean_key(key)
    batch = Batch(judge, key, _Asker().ask, f"Save one, or set {KEY_VARIABLE}.")
    for arrived in batch.run(waiting, len(waiting), progress):
        for case, result in arrived:
            verdict, reason = (Outcome.FAILED, result.reason) if isinstance(result, Fault) else result
            yield case, Grade(judge.grader, judge.version, verdict, fit_to_keep(reason, key))


class _Asker:
    def __init__(self) -> None:
        self._tokens = REPLY_TOKENS

    def ask(self, reply: GetReply, case: JudgeCase) -> tuple[Outcome, str]:
        """Returns the verdict and its reason, or raises a Fault."""
        if sum(map(len, (case.question, case.reference, case.prediction, *case.accepted))) > MAX_CASE_CHARACTERS:
            raise Fault(FaultKind.CASE, f"Not sent: the text is over {MAX_CASE_CHARACTERS:,} characters long")
        try:
            return read_verdict(self._reply(reply, case, again=False), case.prediction)
        except Fault as fault:
            if fault.kind is not FaultKind.FORM:
                raise
        return read_verdict(self._reply(reply, case, again=True), case.prediction)

    def _reply(self, reply: GetReply, case: JudgeCase, again: bool) -> bytes:
        tokens = self._tokens
        body = reply(lambda dialect: request_for(case, dialect, again, tokens))
        if tokens < THINKING_TOKENS and was_still_thinking(body):
            body = reply(lambda dialect: request_for(case, dialect, again, THINKING_TOKENS))
            self._tokens = THINKING_TOKENS  # only once the server has taken it
        return body
