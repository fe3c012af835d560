"""Finds the answer in what a model wrote around it."""

import re
from collections.abc import Sequence

from medqa_studio.grading.text import normalise, plain_letters

# An answer opens or closes a reply, so the middle of a huge one is never searched.
_SEARCHED = 20_000
_PLAIN = 14  # letters; a shorter reply of bare words has nothing to take off

_THOUGHT = r"(?:\w{1,9}:)?(?:think|thinking|thought|reason|reasoning|analysis|scratchpad)"
_THOUGHT_END = re.compile(
    rf"[<◁\[]/{_THOUGHT}[>▷\]]|<\|channel\|>final<\|message\|>|assistantfinal|<unused95>|<\|end_of_thought\|>"
    r"|<channel\|>|^#{1,3} final response:?|\[begin final response\]",
    re.I | re.M,
)
_THOUGHT_START = re.compile(
    rf"[<◁]{_THOUGHT}[>▷]|\[think\]|<\|channel\|>analysis|<unused94>|<\|begin_of_thought\|>|\[end final response\]"
    r"|<\|channel>thought",
    re.I,
)
# A reply may hold the prompt before its own turn, and made-up turns after it.
_OWN_TURN = re.compile(
    r"(?:^|#|(?<=[.?!>\]] )|(?<=\s)(?=ASSISTANT)) {0,3}\**(?:Assistant|ASSISTANT|assistant)\**(?: ?:\**|[ \t]*\n)"
    r"|\[/INST\]|<\|im_start\|>assistant|<\|assistant\|>|assistant<\|end_header_id\|>|<start_of_turn>model",
    re.M,
)
_SPEAKER = re.compile(r"\A[#\s]{0,9}(?:human|user|ai|gpt|bot|model) ?:", re.I)
_NEXT_TURN = re.compile(r"(?:\n|###) {0,3}(?:human|user|assistant) ?:|<\|im_start\|>|<start_of_turn>|\[INST\]", re.I)
_TAGGED = re.compile(
    r"<(?:answer|conclusion|\|begin_of_box\|)>([^<]{0,2000})(?:</(?:answer|conclusion)>|<\|end_of_box\|>|$)"
    r"|\\boxed\{(?:\\text(?:bf)?\{)?([^{}]{0,2000})\}",
    re.I,
)
_JSON_ANSWER = re.compile(r'"(?:final_)?answer" {0,3}: {0,3}"([^"]{0,2000})"', re.I)
_MARKUP = re.compile(r"<\|\w{1,30}\|>|</?(?:s|b|p|answer)>|<end_of_turn>|\*\*+|__+|`+|^ {0,3}#{1,6} ", re.M)
_EMPHASIS = re.compile(r"(?<![\w*])[*_](\w[^*_\n]{0,200})[*_](?![\w*])")
_LABEL = re.compile(
    r"\b(?:(?:answer|ans)\"? {0,3}[:：=]|(?:(?:final|correct|best|right) (?:answer|option|choice)|(?:the|my) answer)"
    r"(?: is\b:?| would be\b:?|:))|^(?:final )?answer *$|\Aresponse:|答案[:：是]",
    re.I | re.M,
)
_LABEL_WORDS = ("answer", "ans:", "option", "choice", "response:", "答案")
_EXPLANATION = re.compile(r"\n\s{0,9}(?:explanation|reasoning|rationale|justification|confidence) ?:", re.I)

_LEAD = r"(?:(?:option|choice|letter|it is|it's|i choose|i would choose|i pick) ){0,2}"
_MARKED_LETTER = re.compile(rf"{_LEAD}(?:[(\[]([a-z])[)\]]|([a-z])(?:[):,]|\.(?!\w)| - |[ \t]*(?:\n|$)))")
_NAMED_LETTER = re.compile(r"\b(?:option|choice) \(?([a-z])\b|(?<!\w)\(([a-z])\)|^([a-z]) (?:is|because)\b")
_SECOND_LETTER = re.compile(r"^[ ,]*(?:or|and|/|&)? ?\(?[a-z](?:[).,]|$| (?:or|and)\b)")
_REJECTION = re.compile(r"\b(?:not|no|incorrect|wrong|unlikely|except|neither|cannot|without)\b|n t\b")

_YES_OR_NO = re.compile(
    r"\W{0,9}(?:(yes|yeah|yep|(?:true|correct)(?! \w))|no|nope|(?:false|incorrect)(?! \w))(?![\w-])"
)
_BOTH = re.compile(r"\b(?:yes\W{1,4}(?:(?:or|and) )?no|no\W{1,4}(?:(?:or|and) )?yes)(?=[ \t]*(?:[^\w\s]|\n|$))")
_NO_IDEA = re.compile(r"\W*no (?:idea|way|image|answer|comment|one|information|longer)\b")
_LATE_YES_OR_NO = re.compile(r"(?:[.,:;\n] ?|\b(?:so|therefore|say|is) )(yes|no)(?:[.!,]|$)")


