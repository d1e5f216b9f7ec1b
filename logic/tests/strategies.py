"""Random formulas and models for the tests of this package, which may not import proofs_tests."""

from hypothesis import strategies as st

from logic import BOTTOM, TOP, And, Atom, Box, Diamond, Iff, Implies, KripkeModel, Not, Or

LETTERS = ("p", "q", "r")
RELATIONS = (None, "a")


@st.composite
def formulas(draw, letters=LETTERS, relations=RELATIONS, max_size=20):
    def build(size):
        if size <= 1:
            return draw(st.sampled_from([*map(Atom, letters), *map(Atom, letters), TOP, BOTTOM]))
        kinds = [Not, *([Diamond, Box] * 2 if relations else [])]
        kind = draw(st.sampled_from(kinds + ([And, Or, And, Implies, Iff] if size > 2 else [])))
        if kind is Not:
            return Not(build(size - 1))
        if kind in (Diamond, Box):
            return kind(build(size - 1), draw(st.sampled_from(relations)))
        left = draw(st.integers(1, size - 2))
        return kind(build(left), build(size - 1 - left))

    return build(draw(st.integers(1, max_size)))


@st.composite
def models(draw, letters=LETTERS, relations=RELATIONS, max_worlds=5):
    names = [f"w{i}" for i in range(draw(st.integers(1, max_worlds)))]
    world = st.sampled_from(names)
    valuation = st.lists(st.sampled_from(letters), max_size=3) if letters else st.just([])
    edge = st.tuples(world, world, st.sampled_from(relations))
    edges = draw(st.lists(edge, max_size=3 * len(names)))
    return KripkeModel({name: draw(valuation) for name in names}, edges, draw(world))
