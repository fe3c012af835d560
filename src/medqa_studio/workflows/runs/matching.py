"""Tying a model's answers to items, by evidence from the whole file. What fits none, or several, is never guessed."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from medqa_studio.domain.image_names import bare_name
from medqa_studio.domain.items import OPTION_LETTERS, Item, ItemFilter, Revision
from medqa_studio.domain.records import DEGRADED_TAG
from medqa_studio.domain.runs import TiedBy
from medqa_studio.domain.tags import Facet
from medqa_studio.domain.text import answer_key, fold
from medqa_studio.domain.variants import LEVELS
from medqa_studio.formats.runs.columns import ENOUGH_WITHOUT_TEXT, has_gaps
from medqa_studio.formats.runs.records import AnswerRecord
from medqa_studio.store import Store
from medqa_studio.store.queries.origins import patient_keys
from medqa_studio.workflows.runs.ordering import tied_by_order
from medqa_studio.workflows.runs.wording import questions_in, wording

_WHOLE_NUMBER = re.compile(r"0*(\d{1,18})(?:\.0*)?")
_SIGNS = re.compile(r"[<>≤≥=+%]|(?<!\w)-(?=\d)|(?<=\d)[.,/](?=\d)")  # punctuation that changes the meaning
_ENOUGH_TO_TRUST_IDS = 3
_NEARLY_ALL = 0.98
_TOO_MANY = 0.25  # shifted by a row, half of all yes/no references still agree


@dataclass(frozen=True)
class Candidate:
    item: Item
    revision: Revision
    variant: str = ""


@dataclass
class Tie:
    """What is known of one answer's item."""

    answer: AnswerRecord
    fits: list[Candidate]
    asked: list[Candidate]  # the items with its question or id, before other clues spoke
    by: TiedBy = TiedBy.TEXT
    _unsettled: tuple[list[Candidate], TiedBy] | None = None

    @property
    def match(self) -> Candidate | None:
        return self.fits[0] if len(self.fits) == 1 else None

    def settle(self, match: Candidate, by: TiedBy) -> None:
        self._unsettled = self._unsettled or (self.fits, self.by)
        self.fits, self.by = [match], by

    def unsettle(self) -> None:
        self.fits, self.by = self._unsettled or (self.fits, self.by)


