"""Trees with the fewest splits, for a formula or for a labelled dataset.

Each number of splits in turn is searched for a tree that is right on a sample of models. For a
formula, the sample grows by the prover's countermodel to each tree that is wrong (Solar-Lezama and
others' counterexample-guided synthesis, 2006). A size that fails on a sample fails outright.
"""

import warnings
from dataclasses import replace
from itertools import count, product

import numpy as np

from logic.bisimulation.refinement import blocks
from logic.checker import holds, label, side_by_side
from logic.errors import InputError, TooLargeError, Undecided, WrongTypeError, brief, counted
from logic.formula import (
    BOTTOM,
    TOP,
    And,
    Atom,
    Formula,
    Iff,
    Implies,
    Modality,
    Or,
    box,
    diamond,
    subformulas,
)
from logic.limits import check_limit
from logic.model import KripkeModel
from logic.models.flat import FlatModel, Indices
from logic.prover import find_model
from logic.prover.deadline import Deadline
from logic.relations import converse
from trees.conditions import CONDITIONS, no_back_edges
from trees.construction.bounding import BranchAndBound
from trees.construction.comparison import class_conditions
from trees.construction.draft import NO, YES
from trees.construction.enumeration import trees_over
from trees.construction.exact import check_counts, unconfirmed_tree
from trees.construction.relaxation import has_built_relations
from trees.construction.separation import separating_tree
from trees.dataset import ModalDataset
from trees.decisions import is_decision, is_existential, is_graded_decision, negation
from trees.family import MODAL, Family, allows, check_family, own_decisions
from trees.nodes import Label
from trees.paths import implicative
from trees.tree import ModalTree, from_skeleton, leaves_reached, skeleton_of
from trees.violations import InvalidTreeError

MAX_SEARCHED_SPLITS = 100
MAX_SEARCHED_COUNT = 100
# From this size on, a search is slow enough to look for an upper bound first.
_SLOW = 4
# A larger construction is only of use as the upper bound at a timeout, and gets a part of the time.
_UPPER_NODES, _MOST_UPPER_NODES, _NODES_PER_SECOND = 4 * MAX_SEARCHED_SPLITS, 4_000, 150


def smallest_tree(
    goal: Formula | ModalDataset, *, family: Family = MODAL, timeout: float | None = None
) -> ModalTree:
    """A tree with the fewest splits that is exact for a formula, or for a labelled dataset.

    For a formula, the classes are ``"yes"`` and ``"no"``. The trees ask about the goal's letters
    and relations, and the family's ``extra_decisions``. The time is exponential in the splits:
    after ``timeout`` seconds, ``Undecided`` says between which bounds their number lies.

    >>> from logic import parse
    >>> smallest_tree(parse("<>p & q"))
    <ModalTree: 7 nodes, height 3>
    """
    wanted = Goal(goal, check_family(family), Deadline(timeout))
    least, best, is_bounded = max(len(set(wanted.labels)) - 1, 0), None, False
    # With built relations the prover may be unable to confirm any tree but the constructed one.
    slow = 0 if isinstance(goal, Formula) and has_built_relations(goal) else _SLOW
    try:
        while True:
            if least >= slow and not is_bounded:
                best, is_bounded = wanted.constructed(), True
            if best is not None and _splits(best) <= least:
                return best
            if least > MAX_SEARCHED_SPLITS:
                raise Undecided(f"no search goes past {MAX_SEARCHED_SPLITS} splits")
            if (tree := wanted.tree(least)) is not None:
                return tree
            least += 1
    except Undecided as error:
        most = "" if best is None else f" and at most {_splits(best):,}"
        bounds = f"the smallest tree has at least {counted(least, 'split')}{most}"
        raise Undecided(f"{wanted.cause(error)}: {bounds}") from None


