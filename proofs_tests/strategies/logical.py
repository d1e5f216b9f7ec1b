"""Random formulas and Kripke models."""

from functools import cache, partial
from itertools import chain, combinations, product
from random import Random
from typing import TypeAlias

from hypothesis import strategies as st

from logic import BOTTOM, TOP, And, Box, Diamond, Formula, Iff, Implies, KripkeModel, Not, Or
from logic.errors import InputError, brief, suggestion, whole_number
from logic.formula import Relation
from logic.model import generated_names
from proofs_tests.strategies.alphabet import (
    LETTERS,
    RELATIONS,
    LetterNames,
    RelationNames,
    as_atoms,
    as_relations,
    words,
)

Pairs: TypeAlias = set[tuple[int, int]]

FRAMES = ("reflexive", "symmetric", "transitive", "serial")


def formulas(
    *,
    letters: LetterNames = LETTERS,
    relations: RelationNames = RELATIONS,
    min_size: int = 1,
    max_size: int = 12,
) -> st.SearchStrategy[Formula]:
    """Formulas of ``min_size`` to ``max_size`` nodes: propositional ones with no ``relations``."""
    names = as_atoms(letters)
    leaves = st.sampled_from([*names, *names, *names, TOP, BOTTOM])
    modalities = [partial(m, relation=r) for r in as_relations(relations) for m in (Diamond, Box)]
    unary = st.sampled_from([Not, *modalities, *modalities[:2]])
    binary = st.sampled_from([And, Or, Implies, And, Or, Iff])
    arities = st.sampled_from([0, 0, 1, 1, 1, 2, 2, 2] if modalities else [0, 0, 1, 2, 2, 2, 2])

    # A node's draws mean the same at any depth, so Hypothesis can put a part in the whole's place.
    @cache
    @st.composite
    def within(draw: st.DrawFn, least: int, most: int) -> Formula:
        arity = min(draw(arities) or 2 * (least > 1), most - 1)
        if arity == 0:
            return draw(leaves)
        if arity == 1:
            return draw(unary)(draw(within(max(1, least - 1), most - 1)))
        connective, left = draw(binary), draw(within(max(1, (least - 1) // 2), most - 2))
        rest = 1 + left.size
        return connective(left, draw(within(max(1, least - rest), most - rest)))

    least = whole_number(min_size, "min_size", 1)
    return within(least, whole_number(max_size, "max_size", least))


def models(
    *,
    letters: LetterNames = LETTERS,
    relations: RelationNames = RELATIONS,
    max_worlds: int = 5,
    frame: RelationNames = (),
) -> st.SearchStrategy[KripkeModel]:
    """Models on the worlds ``w0``, ``w1`` and so on, with dead ends and loops.

    ``frame`` names what each relation must be: any of ``"reflexive"``, ``"symmetric"``,
    ``"transitive"`` and ``"serial"``.
    """
    names, kinds = [p.name for p in as_atoms(letters)], as_relations(relations)
    max_worlds = whole_number(max_worlds, "max_worlds", 1)
    properties = words(frame, "frame")
    for wanted in properties:
        if wanted not in FRAMES:
            hint = suggestion(wanted, FRAMES)
            raise InputError(f"a frame is one of {', '.join(FRAMES)}, not {brief(wanted)}{hint}")

    def build(
        drawn: list[tuple[tuple[tuple[str, ...], ...], list[tuple[int, int]]]],
    ) -> KripkeModel:
        size = len(drawn)
        pairs: list[Pairs] = [set() for _ in kinds]
        for source, (_, steps) in enumerate(drawn):
            for kind, step in steps:
                pairs[kind].add((source, (source + step) % size))
        edges = [
            (f"w{a}", f"w{b}", relation)
            for relation, own in zip(kinds, pairs, strict=True)
            for a, b in sorted(_closure(own, size, properties))
        ]
        worlds = {f"w{i}": list(chain(*true)) for i, (true, _) in enumerate(drawn)}
        return KripkeModel(worlds, edges, "w0")

    # An edge is drawn as a step forward, so it keeps its meaning when an earlier world goes.
    steps = list(product(range(len(kinds)), [*range(1, max_worlds), 0]))
    edges = st.lists(st.sampled_from(steps), max_size=max(4, max_worlds)) if steps else st.just([])
    groups = [names[i : i + 4] for i in range(0, len(names), 4)]
    valuation = st.tuples(*(st.sampled_from(_subsets(group)) for group in groups))
    return st.lists(st.tuples(valuation, edges), min_size=1, max_size=max_worlds).map(build)


def assorted_worlds(letters: list[str], relations: list[Relation], seed: int) -> KripkeModel:
    """One random model of many unlike worlds, dead ends among them. Not a strategy."""
    random = Random(seed)
    names = generated_names(200)
    worlds = {world: [p for p in letters if random.random() < 0.5] for world in names}
    edges = [
        (world, random.choice(names), relation)
        for relation in relations
        for world in names
        for _ in range(random.randrange(4))
    ]
    return KripkeModel(worlds, edges, names[0])


def _subsets(names: list[str]) -> list[tuple[str, ...]]:
    return [subset for size in range(len(names) + 1) for subset in combinations(names, size)]


def _closure(pairs: Pairs, size: int, properties: list[str | None]) -> Pairs:
    """Add edges until a relation has the properties. No step undoes an earlier one."""
    worlds = range(size)
    if "serial" in properties:
        pairs |= {(w, w) for w in set(worlds) - {a for a, _ in pairs}}
    if "reflexive" in properties:
        pairs |= {(w, w) for w in worlds}
    if "symmetric" in properties:
        pairs |= {(b, a) for a, b in pairs}
    if "transitive" in properties:
        for via in worlds:  # Warshall's algorithm
            before = [a for a in worlds if (a, via) in pairs]
            pairs |= set(product(before, [b for b in worlds if (via, b) in pairs]))
    return pairs
