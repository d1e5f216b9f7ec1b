"""Lemma 1 for every path shape of a height.

A shape is a path with a fresh letter on each edge that is not ``<>true``, and a fresh relation on
each that is. Validity is closed under substitution, so a shape stands for all paths like it.
That does not change a count, so a family that counts gets shapes with ``<>{2}true`` as well.

The paper's two rules let three things be left out. In any other family nothing is.

- Mirror images: the contributor ignores sides, and the table sees only whether two agree.
- Back-edges that change no contributor, since a formula depends on them in no other way.
- ``<>true`` where the formula holds it as a bare decision, as it is then an instance of a letter.
"""

from collections.abc import Iterator
from itertools import product

from logic import BOTTOM, TOP, Atom, Formula, Iff
from logic.formula import box, diamond
from proofs_tests import checks
from proofs_tests.claims.registry import Claim
from proofs_tests.readings import current_family
from proofs_tests.running.tally import Tally
from proofs_tests.strategies.decisions import counts
from proofs_tests.strategies.growing import is_legal
from proofs_tests.strategies.spines import Spine, back_patterns
from trees import MODAL, PROPOSITIONAL, Family, paths
from trees.decisions import negation
from trees.tree import from_skeleton

# A checked proof of so small a case costs several times its search.
ONE_PROOF_IN = 25


def has_the_papers_rules(family: Family) -> bool:
    """Whether path formulas are the paper's, so that its symmetries may be used."""
    return (family.contributor, family.path_formula) == (MODAL.contributor, MODAL.path_formula)


def patterns(height: int, family: Family) -> list[tuple[int, ...]]:
    """The choices of back-edges that need a proof."""
    every = back_patterns(height, family, from_root=False)
    if not has_the_papers_rules(family):
        return list(every)
    first: dict[tuple[tuple[int, int], ...], tuple[int, ...]] = {}
    for backs in every:
        first.setdefault(_cuts(backs), backs)
    return list(first.values())


def shapes(backs: tuple[int, ...], family: Family) -> Iterator[Spine]:
    """The shapes with these back-edges that need a proof. Each ends in a left edge."""
    height, symmetric = len(backs), has_the_papers_rules(family)
    opening = {edge for edge, _ in _cuts(backs)} if symmetric else range(height)
    kinds: list[list[Formula]] = [[Atom(f"p{edge}")] for edge in range(height)]
    modal = family.decisions != PROPOSITIONAL.decisions
    tried = (1, 2) if counts(family) else (1,)
    for edge in opening if modal else ():
        kinds[edge] += (diamond(TOP, f"R{edge}", count) for count in tried)
    if modal and not symmetric:
        kinds[-1] += (box(BOTTOM, f"R{height - 1}", count) for count in tried)
    sides = [(True,) if symmetric and edge == 0 else (True, False) for edge in range(height - 1)]
    for decisions in product(*kinds):
        for lefts in product(*sides):
            yield Spine(decisions, (*lefts, True), backs)


def prove_shapes(claim: Claim, backs: tuple[int, ...]) -> Tally:
    """Prove Lemma 1 for those shapes, up to the first legal one for which it fails."""
    family, tally = current_family(), Tally()
    for number, left in enumerate(shapes(backs, family)):
        decisions = (*left.decisions[:-1], negation(left.decisions[-1]))
        right = Spine(decisions, (*left.lefts[:-1], False), backs)
        statement = Iff(left.formula(family), ~right.formula(family))
        try:
            with checks.trusting_the_prover(number % ONE_PROOF_IN > 0):
                is_proved = checks.is_proved(statement)
        except checks.Blamed:
            if tally.attempt(lambda formula: checks.prove(formula), {"formula": statement}):
                break
            raise
        if is_proved:
            tally.examples += 1
            tally.proofs += number % ONE_PROOF_IN == 0
            tally.nontrivial += len(backs) >= 2
        elif is_legal(skeleton := left.skeleton(), family):
            arguments = {"tree": from_skeleton(skeleton, family), "model": None}
            if not tally.attempt(claim.body, arguments):
                tally.doubt = tally.doubt or "Lemma 1 fails for a path shape, but not for its tree"
            break
        else:  # the family may have this path with other letters, or in a larger tree
            tally.doubt = tally.doubt or (
                f"Lemma 1 fails for the path shape with the formula {left.formula(family)}. "
                f"Its smallest tree is not in the family, but another tree with that path may be"
            )
    return tally


def _cuts(backs: tuple[int, ...]) -> tuple[tuple[int, int], ...]:
    """The first node and the contributor of each part into which the paper's rule cuts a path."""
    cuts = []

    def recorded(part: paths.Path) -> int:
        cuts.append((part.offset, part.offset + (c := paths.contributor(part))))
        return c

    path = Spine((TOP,) * len(backs), (True,) * len(backs), backs).path()
    paths.path_formula(path, recorded)
    return tuple(cuts)
