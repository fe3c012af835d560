"""The card's Methods paragraph. Each sentence rests on a count, and none says who the readers are."""

from collections.abc import Iterator

from medqa_studio.domain.releases import Contents
from medqa_studio.domain.text import counted
from medqa_studio.formats.exports.evidence import Evidence, Verification


def methods(contents: Contents, evidence: Evidence) -> str:
    verification = evidence.verification
    sentences = [
        *_origin(contents, evidence),
        *_verdicts(verification),
        *_independence(verification),
        *_variants(contents, evidence),
        *_check(evidence),
        "The project does not record who the readers are or how they are qualified.",
    ]
    return " ".join(sentences)


def _were(count: int, noun: str = "") -> str:
    return f"{counted(count, noun) if noun else format(count, ',')} {'was' if count == 1 else 'were'}"


def _origin(contents: Contents, evidence: Evidence) -> Iterator[str]:
    released, held_back = len(contents.items), sum(evidence.flow.held_back.values())
    yield f"Of {counted(released + held_back, 'item')} in the split, {_were(released)} verified and released."
    if evidence.generated:
        yield evidence.generated
    if edited := evidence.verification.edited:
        yield f"{_were(edited, 'released item')} edited after import."
    for source in evidence.sources:
        if source.moved:
            yield (
                f"This is not the split that {source.label} publishes: {_were(source.moved, 'item')} moved out of"
                " theirs, so a model trained on its published training data may have seen these pictures."
            )


def _verdicts(verification: Verification) -> Iterator[str]:
    asked, readers = verification.readers_asked, verification.readers
    if asked > 1 and verification.overlap < 100:
        yield f"At export, the study required {asked} readers on a {verification.overlap}% sample, and 1 elsewhere."
    else:
        yield f"At export, the study required {counted(asked, 'reader')} on each item."
    spread = "; ".join(
        f"{counted(items, 'item')} with {verdicts}"
        for verdicts, items in sorted(verification.items_by_verdicts.items())
    )
    total, imported = sum(r.accepted + r.rejected for r in readers), sum(reader.imported for reader in readers)
    yield f"The released items have {counted(total, 'verdict')} from {counted(len(readers), 'reader')} ({spread})."
    if imported:
        share = "Every verdict was" if imported == total else f"Of the verdicts, {_were(imported)}"
        yield f"{share} imported from a table or a script, and the project has no record of how those were made."
    if (made_here := total - imported) and verification.blind:
        yield (
            f"For {verification.blind:,} of the {counted(made_here, 'verdict')} given in MedQA Studio,"
            " the reader answered the question before seeing the reference,"
            " and had not written or judged an earlier version."
        )
    elif made_here:
        yield f"{_were(made_here, 'verdict')} given in MedQA Studio, none after a blind first answer."


def _independence(verification: Verification) -> Iterator[str]:
    if verification.by_author:
        yield f"{_were(verification.by_author, 'item')} accepted by a reader who wrote or edited it."
    else:
        yield "No item was verified by a reader who wrote or edited it in this project."
    if not verification.tie_breaks:
        yield "No released item needed a tie-break."
        return
    yield f"Readers disagreed on {counted(verification.tie_breaks, 'released item')}, each accepted in a tie-break."
    if own := verification.tie_breaks_by_own_reader:
        yield f"Of the tie-breaks, {_were(own)} made by a reader who had already judged the item."
    if imported := verification.imported_tie_breaks:
        yield f"Of the tie-breaks, {_were(imported)} imported."


def _variants(contents: Contents, evidence: Evidence) -> Iterator[str]:
    if lines := evidence.variants:
        kept, undecided = sum(line.kept for line in lines), sum(line.undecided for line in lines)
        dropped = sum(line.dropped.total() for line in lines)
        yield (
            f"Of {counted(kept + dropped + undecided, 'degradation')} planned for these items, {_were(kept)} kept,"
            f" {dropped:,} dropped and {undecided:,} left undecided,"
            f" which gives {counted(len(contents.variants), 'variant')}."
        )


def _check(evidence: Evidence) -> Iterator[str]:
    if evidence.training_sets:
        given = counted(evidence.training_sets, "outside folder or manifest", "outside folders or manifests")
        yield f"The release check compared the split with the rest of the project and with {given} of training data."
    else:
        yield "The release check compared the split with the rest of the project, and with no outside training data."
    yield str(evidence.text_scan)
    if evidence.false_alarms:
        ruled = counted(evidence.false_alarms, "suspected leak or identifier", "suspected leaks or identifiers")
        yield f"In the whole project, readers set aside {ruled} as false alarms."
    if overruled := [line.kind for line in evidence.findings if line.overruled]:
        yield f"The export was allowed in spite of blocking findings: {', '.join(overruled)}."
