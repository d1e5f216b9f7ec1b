"""Pictures of trees, legal or not."""

import textwrap
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from logic.drawing.diagram import FAULT, FILLS, HIGHLIGHT, PLAIN, WHITE, Diagram, Link, Node, Note
from logic.drawing.picture import Picture
from logic.drawing.words import formula_words, name_words, prose
from logic.errors import InputError, printable, whole_number
from logic.syntax.printer import abbreviate, shortened, terminal_name
from trees.drawing.placing import place_tree
from trees.skeleton import Skeleton
from trees.tree import ModalTree, skeleton_of
from trees.violations import SHAPE, InvalidTreeError, Violation

SHOWN_NODES = 127
_LISTED_FAULTS, _DEEPEST_INDENT = 10, 100
_NOTE = textwrap.TextWrapper(60, subsequent_indent="    ", break_on_hyphens=False, max_lines=8)


@runtime_checkable
class Learned(Protocol):
    """A fitted classifier. It draws its own tree, as the formal one can have millions of nodes."""

    def _picture(self, run: Any, limit: int, /) -> Picture: ...


@dataclass(frozen=True)
class _View:
    """The part of a tree that is shown, and what is marked in it."""

    tree: Skeleton
    shown: Mapping[int, int]
    """The nodes in preorder, each with its place in the picture."""
    run: Set[int]
    faults: Sequence[Violation]
    conditions: Mapping[str, Sequence[int]]
    """The conditions that each node takes part in breaking, by its name."""

    def hidden_below(self, node: int) -> int:
        """How many nodes are left out right under this one."""
        return 0 if node + 1 in self.shown else self.tree.end[node] - node - 1


def draw_tree(
    tree: ModalTree | InvalidTreeError | Learned, *, run: Any = None, limit: int = SHOWN_NODES
) -> Picture:
    """A picture of a tree, with dashed back-edges. ``run`` is a model whose run is highlighted.

    Given the ``InvalidTreeError`` of an illegal tree, it marks the faults. Of a larger tree it
    shows ``limit`` nodes: the way to the run's leaf or to the faults, and then the highest. Given a
    fitted classifier, it draws the learned tree, and ``run`` is an instance.

    >>> from logic import KripkeModel
    >>> from trees import Leaf, ModalTree, Split
    >>> tree = ModalTree(Split("<>true", Split("p", Leaf("yes"), Leaf("no")), Leaf("no")))
    >>> print(draw_tree(tree, run=KripkeModel({"a": ["p"]}, [("a", "a")], "a")))
    n0 *
    ├─ <>true ─ n1 *
    │  ├─ p ─ n2: yes *
    │  └─ ~p ─ n3: no
    └─ []false ─ n4: no
    * the run
    """
    limit = whole_number(limit, "limit", 1)
    if isinstance(tree, Learned):
        return tree._picture(run, limit)
    faults: Sequence[Violation] = ()
    if isinstance(tree, InvalidTreeError):
        if tree._skeleton is None:
            raise InputError(f"the nodes do not form a tree, so there is nothing to draw; {tree}")
        if run is not None:
            raise InputError(f"an illegal tree has no runs; {tree}")
        skeleton, faults, visited = tree._skeleton, tree.violations, []
    else:
        skeleton = skeleton_of(tree)
        visited = [] if run is None else [skeleton.number[name] for name in tree.run(run)]
    conditions = defaultdict(list)
    for fault in faults:
        for name in fault.nodes:
            conditions[name].append(fault.condition)
    marked = [*visited[-1:], *(skeleton.number[name] for name in conditions)]
    shown = _shown(skeleton, marked, limit)
    view = _View(skeleton, shown, set(visited), faults, dict(conditions))
    return Picture("\n".join(_lines(view)), _diagram(view), place_tree)


def _shown(tree: Skeleton, marked: Sequence[int], limit: int) -> dict[int, int]:
    above: dict[int, None] = {}
    for node in marked:
        while node > 0 and (node := tree.parent[node]) not in above:
            above[node] = None
    shown, queue = [0], deque([0])
    while queue and len(shown) + 2 <= limit:
        if not tree.is_leaf(node := queue.popleft()):
            for child in tree.children(node):
                shown.append(child)
                (queue.appendleft if child in above else queue.append)(child)
    return {node: place for place, node in enumerate(sorted(shown))}


