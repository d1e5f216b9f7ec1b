"""``exact_tree``: how large its trees get on random formulas, and how often it refuses."""

import random
import sys
from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks.bench_kripke import random_formula
from benchmarks.harness import Options, duration, table, timed
from logic import Formula
from logic.errors import TooLargeError
from trees.construction import exact_tree


def run(options: Options) -> None:
    """Print a row for each number of letters, on formulas of 1 to 16 nodes."""
    header = "letters", "formulas", "refused", "median tree", "largest", "mean time"
    table(header, _rows(8, 20) if options.quick else _rows(16, 200))


def _rows(max_size: int, number: int) -> Iterator[Sequence[object]]:
    for letters in "pq", "pqr", "pqrs":
        rng = random.Random(len(letters))
        formulas = [random_formula(rng, rng.randint(1, max_size), letters) for _ in range(number)]
        measured = timed(partial(_tree_sizes, formulas))
        nodes = sorted(measured.result)
        mean_time = duration(measured.seconds / number)
        refused = number - len(nodes)
        yield len(letters), number, refused, nodes[len(nodes) // 2], f"{nodes[-1]:,}", mean_time


def _tree_sizes(formulas: Sequence[Formula]) -> list[int]:
    sizes = []
    for f in formulas:
        try:
            sizes.append(len(exact_tree(f).nodes))
        except TooLargeError:
            print(f"refused: {f}", file=sys.stderr)
    return sizes
