"""Generate: the choices, with real examples and the counts before anything is added."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

from PySide6.QtWidgets import QCheckBox, QGridLayout

from medqa_studio.domain.errors import Cancelled
from medqa_studio.domain.items import OPTION_LETTERS
from medqa_studio.domain.text import counted
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.generate import editing
from medqa_studio.gui.jobs import after_a_pause
from medqa_studio.gui.session import Session
from medqa_studio.gui.viewer.canvas import Canvas
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import Dialog
from medqa_studio.gui.widgets.inputs import Choice, number_field
from medqa_studio.gui.widgets.layout import STRETCH, clear, column, row
from medqa_studio.gui.widgets.tables import TextTable
from medqa_studio.gui.widgets.text import Text, caption, without_mnemonics
from medqa_studio.workflows.generating.planning import DEFAULT_COUNT, Plan, PlannedItem, Wanted

_EXAMPLES = 60
_ACROSS = 3


def generate(session: Session, images: Sequence[str] = ()) -> None:
    """`images` are those chosen in the Library."""
    if session.workflows.annotations.exist():
        GenerateDialog(session, images).ask()
        return
    why = "Questions are generated from a label sheet or a segmentation, and this project has neither yet."
    wanted: list[str] = []

    def choose(action: str) -> None:
        wanted.append(action)
        dialog.reject()

    sources = ("Import a label sheet…", "import.labels"), ("Import a segmentation…", "import.segmentation")
    extra = [button(label, partial(choose, action)) for label, action in sources]
    dialog = Dialog(session.window, "Generate questions", Text(why, wrap=True), extra=extra)
    dialog.ask()
    for action in wanted:
        session.trigger(action)


class GenerateDialog(Dialog):
    def __init__(self, session: Session, images: Sequence[str]) -> None:
        self._session, self._generating = session, session.workflows.generating
        self._planning, self._requests = session.background(), 0
        self.plan: Plan | None = None
        self._examples: list[PlannedItem] = []
        self._ticks: dict[str, QCheckBox] = {}
        self._grid = QGridLayout()
        chosen = [(f"{counted(len(images), 'chosen image')}", tuple(images))] if images else []
        scopes = [("All images", None), *chosen]
        self._scope = Choice("Images", scopes[::-1] if len(images) > 1 else scopes, letters=13)
        self._count = number_field("How many", DEFAULT_COUNT, 1, 100_000)
        self._seed = number_field("Seed", min(session.read(self._generating.unused_seed), 10**9), 0, 10**9)
        splits = ((name, name) for name in session.workflows.library.splits())
        self._split = Choice("Split", [("The patient’s own, or else test", ""), *splits], letters=22)
        self._table = TextTable("Examples", ["Question", "Answer"])
        self._canvas, self._words = Canvas("The example’s picture"), Text(wrap=True)
        self._total, self._notes = Text(role="strong", wrap=True), Text(role="muted", wrap=True)
        fields = ("From", self._scope), ("How many", self._count), ("Split", self._split), ("Seed", self._seed)
        choices = row(*(part for label, field in fields for part in (Text(label), field, 10)), STRETCH)
        examples = row((self._table, 3), (column((self._canvas, 1), self._words), 2), gap=14)
        editors = (
            ("Names…", editing.edit_names),
            ("Own templates…", editing.edit_templates),
            ("Generated so far…", editing.show_generated),
        )
        extra = [button(label, partial(self._edit, editor)) for label, editor in editors]
        parts = choices, self._grid, caption("Examples"), (examples, 1), self._total, self._notes
        super().__init__(session.window, "Generate questions", *parts, confirm="Add", apply=self._add, extra=extra)
        self._pause = after_a_pause(self, 300, self._ask_for_a_plan)
        for signal in (self._scope.activated, self._split.activated, self._count.valueChanged, self._seed.valueChanged):
            signal.connect(self._changed)
        self._table.itemSelectionChanged.connect(guarded(self._show_example))
        self.finished.connect(self._stop)
        self.sized(84, 54)
        self._list_templates()
        self._changed()

    def _list_templates(self) -> None:
        unticked = {name for name, tick in self._ticks.items() if not tick.isChecked()}
        clear(self._grid)
        self._ticks = {}
        for place, template in enumerate(self._session.read(self._generating.templates_that_apply)):
            tick = self._ticks[template.id] = QCheckBox(without_mnemonics(editing.template_title(template.id)))
            tick.setToolTip(template.id)
            tick.setChecked(template.id not in unticked)
            tick.toggled.connect(self._changed)
            self._grid.addWidget(tick, *divmod(place, _ACROSS))

    def _edit(self, editor: editing.Editor) -> None:
        editor(self._session, self)
        self._list_templates()
        self._changed()

    def _changed(self) -> None:
        self._stop()
        self.plan = None
        self.confirm_button.setEnabled(False)
        self._total.setText("Looking for questions…")
        self._pause.start()

    def _stop(self) -> None:
        self._requests += 1
        self._pause.stop()
        self._planning.drop()

    def _ask_for_a_plan(self) -> None:
        templates, request = tuple(name for name, tick in self._ticks.items() if tick.isChecked()), self._requests
        wanted = Wanted(templates, self._count.value(), self._seed.value(), self._split.value, self._scope.value)

        def give_way(step: str, done: int, total: int) -> None:
            if request != self._requests:
                raise Cancelled

        self._planning.ask(partial(self._generating.plan, wanted, give_way) if templates else Plan, self._show_plan)

    def _show_plan(self, plan: Plan) -> None:
        self.plan, items = plan, plan.items
        by_template = {name: [item for item in items if item.generated.template == name] for name in self._ticks}
        for name, tick in self._ticks.items():
            count = f"  ({len(by_template[name]):,})" if tick.isChecked() else ""
            tick.setText(without_mnemonics(editing.template_title(name)) + count)
        self._examples = [item for turn in zip_longest(*by_template.values()) for item in turn if item][:_EXAMPLES]
        # In a blind study, whoever generates may be a reader too.
        is_blind = self._session.workflows.study.settings().blind
        self._table.fill((e.content.question, "Hidden" if is_blind else e.content.answer) for e in self._examples)
        self._table.selectRow(0)
        self._show_example()
        splits = ", ".join(
            f"{count:,} in {name}" for name, count in Counter(item.split for item in items).most_common()
        )
        images, subjects = (
            len({item.generated.image for item in items}),
            len({item.generated.subject for item in items}),
        )
        about = (
            f"on {counted(images, 'image')} and {counted(subjects, 'finding or structure', 'findings or structures')}"
        )
        self._total.setText(
            f"{counted(len(items), 'unverified item')} {about}: {splits}." if items else "Nothing can be added."
        )
        self._notes.say(" ".join(plan.notes))
        self.confirm_button.setText(f"Add {counted(len(items), 'item')}" if items else "Add")
        self.confirm_button.setEnabled(bool(items))

    def _show_example(self) -> None:
        self._canvas.set_picture(None)
        self._words.say("")
        if 0 <= self._table.currentRow() < len(self._examples):
            content = self._examples[self._table.currentRow()].content
            view, self._canvas.placeholder = content.views[0], "Hidden until you read it in Verify"
            if not self._session.workflows.blinding.hidden([view.image]).images:
                self._canvas.set_picture(self._session.pictures.shown(view).stack.picture(view))
            options = "\n".join(
                f"{letter}. {text}" for letter, text in zip(OPTION_LETTERS, content.options, strict=False)
            )
            self._words.say(f"{content.question}\n{options}".strip())

    def _add(self) -> None:
        if plan := self.plan:
            summary = self._session.run_job("Adding the items", lambda _: self._generating.add(plan))
            self._session.show_items([item.id for item in plan.items], "Just generated")
            self._session.said.emit(f"{summary.headline} They wait in Verify.")
