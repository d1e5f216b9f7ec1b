"""The cells of a table as numbers and labels, however a spreadsheet spells them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic.errors import brief

Floats: TypeAlias = NDArray[np.float64]
TableLabel: TypeAlias = str | int | float

LARGEST_NUMBER = 1e150  # the Euclidean distances between smaller ones cannot overflow

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "<na>"}
# In any language: #DIV/0!, #NAME?, #WERT!, #NV, a column that is too narrow, and Calc's Err:502.
_ERROR = re.compile(r"#[^\s#]++(?<=[!?])|#N[/.]?[ABDV]|#{3,}|Err:[0-9]{3}")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_OTHER_MARK = {".": ",", ",": "."}
_UNUSUAL = {mark: re.compile(rf"[^-+0-9eE {mark}]") for mark in _OTHER_MARK}
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:[1-9][0-9]{{0,2}}([ '’{other}])[0-9]{{3}}(?:\1[0-9]{{3}})*|[0-9]*)"
        rf"(?:[{mark}][0-9]*)?(?:[eE][-+]?[0-9]+)?"
    )
    for mark, other in _OTHER_MARK.items()
}
_NUMERIC_LABEL = re.compile(r"([-+]?(?:0|[1-9][0-9]{0,17}))(?:[.,]([0-9]{1,18}))?")
_EXPONENT = re.compile(r"(?<=[0-9])[eE][-+]?[0-9]")
# As numpy and spreadsheets write it. A code such as 2E1 stays text.
_SCIENTIFIC_LABEL = re.compile(r"[-+]?[0-9][.,][0-9]+[eE][-+][0-9]{2}")
# Only numbers and truth values have two spellings.
_MAY_BE_RESPELLED = re.compile(r"\A[^a-df-z]*+\Z|true|false", re.IGNORECASE)


def tidy(cell: str) -> str:
    """A cell without invisible characters, and with single plain spaces between its words."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
    return " ".join(cell.split())


def name_key(name: str) -> str:
    """What two spellings of one column's name have in common."""
    return tidy(name).casefold()


def is_missing(cell: str) -> bool:
    """Whether a cell is empty, or says that its value is missing."""
    return name_key(cell) in _MISSING


def is_error(cell: str) -> bool:
    """Whether a cell is a spreadsheet's report that a formula failed."""
    return _ERROR.fullmatch(tidy(cell)) is not None


def is_word(cell: str) -> bool:
    """Whether a cell has a letter that is no exponent's."""
    return any(map(str.isalpha, _EXPONENT.sub("", cell)))


def as_label(cell: str) -> TableLabel:
    """A label, as a number if it is written as one, so that ``1`` and ``1.0`` are one class.

    >>> as_label("1,0"), as_label(" yes "), as_label("007")
    (1, 'yes', '007')
    """
    text = tidy(cell)
    if match := _NUMERIC_LABEL.fullmatch(text.replace("−", "-")):
        return float(f"{match[1]}.{match[2]}") if int(match[2] or 0) else int(match[1])
    if _SCIENTIFIC_LABEL.fullmatch(text):
        number = float(text.replace(",", "."))
        return int(number) if number.is_integer() else number
    # A spreadsheet saves Python's True as TRUE.
    return text.capitalize() if text.lower() in ("true", "false") else text


def merged_labels(cells: Iterable[str]) -> Iterator[str]:
    """A remark for each class that has two spellings, which may have been meant as two classes."""
    spellings: dict[TableLabel, dict[str, None]] = {}
    for cell in filter(_MAY_BE_RESPELLED.search, cells):
        spellings.setdefault(as_label(cell), {})[tidy(cell)] = None
    for first, second, *_ in (found for found in spellings.values() if len(found) > 1):
        yield f"the labels {brief(first)} and {brief(second)} count as one class"


def as_number(cell: str, mark: str) -> float:
    """A number with the given decimal mark, or NaN.

    >>> as_number("−1.234,5", ","), as_number("1,5", ".")
    (-1234.5, nan)
    """
    match = _NUMBER[mark].fullmatch(tidy(cell).replace("−", "-"))
    try:
        digits = match[0].replace(match[1] or " ", "") if match else ""
        return float(digits.replace(",", "."))
    except ValueError:
        return math.nan


def as_numbers(cells: Sequence[str], mark: str) -> Floats:
    """The same for many cells. One that is too large to measure with is NaN too."""
    try:
        if _UNUSUAL[mark].search("".join(cells)):
            raise ValueError
        texts = cells if mark == "." else [cell.replace(",", ".") for cell in cells]
        numbers = np.fromiter(map(float, texts), np.float64, len(cells))
    except ValueError:
        numbers = np.array([as_number(cell, mark) for cell in cells])
    return np.where(np.abs(numbers) <= LARGEST_NUMBER, numbers, np.nan)
