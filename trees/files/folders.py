"""Folders of models, and the TUDataset format (Morris et al., 2020) of graph benchmarks."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from logic.errors import InputError, brief, counted, located
from logic.formats.model_files import load_model
from logic.formats.text import PathLike, as_path, reading
from logic.model import Edge, KripkeModel, World
from trees.nodes import Label
from trees.structures.graphs import seen_from_outside

_MODEL_SUFFIXES = (".json", ".aut", ".graphml", ".xml")
_HIDDEN = (".", "__MACOSX")
_INDICATOR = "_graph_indicator.txt"
_INTEGER = re.compile(r"[-+]?[0-9]{1,15}")
# numpy's savetxt writes 1 as 1.000000000000000000e+00.
_NUMBER = re.compile(_INTEGER.pattern + r"(\.[0-9]*)?([eE]\+?0?[0-9])?")


class Folder(NamedTuple):
    """Each instance's name, model and label. ``labels`` is ``None`` if the folder has none."""

    names: list[str]
    models: list[KripkeModel]
    labels: list[Label] | None


def load_folder(path: PathLike) -> Folder:
    """The models in a folder, in the order of their names.

    The folder has a subfolder of model files for each class, or model files without labels, or one
    data set in the TUDataset format. Hidden files and files of other kinds are passed over.
    """
    entries = _entries(folder := as_path(path))
    if indicators := [file for file in entries if file.name.lower().endswith(_INDICATOR)]:
        if len(indicators) == 1:
            return _read_tudataset(folder, indicators[0].name[: -len(_INDICATOR)])
        with located(folder):
            raise InputError(f"holds {len(indicators)} data sets: give each a folder of its own")
    loose = _model_files(entries)
    below = _inside(entries)
    labelled, too_deep = _model_files(below), _model_files(_inside(below))
    with located(folder):
        if too_deep:
            name = too_deep[0].relative_to(folder).as_posix()
            raise InputError(f"{brief(name)} is too deep: a class's folder holds models only")
        if loose and labelled:
            raise InputError(f"{brief(loose[0].name)} is in no class's folder, unlike other models")
        if not (files := loose or labelled):
            raise InputError(f"holds no .json, .aut or .graphml models, and no *{_INDICATOR}")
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


def _in_any_case(folder: Path, name: str) -> Path:
    """The file of that name or else one that differs in letter case, as Windows would find it."""
    alike = (entry for entry in _entries(folder) if entry.name.lower() == name.lower())
    return folder / name if (folder / name).exists() else next(alike, folder / name)


def _model_files(entries: Sequence[Path]) -> list[Path]:
    return [file for file in entries if file.suffix.lower() in _MODEL_SUFFIXES]


def _read_tudataset(folder: Path, name: str) -> Folder:
    """Node labels are letters, and edge labels are relations. Attributes are not read."""

    def file(part: str) -> Path:
        return _in_any_case(folder, f"{name}_{part}.txt")

    def column(part: str, count: int, of: str) -> list[int] | None:
        if not file(part).exists():
            return None
        if len(rows := _rows(file(part), 1)) != count:
            with located(file(part)):
                raise InputError(f"has {counted(len(rows), 'label')} for {counted(count, of)}")
        return [value for _, (value,) in rows]

    graph_of = [graph for _, (graph,) in _rows(file("graph_indicator"), 1)]
    graphs = sorted(set(graph_of))
    if not graphs or graphs != list(range(1, len(graphs) + 1)):
        with located(file("graph_indicator")):
            raise InputError(f"must number the graphs 1, 2, 3, …, not {brief(graphs)}")
    links = _rows(file("A"), 2)
    letters = _named(column("node_labels", len(graph_of), "node"), folder, "node")
    relations = _named(column("edge_labels", len(links), "edge"), folder, "edge")

    worlds: dict[int, dict[World, list[str]]] = {graph: {} for graph in graphs}
    edges: dict[int, list[Edge]] = {graph: [] for graph in graphs}
    for node, graph in enumerate(graph_of, 1):
        worlds[graph][node] = letters[node - 1 : node]
    for i, (line, (a, b)) in enumerate(links):
        known = 1 <= min(a, b) <= max(a, b) <= len(graph_of)
        if not known or graph_of[a - 1] != graph_of[b - 1]:
            with located(f"{file('A')}: line {line}"):
                raise InputError(f"{a} and {b} are not two nodes of one graph")
        edges[graph_of[a - 1]].append((a, b, relations[i] if relations else None))
    models = [seen_from_outside(worlds[graph], edges[graph]) for graph in graphs]
    labels = column("graph_labels", len(graphs), "graph")
    return Folder(list(map(str, graphs)), models, None if labels is None else list(labels))


def _rows(file: Path, width: int) -> list[tuple[int, list[int]]]:
    """The number and the integers of each line that is not blank."""
    rows = []
    with reading(file) as text:
        for number, line in enumerate(text.splitlines(), 1):
            if cells := re.findall(r'[^\s,;"]+', line):
                whole = all(_NUMBER.fullmatch(cell) and float(cell).is_integer() for cell in cells)
                if len(cells) != width or not whole:
                    expected = counted(width, "whole number")
                    raise InputError(f"line {number}: expected {expected}, not {brief(line)}")
                rows.append((number, [int(float(cell)) for cell in cells]))
    return rows


def _named(labels: list[int] | None, folder: Path, kind: str) -> list[str]:
    """Labels by their names in README.txt, if it names them all, or else as ``node0`` and so on."""
    legend: dict[int, str] = {}
    if labels and (readme := _in_any_case(folder, "README.txt")).is_file():
        with reading(readme, fallback="cp1252") as text:
            lines = (line.split() for line in text.splitlines() if line.strip())
        for words in lines:
            if " ".join(words).lower() == f"{kind} labels:":
                break
        for number, *words in lines:
            if not (words and _INTEGER.fullmatch(number)):
                break
            legend[int(number)] = " ".join(words)
    if legend.keys() >= set(labels or ()) and len({*legend.values(), "node"}) > len(legend):
        return [legend[label] for label in labels or ()]
    return [f"{kind}{label}" for label in labels or ()]
