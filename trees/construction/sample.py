"""Spelling a propositional formula with no way to fail, when one world's letters are known.

If every question on a path is true at that *sample* world, then no model leaves the path, and
nothing that follows is copied. So the formula is rewritten over the sample's literals, with ``&``
and with ``h -> c``, where ``c`` is a conjunction of them that stands in for ``false``.
"""

from collections.abc import Mapping
from functools import reduce

from logic.formula import And, Atom, Formula, Iff, Implies, Not, subformulas
from logic.rewriting import negate
from trees.construction.anchors import Anchor, AnchoredDraft
from trees.decisions import is_literal


def true_at_sample(f: Formula, sample: Mapping[Formula, bool]) -> tuple[bool, Formula]:
    """The value of ``f`` at the sample, and whichever of ``f`` and ``~f`` is true there, rewritten.

    >>> from logic import atoms
    >>> p, q = atoms("p q")
    >>> value, g = true_at_sample(~p & ~q, {p: True, q: True})
    >>> print(value, g)
    False (q -> p) -> p
    """
    value: dict[Formula, bool] = {}
    form: dict[Formula, Formula] = {}
    # For each part, some of the sample's literals that imply its form.
    reason: dict[Formula, tuple[Formula, ...]] = {}

    def unless(g: Formula, other: Formula) -> Formula:
        """``form[g] | ~other``. Where the stand-in for ``false`` holds, so does ``form[g]``."""
        c = _joined(reason[g])
        return Implies(other if form[g] is c else other & Implies(form[g], c), c)

    for g in subformulas(f):
        match g:
            case Atom():
                value[g], form[g] = sample[g], g if sample[g] else negate(g)
                reason[g] = (form[g],)
            case Not(a):
                value[g], form[g], reason[g] = not value[a], form[a], reason[a]
            case And(a, b) if value[a] and value[b]:
                value[g], form[g] = True, form[a] & form[b]
                reason[g] = tuple(dict.fromkeys(reason[a] + reason[b]))
            case And(a, b):
                a, b = sorted((a, b), key=lambda part: (value[part], len(reason[part])))
                other = form[b] if value[b] else Implies(form[b], _joined(reason[a]))
                value[g], form[g], reason[g] = False, unless(a, other), reason[a]
            case Iff(a, b):
                value[g] = value[a] == value[b]
                form[g] = unless(a, form[b]) & unless(b, form[a])
                reason[g] = tuple(dict.fromkeys(reason[a] + reason[b]))
    return value[f], form[f]


def _joined(literals: tuple[Formula, ...]) -> Formula:
    """Grouped to the right, a conjunction of literals needs no back-edge."""
    return reduce(lambda rest, literal: literal & rest, reversed(literals))


def lay(draft: AnchoredDraft, node: int, f: Formula) -> int:
    """Lay the path of a rewritten formula below a node, and return the path's end."""
    waiting: list[Formula | Anchor] = [f]
    while waiting:
        match waiting.pop():
            case Anchor() as anchor:
                draft.back[node] = anchor
            case And(a, b) if is_literal(a):
                waiting += b, a
            case And(a, b):
                waiting += b, draft.anchor(node, True), a
            case Implies(a, b):
                waiting += b, draft.anchor(node, False), a
            case literal:
                node = draft.split(node, literal, True)[0]
    return node
