"""Setting up a judge model, and starting it."""

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.text import counted
from medqa_studio.grading.judge import Judge, find_key, save_key
from medqa_studio.gui.asking.server_fields import Purpose, ServerFields
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.dialogs import Dialog, form
from medqa_studio.gui.widgets.inputs import number_field
from medqa_studio.gui.widgets.text import Text

_ABOUT = "A language model can grade the open answers, beside the built-in rules. Closed questions never go to it."


def ask_judge(session: Session) -> None:
    grading = session.workflows.grading
    graded, last = session.run_job("Loading the models’ answers", grading.grade), grading.last_judge()
    server = ServerFields(session, Purpose("judge-servers", find_key, save_key))
    if last:
        server.choose(last.base_url, last.model)
    at_once = number_field("Requests at a time", 4, 1, 64)
    destination = Text(role="note", tone="warn", wrap=True)

    def judge() -> Judge:
        return Judge(server.model, server.address, at_once.value())

    def say_where() -> None:
        try:
            waiting = len(grading.awaiting(judge(), graded))
            destination.say(f"{counted(waiting, 'answer')} to send. {judge().destination}")
        except StudioError as error:
            waiting = 0
            destination.say(str(error) if server.address and server.model else "Nothing is sent until you press Start.")
        dialog.confirm_button.setEnabled(waiting > 0)

    def start() -> None:
        nonlocal graded
        chosen, typed_key = judge(), server.key
        server.save()
        outcome = "The judge was stopped. Its grades so far are kept, and it will go on from there."
        try:
            verdicts = session.run_job(
                "Asking the judge", lambda progress: grading.ask_judge(chosen, progress, typed_key)
            )
            counts = ", ".join(f"{n:,} {verdict}" for verdict, n in sorted(verdicts.items()))
            outcome = f"The judge’s verdicts: {counts}."
        except Exception:
            # The dialog stays open, and fewer answers may be left to send.
            graded = session.run_job("Loading the models’ answers", grading.grade)
            say_where()
            raise
        finally:
            session.did(outcome)

    fields = form(*server.rows, ("Requests at a time", at_once))
    parts = Text(_ABOUT, "muted", wrap=True), fields, destination
    dialog = Dialog(session.window, "Ask a judge model", *parts, confirm="Start", apply=start, ems=50)
    server.setParent(dialog)
    server.changed.connect(say_where)
    say_where()
    dialog.ask()
