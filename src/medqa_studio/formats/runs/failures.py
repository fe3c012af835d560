"""Telling a client's error text, which a script saved as the reply, from what a model said."""

import re

_ERROR_TEXT = re.compile(
    r"""(?ix:
        [\[<($]+\ ?(?:api[_\ ])?(?:error|failed|exception|timeout)\b(?:\ ?[\]>)$]|:)
        | (?:api[_\ ]|request\ |server\ |internal\ server\ |connection\ |inference\ )?(?:error|exception)
            (?:\.?$|\ ?:|\ code\b|\ \d{3}\b|\ (?:occurred|calling|during|while|processing|generating|communicating)\b)
        | an\ (?:unexpected\ )?error\ occurred\b
        | \{\s*["']error["']\s*:
        | (?:http\ )?[45]\d\d:?\ (?:client\ error|server\ error|too\ many|bad\ (?:request|gateway)|internal|service\ un
            |gateway|unauthorized|forbidden|resource[_\ ]|invalid[_\ ]arg|unavailable)
        | (?:request\ timed\ out|rate\ limit\ (?:reached|exceeded)|max\ retries\ exceeded|cuda\ out\ of\ memory)
        | (?:api\ )?(?:call|request|generation|inference)\ failed\b
        | traceback\ \(most\ recent | https?connectionpool\(
    )
    | (?:\w+\.)*[A-Z]\w+(?:Error|Exception)(?:$|[:(])""",
    re.VERBOSE,
)
_VLMEVALKIT = "Failed to obtain answer"
_NO_ERROR = frozenset({"", "0", "false", "no", "none", "null", "nan", "ok"})


def is_error_text(reply: str) -> bool:
    return _VLMEVALKIT in reply or bool(_ERROR_TEXT.match(reply[:300]))


def reports_error(error_cell: str) -> bool:
    return error_cell.lower() not in _NO_ERROR
