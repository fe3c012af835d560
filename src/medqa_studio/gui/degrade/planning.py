"""Planning variants for many items, and the tally of what readers kept."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from medqa_studio.degradations import Category, catalogue, find_type
from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.images import Modality
from medqa_studio.domain.items import TEST, ItemFilter
from medqa_studio.domain.text import counted
from medqa_studio.domain.variants import DropReason
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.library.modality_sheet import ModalitySheet
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import Dialog, form
from medqa_studio.gui.widgets.inputs import Choice, number_field
from medqa_studio.gui.widgets.layout import STRETCH, column, row
from medqa_studio.gui.widgets.tables import TextTable
from medqa_studio.gui.widgets.text import Text, caption

_COLUMNS = (
    (Category.ARTIFACTS,),
    (Category.MOTION, Category.INTENSITY),
    (Category.NOISE, Category.RESOLUTION_AND_BLUR),
    (Category.OURS,),
)
_HOW = "Each item gets one to three types that suit its modality, at both levels, balanced over the project."
_KEPT = "Planned before, and left alone: {}. To add a type to one, choose More › Degrade in the Library."
_UNKNOWN = "The modality of {} is unknown, so only the general types suit them."


class _TypeBoxes(QWidget):
    """A box for each type, by category."""

    def __init__(self) -> None:
        super().__init__()
        boxes = self._boxes = {kind: QCheckBox(kind.label) for kind in catalogue()}
        self._captions = {each: caption(each.label) for each in Category}
        for kind, box in boxes.items():
            box.setChecked(kind.category is not Category.OURS)
            box.setToolTip(kind.description)
        groups = {
            each: column(self._captions[each], *(boxes[k] for k in boxes if k.category is each), gap=5)
            for each in Category
        }
        self.setLayout(
            row(*((column(*(groups[each] for each in together), STRETCH, gap=12), 1) for together in _COLUMNS))
        )

    @property
    def chosen(self) -> list[str]:
        return [kind.id for kind, box in self._boxes.items() if box.isChecked() and not box.isHidden()]

    def offer_for(self, modalities: Collection[Modality]) -> None:
        """Shows only the types that suit one of these."""
        suited = {kind for kind in self._boxes if not kind.modalities or kind.modalities.intersection(modalities)}
        for kind, box in self._boxes.items():
            box.setVisible(kind in suited)
        for category, heading in self._captions.items():
            heading.setVisible(any(kind.category is category for kind in suited))

    def untick_all(self) -> None:
        for box in self._boxes.values():
            box.setChecked(False)


def plan(session: Session, chosen_items: Sequence[str] = ()) -> bool:
    """Returns whether a plan was made. The items that were chosen in the Library are offered first."""
    workflows = session.workflows
    counts = session.read(workflows.library.counts)
    offers = [(f"The {counted(len(chosen_items), 'chosen item')}", ItemFilter(ids=tuple(chosen_items)))]
    offers = [*offers[: len(chosen_items)], ("All items", ItemFilter())]
    offers += [(f"{name or 'No split'} ({n:,})", ItemFilter(split=name)) for name, n in sorted(counts.split.items())]
    items, seed = Choice("Items", offers), number_field("Seed", 0, 0, 2**31 - 1)
    if not chosen_items:
        items.choose(ItemFilter(split=TEST))
    types, kept, unknown = _TypeBoxes(), Text(role="note", wrap=True), Text(role="note", tone="warn", wrap=True)

    def describe_items() -> None:
        prospect = session.read(partial(workflows.degrading.prospect, items.value))
        types.offer_for(prospect.modalities)
        kept.say(_KEPT.format(counted(prospect.planned, "item")) if prospect.planned else "")
        count = prospect.modalities.get(Modality.UNKNOWN, 0)
        unknown.say(_UNKNOWN.format(counted(count, "item")) if count else "")
        setting.setVisible(bool(count))

    def set_modalities() -> None:
        found = session.read(partial(workflows.library.item_ids, replace(items.value, modality=Modality.UNKNOWN)))
        images = session.read(partial(workflows.library.image_ids, ItemFilter(ids=tuple(found))))
        ModalitySheet(dialog, session, images).ask()
        describe_items()

    def apply() -> None:
        wanted, chosen, number = items.value, types.chosen, seed.value()
        if not chosen:
            raise StudioError("Tick at least one type.")
        session.said.emit(str(session.run_job("Planning", lambda _: workflows.degrading.plan(wanted, chosen, number))))

    setting = button("Set modalities…", set_modalities)
    how = Text(_HOW, "muted", wrap=True)
    parts = how, form(("Items", items), ("Seed", seed)), types, kept, row((unknown, 1), setting)
    extra = [button("Untick all", types.untick_all)]
    dialog = Dialog(session.window, "Plan variants", *parts, confirm="Plan", apply=apply, ems=58, extra=extra)
    items.activated.connect(guarded(describe_items))
    describe_items()
    return dialog.ask()


def show_tally(session: Session) -> None:
    tallies = session.run_job("Counting", lambda _: session.workflows.degrading.tallies())
    reasons = ["Poor original", "Wrong modality", "Too degraded", "Not enough", "Meaningless"]
    table = TextTable("Summary", ["Type", "Planned", "Judged", "Dropped", *reasons])
    table.fill(
        (
            find_type(type_id).label,
            tally.planned,
            tally.judged,
            f"{tally.dropped / tally.judged:.0%}" if tally.judged else "–",
            *(tally.reasons[reason] for reason in DropReason),
        )
        for type_id, tally in sorted(tallies.items(), key=lambda entry: find_type(entry[0]).label)
    )
    Dialog(session.window, "Which types were dropped, and why", (table, 1)).sized(74, 44).ask()
