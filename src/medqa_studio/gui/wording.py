"""Messages that the window shares with the commands."""

import re

_ABOUT_A_FLAG = re.compile(r" \((?:[a-z-]+ )*--[a-z-]+\)")


def without_flags(message: str) -> str:
    """Leaves out what a message says in brackets for the command line, such as "(or give --encoding)"."""
    return _ABOUT_A_FLAG.sub("", message)
