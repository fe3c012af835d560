"""What models and blind readers answered to one item, as votes for and against its reference."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from medqa_studio.domain.disputes import Case
from medqa_studio.domain.grades import Outcome
from medqa_studio.domain.items import Item
from medqa_studio.domain.text import answer_key, counted, is_yes_or_no, shortened
from medqa_studio.grading import rules
from medqa_studio.grading.extraction import chosen_option, final_answer, yes_or_no
from medqa_studio.stats.suspicion import AGREES, Poll, Suspicion, Vote


class Ballot:
    """Gathers what was answered to one item."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self.cases: list[Case] = []
        self._readers: list[Vote] = []
        self._wordings: dict[Hashable, list[str]] = defaultdict(list)

    def add_reader(self, reader: str, text: str, verdict: Outcome) -> None:
        if verdict.score is not None:
            self._readers.append(Vote(reader, self._gist(text, verdict)))

    def poll(self) -> Poll:
        said = []
        for case in self.cases:
            # An answer that is still to be ruled may be the reference in other words.
            is_undecided = case.ruled_outcome is None and case.verdict_of(rules.GRADER) is Outcome.UNSURE
            if not (is_undecided and case.outcome is Outcome.INCORRECT):
                gist = self._gist(case.text, case.outcome)
                said += [(a.model, gist) for a in case.answers if a.is_real and a.item.id == self.item.id]
        given = Counter(model for model, _ in said)
        votes, content = [Vote(model, gist, 1 / given[model]) for model, gist in said], self.item.content
        if content.options:
            return Poll("choice", len(content.options) - 1, votes, self._readers)
        if is_yes_or_no(content.answer):
            return Poll(answer_key(content.answer), 1, votes, self._readers)
        is_either_or = " or " in content.question or answer_key(content.answer) in ("left", "right")
        return Poll("either" if is_either_or else "open", int(is_either_or), votes, self._readers)

    def reasons(self, poll: Poll, found: Suspicion) -> Iterator[str]:
        def models(said: Hashable) -> int:
            return len({vote.voter for vote in poll.models if vote.said == said})

        if found.rival is not None and (agreeing := models(found.rival)):
            rival = shortened(min(self._wordings[found.rival], key=len), 80)
            among = counted(len({vote.voter for vote in poll.models}), "model")
            yield f"{agreeing} of {among} said “{rival}”; {models(AGREES) or 'none'} gave the reference."
        if failed := [vote.said for vote in poll.readers if vote.said != AGREES]:
            answers = dict.fromkeys(
                f"“{shortened(self._wordings[said][0], 60)}”" for said in failed if said is not None
            )
            instead = f", saying {', '.join(answers)}" if answers else ""
            yield f"{len(failed)} of {counted(len(poll.readers), 'blind reader')} missed the reference{instead}."

    def _gist(self, text: str, verdict: Outcome) -> Hashable:
        content = self.item.content
        if verdict is not Outcome.INCORRECT:
            return AGREES
        if content.options:
            option = chosen_option(text, content.options)
            wording = gist = None if option is None else content.options[option]
        elif is_yes_or_no(content.answer):
            other = "no" if answer_key(content.answer) == "yes" else "yes"
            is_other = yes_or_no(text) == (other == "yes") or (
                rules.grade_answer(content.question, other, text).verdict is Outcome.CORRECT
            )
            wording = gist = other if is_other else None
        else:
            meaning = rules.meaning_of(content.question, text)
            self._wordings[meaning].append(final_answer(text))
            return meaning
        self._wordings[gist].append(wording or "")
        return gist