class Goal:
    """A formula or a dataset, and the sample of models that stands for it."""

    def __init__(self, goal: Formula | ModalDataset, family: Family, deadline: Deadline) -> None:
        self._goal, self._family, self._deadline = goal, family, deadline
        self.models: list[KripkeModel] = []
        self.labels: list[Label] = []
        if isinstance(goal, ModalDataset):
            if not goal.labels:
                raise InputError("only a dataset with labelled instances has a smallest tree")
            self.models, self.labels = list(goal.models), list(goal.labels)
            asked = _asked_of_dataset(goal, family)
        elif isinstance(goal, Formula):
            check_counts(goal, family)
            asked = _asked_of_formula(goal)
        else:
            hint = "; parse() reads one from text" if isinstance(goal, str) else ""
            raise WrongTypeError(f"expected a ModalDataset or a formula, not {brief(goal)}{hint}")
        paired = [d for f in [*asked, TOP] for d in (f, negation(f))] + own_decisions(family)
        self._decisions = [d for d in dict.fromkeys(paired) if allows(family, d)]
        if (unlisted := _unlisted(family, asked, goal)) is not None:
            warnings.warn(
                f"{family!r} allows decisions such as {unlisted}, which may give a smaller tree. "
                f"Only those among its extra_decisions are searched",
                stacklevel=3,
            )
        self._is_searchable = (
            (family.contributor, family.path_formula) == (MODAL.contributor, MODAL.path_formula)
            and all(condition in family.conditions for condition in CONDITIONS)
            and not any(map(implicative, self._decisions))
            and self._decisions[::2] == list(map(negation, self._decisions[1::2]))
            and self._decisions[1::2] == list(map(negation, self._decisions[::2]))
        )

    def tree(self, splits: int) -> ModalTree | None:
        """An exact tree with so many splits, given that there is none with fewer."""
        tree = self._fitting(splits)
        while tree is not None and not self._is_exact(tree):
            tree = self._labelled(tree) or self._fitting(splits)
        return tree

    def constructed(self) -> ModalTree | None:
        """An exact tree of the family, if a construction gives one that is not large."""
        spare = _NODES_PER_SECOND * self._deadline.seconds_left() if self._deadline.is_set else 0
        most = int(min(max(_UPPER_NODES, spare), _MOST_UPPER_NODES))
        try:
            if isinstance(self._goal, ModalDataset):
                tree = separating_tree(self._goal, family=self._family, max_nodes=most)
                return self._labelled(tree)
            tree = unconfirmed_tree(self._goal, self._family, most)
        except (TooLargeError, InvalidTreeError):
            return None
        return tree if self._is_exact(tree) else None

    def cause(self, error: Undecided) -> Undecided:
        """The whole timeout, if the prover gave up for lack of what was left of it."""
        try:
            self._deadline.check()
        except Undecided as late:
            return late
        return error

    def _is_exact(self, tree: ModalTree) -> bool:
        """Whether a tree that fits the sample meets the goal. If not, the sample grows."""
        if isinstance(self._goal, ModalDataset):
            return True
        self._deadline.check()
        wrong = ~Iff(class_conditions(tree).get(YES, BOTTOM), self._goal)
        model = find_model(wrong, timeout=max(self._deadline.seconds_left(), 1e-3))
        if model is not None:
            self.models.append(model)
            self.labels.append(YES if holds(model, self._goal) else NO)
        return model is None

    def _fitting(self, splits: int) -> ModalTree | None:
        """A tree that is right on the sample."""
        if self._is_searchable and splits and self.models:
            union, initials = side_by_side(self.models)
            numbers = {label: number for number, label in enumerate(dict.fromkeys(self.labels))}
            classes = np.array([numbers[label] for label in self.labels])
            self._check_separable(union, initials, classes)
            back_edges = no_back_edges not in self._family.conditions
            search = BranchAndBound(
                union, initials, classes, self._decisions, back_edges, self._deadline
            )
            if (draft := search.draft(splits)) is None:
                return None
            draft.label = {node: node for node in range(len(draft))}
            try:
                tree = self._labelled(draft.finish(self._family))
                assert tree is not None, "the search has misread the path formulas"
                return tree
            except InvalidTreeError:  # by a condition of the family's own
                self._is_searchable = False
        for tree in trees_over(splits, self._decisions, self._family, self._deadline):
            if (labelled := self._labelled(tree)) is not None:
                return labelled
        return None

    def _labelled(self, tree: ModalTree) -> ModalTree | None:
        """The tree with the classes that the sample gives its leaves, unless two share a leaf."""
        skeleton, found = skeleton_of(tree), dict[int, Label]()
        for leaf, own in zip(leaves_reached(tree, self.models).tolist(), self.labels, strict=True):
            if found.setdefault(leaf, own) != own:
                return None
        spare = self.labels[0] if isinstance(self._goal, ModalDataset) else NO
        labels = [None if c is None else found.get(v, spare) for v, c in enumerate(skeleton.label)]
        return from_skeleton(replace(skeleton, label=labels), self._family)

    def _check_separable(self, union: FlatModel, initials: Indices, classes: Indices) -> None:
        """Refuse a goal for which the family plainly has no tree, or the search would not end."""
        if not any(map(is_existential, self._decisions)):
            kinds = np.array([label(union, d)[initials] for d in [TOP, *self._decisions]]).T
        elif isinstance(self._goal, ModalDataset) and all(map(is_decision, self._decisions)):
            kinds = blocks(union, converse=self._goal.converse)[initials, None]
        else:
            return
        first: dict[bytes, int] = {}
        for i, kind in enumerate(kinds):
            if classes[j := first.setdefault(kind.tobytes(), i)] != classes[i]:
                two = (
                    f"the instances {j} and {i}"
                    if isinstance(self._goal, ModalDataset)
                    else "some models of the formula and of its negation"
                )
                raise InputError(f"no tree of {self._family!r} tells {two} apart")


