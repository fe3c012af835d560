"""Drawing a sample of answers to rule."""

from medqa_studio.domain.samples import USUAL_SIZE
from medqa_studio.domain.text import counted
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.dialogs import Dialog, form
from medqa_studio.gui.widgets.inputs import number_field
from medqa_studio.gui.widgets.text import Text
from medqa_studio.workflows.runs.sampling import LARGEST_SEED

_WHY = (
    "From rulings on a random sample, the report estimates each model’s score as if every answer had been ruled. "
    "Any answer can be drawn, and most likely one on which the graders are unsure."
)
_HOW = "They come first in Adjudicate and in packets. You can stop part-way. Drawing again adds to the sample."


def draw_sample(session: Session) -> None:
    size = number_field("Answers to rule", USUAL_SIZE, 1, 100_000)
    seed = number_field("Seed", session.workflows.study.settings().audit_seed, 0, LARGEST_SEED)
    size.selectAll()
    counts = []

    def draw() -> None:
        wanted = size.value(), seed.value()
        drawn = session.run_job("Drawing a sample", lambda progress: session.workflows.sampling.draw(*wanted, progress))
        counts.append(len(drawn))

    parts = Text(_WHY, wrap=True), form(("Answers to rule", size), ("Seed", seed)), Text(_HOW, "muted", wrap=True)
    if Dialog(session.window, "Rule a sample", *parts, confirm="Draw", apply=draw).ask():
        session.go("adjudicate")
        session.said.emit(f"Drew {counted(counts[0], 'answer')}. They come first.")
