"""Writing the tied answers of a file as a new run, or as a further part of one."""

from collections.abc import Sequence
from dataclasses import replace

from medqa_studio.domain.errors import Skipped, StudioError
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.model_names import model_name
from medqa_studio.domain.runs import ASKED, CONDITIONS, Prediction, Run, TiedBy
from medqa_studio.domain.summaries import ImportSummary
from medqa_studio.domain.text import counted, fold
from medqa_studio.formats.runs.records import AnswerRecord, RunRecord
from medqa_studio.grading.extraction import chosen_option, reply_choosing
from medqa_studio.store import Store
from medqa_studio.store.history.actions import PendingAction
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.tables.runs import RunPart, Slot
from medqa_studio.workflows.runs.graded_answers import as_asked
from medqa_studio.workflows.runs.matching import Candidate, Tie
from medqa_studio.workflows.runs.previews import RunPreview, cause_of

_HOW_TIED = {TiedBy.ID: "by id", TiedBy.TEXT: "by text", TiedBy.ORDER: "by the file's order", TiedBy.PERSON: "by hand"}


def add_run(
    store: Store, action: PendingAction, new: RunPreview, before: Sequence[Run], summary: ImportSummary
) -> None:
    record, new.model = new.record, model_name(new.model)
    if not new.model:
        raise StudioError("The model needs a name.")
    earlier = earlier_import(store, new)
    file = earlier.file if earlier else _file_id(record)
    extended = earlier.run.id if earlier else _run_to_extend(store, new, before)
    run_id = extended or content_id("run", new.model, new.condition, file)
    held = store.runs.predictions_by_file(run_id) if extended else {}
    done = held.get(file, {})
    elsewhere = {_slot(one): _gist(one) for name in held.keys() - {file} for one in held[name].values()}
    taken = {*elsewhere, *map(_slot, done.values())}
    predictions, untied = {}, {}
    for position, tie in enumerate(new.ties):
        prediction = tie.match and _prediction(run_id, tie, tie.match)
        if position in done or (prediction and elsewhere.get(_slot(prediction)) == _gist(prediction)):
            summary.present["answer"] += 1
        elif prediction:
            while _slot(prediction) in taken:
                prediction = replace(prediction, epoch=prediction.epoch + 1)
            taken.add(_slot(prediction))
            predictions[position] = prediction
        else:
            summary.skipped.append(Skipped(tie.answer.place, cause_of(tie, quoting=True)))
            # The project keeps neither a harness's ids, which may be file names, nor text that a purge would miss.
            place = f"answer {position + 1}" if record.harness == "inspect" else tie.answer.place
            untied[position] = Skipped(place, cause_of(tie, quoting=False))
    if not predictions:
        return
    lost = tuple(untied.values()), len(record.unanswered)
    run = Run(run_id, new.model, record.harness, record.reducer, *lost, record.notes, new.condition)
    ties = [(position, one.item, one.variant, one.tied_by) for position, one in predictions.items()]
    part_id = content_id("part", run_id, file, ties) if extended else run_id
    part = RunPart(part_id, run, file, tuple(untied), _failed_slots(new))
    store.runs.add_part(part, predictions)
    action.decide(Topic.RUN, part.id, True)
    summary.added["answer"] += len(predictions)
    summary.notes += _notes(run, list(predictions.values()), extends=bool(extended))


def earlier_import(store: Store, new: RunPreview) -> RunPart | None:
    """Returns a part that came from the same file, under the same name or one that its run has had since."""
    labels = {run.id: (run.model, run.condition) for run in store.runs.all()}
    # Format 1 knew a file only together with its model's name.
    as_format_1 = content_id("run", new.record.model, new.record.harness, _said(new.record))
    file, label = _file_id(new.record), (new.model, new.condition)
    for part in store.runs.parts():
        is_named_so = label in (labels[part.run.id], (part.run.model, part.run.condition))
        if (part.file == file and is_named_so) or (part.file == as_format_1 and new.condition == part.run.condition):
            return part
    return None


