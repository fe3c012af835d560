"""Colours, type and icons."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from medqa_studio.bundled import resource_json, resource_path, resource_text
from medqa_studio.gui import preferences

TEXT_SCALES = {"normal": 1.0, "large": 1.2, "largest": 1.45}
_SIZES = {"small": 0.88, "heading": 1.25, "large": 1.38, "title": 2.1}
_SMALLEST_POINTS = 10.0
_PALETTE = {
    QPalette.ColorRole.Window: "panel",
    QPalette.ColorRole.Base: "field",
    QPalette.ColorRole.AlternateBase: "raised",
    QPalette.ColorRole.Button: "raised",
    QPalette.ColorRole.WindowText: "text",
    QPalette.ColorRole.Text: "text",
    QPalette.ColorRole.ButtonText: "text",
    QPalette.ColorRole.PlaceholderText: "muted",
    QPalette.ColorRole.Highlight: "accent",
    QPalette.ColorRole.HighlightedText: "on_accent",
    QPalette.ColorRole.Link: "accent",
}

_colours: dict[str, str] = {}


def apply_theme(app: QApplication) -> None:
    """Applies the user's theme and text size. Widgets that exist already must be built again."""
    themes = resource_json("style/themes.json")
    _colours.update(themes.get(preferences.text("theme"), themes["dark"]))
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
    # The system's own font serves only for scripts that ours lacks.
    font.setFamilies([_own_family(), font.family()])
    # Inter would draw "<-500 HU" with an arrow, and "3x4" with a times sign.
    font.setFeature(QFont.Tag("calt"), 0)
    points = max(font.pointSizeF(), _SMALLEST_POINTS) * TEXT_SCALES.get(preferences.text("text-size"), 1.0)
    font.setPointSizeF(points)
    palette = QPalette(colour("raised"), colour("panel"))
    for role, name in _PALETTE.items():
        palette.setColor(role, colour(name))
    sizes = {f"size_{name}": f"{points * scale:.1f}pt" for name, scale in _SIZES.items()}
    style = resource_path("style").as_posix()
    app.setStyleSheet("")
    app.setStyle("Fusion")
    app.setFont(font)
    app.setPalette(palette)
    _set_style_sheet(app, Template(resource_text("style/window.qss")).substitute(_colours, style=style, **sizes))


@contextmanager
def styled_afterwards() -> Iterator[None]:
    """Speeds up building a window that is not yet on screen: Qt restyles a widget each time that it gets a parent."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    sheet = app.styleSheet()
    _set_style_sheet(app, "")
    try:
        yield
    finally:
        _set_style_sheet(app, sheet)


def _set_style_sheet(app: QApplication, sheet: str) -> None:
    app.setStyleSheet(sheet)
    # A new style brings back the system's own fonts for menus, lists and tips, where it has any.
    if app.font("QMenuBar") != app.font():  # type: ignore[call-overload]
        app.setFont(app.font())


@cache
def _own_family() -> str:
    """Loads the font that we ship, which has every sign that the window uses, and returns its name."""
    for weight in ("Regular", "SemiBold"):
        QFontDatabase.addApplicationFont(str(resource_path(f"style/fonts/Inter-{weight}.otf")))
    return "Inter"


def colour(name: str) -> QColor:
    """Returns the colour of this name in `resources/style/themes.json`."""
    return QColor(_colours[name])


def em(count: float) -> int:
    """Returns a length that grows with the text."""
    return round(count * QApplication.font().pointSizeF() * (1 if sys.platform == "darwin" else 4 / 3))


def small_font() -> QFont:
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * _SIZES["small"])
    return font


def icon(name: str, checkable: bool = False) -> QIcon:
    drawn = QIcon(icon_picture(name, _colours["muted"]))
    if checkable:
        drawn.addPixmap(icon_picture(name, _colours["accent"]), QIcon.Mode.Normal, QIcon.State.On)
    return drawn


@cache
def icon_picture(name: str, ink: str, side: int = 48) -> QPixmap:
    stroke = f'fill="none" stroke="{ink}" stroke-width="1.7" stroke-linecap="round" stroke-linejoin="round"'
    svg = f'<svg viewBox="0 0 24 24"><path d="{resource_json("style/icons.json")[name]}" {stroke}/></svg>'
    picture = QPixmap(side, side)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(QByteArray(svg.encode())).render(painter)
    return picture


def app_icon() -> QIcon:
    return QIcon(str(resource_path("icon.svg")))