def _remarks(view: _View) -> Iterator[str]:
    if len(view.faults) > _LISTED_FAULTS:
        yield f"and {len(view.faults) - _LISTED_FAULTS:,} more faults"
    if len(view.shown) < len(view.tree):
        yield f"showing {len(view.shown):,} of {len(view.tree):,} nodes"


def _lines(view: _View) -> Iterator[str]:
    tree, indents = view.tree, {0: ""}
    for node in view.shown:
        line = _description(view, node)
        if node:
            indent, left = indents[tree.parent[node]], tree.is_left(node)
            deeper = tree.depth[node] < _DEEPEST_INDENT
            indents[node] = indent + ("│  " if left else "   ") * deeper
            line += "" if deeper else f" (under {terminal_name(tree.names[tree.parent[node]])})"
            line = f"{indent}{'├' if left else '└'}─ {abbreviate(tree.decision[node])} ─ {line}"
        yield line
    if view.run:
        yield "* the run"
    yield from (f"! {printable(str(fault))}" for fault in view.faults[:_LISTED_FAULTS])
    yield from _remarks(view)


def _description(view: _View, node: int) -> str:
    tree = view.tree
    text = terminal_name(tree.names[node])
    if tree.is_leaf(node):
        text += f": {terminal_name(str(tree.label[node]))}"
    if tree.back[node] != node:
        text += f" (back to {terminal_name(tree.names[tree.back[node]])})"
    if hidden := view.hidden_below(node):
        text += f" (+{hidden:,} nodes)"
    if broken := view.conditions.get(tree.names[node]):
        faults = ("shape" if c == SHAPE else f"condition {c}" for c in sorted(set(broken)))
        text += f" ! {', '.join(faults)}"
    return text + " *" * (node in view.run)


def _diagram(view: _View) -> Diagram:
    tree, place = view.tree, view.shown
    classes = dict.fromkeys(tree.label[node] for node in place if tree.is_leaf(node))
    # In this order, a class has the same colour in every tree over the same classes.
    fills = dict(zip(sorted(classes, key=str, reverse=True), FILLS, strict=False))
    nodes, edges = [], []
    for node in place:
        name = name_words(tree.names[node])
        faulty = tree.names[node] in view.conditions
        pen = FAULT if faulty else HIGHLIGHT if node in view.run else PLAIN
        if tree.is_leaf(node):
            title = prose(shortened(str(tree.label[node])))
            detail = None if name.plain == title.plain else name
            fill = fills[tree.label[node]] if len(classes) <= len(FILLS) else WHITE
            nodes.append(Node(title, detail, boxed=True, fill=fill, pen=pen))
        else:
            hidden = view.hidden_below(node)
            detail = prose(f"+{hidden:,}") if hidden else None
            nodes.append(Node(name, detail, pen=pen, partial=hidden > 0))
    on_decisions, on_back_edges = _faulty_edges(view)
    for node in place:
        if node:
            pen = FAULT if node in on_decisions else HIGHLIGHT if node in view.run else PLAIN
            decision = formula_words(tree.decision[node])
            edges.append(Link(place[tree.parent[node]], place[node], decision, heads=0, pen=pen))
        if tree.back[node] != node and tree.back[node] in place:
            pen = FAULT if node in on_back_edges else PLAIN
            edges.append(Link(place[node], place[tree.back[node]], dashed=True, pen=pen))
    notes = [
        Note(prose(line), colour=FAULT.colour)
        for fault in view.faults[:_LISTED_FAULTS]
        for line in _NOTE.wrap(str(fault))
    ]
    notes += [Note(prose(remark)) for remark in _remarks(view)]
    return Diagram(nodes, edges, notes, is_tree=True)


def _faulty_edges(view: _View) -> tuple[set[int], set[int]]:
    """The nodes whose decisions are at fault, and those whose back-edges are."""
    tree, decisions, back_edges = view.tree, set(), set()
    for fault in view.faults:
        nodes = [tree.number[name] for name in fault.nodes]
        pointing = [node for node in nodes if tree.back[node] != node]
        sources = [node for node in pointing if tree.back[node] in nodes or len(nodes) == 1]
        if fault.condition == 4:
            decisions.update(nodes)
        elif fault.condition == 5 or not sources:
            decisions.update(nodes[1:])
        else:
            back_edges.update(sources)
    return decisions, back_edges
