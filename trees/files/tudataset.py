"""The TUDataset format of graph benchmarks (Morris et al., 2020).

Node labels are letters, and edge labels are relations. A file of labels may have several columns,
which the format calls components: a node then has a letter for each, and an edge a relation.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from logic.errors import InputError, brief, counted, located
from logic.formats.text import reading, remark, within
from logic.model import Edge, KripkeModel, World
from trees.structures.graphs import NODE, seen_from_outside

INDICATOR = "_graph_indicator.txt"

_INTEGER = re.compile(r"[-+]?[0-9]{1,15}")
# numpy's savetxt writes 1 as 1.000000000000000000e+00.
_NUMBER = re.compile(_INTEGER.pattern + r"(\.[0-9]*)?([eE]\+?0?[0-9])?")
_COMPONENT = re.compile(r"component ([0-9]{1,9}):")


def read_tudataset(
    indicator: Path, entries: Sequence[Path]
) -> tuple[list[KripkeModel], list[int] | None]:
    """The graphs of the data set that has this file among a folder's entries, and their classes."""

    def beside(name: str) -> Path:
        """The file of that name or else one that differs in letter case, as Windows finds it."""
        file = indicator.with_name(name)
        alike = (entry for entry in entries if entry.name.lower() == name.lower())
        return file if file.exists() else next(alike, file)

    def part(name: str) -> Path:
        return beside(f"{indicator.name[: -len(INDICATOR)]}_{name}.txt")

    def labels(kind: str, count: int, width: int | None = None) -> list[list[int]]:
        if not (file := part(f"{kind}_labels")).exists():
            return []
        if len(rows := _rows(file, width)) != count:
            with located(file):
                raise InputError(f"has {counted(len(rows), 'label')} for {counted(count, kind)}")
        return list(rows.values())

    graph_of = [graph for [graph] in _rows(indicator, 1).values()]
    graphs = sorted(set(graph_of))
    if not graphs or graphs != list(range(1, len(graphs) + 1)):
        with located(indicator):
            raise InputError(f"must number the graphs 1, 2, 3, …, not {brief(graphs)}")
    links = _rows(part("A"), 2)
    letters = _named(labels("node", len(graph_of)), "node", beside("README.txt"))
    relations = _named(labels("edge", len(links)), "edge", beside("README.txt"))

    worlds: dict[int, dict[World, list[str]]] = {graph: {} for graph in graphs}
    edges: dict[int, list[Edge]] = {graph: [] for graph in graphs}
    for node, graph in enumerate(graph_of, 1):
        worlds[graph][node] = letters[node - 1] if letters else []
    for i, (line, (a, b)) in enumerate(links.items()):
        known = 1 <= min(a, b) <= max(a, b) <= len(graph_of)
        if not known or graph_of[a - 1] != graph_of[b - 1]:
            with located(f"{part('A')}: line {line}"):
                raise InputError(f"{a} and {b} are not two nodes of one graph")
        edges[graph_of[a - 1]] += [(a, b, r) for r in relations[i]] if relations else [(a, b)]
    attributes = (part(f"{kind}_attributes") for kind in ("node", "edge", "graph"))
    if unread := [file.name for file in attributes if file.exists()]:
        with within(indicator.parent):
            remark(f"only labels are read, and not the attributes in {' and '.join(unread)}")
    models = [seen_from_outside(worlds[graph], edges[graph]) for graph in graphs]
    return models, [label for [label] in labels("graph", len(graphs), 1)] or None


def _rows(file: Path, width: int | None) -> dict[int, list[int]]:
    """The integers of each line that is not blank. Without a width, the first line sets it."""
    rows = {}
    with reading(file) as text:
        for number, line in enumerate(text.split("\n"), 1):
            if cells := re.findall(r'[^\s,;"]+', line):
                width = width or len(cells)
                whole = all(_NUMBER.fullmatch(cell) and float(cell).is_integer() for cell in cells)
                if len(cells) != width or not whole:
                    expected = counted(width, "whole number")
                    raise InputError(f"line {number}: expected {expected}, not {brief(line)}")
                rows[number] = [int(float(cell)) for cell in cells]
    return rows


def _named(rows: list[list[int]], kind: str, readme: Path) -> list[list[str]]:
    """Labels by their names in the README, if it gives each a name of its own.

    Otherwise the label 3 is ``node3``, or ``node1_3`` in the second of several columns.
    """
    used = {label for row in rows for label in enumerate(row)}
    several = bool(rows) and len(rows[0]) > 1
    names = _legend(readme, kind, several) if rows and readme.is_file() else {}
    if not used <= names.keys() or max(Counter([*names.values(), NODE]).values()) > 1:
        names = {(c, value): f"{kind}{f'{c}_' * several}{value}" for c, value in used}
    return [[names[label] for label in enumerate(row)] for row in rows]


def _legend(readme: Path, kind: str, several: bool) -> dict[tuple[int, int], str]:
    """The name of each value of each column."""
    with reading(readme) as text:
        lines = (" ".join(line.split()) for line in text.split("\n") if line.strip())
    # Stored classifiers call the labels of one column node0 and so on under the longer heading.
    headings = (f"{kind} labels:", *[f"{kind} labels were converted"] * several)
    next((line for line in lines if line.lower().startswith(headings)), None)
    legend, column = {}, 0
    for line in lines:
        value, _, name = line.partition(" ")
        if several and (component := _COMPONENT.fullmatch(line.lower())):
            column = int(component[1])
        elif name and _INTEGER.fullmatch(value):
            legend[column, int(value)] = name
        else:
            break
    return legend
