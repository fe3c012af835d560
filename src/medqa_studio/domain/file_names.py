"""Names that every file system takes. Windows' rules are the strictest, and files travel, so they hold everywhere."""

import re

_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]')
_DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³])(?= *(\.|$))", re.IGNORECASE)
_MOST_BYTES = 255 - len("-journal-orphaned")  # the longest that is ever added to a project's name
_LONGEST_SUFFIX = 16


def legal_name(wanted: str, ending: str = "") -> str:
    """Returns `wanted + ending`, changed only if it must be. A long name keeps its ending, or else its suffix."""
    name = _FORBIDDEN.sub("_", wanted + ending)
    if len(name.encode()) > _MOST_BYTES:
        suffix = name[name.rfind(".") :][-_LONGEST_SUFFIX:] if "." in name else ""
        kept = name[-len(ending) :] if ending else suffix
        name = name.encode()[: _MOST_BYTES - len(kept.encode())].decode(errors="ignore") + kept
    if device := _DEVICE.match(name):
        return legal_name(f"{device[0]}_{name[device.end() :]}")
    # Windows drops dots and spaces from the end.
    return name.rstrip(". ") or "_"