def _run_to_extend(store: Store, new: RunPreview, before: Sequence[Run]) -> str:
    """Returns the id of the model's latest run that can take these answers, if there is one."""
    record = new.record
    for run in reversed(before) if new.extend is not False else ():
        if (run.model, run.condition, run.reducer) != (new.model, new.condition, record.reducer):
            continue
        if new.extend and run.harness != ASKED:
            return run.id
        if run.harness == record.harness:
            # An answer to a reworded question repeats none that was given before the change.
            earlier = store.runs.predictions(run.id).values()
            then = store.items.revisions({one.revision for one in earlier})
            held = {
                (_slot(one), as_asked(then[one.revision].content)): _gist(one)
                for one in earlier
                if one.revision in then
            }
            offered = [(_prediction("", tie, m), as_asked(m.revision.content)) for tie in new.ties if (m := tie.match)]
            if all(held.get((_slot(one), asked), _gist(one)) == _gist(one) for one, asked in offered):
                return run.id
    if new.extend:
        raise StudioError(f"There is no imported run of “{new.model}” under “{new.condition}” to extend.")
    return ""


def _notes(run: Run, predictions: Sequence[Prediction], *, extends: bool) -> list[str]:
    counts = {how: sum(one.tied_by is by for one in predictions) for by, how in _HOW_TIED.items()}
    tied = ", ".join(f"{count:,} {how}" for how, count in counts.items() if count)
    notes = [f"The model is {run.title}.{' Its run was extended.' if extends else ''} Tied: {tied}.", *run.notes]
    if run.condition not in CONDITIONS:
        notes.append(f"“{run.condition}” is not ranked. If the model saw the real pictures, set its condition to real.")
    if run.unanswered:
        notes.append(f"{counted(run.unanswered, 'model call')} failed, and gave no answer.")
    return notes


def _said(record: RunRecord) -> list[tuple[object, ...]]:
    return [(a.item, a.sample_id, a.question, a.epoch, a.text, a.score) for a in record.answers]


def _file_id(record: RunRecord) -> str:
    return content_id("file", record.harness, _said(record))


def _failed_slots(new: RunPreview) -> tuple[Slot, ...]:
    """Returns where the answers of the file's failed calls would have gone, as far as their items are known."""
    if not new.failed:
        return ()
    taken = {(m.item.id, m.variant, tie.answer.epoch) for tie in new.ties if (m := tie.match)}
    slots = []
    for tie in new.failed:
        if match := tie.match:
            epoch = tie.answer.epoch
            while (slot := (match.item.id, match.variant, epoch)) in taken:
                epoch += 1
            taken.add(slot)
            slots.append(slot)
    return tuple(slots)


def _slot(prediction: Prediction) -> Slot:
    return prediction.item, prediction.variant, prediction.epoch


def _gist(prediction: Prediction) -> tuple[str, str, float | None]:
    return prediction.revision, prediction.text, prediction.score


def _prediction(run_id: str, tie: Tie, match: Candidate) -> Prediction:
    answer = tie.answer
    text = _in_the_items_options(answer, match.revision.content.options)
    where = run_id, match.item.id, match.revision.id
    given = "" if text == answer.text else answer.text
    return Prediction(*where, text, match.variant, answer.epoch, answer.score, answer.grades, tie.by, given)


def _in_the_items_options(answer: AnswerRecord, options: Sequence[str]) -> str:
    # Where the harness showed the options in another order, a letter would point at the wrong one.
    ours, shown = list(map(fold, options)), list(map(fold, answer.options))
    if not (ours and shown) or shown == ours or (picked := chosen_option(answer.text, answer.options)) is None:
        return answer.text
    if shown[picked] not in ours:
        return answer.options[picked] or answer.text
    return reply_choosing(options[ours.index(shown[picked])], options)