class Matcher:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_question = defaultdict[str, list[Candidate]](list)
        self._by_name = defaultdict[str, list[Candidate]](list)
        self._by_number = defaultdict[str, list[Candidate]](list)
        self.items = {item.id: item for item in store.items.load(store.index.find(ItemFilter()))}
        for revision in store.items.every_revision():
            match = Candidate(self.items[revision.item], revision)
            self._by_question[wording(revision.content.question)].append(match)
            for name in {match.item.id, match.item.source_id or match.item.id}:
                self._by_name[name].append(match)
            if number := _number(match.item.source_id):
                self._by_number[number].append(match)

    def match(self, answers: Sequence[AnswerRecord]) -> list[Tie]:
        names = {name for answer in answers for name in (answer.item, answer.sample_id) if name}
        variants = {id_: variant.item for id_, variant in self._store.variants.load(names).items()}
        questions = questions_in({answer.question for answer in answers}, self._by_question)
        are_row_numbers, ties = self._are_row_numbers(answers, questions), []
        for answer in answers:
            claimed = self._named(answer, variants)
            named = self._named(replace(answer, item=""), variants) if are_row_numbers else claimed
            fits = named or self._asked(answer, questions.get(answer.question, ()))
            ties.append(Tie(answer, fits, fits or claimed, TiedBy.ID if named else TiedBy.TEXT))
        self._narrow(ties)
        self._by_proven_ids(ties)
        _within_one_split(ties)
        self._by_order(ties)
        return ties

    def as_answered(self, answer: AnswerRecord, item: Item) -> Candidate | None:
        """Returns the item, or the variant of it that the answer names; None if it has no such variant."""
        return next(iter(self._as_degraded(answer, [Candidate(item, item.revision)])), None)

    def _are_row_numbers(self, answers: Sequence[AnswerRecord], questions: Mapping[str, Sequence[str]]) -> bool:
        """Returns whether many of the numbers given as items come with another item's question or reference."""
        references = {wording(answer_key(item.content.answer)) for item in self.items.values()}
        agreements = []
        for answer in answers:
            if not (matches := self._by_number.get(_number(answer.item))):
                continue
            if wordings := questions.get(answer.question):
                agreements.append(any(wording(match.revision.content.question) in wordings for match in matches))
            # A bare number may be an option's place.
            elif any(not _number(one) and wording(answer_key(one)) in references for one in answer.references):
                agreements.append(any(_same_reference(answer, match) for match in matches))
        return agreements.count(False) >= max(_ENOUGH_TO_TRUST_IDS, _TOO_MANY * len(agreements))

    def _named(self, answer: AnswerRecord, variants: dict[str, str]) -> list[Candidate]:
        for name in filter(None, (answer.item, answer.sample_id, answer.clean)):
            if name in variants:
                return [replace(match, variant=name) for match in self._by_name.get(variants[name], [])]
            # A harness's sample id is trusted only where it is one of ours, or has proved itself.
            matches = [m for m in self._by_name.get(name, []) if name == m.item.id or name == answer.item]
            if not matches and name == answer.item:
                matches = self._by_number.get(_number(name), [])
            asked = [m for m in matches if wording(m.revision.content.question) in wording(answer.question)]
            if asked or (matches and (not answer.question or name == matches[0].item.id)):
                return asked or matches
        return []

    def _asked(self, answer: AnswerRecord, wordings: Sequence[str]) -> list[Candidate]:
        signs, is_bare = Counter(_SIGNS.findall(answer.question)), list(wordings) == [wording(answer.question)]

        def has_its_signs(match: Candidate) -> bool:
            ours = Counter(_SIGNS.findall(match.revision.content.question))
            return ours == signs if is_bare else ours <= signs

        return [match for key in wordings for match in self._by_question[key] if has_its_signs(match)]

    def _narrow(self, ties: Sequence[Tie]) -> None:
        settled = [tie.by is TiedBy.ID and len({match.item.id for match in tie.fits}) == 1 for tie in ties]
        # A clue is True if it agrees with a candidate, False if it does not, and None if the answer has none.
        for clue in (self._same_file, _same_name, self._same_case, _same_reference):
            verdicts = [[clue(tie.answer, match) for match in tie.fits] for tie in ties]
            # A clue that agrees nowhere, such as file names after relabelling, says nothing about this project.
            if not any(map(any, verdicts)):
                continue
            for n, (tie, agreements) in enumerate(zip(ties, verdicts, strict=True)):
                agreeing = [match for match, agrees in zip(tie.fits, agreements, strict=True) if agrees is not False]
                tie.fits = agreeing or (tie.fits if settled[n] else [])
                settled[n] = settled[n] or any(agreements)
        for tie in ties:
            # Harnesses reword options, so they only ever choose among items.
            alike = [match for match in tie.fits if _same_options(tie.answer, match)] or tie.fits
            tie.fits = self._as_degraded(tie.answer, _one_revision_each(tie.answer, alike))

    def _by_proven_ids(self, ties: Sequence[Tie]) -> None:
        # A file's numbers may be mere row numbers. They count if the answers that text alone ties bear their item's.
        def bearing(answer: AnswerRecord) -> list[Candidate]:
            matches = self._by_name.get(answer.sample_id) or self._by_number.get(_number(answer.sample_id), [])
            return self._as_degraded(answer, _one_revision_each(answer, matches))

        named = [(tie, bearing(tie.answer)) for tie in ties if tie.by is TiedBy.TEXT and tie.answer.sample_id]
        proof = [(tie.match, matches) for tie, matches in named if tie.match]
        agreeing = [match for match, matches in proof if match.item.id in {other.item.id for other in matches}]
        is_proven = len(agreeing) >= max(_ENOUGH_TO_TRUST_IDS, _NEARLY_ALL * len(proof))
        if not is_proven and not self._ids_speak_alone(named):
            return
        sources = {match.item.source for match in agreeing}
        for tie, matches in named:
            ids = {match.item.id for match in matches}
            # The id also stands in for a question that was reworded, if nothing speaks against it.
            fits = [match for match in tie.fits if match.item.id in ids] or [
                match
                for match in matches
                if not tie.fits and (not sources or match.item.source in sources) and _is_plausible(tie, match)
            ]
            if len(fits) == 1:
                tie.settle(fits[0], TiedBy.ID)

    def _ids_speak_alone(self, named: Sequence[tuple[Tie, list[Candidate]]]) -> bool:
        """Returns whether a file without questions has the references of the items that it numbers, or their gaps."""
        pairs = [(tie.answer, matches[0]) for tie, matches in named if len(matches) == 1 and not tie.answer.question]
        if len(pairs) < max(ENOUGH_WITHOUT_TEXT, _NEARLY_ALL * len(named)):
            return False
        if any(answer.references for answer, _ in pairs):
            agreeing = [match.item for answer, match in pairs if _same_reference(answer, match)]
            return len(agreeing) >= _NEARLY_ALL * len(pairs) and len({item.content.answer for item in agreeing}) > 1
        numbers = {int(number) for answer, _ in pairs if (number := _number(answer.sample_id))}
        return bool(numbers) and has_gaps(numbers) and len({_pool(match.item) for _, match in pairs}) == 1

    def _by_order(self, ties: Sequence[Tie]) -> None:
        passes = defaultdict(list)
        for tie in ties:
            passes[tie.answer.epoch, tie.answer.degradation].append(tie)
        for rows in passes.values():
            # Rows are often written as they finish, with their place in the data set as their id.
            numbered = sorted(rows, key=lambda tie: int(_number(tie.answer.sample_id) or 0))
            for sequence in (rows, numbered):
                if any(len(tie.fits) > 1 for tie in sequence):
                    self._follow(sequence)

    def _follow(self, ties: Sequence[Tie]) -> None:
        sure = [tie.match for tie in ties if tie.match] or [match for tie in ties for match in tie.fits]
        pools = {_pool(match.item) for match in sure}
        commonest = Counter(_pool(match.item) for match in sure).most_common(1)[0][0]
        wanted: list[Callable[[Item], bool]] = [lambda item: _pool(item) == commonest]
        if len(pools) > 1:
            wanted.insert(0, lambda item: _pool(item) in pools)
        for holds in wanted:
            items = sorted(filter(holds, self.items.values()), key=lambda item: item.number)
            # An importer may have moved paraphrases, while the publisher's numbers still rise.
            by_id = sorted(items, key=lambda item: int(_number(item.source_id) or 0))
            listings = [[item.id for item in listing] for listing in (items, by_id)]
            found = tied_by_order([{match.item.id for match in tie.fits} for tie in ties], listings)
            for row, item in found.items():
                ties[row].settle(next(match for match in ties[row].fits if match.item.id == item), TiedBy.ORDER)
            if found:
                return

    def _as_degraded(self, answer: AnswerRecord, matches: list[Candidate]) -> list[Candidate]:
        # An answer to a degraded picture belongs to that variant, or to an item so tagged; never to the clean item.
        if any(match.variant for match in matches):
            return matches
        if answer.degradation is None:
            return [match for match in matches if not _is_degraded(match.item)] or matches
        found = [match for match in matches if set(answer.degradation.tags) <= set(match.item.tag_names(Facet.OWN))]
        plans = self._store.variants.plans([match.item for match in matches])
        for match in matches if answer.degradation.level in LEVELS else ():
            for plan in plans[match.item.id]:
                shown = plan.judged or plan.imported
                if plan.type == answer.degradation.type and shown:
                    found.append(replace(match, variant=shown[LEVELS.index(answer.degradation.level)]))
        return found

    @cached_property
    def _patients(self) -> dict[str, str]:
        return patient_keys(self._store.file)

    def _same_case(self, answer: AnswerRecord, match: Candidate) -> bool | None:
        # SLAKE names every image alike, in a folder for each case.
        folder = bare_name(answer.image_name.removesuffix(bare_name(answer.image_name)))
        if not folder or match.item.id not in self._patients:
            return None
        return self._patients[match.item.id] == self._store.images.patient_key(folder)

    @cached_property
    def _md5s(self) -> dict[str, set[str]]:
        return self._store.images.source_md5s()

    def _same_file(self, answer: AnswerRecord, match: Candidate) -> bool | None:
        md5s = {md5 for view in match.revision.content.views for md5 in self._md5s.get(view.image, ())}
        if answer.image_md5s:
            return bool(md5s.intersection(answer.image_md5s))
        if answer.sample_id.startswith("vqa_rad_"):
            return any(answer.sample_id == _vqa_rad_sample_id(answer.question, md5) for md5 in md5s)
        return None


