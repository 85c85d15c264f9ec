"""Ids and phone numbers that a spreadsheet or a data frame has made into floating-point numbers."""

import re
from functools import lru_cache

ROUNDED = "has a number that a spreadsheet rounded, losing its last digits"
ROUNDED_REMEDY = "Export it again from its source, with the column as text"

_EXACT_DIGITS = 15
_LONGEST = 400
_ZERO_FRACTION = re.compile(r"([+-]?\d+)[.,]00?|([+-]?\d{7,})[.,]0+")
_GROUPED = re.compile(r"\d{1,3}(?:,\d{3}){2,}(?:\.00?)?")
# With neither a point nor a sign, 12e45 is likelier a hexadecimal id.
_SCIENTIFIC = re.compile(r"(-?)(\d)(?:[.,](\d+)[eE]|[eE](?=\+))(\+?)(\d{1,3})")


def as_typed(cell: str) -> str | None:
    """`2075550150.0` as `2075550150`, and any other text as it is. None if digits were lost."""
    if not cell[-1:].isdigit() or cell.isdigit():
        return cell
    return _number(cell) if len(cell) <= _LONGEST else cell


@lru_cache(maxsize=4096)
def _number(cell: str) -> str | None:
    if found := _ZERO_FRACTION.fullmatch(cell):
        return found[1] or found[2]
    if _GROUPED.fullmatch(cell):
        return cell.partition(".")[0].replace(",", "")
    if (found := _SCIENTIFIC.fullmatch(cell)) is None:
        return cell
    sign, digits, length = found[1], found[2] + (found[3] or ""), int(found[5]) + 1
    if digits[length:].strip("0"):
        return cell
    # Java, which writes no plus sign, leaves off only zeros. Others may have rounded.
    if length > _EXACT_DIGITS or (len(digits) < length and found[4]):
        return None
    return sign + digits[:length].ljust(length, "0")


def float_text(value: float, bits: int = 53) -> str:
    """A whole number in full if a float of `bits` holds it exactly, and else as a rounded one."""
    if not value.is_integer():
        return str(value)
    return str(int(value)) if abs(value) < 2**bits else f"{value:.5E}"
