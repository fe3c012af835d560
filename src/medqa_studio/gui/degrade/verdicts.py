"""What a reader has said of an item's types so far, and the buttons that show it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QWidget

from medqa_studio.degradations import find_type
from medqa_studio.domain.variants import LEVELS, DropReason, Variant
from medqa_studio.gui.theme import em
from medqa_studio.gui.widgets.buttons import KeyButton, button
from medqa_studio.gui.widgets.layout import STRETCH, row
from medqa_studio.gui.widgets.text import set_look


@dataclass
class TypeVerdict:
    """One planned type, as this reader has it so far."""

    variants: Sequence[Variant]
    answerable: list[bool]
    dropped: DropReason | None = None
    is_recorded: bool = False
    is_settled: bool = False  # by other readers

    @property
    def waits(self) -> bool:
        return not (self.is_recorded or self.is_settled)

    @property
    def type(self) -> str:
        return self.variants[0].recipe.type

    @property
    def summary(self) -> str:
        if not self.is_recorded:
            return "Judged by others" if self.is_settled else "○ To judge"
        if self.dropped:
            return f"✗ Dropped: {self.dropped.replace('-', ' ')}"
        return f"✓ Kept, answerable {('at neither level', 'at L1 only', 'at L1 and L2')[sum(self.answerable)]}"

    @property
    def strength(self) -> str:
        """The parameters that set the levels apart. Imported pictures have none."""
        kind, (moderate, severe) = find_type(self.type), (variant.recipe.parameters for variant in self.variants)
        labels = {each.name: each.label for each in chain(kind.parameters, *kind.deeper.values())}
        return " · ".join(
            f"{label}: {moderate[name]:g} at L1, {severe[name]:g} at L2"
            for name, label in labels.items()
            if name in moderate and name in severe and moderate[name] != severe[name]
        )

    def toggle(self, level: int) -> None:
        # What cannot be answered at L1 cannot at L2.
        place = LEVELS.index(level)
        now = not self.answerable[place]
        for other in range(place + 1) if now else range(place, len(LEVELS)):
            self.answerable[other] = now
        self.is_recorded = False


class LevelSwitch(KeyButton):
    """Lies under a level's pictures, and says whether the question can be answered from them."""

    def __init__(self, action: QAction) -> None:
        super().__init__(action, "good")
        self._switch = action

    def show_answerable(self, is_answerable: bool) -> None:
        self._switch.setText("✓  Answerable" if is_answerable else "✗  Not answerable")
        set_look(self, tone="good" if is_answerable else "bad")


class TypeStrip(QWidget):
    """A button for each of the item's types."""

    def __init__(self, chosen: Callable[[int], object]) -> None:
        super().__init__()
        self._chosen = chosen
        self.buttons: list[QPushButton] = []
        self._row = row(STRETCH, gap=4)
        self.setLayout(self._row)

    def show_verdicts(self, verdicts: Sequence[TypeVerdict], current: int) -> None:
        for place in range(len(self.buttons), len(verdicts)):
            made = button("", partial(self._chosen, place))
            made.setCheckable(True)
            made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            made.setMinimumWidth(em(2))  # many types must not widen the window
            set_look(made, "segment")
            self._row.insertWidget(place, made)
            self.buttons.append(made)
        for place, each in enumerate(self.buttons):
            each.setVisible(place < len(verdicts))
            each.setChecked(place == current)
        for each, verdict in zip(self.buttons, verdicts, strict=False):
            each.setText(f"{find_type(verdict.type).label}\n{verdict.summary}")
            each.setToolTip(each.text())