def _number(name: str | None) -> str:
    # A spreadsheet makes 7 of the id 007, and pandas 7.0.
    whole = _WHOLE_NUMBER.fullmatch(name or "")
    return whole[1] if whole else ""


def _is_degraded(item: Item) -> bool:
    return any(name.startswith(DEGRADED_TAG) for name in item.tag_names(Facet.OWN))


def _vqa_rad_sample_id(question: str, image_md5: str) -> str:
    text = f"{question}\0{image_md5}".encode(errors="replace")
    return "vqa_rad_" + hashlib.md5(text, usedforsecurity=False).hexdigest()[:8]


def _same_name(answer: AnswerRecord, match: Candidate) -> bool | None:
    label = fold(match.item.image)
    return fold(bare_name(answer.image_name)) in (label, label.rpartition(".")[0]) if answer.image_name else None


def _same_reference(answer: AnswerRecord, match: Candidate) -> bool | None:
    content = match.revision.content
    ours = {wording(answer_key(content.answer))}
    if content.answer in content.options:
        ours.add(OPTION_LETTERS[content.options.index(content.answer)].lower())
    return any(wording(answer_key(theirs)) in ours for theirs in answer.references) if answer.references else None


def _same_options(answer: AnswerRecord, match: Candidate) -> bool:
    # In any order. VLMEvalKit loses an option such as "None", so some may be missing.
    return set(map(fold, filter(None, answer.options))) <= set(map(fold, match.revision.content.options))


def _one_revision_each(answer: AnswerRecord, matches: list[Candidate]) -> list[Candidate]:
    """Returns the revision that the answer names, or else the current one if it fits."""
    best_last = sorted(matches, key=lambda m: (m.revision.id == answer.revision, m.revision.id == m.item.revision.id))
    return list({match.item.id: match for match in best_last}.values())


def _pool(item: Item) -> tuple[str, str]:
    return item.source, item.split


def _is_plausible(tie: Tie, match: Candidate) -> bool:
    if tie.asked:
        return any(other.item.id == match.item.id for other in tie.asked)
    return _same_reference(tie.answer, match) is not False


def _within_one_split(ties: Sequence[Tie]) -> None:
    splits = {tie.match.item.split for tie in ties if tie.match}
    for tie in ties if len(splits) == 1 else ():
        tie.fits = [match for match in tie.fits if match.item.split in splits] or tie.fits
