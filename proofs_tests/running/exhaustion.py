"""Every legal tree up to a size, and every path shape up to a height."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

from logic import Atom, atoms
from logic.errors import counted, whole_number
from logic.limits import check_limit
from proofs_tests.claims.registry import Claim
from proofs_tests.readings import current_family
from proofs_tests.running.shapes import has_the_papers_rules, patterns, prove_shapes
from proofs_tests.running.shards import Shard
from proofs_tests.running.tally import Tally
from proofs_tests.strategies.alphabet import LetterNames, as_atoms, other_decisions
from trees import MODAL, PROPOSITIONAL, Family
from trees.conditions import siblings_negate_each_other
from trees.construction import all_trees
from trees.skeleton import Skeleton
from trees.tree import from_skeleton, skeleton_of

CLAIMS = ("lemma-1", "correctness")
TREES_PER_SHARD = 500
# Each level multiplies the work by ten or more, so even a cluster stops short of these.
MAX_EXHAUSTED_SPLITS = 8
MAX_SHAPE_HEIGHT = 12


@dataclass(frozen=True)
class Exhaustion:
    """How far to go for a claim, in the stages ``("trees", splits)`` and ``("shapes", height)``."""

    claim: Claim
    family: Family
    splits: int
    letters: Sequence[Atom]
    height: int

    def shards(self) -> Iterator[Shard]:
        """The work, smallest first, so that a counterexample needs no shrinking."""
        claim = self.claim
        for splits in range(self.splits + 1):
            legal = all_trees(splits, self.letters, family=self.family)
            trees: Iterator[Skeleton] = map(skeleton_of, legal)
            if _labels_matter(claim, self.family):
                trees = chain.from_iterable(map(_labellings, trees))
            while batch := list(islice(trees, TREES_PER_SHARD)):
                yield Shard(claim.id, partial(_prove_trees, claim, batch), ("trees", splits))
        for height in range(1, self.height + 1) if claim.id == "lemma-1" else ():
            for backs in patterns(height, self.family):
                yield Shard(claim.id, partial(prove_shapes, claim, backs), ("shapes", height))
        # Last, since a counterexample with the paper's decisions still counts.
        if others := list(filter(self.family.decisions, other_decisions(atoms("p q"), [None]))):
            doubt = f"the family has decisions such as {others[0]}, and only the paper's were tried"
            yield Shard(claim.id, partial(Tally, doubt=doubt), ("other decisions", 0))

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
        classes = "a class of its own for each leaf"
        if _labels_matter(self.claim, self.family):
            classes = "each way to group its leaves into classes"
        yield (
            f"every legal tree with up to {counted(splits, 'split')}, with the paper's decisions "
            f"over {letters} and one relation, and {classes}: "
            f"{' + '.join(f'{count:,}' for count in counts)} = {counted(sum(counts), 'tree')}"
        )

    def _shapes(self, height: int, counts: list[int]) -> Iterator[str]:
        start = f"every legal path shape up to height {height}, in {counted(sum(counts), 'proof')}"
        usual = has_the_papers_rules(self.family)
        symmetry = "by the symmetries of the paper's rules" if usual else "assuming no symmetry"
        provisos = []
        if not usual:
            provisos.append("the rules treat all decisions but <>true and a last []false alike")
        if self.family.decisions not in (MODAL.decisions, PROPOSITIONAL.decisions):
            provisos.append("the family has no decision that the paper lacks")
        if siblings_negate_each_other not in self.family.conditions:
            provisos.append("sibling edges negate each other")
        proviso = f", provided that {' and '.join(provisos)} (not checked)" if provisos else ""
        yield f"{start}, {symmetry}"
        yield f"and so every tree of height up to {height} over any letters and relations{proviso}"


def bounded(
    claim: Claim,
    family: Family,
    splits: int | None,
    letters: LetterNames | None,
    height: int | None,
) -> Exhaustion:
    """The bounds that were asked for, or else ones that take a few minutes."""
    usual_height = 8 if has_the_papers_rules(family) else 6
    usual_splits = 3 if _labels_matter(claim, family) else 4
    splits = usual_splits if splits is None else whole_number(splits, "splits", 0)
    height = usual_height if height is None else whole_number(height, "height", 0)
    check_limit(splits, MAX_EXHAUSTED_SPLITS, "splits in an exhaustive run")
    check_limit(height, MAX_SHAPE_HEIGHT, "levels in an exhaustive run")
    letters = as_atoms("p q" if letters is None else letters)
    return Exhaustion(claim, family, splits, letters, height)


def can_exhaust(claim: Claim) -> bool:
    """Whether it is one of ``CLAIMS``, and not a conjecture with the same name."""
    return claim.each_tree and claim.id in CLAIMS


def _labels_matter(claim: Claim, family: Family) -> bool:
    """The paper's class formula is a disjunction over leaves, so one labelling stands for all."""
    return claim.id == "correctness" and family.class_formula != MODAL.class_formula


def _labellings(tree: Skeleton) -> Iterator[Skeleton]:
    """The tree with each partition of its leaves: a leaf joins an earlier class or opens one."""
    leaves = list(filter(tree.is_leaf, range(len(tree))))
    partitions: list[tuple[int, ...]] = [(0,)]
    for _ in leaves[1:]:
        partitions = [(*start, label) for start in partitions for label in range(max(start) + 2)]
    for partition in partitions:
        label_of = dict(zip(leaves, partition, strict=True))
        yield replace(tree, label=[label_of.get(node) for node in range(len(tree))])


def _prove_trees(claim: Claim, batch: list[Skeleton]) -> Tally:
    tally = Tally()
    for skeleton in batch:
        tree = from_skeleton(skeleton, current_family())
        if tally.attempt(claim.body, {"tree": tree, "model": None}) or tally.timed_out:
            break
    return tally
