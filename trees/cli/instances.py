"""The instances, labels and weights that ``mdt learn`` and ``mdt predict`` are given."""

from collections.abc import Mapping, Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from logic.errors import InputError, brief, counted, located, suggestion


def read_data(data: Path) -> tuple[Sequence[object], Any, Any]:
    """Each instance's name or number, the instances, and their labels if there are any."""
    from trees.learning import load_folder, load_series

    if not data.exists():
        with located(data):
            raise InputError("there is no such file or folder")
    if data.is_dir():
        return load_folder(data)
    X, y = load_series(data)
    return list(range(1, len(X) + 1)), X, y


def read_beside(table: Path | None, count: int, needed: Sequence[str]) -> dict[str, Any]:
    """The columns of a table that has a row for each instance, among them those ``needed``."""
    if table is None:
        if needed:
            raise InputError(f"the column {brief(needed[0])} is needed: give it with --table")
        return {}
    from trees.files.tables import read_columns

    columns = dict(read_columns(table))
    with located(table):
        if (rows := len(next(iter(columns.values())))) != count:
            raise InputError(f"has {counted(rows, 'row')} for {counted(count, 'instance')}")
        for name in needed:
            if name not in columns:
                raise InputError(f"has no column {brief(name)}{suggestion(name, columns)}")
    return columns


def with_scalars(X: Any, names: Sequence[str] | None, scalars: Mapping[str, Any]) -> list[Any]:
    """Each instance as a dict of its channels, which have the ``names``, and of its scalars."""
    from trees.structures.arrays import attribute_names

    channels = attribute_names(names, len(X[0]))
    attribute_names([*channels, *scalars], len(channels) + len(scalars))
    return [
        {**dict(zip(channels, x, strict=True)), **{name: c[row] for name, c in scalars.items()}}
        for row, x in enumerate(X)
    ]


def as_classes(labels: Sequence[object], classes: Sequence[object]) -> list[Any]:
    """The class that each label names, or ``None``.

    One file has ``1`` where another has ``"1"`` or ``"1.0"``. But texts that differ within one of
    the two stay apart, as do ``"1.1"`` and ``"1.10"``.
    """
    texts = list(map(str, labels))
    distinct = dict.fromkeys(texts)
    found = {str(known): known for known in classes}
    wholes = [_whole(known) for known in classes]
    for text in distinct:
        if text not in found and (number := _whole(text)) is not None and wholes.count(number) == 1:
            known = classes[wholes.index(number)]
            spellings = sum(_whole(other) == number for other in distinct)
            if spellings == 1 or not isinstance(known, str):
                found[text] = known
    return [found.get(text) for text in texts]


def _whole(label: object) -> Decimal | None:
    try:
        number = Decimal(int(label) if isinstance(label, bool) else str(label))
        return number if number.is_finite() and number == number.to_integral_value() else None
    except InvalidOperation:
        return None