def final_answer(text: str) -> str:
    """Returns the reply without its reasoning, markup and label; empty if it never leaves its reasoning."""
    if text.replace(" ", "").isalnum() and len(text) < _PLAIN and not any(map(text.lower().__contains__, _LABEL_WORDS)):
        return text.strip()
    text = _THOUGHT_START.split(_THOUGHT_END.split(text)[-1], maxsplit=1)[0].strip()
    if len(text) > _SEARCHED:
        text = f"{text[: _SEARCHED // 2]}\n{text[-_SEARCHED // 2 :]}"
    text = _own_turn(text)
    if tagged := _TAGGED.findall(text) or _JSON_ANSWER.findall(text):
        text = "".join(tagged[-1])
    text = _EMPHASIS.sub(r"\1", _MARKUP.sub("", text))
    # Looking for the words first spares most replies the slow pattern.
    before, *labelled = _LABEL.split(text) if any(map(text.lower().__contains__, _LABEL_WORDS)) else [text]
    said = [part for part in labelled if part.strip(" \n.")]
    text = said[-1].strip().split("\n\n")[0] if said else before
    return _EXPLANATION.split(text, maxsplit=1)[0].strip().strip('"“”{}').strip()


def _own_turn(text: str) -> str:
    before, *after = _OWN_TURN.split(text, maxsplit=1)
    # Some models put another speaker's label before their answer, and some end on an empty turn of their own.
    turn = _SPEAKER.sub("", after[0] if after and after[0].strip() else before).strip()
    return _NEXT_TURN.split(turn, maxsplit=1)[0].strip("# \n") if _NEXT_TURN.search(turn) else turn


def yes_or_no(text: str) -> bool | None:
    """Returns None unless the reply says one of the two, and only one."""
    answer = plain_letters(final_answer(text))
    if _BOTH.search(answer) or _NO_IDEA.match(answer):
        return None
    if opening := _YES_OR_NO.match(answer):
        return opening[1] is not None
    said = set(_LATE_YES_OR_NO.findall(answer))
    return said == {"yes"} if len(said) == 1 else None


def chosen_option(text: str, options: Sequence[str]) -> int | None:
    """Returns the index of the one option that the reply picks, by its letter or by its words."""
    answer = plain_letters(final_answer(text))
    wordings = [normalise(option) for option in options]
    whole = normalise(answer)
    if not whole:
        return None
    # A model is asked for the letter, also where the options are letters themselves, as blood groups are.
    if len(whole) == 1 and 0 <= _index(whole) < len(options):
        return _index(whole)
    # Otherwise the words come first: "B cell" and "E. coli" may be options themselves.
    if wordings.count(whole) == 1:
        return wordings.index(whole)
    if (marked := _MARKED_LETTER.match(answer)) and (index := _index(marked[1] or marked[2])) < len(options):
        return index if _stands_by(index, answer[marked.end() :], wordings) else None
    for index, wording in enumerate(wordings):
        if _index(answer[0]) == index and answer[1:2].isspace() and normalise(answer[2:]) == wording:
            return index
    # An option such as "yes, on the left" sorts after "yes", and then the word alone does not tell.
    if sorted(wordings)[-1:] == ["yes"] and "no" in wordings and (said := yes_or_no(text)) is not None:
        return wordings.index("yes" if said else "no")
    return _only_one_named(answer, wordings)


def reply_choosing(option: str, options: Sequence[str]) -> str:
    """Returns the option's text, or its letter where that text would be read as another option's letter."""
    if option not in options or chosen_option(option, options) == options.index(option):
        return option
    return option_letter(options.index(option))


def option_letter(index: int) -> str:
    return chr(ord("A") + index)


def _index(letter: str) -> int:
    return ord(letter) - ord("a")


def _stands_by(index: int, rest: str, wordings: list[str]) -> bool:
    """Returns False when what follows a letter is a second letter, another option's words or the whole list."""
    said = normalise(rest)
    if said == wordings[index]:
        return True
    if _SECOND_LETTER.match(rest) or said in wordings:
        return False
    following = re.search(rf"(?:^|[\s(]){option_letter(index + 1).lower()}[.):] (.*)", rest, re.S)
    return not (following and index + 1 < len(wordings) and normalise(following[1]).startswith(wordings[index + 1]))


def _only_one_named(answer: str, wordings: list[str]) -> int | None:
    named: set[int] = set()
    longest_first = sorted(enumerate(wordings), key=lambda pair: -len(pair[1]))
    for sentence in re.split(r"[.;!]\s|\n|\bbut\b|,(?= not\b)", answer):
        words = f" {normalise(sentence)} "
        found = {_index("".join(letters)) for letters in _NAMED_LETTER.findall(sentence)}
        for index, wording in longest_first:
            if wording and f" {wording} " in words:
                found.add(index)
                words = words.replace(f" {wording} ", "  ")
        if not _REJECTION.search(words):
            named |= found
    return min(named) if len(named) == 1 and min(named) < len(wordings) else None
