"""Counting the successors that satisfy any formula, as in docs/completeness.md.

Under ``<>{n}`` a failure does not show that a formula holds nowhere, so nothing can be reset. But
a *chain* needs no reset: it is a list of paths that every model of their formulas follows to the
end. The leaves of an exact tree split a formula into disjoint chains, whose counts add up.
"""

from collections.abc import Sequence

from logic.formula import BOTTOM, TOP, Formula, Modality, diamond
from logic.limits import check_limit
from logic.rewriting import negate
from trees.construction.knowledge import Knowledge
from trees.paths import Path, path_between, path_formula
from trees.skeleton import Skeleton

MAX_PARTIAL_SUMS = 20_000


def chain_to(tree: Skeleton, leaf: int, known: Knowledge) -> list[Path]:
    """The paths to the nodes on a leaf's branch, less those that the others make needless.

    A path is safe to lay if each prefix that ends on its other side follows from earlier paths.
    """
    branch = path_between(tree, 0, leaf)
    prefixes = [branch.part(0, length) for length in range(1, branch.length + 1)]
    formulas = list(map(path_formula, prefixes))
    chain, earlier = [], known
    for i, (path, f) in enumerate(zip(prefixes, formulas, strict=True)):
        goes_on = i + 1 < branch.length and branch.goes_left(i) == branch.goes_left(i + 1)
        if earlier.allows(~f) and not (goes_on and not earlier.allows(formulas[i + 1] & ~f)):
            chain.append(path)
            earlier = earlier.given(f)
    return chain


def sum_of_counts(f: Modality, cases: Sequence[Formula], exclusive: bool = False) -> Formula:
    """``<>{n}`` of the union of disjoint cases, from the counts of each.

    Alternatives that are ``exclusive`` are longer, but once a case is counted only one is left.

    >>> from logic import nnf, parse
    >>> print(nnf(sum_of_counts(parse("<>{2}(p | q)"), [parse("p"), parse("~p & q")])))
    <>p & (<>{2}p | <>(~p & q)) | <>{2}(~p & q)
    """
    if len(cases) <= 1:
        return diamond(cases[0], f.relation, f.count) if cases else BOTTOM
    *others, last = cases
    check_limit(f.count + f.count**2 * (len(others) - 1), MAX_PARTIAL_SUMS, "counts to add up")
    at_least: dict[int, Formula] = {n: diamond(last, f.relation, n) for n in range(1, f.count + 1)}
    for place, case in reversed(list(enumerate(others))):
        rest, at_least = at_least, {}
        for n in rest if place else [f.count]:
            total: Formula = TOP
            for own in range(n, 0, -1):
                has, lacks = diamond(case, f.relation, own), rest[n - own + 1]
                enough = has if total is TOP else has & total
                total = ~(~enough & negate(~has & lacks if exclusive else lacks))
            at_least[n] = total
    return at_least[f.count]
