"""The formula that describes a model up to bisimilarity."""

from collections.abc import Callable, Iterable
from functools import cache, reduce

from logic.errors import check_name, listed, whole_number
from logic.formula import Atom, Box, Diamond, Formula, Not, conjunction, disjunction
from logic.limits import MAX_CHARACTERISTIC_NODES, check_limit
from logic.model import KripkeModel, flat_of, initial_number, world_names
from logic.models.reaching import reached, successors
from logic.relations import Relation, RelationTerm, star, union


def characteristic_formula(
    model: KripkeModel,
    depth: int | None = None,
    *,
    letters: Iterable[str] | None = None,
    relations: Iterable[Relation] | None = None,
) -> Formula:
    """A formula that holds in exactly the models that are bisimilar to this one, to ``depth``.

    With a depth it is in K (Blackburn, de Rijke and Venema, *Modal Logic*, section 2.3), and
    without one it has a star. It speaks only of ``letters`` and ``relations``. These default to
    the model's, and to the unnamed relation if the model has no edge.

    >>> print(characteristic_formula(KripkeModel({0: [], 1: ["p"]}, [(0, 1)], 0), 1))
    ~p & <>p & []p
    """
    flat, initial = flat_of(model), initial_number(model)
    if letters is None:
        letters = list(flat.letters)
    if relations is None:
        relations = list(flat.relations) or [None]
    describer = _Describer(
        model,
        [check_name(letter, "a letter") for letter in listed(letters, "letters")],
        [r if r is None else check_name(r, "a relation") for r in listed(relations, "relations")],
    )
    if depth is not None:
        return describer.to_depth(initial, whole_number(depth, "the depth", 0))
    return describer.wholly(initial, reached(flat, initial).nonzero()[0].tolist())


class _Describer:
    """A *description* gives some worlds each a formula: the same one if they are alike so far."""

    def __init__(self, model: KripkeModel, letters: list[str], relations: list[Relation]) -> None:
        flat, names = flat_of(model), world_names(model)
        self._relations = relations
        self._nodes = 0

        @cache
        def literals(true: frozenset[str]) -> list[Formula]:
            self._spend(len(letters))
            return [Atom(p) if p in true else Not(Atom(p)) for p in letters]

        self._literals: Callable[[int], list[Formula]] = lambda w: literals(model.worlds[names[w]])
        self._successors = cache(lambda w: [successors(flat, r, w).tolist() for r in relations])

    def to_depth(self, initial: int, depth: int) -> Formula:
        levels = [[initial]]  # the worlds at the ends of paths of each length
        while len(levels) <= depth and levels[-1]:
            after = [v for w in levels[-1] for part in self._successors(w) for v in part]
            self._spend(2 * len(after))
            levels.append(sorted(set(after)))
        self._nodes = 0
        description = self._shallow(levels.pop())
        while levels:
            description = self._deeper(levels.pop(), description)
        return description[initial]

    def wholly(self, initial: int, worlds: list[int]) -> Formula:
        """Once no more worlds are told apart, say everywhere how each kind of world goes on."""
        description = self._shallow(worlds)
        while True:
            deeper = self._deeper(worlds, description)
            laws = {deeper[world]: description[world] for world in worlds}
            if len(laws) == len(set(laws.values())):
                break
            description = deeper
        if not self._relations:
            return description[initial]
        steps: list[RelationTerm] = [*self._relations]
        always = conjunction(kind >> then for then, kind in laws.items())
        return description[initial] & Box(always, star(reduce(union, steps)))

    def _shallow(self, worlds: list[int]) -> dict[int, Formula]:
        return {world: conjunction(self._literals(world)) for world in worlds}

    def _deeper(self, worlds: list[int], description: dict[int, Formula]) -> dict[int, Formula]:
        # One order for all worlds, so that those that are alike get the very same formula.
        rank = {f: i for i, f in enumerate(dict.fromkeys(description.values()))}
        deeper = {}
        for world in worlds:
            parts = list(self._literals(world))
            for relation, after in zip(self._relations, self._successors(world), strict=True):
                self._spend(2 + 3 * len(after))
                kinds = sorted({description[v] for v in after}, key=rank.__getitem__)
                parts += (Diamond(kind, relation) for kind in kinds)
                parts.append(Box(disjunction(kinds), relation))
            deeper[world] = conjunction(parts)
        return deeper

    def _spend(self, nodes: int) -> None:
        self._nodes += nodes
        check_limit(self._nodes, MAX_CHARACTERISTIC_NODES, "nodes in a characteristic formula")
