"""``exact_tree`` on random formulas, its refusals, and ``propositional_tree`` on long chains."""

import random
import sys
from collections.abc import Callable, Iterator, Sequence
from time import process_time

from benchmarks.bench_kripke import random_formula
from benchmarks.harness import Options, duration, table
from logic import Atom, Formula, TooLargeError, conjunction, parse
from trees import GRADED, ModalTree, exact_tree, propositional_tree

HARD = (
    "<><>[]((<>p <-> q) -> <>r <-> p)",
    "<>{2}<>{2}(p <-> q)",
    "<>{2}[]{2}(p <-> q)",
    "<>[](<>[]p <-> []<>q <-> <><>r <-> [][]s)",
)


def run(options: Options) -> None:
    """Print a row for each number of letters, on formulas of 1 to 16 nodes. Times are CPU time."""
    header = "letters", "formulas", "refused", "median tree", "largest", "mean time"
    table(header, _rows(8, 20) if options.quick else _rows(16, 200))
    table(("formula", "nodes", "time"), _single_rows(options.quick))


def _rows(max_size: int, number: int) -> Iterator[Sequence[object]]:
    for letters in "pq", "pqr", "pqrs":
        rng = random.Random(len(letters))
        formulas = [random_formula(rng, rng.randint(1, max_size), letters) for _ in range(number)]
        sizes, seconds = zip(*(_built(exact_tree, f) for f in formulas), strict=True)
        nodes = sorted(filter(None, sizes))
        refused, mean_time = number - len(nodes), duration(sum(seconds) / number)
        yield len(letters), number, refused, nodes[len(nodes) // 2], f"{nodes[-1]:,}", mean_time


def _single_rows(quick: bool) -> Iterator[Sequence[object]]:
    for text in () if quick else HARD:
        nodes, seconds = _built(lambda f: exact_tree(f, family=GRADED), parse(text))
        yield f"`{text}`", nodes or "refused", duration(seconds)
    for letters in 100, 1_000:
        f = conjunction(Atom(f"p{i}") for i in range(letters))
        nodes, seconds = _built(propositional_tree, f)
        yield f"`propositional_tree`, {letters:,} letters joined by `&`", nodes, duration(seconds)


def _built(construct: Callable[[Formula], ModalTree], f: Formula) -> tuple[int | None, float]:
    """The tree's nodes, or ``None`` for a refusal, and the time."""
    start = process_time()
    try:
        return len(construct(f).nodes), process_time() - start
    except TooLargeError:
        print(f"refused: {f}", file=sys.stderr)
        return None, process_time() - start
