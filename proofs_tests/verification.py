"""``verify``: choose the claims and their work, have it done, and judge what comes back."""

from __future__ import annotations

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, pairwise

from logic import LogicError, Undecided
from logic.errors import InputError, WrongTypeError, brief, whole_number
from proofs_tests.claims.registry import Claim, as_claim, claim_ids
from proofs_tests.readings import Reading, as_reading
from proofs_tests.reporting.progress import showing_progress
from proofs_tests.reporting.results import installed_versions
from proofs_tests.results import ClaimResult, Verification
from proofs_tests.running import exhaustion
from proofs_tests.running.judging import judge
from proofs_tests.running.one_tree import prove_for_tree, unreachable_leaves
from proofs_tests.running.sampling import sampling_shards
from proofs_tests.running.shards import Shard, ending_in_doubt, sent_by_value
from proofs_tests.running.spreading import spread
from proofs_tests.running.tally import Tally, describe
from proofs_tests.strategies.alphabet import LetterNames, as_atoms
from trees import MODAL, Family, ModalTree
from trees.family import check_family
from trees.tree import from_skeleton, skeleton_of


def verify(
    *claims: str | Callable[..., object] | Claim,
    family: Family | None = None,
    reading: str | Reading | None = None,
    examples: int = 500,
    seed: int | None = None,
    tree: ModalTree | None = None,
    exhaustive: bool = False,
    splits: int | None = None,
    letters: LetterNames | None = None,
    height: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Verification:
    """Try to refute some claims, by default all of them.

    A claim is a name, or a conjecture of your own under Hypothesis's ``@given``. It is read in
    ``family``, by default ``MODAL``, or in a ``reading``, and tried on so many random ``examples``.
    With ``tree`` it is proved for that tree instead. With ``exhaustive`` it is proved for all trees
    of up to ``splits`` splits over ``letters``, and for all path shapes up to ``height``.

    ``jobs`` cores (-1 for all), or the Dask cluster at ``scheduler``, share the work. That does not
    change the result for a ``seed``. Ctrl-C ends the run, and what is unfinished is undecided.

    >>> verify("lemma-1", examples=100, seed=1).status
    'confirmed'
    >>> verify("lemma-1", reading="always-conjunctive")["lemma-1"].counterexample["tree"]
    <ModalTree: 5 nodes, height 2>
    """
    under_test = _reading(family, reading, tree)
    examples = whole_number(examples, "examples", 1)
    seed = secrets.randbelow(10**9) if seed is None else whole_number(seed, "seed", 0)
    _check_spreading(jobs, scheduler)
    if exhaustive and tree is not None:
        raise InputError("a run is either exhaustive or for one tree, not both")
    if not exhaustive and (splits, letters, height) != (None, None, None):
        raise InputError("splits, letters and height bound an exhaustive run, and this is not one")

    if exhaustive:
        chosen = _only(claims or exhaustion.CLAIMS, exhaustion.can_exhaust, "exhausted")
        letters = None if letters is None else as_atoms(letters)
        bounds = [exhaustion.bounded(c, under_test.family, splits, letters, height) for c in chosen]
        runs = [_Run(each.claim, each.shards(), each) for each in bounds]
    elif tree is not None:
        with calling_rules(under_test.family):
            tree = from_skeleton(skeleton_of(tree), under_test.family)
        chosen = _only(claims, lambda claim: claim.each_tree, "proved for one tree")
        runs = [_Run(c, [Shard(c.id, partial(prove_for_tree, c, tree, seed))]) for c in chosen]
    else:
        runs = [_Run(claim, sampling_shards(claim, examples, seed)) for claim in _claims(claims)]

    sampled = not exhaustive and tree is None
    leaves, stopped = None, None
    try:
        with showing_progress(progress, examples if sampled else None) as show:
            _work(runs, under_test, jobs, scheduler, show)
        leaves = None if tree is None else unreachable_leaves(tree)
    except KeyboardInterrupt:
        stopped = "the run was interrupted"
    except Undecided as error:
        stopped = str(error)
    return Verification(
        seed=seed,
        reading=under_test.name,
        claims=tuple(run.result(stopped, sampled) for run in runs),
        stopped=stopped,
        unreachable_leaves=leaves,
        versions=installed_versions(),
    )


@contextmanager
def calling_rules(family: Family) -> Iterator[None]:
    """An exception in a researcher's own rule is a fault of the input."""
    try:
        yield
    except Exception as error:
        if isinstance(error, LogicError) or family == MODAL:
            raise
        raise InputError(f"a rule of {family!r} fails: {describe(error)}") from error


@dataclass
class _Run:
    """One claim's work, and what has come of it so far."""

    claim: Claim
    shards: Iterable[Shard]
    bounds: exhaustion.Exhaustion | None = None
    tally: Tally = field(default_factory=Tally)
    proved: Counter[tuple[str, int]] = field(default_factory=Counter)
    """For each stage of an exhaustive run, the examples before the first that was not proved."""
    finished: bool = False

    def needed_shards(self) -> Iterator[Shard]:
        for shard, following in pairwise(
            chain(ending_in_doubt(self.claim.id, self.shards), [None])
        ):
            if shard is None or self.tally.counterexample is not None:
                return
            yield shard._replace(last=following is None)

    def take(self, shard: Shard, tally: Tally) -> None:
        if shard.stage is not None and self.tally.is_clean:
            self.proved[shard.stage] += tally.examples - (tally.counterexample is not None)
        self.tally.add(tally)
        self.finished = shard.last

    def result(self, stopped: str | None, sampled: bool) -> ClaimResult:
        complete = self.finished and self.tally.is_clean
        covered = self.bounds.covered(self.proved, complete=complete) if self.bounds else ()
        unfinished = None if self.finished else stopped or "some of its work was not done"
        return judge(
            self.claim, self.tally, unfinished=unfinished, sampled=sampled, covered=covered
        )


def _work(
    runs: Sequence[_Run],
    reading: Reading,
    jobs: int,
    scheduler: str | None,
    show: Callable[[str, int], None],
) -> None:
    by_id = {run.claim.id: run for run in runs}
    shards = chain.from_iterable(run.needed_shards() for run in runs)
    code = [*vars(reading.family).values(), *reading.family.conditions]
    show(runs[0].claim.id, 0)
    with (
        sent_by_value([*code, *(run.claim.body for run in runs)]),
        closing(spread(shards, reading, jobs, scheduler)) as tallies,
    ):
        for shard, tally in tallies:
            by_id[shard.claim].take(shard, tally)
            show(shard.claim, by_id[shard.claim].tally.examples)


def _reading(family: Family | None, reading: object, tree: ModalTree | None) -> Reading:
    if family is not None and reading is not None:
        raise InputError("give a family or a reading, not both: a Reading holds a family")
    if family is not None:
        return as_reading(check_family(family))
    if reading is not None:
        return as_reading(reading)
    return as_reading(tree.family if isinstance(tree, ModalTree) else MODAL)


def _claims(wanted: Sequence[object]) -> list[Claim]:
    chosen: dict[str, Claim] = {}
    for claim in map(as_claim, wanted or claim_ids()):
        if chosen.setdefault(claim.id, claim).body is not claim.body:
            raise InputError(f"two different claims are named {brief(claim.id)}")
    return list(chosen.values())


def _only(wanted: Sequence[object], fits: Callable[[Claim], bool], how: str) -> list[Claim]:
    """The wanted claims, which must all fit, or by default all that do."""
    chosen = _claims(wanted)
    for claim in chosen if wanted else ():
        if not fits(claim):
            others = ", ".join(other.id for other in _claims(()) if fits(other))
            raise InputError(f"{brief(claim.id)} cannot be {how}; these can: {others}")
    return list(filter(fits, chosen))


def _check_spreading(jobs: int, scheduler: str | None) -> None:
    if jobs != -1:
        whole_number(jobs, "jobs, unless it is -1 for all cores,", 1)
    if scheduler is not None and (not isinstance(scheduler, str) or not scheduler):
        raise WrongTypeError(
            f"scheduler is the address of a Dask scheduler, not {brief(scheduler)}"
        )
    if scheduler is not None and jobs != 1:
        raise InputError("give jobs or a scheduler, not both: a cluster has its own workers")
