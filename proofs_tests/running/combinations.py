"""Any claim or conjecture, on every combination of values that its strategies could draw."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice, product
from math import prod
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import UnsatisfiedAssumption

from logic.errors import InputError, TooLargeError, brief, counted, located
from proofs_tests.claims.registry import Claim
from proofs_tests.running.isolation import isolated, settings
from proofs_tests.running.listing import ListedSpace, listed_space
from proofs_tests.running.plans import Plan, Stages, check_hope
from proofs_tests.running.shards import Shard
from proofs_tests.running.tally import Tally
from proofs_tests.strategies.spaces import Space, space_of

CASES_PER_SHARD = 1_000
USUAL_CASES = 300_000
"""Bounds that are not given go as far as this allows."""
MAX_LISTED = 300_000
_USUALLY_LISTED = 3_000
_USUAL_SIZES = range(1, 13)
_VALUES_KEPT = 20_000


@dataclass(kw_only=True)
class Combinations(Plan):
    """The cases go by the sum of their splits, worlds and nodes, so none needs shrinking."""

    spaces: Mapping[str, Space]
    _met: dict[str, Counter[int]] = field(default_factory=dict)

    def bounds(self) -> list[str]:
        return [f"{name}: {space.every()}" for name, space in self.spaces.items()]

    def shards(self) -> Iterator[Shard]:
        kept = cache(lambda name, size: list(self._values(name, size)))
        estimate = cache(lambda name, size: self.spaces[name].estimate(size))
        for sizes in sorted(product(*(space.sizes for space in self.spaces.values())), key=sum):
            *few, most = sorted(zip(self.spaces, sizes, strict=True), key=lambda at: estimate(*at))
            room, pieces = CASES_PER_SHARD, []
            for at in few:
                pieces.append(list(_pieces(kept(*at), room)))
                room = max(1, room // max(1, len(kept(*at))))
            names = [name for name, _ in (*few, most)]
            for piece in _pieces(
                self._values(*most) if estimate(*most) > _VALUES_KEPT else kept(*most), room
            ):
                for others in product(*pieces):
                    block = dict(zip(names, (*others, piece), strict=True))
                    work = partial(
                        _try_all, self.claim, {name: block[name] for name in self.spaces}
                    )
                    yield Shard(self.claim.id, work, ("cases", sum(sizes)))
        yield Shard(self.claim.id, partial(_try_explicit, self.claim))

    def covered(self, proved: Stages, *, complete: bool) -> tuple[str, ...]:
        if not complete:
            first = counted(sum(proved.values()), "case")
            return f"only {first}, smallest first, of these:", *self.bounds()
        counts = (counted(self._met[name].total(), "value") for name in self.spaces)
        return tuple(map(": ".join, zip(self.bounds(), counts, strict=True)))

    def _values(self, name: str, size: int) -> Iterator[Any]:
        met = self._met.setdefault(name, Counter())
        for number, value in enumerate(self.spaces[name].values(size), 1):
            met[size] = number
            yield value


def combinations(claim: Claim, given: Mapping[str, int], limit: int) -> Combinations:
    """The plan within the ``given`` bounds, which are among ``splits``, ``worlds`` and ``size``."""
    spaces: dict[str, Space] = {}

    def within(chosen: Mapping[str, int], listed: int) -> dict[str, Space]:
        def cut(space: Space) -> Space:
            usual = max(space.sizes.start, chosen.get(space.bound, 0))
            part = space.up_to(given.get(space.bound, usual))
            if not part.sizes:
                raise InputError(
                    f"its strategy draws nothing within {space.bound}={given[space.bound]}"
                )
            return part

        def space(name: str, strategy: st.SearchStrategy[Any]) -> Space:
            with located(f"{brief(claim.id)} cannot be exhausted: the argument {brief(name)}"):
                if (own := space_of(strategy)) is not None:
                    return cut(own)
                old = spaces.get(name)
                if isinstance(old, ListedSpace) and all(cut(s) == old.parts[s] for s in old.parts):
                    return old
                return listed_space(strategy, cut, listed)

        return {name: space(name, strategy) for name, strategy in claim.strategies.items()}

    chosen: dict[str, int] = {}
    spaces = within(chosen, MAX_LISTED)
    growing = [bound for bound in ("splits", "worlds", "size") if bound not in given]
    for size in _USUAL_SIZES:
        for bound in list(growing):
            with suppress(TooLargeError):
                larger = within({**chosen, bound: size}, _USUALLY_LISTED)
                if larger == spaces or _cases(larger, USUAL_CASES) <= USUAL_CASES:
                    chosen[bound], spaces = size, larger
                    continue
            growing.remove(bound)
    if sum(_shares(claim.strategies[name], space) for name, space in spaces.items()) > 1:
        raise InputError(
            f"{brief(claim.id)} cannot be exhausted: its arguments are combined freely, "
            f"so draw those that are st.shared together, with st.composite"
        )
    plan = Combinations(claim=claim, spaces=spaces, total=_cases(spaces, limit))
    check_hope(plan, limit)
    return plan


def _shares(strategy: st.SearchStrategy[Any], space: Space) -> bool:
    """A composite hides ``st.shared`` from its text, and only Hypothesis's insides show a draw."""
    return isinstance(space, ListedSpace) and (space.shares or "shared(" in repr(strategy))


def _cases(spaces: Mapping[str, Space], limit: int) -> int:
    return prod(space.estimate_all(limit) for space in spaces.values())


def _pieces(values: Iterable[Any], length: int) -> Iterator[list[Any]]:
    remaining = iter(values)
    return iter(lambda: list(islice(remaining, length)), [])


def _try_all(claim: Claim, block: Mapping[str, Sequence[Any]]) -> Tally:
    return _try(claim, (dict(zip(block, case, strict=True)) for case in product(*block.values())))


def _try_explicit(claim: Claim) -> Tally:
    """A known counterexample counts though it lies beyond the bounds. Other examples do not."""
    with isolated():
        tally = _try(claim, list(claim.explicit()))
    return Tally() if tally.is_clean else tally


def _try(claim: Claim, cases: Iterable[Mapping[str, Any]]) -> Tally:
    tally = Tally()

    @settings(1)
    @hypothesis.given(st.none())
    def inside_hypothesis(_: None) -> None:  # where a body may call assume, note and event
        for case in cases:
            # A body may change a list that it gets, and other cases share it.
            own = {name: copy(v) if type(v) in (list, dict, set) else v for name, v in case.items()}
            with suppress(UnsatisfiedAssumption):
                if (
                    tally.attempt(claim.body, own, trivial=bool(claim.nontrivial))
                    or tally.timed_out
                ):
                    return

    with isolated():
        inside_hypothesis()
    return tally
