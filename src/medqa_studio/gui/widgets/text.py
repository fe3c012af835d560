"""Labels. They never parse HTML, so that an answer such as `<5 mm` is shown as it was typed."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from medqa_studio.domain.reviews import Status

# A sign beside each colour, for readers who cannot tell the colours apart.
STATUS_LOOK = {
    Status.UNVERIFIED: ("○ Unverified", "muted"),
    Status.VERIFIED: ("✓ Verified", "good"),
    Status.REJECTED: ("✗ Rejected", "bad"),
    Status.CONFLICT: ("≠ Conflict", "warn"),
}


def set_look(widget: QWidget, role: str | None = None, tone: str | None = None) -> None:
    """Roles and tones are those of `resources/style/window.qss`."""
    changes = {
        name: value for name, value in (("role", role), ("tone", tone)) if value not in (None, widget.property(name))
    }
    for name, value in changes.items():
        widget.setProperty(name, value)
    if changes and widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def plain_tooltip(text: str) -> str:
    from html import escape

    return f"<p style='white-space:pre-wrap'>{escape(text)}</p>" if text else ""


def without_mnemonics(text: str) -> str:
    # Buttons and menus would swallow an ampersand.
    return text.replace("&", "&&")


class Text(QLabel):
    def __init__(self, text: str = "", role: str = "", tone: str = "", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        set_look(self, role, tone)
        if wrap:
            self.setWordWrap(True)
            # One long word must not widen the panel.
            self.setMinimumWidth(1)

    def say(self, text: str, tone: str | None = None) -> None:
        self.setText(text)
        self.setHidden(not text)
        set_look(self, tone=tone)


class Line(Text):
    """One line that ends in … where there is no room."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        line = self.fontMetrics().elidedText(" ".join(self.text().split()), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), line)


def caption(text: str) -> Text:
    return Text(text.upper(), "caption")