def _asked_of_formula(f: Formula) -> list[Formula]:
    """Its letters, and a diamond for each of its relations, with each count up to its highest."""
    parts = subformulas(f)
    modalities = [g for g in parts if isinstance(g, Modality)]
    highest = max((g.count for g in modalities), default=1)
    check_limit(highest, MAX_SEARCHED_COUNT, "successors for a smallest tree to count")
    relations = dict.fromkeys(g.relation for g in modalities)
    counts = range(1, max(highest, 2) + 1)
    letters = [g for g in parts if isinstance(g, Atom)]
    return [*letters, *(diamond(TOP, relation, n) for n in counts for relation in relations)]


def _asked_of_dataset(dataset: ModalDataset, family: Family) -> list[Formula]:
    """Its letters, and a diamond for each of its relations, with each count that occurs."""
    union, _ = side_by_side(dataset)
    asked: list[Formula] = list(map(Atom, union.letters))
    converses = map(converse, union.relations) if dataset.converse else ()
    for relation in [*union.relations, *converses]:
        for n in count(1):
            d = diamond(TOP, relation, n)
            if not (allows(family, d) and label(union, d).any()):
                break
            check_limit(n, MAX_SEARCHED_COUNT, "successors for a smallest tree to count")
            asked.append(d)
    return asked


def _unlisted(family: Family, asked: list[Formula], goal: Formula | ModalDataset) -> Formula | None:
    """A decision that only the family's rule knows of. A rule can only be asked, so some are."""
    few = [g for f in asked[:4] for g in (f, negation(f))]
    tried = [*(subformulas(goal) if isinstance(goal, Formula) else ())]
    tried += (join(a, b) for a, b in product(few, few) for join in (And, Or, Implies, Iff))
    tried += (modality(f) for f in few for modality in (diamond, box))
    listed = own_decisions(family)
    others = (f for f in tried if not is_graded_decision(f) and f not in listed)
    return next(filter(family.decisions, others), None)


def _splits(tree: ModalTree) -> int:
    return len(tree.nodes) // 2
