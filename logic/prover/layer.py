"""What the search learns about the worlds at one depth, from its successes and its failures."""

from functools import cached_property

from logic.prover.graph import FALSE
from logic.prover.local import LocalSolver
from logic.prover.valuations import Valuations
from logic.prover.worlds import Pool

# Valuations are considered after this many lemmas, and each time that the number has doubled.
LEMMAS_BEFORE_VALUATIONS = 16
# How many requests are left as they are: at first, and after each padded one that failed.
UNPADDED_AT_FIRST = 2
UNPADDED_AFTER_FAILURE = 8
# Padding piles up from world to world, so it starts afresh beyond this many literals.
MAX_PADDING = 256
# A solver with more variables than this is restarted, if so many requests in a row were new to it.
CROWDED = 1000
NEW_REQUESTS_BEFORE_RESTART = 100


class Layer:
    """A solver, the pool of its worlds, and the history that guides the search."""

    def __init__(self, local: LocalSolver) -> None:
        self.local = local
        self.pool = Pool()
        self.last_failure: dict[int, int] = {}
        """For each diamond that has failed, the number of the lemma that it last caused."""
        self._lemmas = 0
        self._new_requests = 0
        self._unpadded = UNPADDED_AT_FIRST

    def learn(self, diamond: int, core: list[int]) -> None:
        """Rule out the part of the assignment that made a diamond's successor fail."""
        graph = self.local.graph
        relation, negated_body = graph.boxes[-diamond]
        boxes = [graph.box(relation, body) for body in core if body != -negated_body]
        if len(boxes) < len(core):
            self.local.forbid([diamond, *boxes])
        else:  # these boxes allow no successor at all
            self.local.forbid([-graph.box(relation, FALSE), *boxes])
        self._lemmas += 1
        self.last_failure[diamond] = self._lemmas
        if self._lemmas >= LEMMAS_BEFORE_VALUATIONS and self._lemmas.bit_count() == 1:
            self._valuations.extend(self._lemmas)

    def make_room(self, request: list[int]) -> None:
        """Drop the variables that unrelated requests have left behind, as they slow every call.

        Otherwise a world with n different diamonds would take quadratic time.
        """
        local = self.local
        if local.codes.variables > CROWDED and not self._lemmas:
            self._new_requests = 0 if local.encoded.issuperset(request) else self._new_requests + 1
            if self._new_requests >= NEW_REQUESTS_BEFORE_RESTART:
                self._new_requests = 0
                local.restart()

    def padding(self, request: list[int]) -> list[int]:
        """What the last world satisfied beyond this request, if that is worth trying to keep.

        Requests are often different subsets of literals that can all hold together. Then one
        world for their union replaces exponentially many.
        """
        self._unpadded -= 1
        if self._unpadded >= 0 or len(self.pool.last_request) > len(request) + MAX_PADDING:
            return []
        decided = set(map(abs, request))
        return [literal for literal in self.pool.last_request if abs(literal) not in decided]

    def padding_failed(self) -> None:
        """Keep the work that padding wastes to a small share."""
        self._unpadded = UNPADDED_AFTER_FAILURE

    @cached_property
    def _valuations(self) -> Valuations:
        return Valuations(self.local)
