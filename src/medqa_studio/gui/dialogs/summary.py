"""What an import added and left out."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from medqa_studio.gui.widgets.dialogs import Dialog, read_only
from medqa_studio.gui.widgets.layout import Part
from medqa_studio.gui.widgets.text import Text
from medqa_studio.gui.wording import without_flags


def summary_dialog(
    parent: QWidget, headline: str, details: Sequence[str], offer: str = "", extra: Sequence[QWidget] = ()
) -> Dialog:
    """It is accepted if the user takes the `offer`."""
    parts: list[Part] = [(read_only("Details", without_flags("\n".join(details))), 1)] if details else []
    dialog = Dialog(parent, "Imported", Text(headline, wrap=True), *parts, confirm=offer, extra=extra)
    dialog.cancel_button.setText("Close")
    return dialog.sized(52, min(15 + 2 * len(details), 32)) if details else dialog
