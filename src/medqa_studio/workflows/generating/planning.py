"""Planning generated items. Nothing is written, and the same project and seed give the same plan."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from medqa_studio.domain.annotations import GENERATED, Generated, ImageFindings, Template
from medqa_studio.domain.groups import Groups
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.images import Image
from medqa_studio.domain.items import TEST, Content, ItemFilter, Kind
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.text import counted
from medqa_studio.domain.views import View
from medqa_studio.domain.wording import with_article
from medqa_studio.store import Store
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.queries import annotations
from medqa_studio.store.queries.origins import patients_of_images
from medqa_studio.workflows.annotations import Annotations
from medqa_studio.workflows.generating.dealing import Dealer, Round
from medqa_studio.workflows.generating.facts import Fact, Facts, Rule, finding_facts
from medqa_studio.workflows.generating.structure_facts import ScanFacts

DEFAULT_COUNT = 500
NAME = "{name}"
_SPARE = 3  # facts that are gathered for each item that is wanted
_FEWEST_SLICES = 40  # that are looked at in a scan
_BATCH = 2000


@dataclass(frozen=True)
class Wanted:
    templates: tuple[str, ...] = ()  # none means all
    count: int = DEFAULT_COUNT  # with those that this seed has given already
    seed: int = 0
    split: str = ""  # by default the patient's, or else the test split
    images: tuple[str, ...] | None = None


class PlannedItem(NamedTuple):
    id: str
    content: Content
    generated: Generated
    categories: tuple[str, ...]
    split: str
    patient: str  # a key, or else the image's id


@dataclass
class Plan:
    items: list[PlannedItem] = field(default_factory=list)
    present: int = 0  # that this seed gave before
    notes: list[str] = field(default_factory=list)


class Planner:
    def __init__(self, store: Store, reader: str, templates: Sequence[Template], wanted: Wanted) -> None:
        """`templates` are all of the project's."""
        self._store, self._wanted, self._annotations = store, wanted, Annotations(store, reader)
        self._all_templates = templates
        self._templates = [each for each in templates if not wanted.templates or each.id in wanted.templates]
        self._draw = random.Random(f"generate/{wanted.seed}")
        self._earlier = annotations.generated_items(store.file)
        self._live = set(store.index.find(ItemFilter()))
        self._spent = {*self._earlier, *store.erasure.tombstones()}  # what was removed or purged does not come back
        self._images: dict[str, Image] = {}
        self._patients, self._uses = _patients(store), Counter[str]()
        self._plan = Plan()

    def plan(self, progress: Progress) -> Plan:
        wanted, plan, ids = self._wanted, self._plan, {template.id for template in self._templates}
        chosen = set(self._patients if wanted.images is None else wanted.images)
        plan.present = sum(
            e.seed == wanted.seed and e.template in ids and e.image in chosen for e in self._earlier.values()
        )
        self._uses.update(self._patients.get(each.image, "") for each in self._earlier.values())
        if plan.present:
            plan.notes.append(
                f"The count includes {plan.present:,} that this seed gave before; another seed gives more."
            )
        if plan.present < wanted.count:
            splits = self._splits(chosen)
            self._deal(self._facts(list(splits), progress), splits, progress)
        # A reader must not meet a round's items one after another.
        self._draw.shuffle(plan.items)
        return plan

    def _splits(self, chosen: set[str]) -> dict[str, str]:
        """Returns the split of each image that has findings or structures, with patients taking turns."""
        file, held = self._store.file, defaultdict[str | None, set[str]](set)
        for image, splits in annotations.splits_of_images(file).items():
            held[self._patients.get(image)] |= splits
        images = sorted(
            chosen & (annotations.images_with(file, Topic.FINDINGS) | annotations.images_with(file, Topic.STRUCTURE))
        )
        self._draw.shuffle(images)
        found, turns, seen = {}, {}, Counter[str]()
        for image in images:
            patient = self._patients[image]
            splits = held[patient] | ({self._wanted.split} - {""})
            if len(splits) < 2:
                found[image], turns[image] = next(iter(splits), TEST), seen[patient]
                seen[patient] += 1
        if left_out := len(images) - len(found):
            self._plan.notes.append(f"Left out {counted(left_out, 'image')} whose patient has items in another split.")
        return {image: found[image] for image in sorted(found, key=turns.__getitem__)}

    def _facts(self, images: Sequence[str], progress: Progress) -> Facts:
        store, rules = self._store, {Rule(template.rule) for template in self._templates}
        enough = _SPARE * self._wanted.count + len(self._earlier)
        labelled, segmented = (annotations.images_with(store.file, t) for t in (Topic.FINDINGS, Topic.STRUCTURE))
        pictures = [image for image in images if image in labelled and any(rule.of_findings for rule in rules)]
        facts = finding_facts(
            self._findings(pictures, progress), self._annotations.words(), dict.fromkeys(rules, enough)
        )
        scans = [image for image in images if image in segmented and not all(rule.of_findings for rule in rules)]
        unconfirmed = 0
        for count, image in enumerate(store.images.get(each) for each in scans[: self._wanted.count]):
            progress("Looking at the structures", count, min(len(scans), self._wanted.count))
            self._images[image.id], structures = image, self._annotations.structures(image)
            unconfirmed += sum(not structure.confirmed for structure in structures)
            masked = annotations.masked_regions(store.file, image.id)
            scan = ScanFacts(image, store.images.stack(image.id), structures, masked)
            for fact in scan.facts(max(enough // len(scans), _FEWEST_SLICES), self._draw):
                facts[fact.rule].append(fact)
        if unconfirmed:
            self._plan.notes.append(f"Left out {counted(unconfirmed, 'structure')} with no confirmed name.")
        return facts

    def _findings(self, images: Sequence[str], progress: Progress) -> Iterator[tuple[str, ImageFindings]]:
        for start in range(0, len(images), _BATCH):
            progress("Looking at the findings", start, len(images))
            batch = images[start : start + _BATCH]
            self._images.update(self._store.images.load(batch))
            findings = annotations.findings_of(self._store.file, batch)
            yield from ((image, findings[image]) for image in batch if self._images[image].header.slices == 1)
        if stacks := sum(self._images[image].header.slices > 1 for image in images):
            volumes = counted(stacks, "volume or cine", "volumes or cines")
            self._plan.notes.append(f"Left out the findings of {volumes}: a sheet does not say which slice shows them.")

    def _deal(self, facts: Facts, splits: dict[str, str], progress: Progress) -> None:
        plan, sizes = self._plan, Counter(splits.values())
        rules = {template.id: template.rule for template in self._all_templates}
        sources: dict[tuple[Template, str], Iterator[Round]] = {}
        for template in self._templates:
            live = (
                e for id_, e in self._earlier.items() if id_ in self._live and rules.get(e.template) == template.rule
            )
            earlier = Counter((each.subject, each.answer) for each in live)
            for split in sorted(sizes):
                if own := [fact for fact in facts[Rule(template.rule)] if splits[fact.image] == split]:
                    dealer = Dealer(own, self._patients, self._uses, partial(self._is_free, template), self._draw)
                    sources[template, split] = dealer.rounds(earlier)
        made, made_in, missing = Counter[Template](), Counter[tuple[Template, str]](), self._wanted.count - plan.present
        while sources and len(plan.items) < missing:
            progress("Writing the questions", len(plan.items), missing)
            template, split = source = min(sources, key=lambda s: (made[s[0]], made_in[s] / sizes[s[1]]))
            if (dealt := next(sources[source], None)) is None:
                del sources[source]
                continue
            wording = self._draw.choice(template.wordings)
            for fact in dealt.facts[: missing - len(plan.items)]:
                plan.items.append(item := self._item(template, fact, wording, dealt.options, split))
                self._live.add(item.id)
                self._uses.update((item.patient, fact.picture))
                made[template] += 1
                made_in[source] += 1
        if plan.items and len(plan.items) < missing:
            plan.notes.append("No more can be made that are sure and balanced.")

    def _is_free(self, template: Template, fact: Fact) -> bool:
        # Another template's item on the same fact would be a duplicate in other words.
        twins = (_item_id(other, fact) for other in self._all_templates if other.rule == template.rule)
        return _item_id(template, fact) not in self._spent and self._live.isdisjoint(twins)

    def _item(self, template: Template, fact: Fact, wording: str, options: tuple[str, ...], split: str) -> PlannedItem:
        view = View(
            fact.image,
            fact.slice,
            window=fact.window,
            marks=(fact.mark,) if fact.mark else (),
            masks=self._images[fact.image].masks,
            scale_bar=fact.rule is Rule.STRUCTURE_SIZE,
        )
        question = _sentence(wording.replace(NAME, with_article(fact.words) if fact.rule.of_findings else fact.words))
        answer, options = _sentence(fact.answer), tuple(map(_sentence, options))
        content = Content(question, answer, Kind.of(answer, options), (view,), options, tolerance=fact.tolerance)
        generated = Generated(template.id, fact.subject, fact.rule.basis, self._wanted.seed, fact.image, fact.answer)
        return PlannedItem(
            _item_id(template, fact), content, generated, template.categories, split, self._patients[fact.image]
        )


def _item_id(template: Template, fact: Fact) -> str:
    return content_id(
        "item",
        GENERATED,
        template.id,
        fact.image,
        fact.subject,
        fact.slice,
        fact.answer if fact.rule.is_yes_or_no else "",
    )


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _patients(store: Store) -> dict[str, str]:
    """Returns a key for each image, which all images share that a patient or an exam joins."""
    groups, images = Groups[str](), store.images.ids()
    for image, patients in sorted(patients_of_images(store.file).items()):
        for patient in sorted(patients):
            groups.join(image, patient)
    for image, case in store.index.images.groups(images).items():
        groups.join(image, case)
    return {image: groups.root(image) for image in images}
