"""Choosing a model and what to ask it, with the count of requests before any is sent."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.runs import condition_entries
from medqa_studio.domain.text import counted, shortened
from medqa_studio.endpoint.server import Endpoint
from medqa_studio.gui.asking.activity import AskingActivity
from medqa_studio.gui.asking.prompts import Manner, edit_prompts
from medqa_studio.gui.asking.server_fields import Purpose, ServerFields
from medqa_studio.gui.jobs import after_a_pause
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import Dialog, form
from medqa_studio.gui.widgets.inputs import Choice, number_field
from medqa_studio.gui.widgets.layout import boxed, row
from medqa_studio.gui.widgets.text import Text
from medqa_studio.workflows.asking.plans import MOST_REPEATS, Order, Plan
from medqa_studio.workflows.asking.sittings import KEYS, Tally, Trial

_STATUSES = [("All but the rejected", None), ("Only the verified", Status.VERIFIED)]


def ask_model(session: Session) -> None:
    if activity := AskingActivity.of(session):
        if activity.is_running:
            raise StudioError("A model is being asked already. Wait for it, or stop it in the status bar.")
        activity.dismiss()
    AskDialog(session).ask()


class AskDialog(Dialog):
    def __init__(self, session: Session) -> None:
        self._session, self._asking = session, session.workflows.asking
        self._server = ServerFields(session, Purpose("servers", KEYS.find, KEYS.save))
        self._manner, self._counting = Manner(), session.background()
        self._plan: Plan | None = None
        self._trials: list[Trial] = []
        self._split = Choice(
            "Split",
            [(name.capitalize() or "No split", name) for name in (*session.read(session.workflows.library.splits), "")],
        )
        self._status, self._condition = Choice("Items", _STATUSES), Choice("The model sees", condition_entries())
        self._variants = QCheckBox("With their variants")
        self._repeats = number_field("Answers to each question", 1, 1, MOST_REPEATS)
        self._repeats.setToolTip("Several give the model’s confidence and calibration.")
        self._count, self._cautions = Text(role="strong", wrap=True), Text(role="note", tone="warn", wrap=True)
        self._destination, self._reply = Text(role="muted", wrap=True), Text(role="note", wrap=True)
        self._consent = QCheckBox("I may send these to that server")
        self._try = button("Try one item", self._try_one)
        fields = form(
            *self._server.rows,
            ("Items", boxed(row((self._split, 2), (self._status, 3), self._variants))),
            ("It sees", boxed(row((self._condition, 1), 12, Text("Answers to each"), self._repeats))),
        )
        parts = fields, 4, self._count, self._destination, self._cautions, self._consent, self._reply
        extra = [button("Prompts and settings…", self._edit_prompts), self._try]
        super().__init__(session.window, "Ask a model", *parts, confirm="Ask", apply=self._start, ems=50, extra=extra)
        self._server.setParent(self)
        self._pause = after_a_pause(self, 250, self._count_requests)
        for choice in (self._split, self._status, self._condition):
            choice.currentIndexChanged.connect(self._outdate)
        for signal in (self._server.changed, self._variants.toggled, self._repeats.valueChanged):
            signal.connect(self._outdate)
        self._consent.toggled.connect(self._allow)
        self.finished.connect(self._counting.drop)
        self._reply.hide()
        self._show("Choose a server and a model.")
        self._count_requests()

    def _outdate(self) -> None:
        self._counting.drop()
        self._plan = None
        # Consent was to what the dialog said then.
        self._consent.setChecked(False)
        self._allow()
        self._pause.start()

    def _count_requests(self) -> None:
        server, manner = self._server, self._manner
        if not (server.address and server.model):
            self._show("Choose a server and a model.")
            return
        try:
            order = Order(
                Endpoint(server.model, server.address, manner.concurrency, manner.timeout),
                self._asking.prompts(),
                self._condition.value,
                self._split.value,
                self._status.value,
                self._variants.isChecked(),
                self._repeats.value(),
                sampling=manner.sampling,
            )
        except StudioError as error:
            self._show(str(error))
        else:
            self._counting.ask(partial(self._planned, order), self._show)

    def _planned(self, order: Order) -> Plan | str:
        try:
            return self._asking.plan(order)
        except StudioError as error:
            return str(error)

    def _show(self, found: Plan | str) -> None:
        plan = self._plan = found if isinstance(found, Plan) and found.requests else None
        if isinstance(found, Plan):
            done = f" {found.answered:,} answered already." if found.answered else ""
            self._count.say(f"{counted(found.requests, 'request')} to send.{done}")
        else:
            self._count.say(found)
        self._cautions.say("\n".join(found.cautions) if isinstance(found, Plan) else "")
        self._destination.say(plan.destination if plan else "")
        self._consent.setVisible(plan is not None and not plan.order.endpoint.is_local)
        self._allow()

    def _allow(self) -> None:
        is_allowed = self._plan is not None and (self._plan.order.endpoint.is_local or self._consent.isChecked())
        self.confirm_button.setEnabled(is_allowed)
        self._try.setEnabled(is_allowed)

    def _edit_prompts(self) -> None:
        edit_prompts(self, self._session, self._manner)
        self._outdate()

    def _try_one(self) -> None:
        assert self._plan
        work = partial(self._asking.try_one, self._plan, self._server.key, self._consent.isChecked())
        try:
            trial = self._session.run_job("Trying one item", work)
        except StudioError as error:
            self._reply.say(str(error), "bad")
            return
        self._server.save()
        self._trials.append(trial)
        question, said = trial.question, shortened(trial.prediction.text, 300) or "nothing"
        asked = f"Item {question.item.number}, with {counted(len(question.pictures), 'picture')}"
        self._reply.say(f"{asked}: {shortened(question.prompt, 240)}\nThe model said: {said}", "good")

    def _start(self) -> None:
        assert self._plan
        self._server.save()
        tally, sent = Tally(), (self._server.key, self._consent.isChecked())
        ask = partial(self._asking.ask, self._plan, tally, *sent, trials=self._trials)
        AskingActivity(self._session, self._plan, tally, ask)
