"""Adjudicate's offer of a random sample, and how much of it is ruled."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from medqa_studio.domain.disputes import Case
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.layout import row
from medqa_studio.gui.widgets.text import Line


class SampleBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._progress = Line(role="muted")
        self._offer = button("Rule a sample…", lambda: session.trigger("study.sample"))
        self.setLayout(row((self._progress, 1), self._offer))
        if session.workflows.addressee:
            self.hide()

    def show_progress(self, cases: Sequence[Case]) -> None:
        drawn = [case for case in cases if case.place_in_sample]
        ruled = sum(not case.is_open for case in drawn)
        self._progress.setText(f"Sample: {ruled:,} of {len(drawn):,} ruled" if drawn else "Too many to rule?")
        self._offer.setText("Draw more…" if drawn else "Rule a sample…")
        self._offer.setVisible(ruled == len(drawn))
