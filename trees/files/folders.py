"""Folders of models."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from logic.errors import InputError, brief, located
from logic.formats.model_files import load_model
from logic.formats.text import PathLike, as_path, remark, within
from logic.model import KripkeModel
from trees.files.tudataset import INDICATOR, read_tudataset
from trees.nodes import Label

_MODEL_SUFFIXES = (".json", ".aut", ".graphml", ".xml")
_EXPECTED = (*_MODEL_SUFFIXES, ".md")
_HIDDEN = (".", "__MACOSX", "Thumbs.db", "desktop.ini")


class Folder(NamedTuple):
    """Each instance's name, model and label. ``labels`` is ``None`` if the folder has none."""

    names: list[str]
    models: list[KripkeModel]
    labels: list[Label] | None


def load_folder(path: PathLike) -> Folder:
    """The models in a folder, in the order of their names.

    The folder has a subfolder of model files for each class, or model files without labels, or one
    data set in the TUDataset format. Hidden files, READMEs and ``.md`` files are passed over,
    and a warning names any other file that is not read.
    """
    entries = _entries(folder := as_path(path))
    if indicators := [file for file in entries if file.name.lower().endswith(INDICATOR)]:
        if len(indicators) == 1:
            models, classes = read_tudataset(indicators[0], entries)
            numbers = [str(number) for number in range(1, len(models) + 1)]
            return Folder(numbers, models, None if classes is None else list(classes))
        with located(folder):
            raise InputError(f"holds {len(indicators)} data sets: give each a folder of its own")
    loose = _model_files(entries)
    below = _inside(entries)
    deeper = _inside(below)
    labelled, too_deep = _model_files(below), _model_files(deeper)
    with within(folder):
        if too_deep:
            name = too_deep[0].relative_to(folder).as_posix()
            raise InputError(f"{brief(name)} is too deep: a class's folder holds models only")
        if loose and labelled:
            raise InputError(f"{brief(loose[0].name)} is in no class's folder, unlike other models")
        if not (files := loose or labelled):
            raise InputError(f"holds no .json, .aut or .graphml models, and no *{INDICATOR}")
        others = (file for file in (*entries, *below, *deeper) if not file.is_dir())
        others = (file for file in others if file.stem.lower() != "readme")
        if unread := [file for file in others if file.suffix.lower() not in _EXPECTED]:
            first = brief(unread[0].relative_to(folder).as_posix())
            more = f", and so are {len(unread) - 1:,} more" * (len(unread) > 1)
            remark(f"{first} is no .json, .aut or .graphml file, and is passed over{more}")
    names = [file.relative_to(folder).as_posix() for file in files]
    labels: list[Label] = [file.parent.name for file in labelled]
    return Folder(names, list(map(load_model, files)), labels or None)


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith(_HIDDEN))
    except (OSError, ValueError) as error:
        with located(folder):
            cause = getattr(error, "strerror", error)
            raise InputError(f"cannot be read as a folder: {cause}") from error


def _inside(entries: Sequence[Path]) -> list[Path]:
    return [entry for folder in entries if folder.is_dir() for entry in _entries(folder)]


def _model_files(entries: Sequence[Path]) -> list[Path]:
    return [file for file in entries if file.suffix.lower() in _MODEL_SUFFIXES]
