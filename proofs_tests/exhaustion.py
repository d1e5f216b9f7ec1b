"""Every legal tree up to a size, and every path shape up to a height."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from logic import Atom
from logic.errors import counted
from logic.limits import check_limit
from proofs_tests.readings import current_family
from proofs_tests.registry import Claim
from proofs_tests.shapes import has_the_papers_rules, patterns, prove_shapes
from proofs_tests.shards import Shard
from proofs_tests.strategies.alphabet import Letters, as_atoms, check_count
from proofs_tests.tally import Tally
from trees import MODAL, Family
from trees.conditions import siblings_negate_each_other
from trees.construction import all_trees
from trees.skeleton import Skeleton
from trees.tree import from_skeleton, skeleton_of

CLAIMS = ("lemma-1", "correctness")
TREES_PER_SHARD = 500
# Each level multiplies the work by ten or more, so even a cluster stops short of these.
MAX_SPLITS = 8
MAX_HEIGHT = 12


@dataclass(frozen=True)
class Exhaustion:
    """How far to go. The work comes in stages, ``("trees", splits)`` and ``("shapes", height)``."""

    family: Family
    splits: int
    letters: Sequence[Atom]
    height: int

    def shards(self, claim: Claim) -> Iterator[Shard]:
        """The work for one claim, smallest first, so that a counterexample needs no shrinking."""
        for splits in range(self.splits + 1):
            trees = map(skeleton_of, all_trees(splits, self.letters, family=self.family))
            while batch := list(islice(trees, TREES_PER_SHARD)):
                yield Shard(claim.id, partial(_prove_trees, claim, batch), ("trees", splits))
        for height in range(1, self.height + 1) if claim.id == "lemma-1" else ():
            for backs in patterns(height, self.family):
                yield Shard(claim.id, partial(prove_shapes, claim, backs), ("shapes", height))

    def covered(self, proved: Mapping[tuple[str, int], int], *, complete: bool) -> tuple[str, ...]:
        """In words, what was proved. Unless ``complete``, the last stage is only in part."""
        stages = list(proved.items())
        unfinished = None if complete or not stages else stages.pop()
        lines: list[str] = []
        for kind, words in ("trees", self._trees), ("shapes", self._shapes):
            if done := {size: count for (own, size), count in stages if own == kind}:
                lines += words(max(done), list(done.values()))
        if unfinished is not None and unfinished[1]:
            (kind, size), count = unfinished
            trees = f"trees with {counted(size, 'split')}"
            which = trees if kind == "trees" else f"path shapes of height {size}"
            lines.append(f"only {count:,} of the {which}")
        return tuple(lines) or ("nothing",)

    def _trees(self, splits: int, counts: list[int]) -> Iterator[str]:
        letters = ", ".join(map(str, self.letters)) or "no letters"
        yield (
            f"every legal tree with up to {counted(splits, 'split')}, with the paper's decisions "
            f"over {letters} and one relation, and a class of its own for each leaf: "
            f"{' + '.join(f'{count:,}' for count in counts)} = {counted(sum(counts), 'tree')}"
        )

    def _shapes(self, height: int, counts: list[int]) -> Iterator[str]:
        start = f"every legal path shape up to height {height}, in {counted(sum(counts), 'proof')}"
        usual = has_the_papers_rules(self.family)
        symmetry = "by the symmetries of the paper's rules" if usual else "assuming no symmetry"
        provisos = []
        if not usual:
            provisos.append("the rules treat all decisions but <>true and a last []false alike")
        if self.family.decisions != MODAL.decisions:
            provisos.append("the family has no decision that the paper lacks")
        if siblings_negate_each_other not in self.family.conditions:
            provisos.append("sibling edges negate each other")
        proviso = f", provided that {' and '.join(provisos)} (not checked)" if provisos else ""
        yield f"{start}, {symmetry}"
        yield f"and so every tree of height up to {height} over any letters and relations{proviso}"


def bounded(
    family: Family, splits: int | None, letters: Letters | None, height: int | None
) -> Exhaustion:
    """The bounds that were asked for, or else ones that take a few minutes."""
    usual_height = 8 if has_the_papers_rules(family) else 6
    splits = 4 if splits is None else check_count(splits, "splits", 0)
    height = usual_height if height is None else check_count(height, "height", 0)
    check_limit(splits, MAX_SPLITS, "splits in an exhaustive run")
    check_limit(height, MAX_HEIGHT, "levels in an exhaustive run")
    return Exhaustion(family, splits, as_atoms("p q" if letters is None else letters), height)


def _prove_trees(claim: Claim, batch: list[Skeleton]) -> Tally:
    tally = Tally()
    for skeleton in batch:
        tree = from_skeleton(skeleton, current_family())
        if tally.attempt(claim.body, {"tree": tree, "model": None}) or tally.timed_out:
            break
    return tally
