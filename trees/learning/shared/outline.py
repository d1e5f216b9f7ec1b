"""A learned tree as text and as a picture."""

from collections.abc import Collection, Sequence, Set
from typing import Any

from logic.drawing.diagram import FILLS, HIGHLIGHT, PLAIN, WHITE, Diagram, Edge, Node, Note
from logic.drawing.picture import Picture
from logic.drawing.words import Words, formula_words, prose
from logic.errors import printable
from logic.formula import Formula
from logic.syntax.printer import shortened
from trees.drawing.placing import place_tree
from trees.learning.shared.tree import LearnedTree


def outline(
    tree: LearnedTree[Any],
    classes: Sequence[Any],
    shown: Collection[int] | None = None,
    run: Set[int] = frozenset(),
) -> str:
    """A line for each node, or for those ``shown``. The nodes of a ``run`` have a star."""
    lines, margins = [], {0: ("", "")}
    for node in range(len(tree.questions)) if shown is None else shown:
        own, below = margins.pop(node)
        if node in tree.splits:
            text = str(tree.splits[node]) + " …" * (shown is not None and node + 1 not in shown)
            margins[node + 1] = f"{below}├─ yes: ", f"{below}│  "
            margins[tree.right[node]] = f"{below}└─ no: ", f"{below}   "
        else:
            text = f"{classes[tree.winners[node]]} ({_tally(tree, node)})"
        lines.append(own + printable(text) + " *" * (node in run))
    return "\n".join(lines)


def tree_picture(
    tree: LearnedTree[Any], classes: Sequence[Any], leaf: int | None, limit: int
) -> Picture:
    """At most ``limit`` nodes: the way to ``leaf``, which is highlighted, and then the highest."""
    above = dict(tree.branches())
    run = set() if leaf is None else {leaf, *(split for split, _ in above[leaf])}
    opened = sorted(tree.splits, key=lambda node: (node not in run, len(above[node])))
    opened = opened[: (limit - 1) // 2]
    shown = sorted([0, *(child for node in opened for child in (node + 1, tree.right[node]))])
    place = {node: position for position, node in enumerate(shown)}
    nodes, edges = [], []
    for node in shown:
        pen, won = HIGHLIGHT if node in run else PLAIN, tree.winners[node]
        if node in tree.splits:
            words = _words(tree.splits[node])
            nodes.append(Node(words, boxed=True, pen=pen, partial=node + 1 not in place))
        else:
            title, detail = prose(shortened(str(classes[won]))), prose(_tally(tree, node))
            fill = FILLS[won] if len(classes) <= len(FILLS) else WHITE
            nodes.append(Node(title, detail, boxed=True, fill=fill, pen=pen))
        if node:
            parent, yes = above[node][-1]
            answer = prose("yes" if yes else "no")
            edges.append(Edge(place[parent], place[node], answer, heads=0, pen=pen))
    remarks = [f"showing {len(shown):,} of {len(above):,} nodes"] * (len(shown) < len(above))
    lines = [outline(tree, classes, place, run), *["* the run"] * bool(run), *remarks]
    notes = [Note(prose(remark)) for remark in remarks]
    return Picture("\n".join(lines), Diagram(nodes, edges, notes, is_tree=True), place_tree)


def _tally(tree: LearnedTree[Any], leaf: int) -> str:
    return f"{tree.counts[leaf, tree.winners[leaf]]} of {tree.counts[leaf].sum()}"


def _words(question: object) -> Words:
    if isinstance(question, Formula):
        return formula_words(question)
    text = str(question)
    return prose(text if len(text) <= 80 else f"{text[:39]}…{text[-40:]}")
