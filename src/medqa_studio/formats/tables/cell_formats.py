"""A worksheet's cell as the text that a spreadsheet shows for it."""

import datetime
import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_LITERAL = r'(?:"[^"]*"|\\.|[_*].|\[[^\]]*\]|[ %$€£¥()+-])*'
_FORMAT = re.compile(rf"({_LITERAL})([#0][#0,]*)(?:\.(0*)(#*))?({_LITERAL})")
_LITERAL_PART = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|\[[^\]]*\]')
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(cell: Any) -> str:
    if (value := cell.value) is None:
        return ""
    if isinstance(value, str):
        text = _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
        return text.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format or "")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def _number(value: float, number_format: str) -> str:
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"
    match = _FORMAT.fullmatch(number_format.split(";")[0])
    if not match or (isinstance(value, float) and not math.isfinite(value)) or len(plain) > 100:
        return plain
    before, digits, fixed, optional, after = match.groups("")
    percent = "%" in _LITERAL_PART.sub("", before + after)
    number = abs(Decimal(plain)) * (100 if percent else 1)
    number = number.quantize(Decimal(1).scaleb(-min(len(fixed + optional), 30)), context=_ROUNDING)
    whole, _, fraction = format(number, ",f" if "," in digits.rstrip(",") else "f").partition(".")
    fraction = fraction.rstrip("0").ljust(len(fixed), "0")
    text = whole.zfill(digits.count("0")) + ("." + fraction if fraction else "")
    return ("-" if value < 0 else "") + _literal(before) + text + _literal(after)


def _literal(part: str) -> str:
    return _LITERAL_PART.sub(lambda match: "".join(match.groups("")), part)
