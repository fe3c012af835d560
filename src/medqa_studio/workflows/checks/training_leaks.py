"""Images of the split that are also in the training folders and manifests that were given."""

import stat
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from medqa_studio.domain.errors import InputError, Skipped
from medqa_studio.domain.findings import Finding, LeakPair, Note, Outside, Placed, Why
from medqa_studio.domain.text import counted
from medqa_studio.imaging.fingerprints import Fingerprint
from medqa_studio.imaging.fingerprints.files import fingerprints_of_file
from medqa_studio.imaging.readers.kinds import file_md5
from medqa_studio.store.fingerprint_cache import FingerprintCache
from medqa_studio.workflows.checks.image_leaks import findings_of
from medqa_studio.workflows.checks.leaks.batches import in_batches
from medqa_studio.workflows.checks.leaks.likeness import bare
from medqa_studio.workflows.checks.leaks.training_sets import TrainingImage, TrainingSet, md5_of
from medqa_studio.workflows.checks.scope import Scope
from medqa_studio.workflows.importing.images import Unusable, read_picture

_LARGEST_HELD = 64 * 2**20
_BYTES_A_WEIGHT = 2**18


@dataclass
class OutsideResult:
    pairs: list[LeakPair] = field(default_factory=list)
    compared: int = 0
    by_md5_only: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def add(self, other: "OutsideResult") -> None:
        self.pairs += other.pairs
        self.compared += other.compared
        self.by_md5_only += other.by_md5_only
        self.skipped += other.skipped
        self.remarks += other.remarks


def compare_with_training(scope: Scope) -> OutsideResult:
    sets = [TrainingSet(path, scope.split, scope.encoding) for path in dict.fromkeys(scope.against)]
    whole = OutsideResult()
    with closing(FingerprintCache()) as cache:
        comparer = _Comparer(scope, cache)
        for training in sets:
            outcome = OutsideResult()
            for batch in in_batches(comparer.compare, training, partial(_advance, scope, training.path), _weight):
                outcome.add(batch)
            outcome.add(OutsideResult(skipped=training.skipped, remarks=training.remarks))
            if not outcome.compared:
                example = f" ({outcome.skipped[0]})" if outcome.skipped else ""
                raise InputError(training.path, f"holds no image that can be read{example}")
            whole.add(outcome)
    whole.pairs = list(dict.fromkeys(whole.pairs))
    return whole


def _advance(scope: Scope, path: Path, done: int) -> None:
    scope.progress(f"Comparing with {path.name}", done, 0)


def _weight(image: TrainingImage) -> int:
    # Large files go in small batches, so that a few volumes use every core, and cancelling is not kept waiting.
    with suppress(OSError):
        size = 0 if image.md5 else len(image.embedded.data) if image.embedded else image.path.stat().st_size
        return 1 + size // _BYTES_A_WEIGHT
    return 1


class _Comparer:
    def __init__(self, scope: Scope, cache: FingerprintCache) -> None:
        self._cache = cache
        self._pictures = scope.pictures
        views = [view for item in reversed(scope.items) for view in item.content.stills]
        self._shown = {bare(view): Placed(view, scope.split) for view in views}
        of_image = {view.image: placed for view, placed in self._shown.items()}
        # Every source file of the project is a key, with the checked images that came from it.
        self._by_md5: dict[str, list[Placed]] = defaultdict(list)
        for image, md5s in scope.store.images.source_md5s().items():
            for md5 in md5s:
                self._by_md5[md5] += [of_image[image]] if image in of_image else []
        images = scope.store.images.load(of_image).values()
        self._series = {image.id for image in images if image.header.frame_count > 1}

    def compare(self, batch: list[TrainingImage]) -> OutsideResult:
        outcome, files = OutsideResult(), dict[str, dict[int, Fingerprint]]()
        pairs: dict[tuple[str, str, str], LeakPair] = {}
        frames: list[tuple[Outside, Fingerprint]] = []
        for image in batch:
            try:
                md5, prints = (image.md5, {}) if image.md5 else self._read(image)
            except Unusable as error:
                outcome.skipped.append(Skipped(image.name, str(error).rpartition("cannot be read: ")[2]))
                continue
            outcome.compared += 1
            outcome.by_md5_only += bool(image.md5)
            files |= {} if image.md5 else {md5: prints}
            frames += [(Outside(image.path, md5, frame, image.place), one) for frame, one in prints.items()]
            for test in self._by_md5.get(md5, ()):
                why, score = (Why.SAME_VOLUME, None) if test.image in self._series else (Why.SAME_IMAGE, 1.0)
                outside = Outside(image.path, md5, place=image.place)
                pairs[test.image, image.name, md5] = LeakPair(test, outside, why, score)
        for test, outside, score in self._near_copies(frames):
            pairs.setdefault((test.image, str(outside), outside.md5), LeakPair(test, outside, Why.NEAR_COPY, score))
        # A fingerprint is a small picture, and the cache lies beyond the reach of masking and purging.
        ours = {md5 for _, _, md5 in pairs} | {md5 for md5 in files if md5 in self._by_md5}
        self._cache.keep({md5: prints for md5, prints in files.items() if md5 not in ours}, forget=ours)
        outcome.pairs = list(pairs.values())
        return outcome

    def _near_copies(self, frames: list[tuple[Outside, Fingerprint]]) -> list[tuple[Placed, Outside, float]]:
        matches = self._pictures.gallery.search([one for _, one in frames])
        return [
            (self._shown[bare(self._pictures.views[known])], frames[sought][0], round(score, 3))
            for sought, known, score in sorted(matches, key=lambda match: -match.score)
        ]

    def _read(self, image: TrainingImage) -> tuple[str, dict[int, Fingerprint]]:
        data, md5 = (image.embedded.data, md5_of(image.embedded.data)) if image.embedded else _content(image.path)
        prints = self._cache.get(md5)
        if prints is None:
            prints = fingerprints_of_file(data, partial(read_picture, image.embedded or image.path))
        return md5, prints


def _content(path: Path) -> tuple[bytes, str]:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # reading a pipe could wait for ever
            raise Unusable("not a regular file")
        if status.st_size > _LARGEST_HELD:
            return b"", file_md5(path)
        data = path.read_bytes()
    except OSError as error:
        raise Unusable(str(error.strerror).lower()) from error
    return data, md5_of(data)


def check(scope: Scope) -> Iterator[Finding]:
    if not scope.against:
        return
    outcome = compare_with_training(scope)
    pairs = [pair for pair in outcome.pairs if not scope.false_alarms.cover(pair)]
    remedy = f"Take each out of {scope.split} or out of the training data."
    yield from findings_of(scope, pairs, "the training data", remedy)
    if outcome.skipped:
        title = f"{counted(len(outcome.skipped), 'training file')} could not be read"
        message = f"{title}; {outcome.compared:,} could. A leak may hide there: mend or unpack them, and check again."
        notes = tuple(Note("", str(skipped)) for skipped in outcome.skipped)
        yield Finding("unread-training", False, message, (), title, notes=notes)
    if outcome.by_md5_only:
        title = f"{counted(outcome.by_md5_only, 'training image')} compared by MD5 only"
        message = f"{title}, which misses any that was saved again. Check against the images if you can."
        yield Finding("md5-only", False, message, (), title)
    if outcome.remarks:
        title = f"Rows marked {scope.split} were not taken for training"
        message = f"{title}. If a model was trained on them too, check against their folder."
        yield Finding("held-out-rows", False, message, (), title, notes=tuple(Note("", r) for r in outcome.remarks))
