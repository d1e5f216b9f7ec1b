"""Series and images from files, as their publishers ship them."""

import io
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic.errors import InputError, brief
from logic.formats.text import PathLike, as_path, read_bytes, reading, remark, within
from logic.limits import MAX_FILE_BYTES, check_limit
from trees.files.cells import is_error
from trees.files.series_text import parse_arff, parse_ts, parse_tsv
from trees.structures.arrays import check_instances
from trees.structures.features import Values

_PARSERS = {".arff": parse_arff, ".ts": parse_ts, ".tsv": parse_tsv}
SUFFIXES = (*_PARSERS, ".npz", ".mat")


class Data(NamedTuple):
    """``X`` is one array if all instances have one shape, and otherwise a list of them."""

    X: Values | list[Values]
    y: NDArray[Any] | None
    """The labels, unless the file has none."""


def load_series(path: PathLike) -> Data:
    """The instances and labels in an ``.arff``, ``.ts``, ``.tsv``, ``.npz`` or ``.mat`` file.

    A ``.tsv`` is the UCR archive's, with the class first.
    The last two hold an array ``X`` of series or images, and may hold an array ``y``.
    """
    suffix = as_path(path).suffix.lower()
    with within(path):
        if suffix not in SUFFIXES:
            raise InputError(f"the name of a file of series ends in {', '.join(SUFFIXES)}")
        if suffix not in _PARSERS:
            return _from_arrays(read_arrays(path))
    with reading(path) as text:
        if not (records := _PARSERS[suffix](text)):
            raise InputError("has no series" + " after '@data'" * (suffix != ".tsv"))
        labels = [label for _, label in records]
        if None in labels and any(labels):
            raise InputError(f"series {labels.index(None) + 1} has no class, though others do")
        return Data(stacked([x for x, _ in records]), None if None in labels else np.array(labels))


def stacked(instances: list[Values]) -> Values | list[Values]:
    """The instances as one array, if they have one shape."""
    return np.stack(instances) if len({x.shape for x in instances}) == 1 else instances


def read_arrays(path: PathLike) -> dict[str, NDArray[Any]]:
    """The arrays in an ``.npz`` or ``.mat`` file, by name. Call this inside ``within(path)``."""
    stream, kind = io.BytesIO(read_bytes(path)), as_path(path).suffix.lower()
    try:
        if kind == ".mat":
            from scipy.io import loadmat

            return {k: v for k, v in loadmat(stream).items() if not k.startswith("__")}
        if not stream.getvalue().startswith(b"PK"):
            raise InputError("is not an .npz file: write it with numpy.savez")
        with np.load(stream, allow_pickle=False) as archive:
            size = sum(member.file_size for member in archive.zip.infolist())
            check_limit(size, MAX_FILE_BYTES, "bytes in one unpacked file")
            return {name: np.asarray(archive[name]) for name in archive.files}
    except InputError:
        raise
    except NotImplementedError as error:
        hint = "save it in MATLAB with -v7" if kind == ".mat" else error
        raise InputError(f"is in a version of {kind} that is not read: {hint}") from None
    except Exception as error:  # on a damaged file, both libraries raise errors of many kinds
        if "allow_pickle" in str(error):
            raise InputError("holds Python objects: store numbers, and labels as str") from None
        raise InputError(f"is not a readable {kind} file: {brief(str(error))}") from error


def _from_arrays(arrays: Mapping[str, NDArray[Any]]) -> Data:
    if (X := arrays.get("X", arrays.get("x"))) is None:
        raise InputError(f"needs the instances in an array X, but has {brief(list(arrays))}")
    instances = check_instances(X.ravel() if X.dtype == object else X)  # MATLAB's cell arrays
    y = arrays.get("y", arrays.get("Y"))
    if unread := [name for name, array in arrays.items() if array is not X and array is not y]:
        remark(f"only the arrays X and y are read, and not {brief(unread)}")
    if y is None:
        return Data(stacked(instances), None)
    if not isinstance(y, np.ndarray) or y.size != len(instances):
        raise InputError(f"y needs one label for each of {len(instances)} instances")
    cells = [np.asarray(label).ravel().tolist() for label in y.ravel()]
    if any(len(cell) != 1 for cell in cells):
        raise InputError("each label in y must be one number or one string")
    labels = [_label(label) for [label] in cells]
    for number, label in enumerate(labels, 1):
        if label != label or (isinstance(label, str) and (not label or is_error(label))):
            raise InputError(f"label {number} of y is {brief(label)}, which is no class")
    return Data(stacked(instances), np.array(labels))


def _label(label: object) -> object:
    """MATLAB pads strings with spaces, and stores whole numbers as floats."""
    if isinstance(label, bytes):
        label = label.decode(errors="backslashreplace")
    if isinstance(label, float) and label.is_integer() and abs(label) < 2**53:
        return int(label)
    return label.rstrip() if isinstance(label, str) else label
