"""Each property as a first-order sentence, for the finder, the enumeration and other provers."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple, TypeAlias

Pair: TypeAlias = tuple[int, int]


class Sentence(NamedTuple):
    """For all ``x``, ``y`` and ``z``: if there are these edges, then one of these cases holds.

    ``"xy"`` is an edge from ``x`` to ``y``. In place of cases, ``meet`` may name worlds that must
    have a successor in common.
    """

    premises: tuple[str, ...] = ()
    edges: tuple[str, ...] = ()
    equal: str = ""
    meet: str = ""

    @property
    def variables(self) -> list[str]:
        """Those that it speaks of."""
        return sorted(set("".join((*self.premises, *self.edges, self.equal, self.meet))))


SENTENCES = {
    "serial": Sentence(meet="x"),
    "reflexive": Sentence(edges=("xx",)),
    "symmetric": Sentence(("xy",), edges=("yx",)),
    "transitive": Sentence(("xy", "yz"), edges=("xz",)),
    "euclidean": Sentence(("xy", "xz"), edges=("yz",)),
    "functional": Sentence(("xy", "xz"), equal="yz"),
    "irreflexive": Sentence(("xx",)),
    "antisymmetric": Sentence(("xy", "yx"), equal="xy"),
    "connected": Sentence(("xy", "xz"), edges=("yz", "zy"), equal="yz"),
    "confluent": Sentence(("xy", "xz"), meet="yz"),
}


class GroundSentence(NamedTuple):
    """A sentence about particular worlds: its premises imply one of the edges, or the meeting."""

    premises: list[Pair]
    edges: list[Pair]
    meet: frozenset[int]


def ground_sentences(word: str, size: int) -> Iterator[GroundSentence]:
    """What a property asks of a relation on the worlds ``0 … size - 1``."""
    sentence = SENTENCES[word]
    premises, edges = (
        [("xyz".index(pair[0]), "xyz".index(pair[1])) for pair in pairs]
        for pairs in (sentence.premises, sentence.edges)
    )
    equal, meet = (["xyz".index(u) for u in names] for names in (sentence.equal, sentence.meet))
    for at in product(range(size), repeat=len(sentence.variables)):
        if not equal or at[equal[0]] != at[equal[1]]:
            yield GroundSentence(
                [(at[u], at[v]) for u, v in premises],
                [(at[u], at[v]) for u, v in edges],
                frozenset([at[u] for u in meet]),
            )
