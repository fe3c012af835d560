"""Adjudicate: the disputes about one picture at a time, one key a ruling."""

from collections import defaultdict
from functools import partial

from PySide6.QtWidgets import QWidget

from medqa_studio.domain.actions import Action, ActionKind
from medqa_studio.domain.disputes import Case
from medqa_studio.domain.errors import DecidedElsewhere
from medqa_studio.domain.runs import RulingVerdict
from medqa_studio.domain.text import counted
from medqa_studio.domain.variants import Variant
from medqa_studio.gui.actions import bind
from medqa_studio.gui.adjudicate.filters import ROUTINE, DisputeFilters, count_open, is_wanted
from medqa_studio.gui.adjudicate.panel import DisputePanel, in_brief
from medqa_studio.gui.adjudicate.sample_bar import SampleBar
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.jobs import after_a_pause
from medqa_studio.gui.session import Session
from medqa_studio.gui.viewer.viewer import Viewer
from medqa_studio.gui.widgets.buttons import KeyButton
from medqa_studio.gui.widgets.layout import beside, boxed, column, row, scrolling
from medqa_studio.gui.widgets.queue_header import QueueHeader, changing_item
from medqa_studio.gui.workspace import Workspace
from medqa_studio.workflows.blinding import images_of

_TONES = {RulingVerdict.CORRECT: "good", RulingVerdict.PARTIAL: "warn", RulingVerdict.INCORRECT: "bad"}


class AdjudicateWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "adjudicate")
        self.case: Case | None = None
        self._all: list[Case] = []  # the items that are done with, then the queue, then the routine disputes
        self._cases: list[Case] = []  # those of them that the filters let through
        self._on_screen: object = None  # which pictures the viewer has
        self._has_runs = False
        self._held_back = 0  # open disputes on items that this reader has yet to read blind

        self.viewer, self.panel = Viewer(session), DisputePanel(session)
        self.header = QueueHeader(self, self._step)
        self.filters, self._sample = DisputeFilters(), SampleBar(session)
        self.filters.changed.connect(guarded(self._filter))
        self._recount = after_a_pause(self, 300, self._count)
        self._counting = session.background()
        keys = QWidget()
        rule = {verdict: bind(keys, f"rule.{verdict}", partial(self._rule, verdict)) for verdict in RulingVerdict}
        accept = self._accept = bind(
            keys, "rule.accept-answer", partial(self._rule, RulingVerdict.CORRECT, accept_answer=True)
        )
        three = row(*((KeyButton(rule[verdict], tone, tall=True), 1) for verdict, tone in _TONES.items()), gap=6)
        keys.setLayout(column(three, KeyButton(accept), KeyButton(rule[RulingVerdict.REFERENCE_WRONG]), gap=6))
        self._reading = scrolling(column(self.panel))
        top = column(self._sample, self.filters, self.header, gap=10)
        side = column(top, 2, (self._reading, 1), keys, gap=10, margins=(18, 12))
        self.set_content(beside(self.viewer, boxed(side, "panel"), "adjudicate", 33))

    def refresh(self, focus: str = "") -> None:
        wanted, self.case = focus or (self.case.id if self.case and self.case.is_open else ""), None
        self.show_empty("The models’ answers have not been loaded", "", ("Load them", self.refresh))
        graded = self.session.run_job("Loading the models’ answers", self.workflows.adjudicating.graded_answers)
        ruled = [case for case in graded.cases.values() if case.ruled_outcome and not case.item.reference_in_doubt]
        disputes = self.session.read(graded.open_disputes)
        images = set() if self._gives_up_blindness else images_of(case.item for case in ruled + disputes)
        hidden = self.session.run_job("Loading the models’ answers", lambda _: self.workflows.blinding.hidden(images))
        ruled, waiting = ([case for case in cases if not hidden.covers(case.item)] for cases in (ruled, disputes))
        self._all, self._has_runs, self._on_screen = _with_rulings_beside(waiting, ruled), bool(graded.runs), None
        self._held_back = sum(case.needs_person for case in disputes) - sum(case.needs_person for case in waiting)
        # A sample is ruled in the order in which it was drawn.
        self._filter(focus if waiting and waiting[0].place_in_sample else wanted)

    def _filter(self, wanted: str = "") -> None:
        filters, self.case = self.filters.wanted, None
        self._counting.drop()
        self._cases, counts = self.session.read(
            lambda: ([c for c in self._all if c.id == wanted or is_wanted(c, filters)], count_open(self._all, filters))
        )
        self.filters.show_counts(counts)
        first = next((case for case in self._cases if case.is_open), None)
        self._show(next((case for case in self._cases if case.id == wanted), first))

    def _count(self) -> None:
        if self.session.is_open:
            self._counting.drop()
            self._counting.ask(partial(count_open, self._all, self.filters.wanted), self.filters.show_counts)

    def after_undo(self, action: Action, redone: bool) -> None:
        case = next((case for case in self._cases if case.id == action.focus), None)
        item = case and self.workflows.library.find_item(case.item.id)
        # Reading every run again would make an undo slow; only a doubted reference reaches beyond its case.
        if action.kind is ActionKind.RULING and case and item and item.revision.id == case.item.revision.id:
            case.ruling, case.item = self.workflows.adjudicating.ruling_on(case), item
            self._recount.start()
            self._show(case)
        else:
            self.refresh(action.focus)

    def _show(self, case: Case | None) -> None:
        with changing_item(self):
            self.case = None
            left = sum(each.is_open for each in self._cases)
            self.header.show_progress(len(self._cases) - left, left)
            self._sample.show_progress(self._all)
            if case is None:
                self._show_finished()
                return
            variant = self.workflows.adjudicating.variant_of(case)
            self.show_content()
            self._accept.setEnabled(not case.item.content.has_one_right_answer)
            self.panel.show_case(case, variant.recipe if variant else None, self._together(case))
            self._reading.verticalScrollBar().setValue(0)
            # The zoom and the window stay as the reader set them until the item's answers are all ruled.
            if self._on_screen != (case.unit, case.item.content.views):
                self._on_screen = None
                self._show_pictures(case, variant)
                self._on_screen = case.unit, case.item.content.views
            self.viewer.setFocus()
            self.case = case
        if following := self._next_open(case):
            self.session.pictures.prefetch(following.item.content.views[0])

    def _show_pictures(self, case: Case, variant: Variant | None) -> None:
        if variant:
            self.viewer.show_pictures([])
            self.workflows.blinding.note_shown(images_of([case.item]), variant.recipe.level)
            self.viewer.show_pictures(self.session.pictures.shown_variant(variant))
        else:
            self.viewer.show_views(case.item.content.views)

    def _together(self, case: Case) -> list[Case]:
        """Returns the case with its neighbours in the list that are about the same item and picture."""
        start = end = self._cases.index(case)
        while start and self._cases[start - 1].unit == case.unit:
            start -= 1
        while end < len(self._cases) and self._cases[end].unit == case.unit:
            end += 1
        return self._cases[start:end]

    def _rule(self, verdict: RulingVerdict, accept_answer: bool = False) -> None:
        if (case := self.case) is None:
            return
        try:
            case.ruling = self.workflows.adjudicating.rule(case, verdict, accept_answer)
        except DecidedElsewhere as refusal:
            self.refresh(case.id)
            self.session.said.emit(str(refusal))
            return
        item = case.item
        alike = [each for each in self._all if each.item.content.is_twin_of(item.content)]
        fresh = {each.id: each for each in self.workflows.library.items(list({each.item.id for each in alike}))}
        for each in alike:
            each.item = fresh.get(each.item.id, each.item)
        following = self._next_open(case)
        if verdict is RulingVerdict.REFERENCE_WRONG:
            self._all, self._cases = ([c for c in cases if c not in alike] for cases in (self._all, self._cases))
            self.session.said.emit(f"Item {item.number} is back in Verify, and out of the adjudicated scores.")
        else:
            self.session.said.emit(f"Ruled {verdict} on item {item.number}. {in_brief(case)}")
        if following is None or following.unit != case.unit:
            self._recount.start()
        self._show(following)

    def _next_open(self, after: Case) -> Case | None:
        start = self._cases.index(after) + 1
        return next((case for case in self._cases[start:] + self._cases[:start] if case.is_open), None)

    def _step(self, direction: int) -> None:
        place = (self._cases.index(self.case) if self.case else len(self._cases)) + direction
        if 0 <= place < len(self._cases):
            self._show(self._cases[place])

    def _show_finished(self) -> None:
        def step(label: str, action_id: str) -> tuple[str, partial[None]]:
            return label, partial(self.session.trigger, action_id)

        if any(self.filters.wanted.values()):
            left = counted(sum(case.needs_person for case in self._all), "dispute")
            self.show_empty("None of these is open", f"{left} in the whole queue.", ("Show all", self.filters.reset))
        elif self._held_back:
            advice = f"{counted(self._held_back, 'dispute')} would show you items that you have yet to answer blind."
            anyway = (
                []
                if self.workflows.addressee
                else [("Rule now, and give up reading them blind", self.give_up_blindness)]
            )
            self.show_empty("Verify first", advice, step("Go to Verify", "go.verify"), *anyway)
        elif self.workflows.addressee:
            advice = "When Verify is done too, send your decisions back."
            self.show_empty("No dispute is open", advice, step("Send back…", "study.send-back"))
        elif self._has_runs:
            advice = (
                f"{counted(len(self._cases), 'ruling')} so far. A random sample can check the undisputed grades too."
            )
            steps = step("See the report", "go.report"), step("Rule a sample…", "study.sample")
            if routine := sum(case.is_open for case in self._all):
                advice += f" Left out as routine, since only string equality dissents: {counted(routine, 'dispute')}."
                look = "Look at the routine ones", partial(self.filters.reset, ROUTINE)
                self.show_empty("No dispute needs you", advice, *steps, look)
            else:
                self.show_empty("No dispute is open", advice, *steps)
        else:
            advice = "Ask a model, or bring in its answers. You rule where the graders disagree or are unsure."
            steps = step("Ask a model…", "study.ask"), step("Import a model’s answers…", "import.run")
            self.show_empty("No model has answered yet", advice, *steps)


def _with_rulings_beside(waiting: list[Case], ruled: list[Case]) -> list[Case]:
    """Returns all the cases, each ruled one just before its item's open ones, or at the start if it has none."""
    by_unit = defaultdict(list)
    for case in ruled:
        by_unit[case.unit].append(case)
    queue = [each for case in waiting for each in (*(() if case.is_routine else by_unit.pop(case.unit, ())), case)]
    return [case for cases in by_unit.values() for case in cases] + queue
