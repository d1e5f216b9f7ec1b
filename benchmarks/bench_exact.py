"""``exact_tree``: how large its trees get on random formulas, and how often it refuses."""

import random
from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks.bench_kripke import random_formula
from benchmarks.harness import Options, duration, table, timed
from logic import Formula
from logic.errors import TooLargeError
from trees.construction import exact_tree


def run(options: Options) -> None:
    """Print a row for each size of formula."""
    header = "formula's nodes", "formulas", "refused", "median tree", "largest", "mean time"
    table(header, _rows((8,), 20) if options.quick else _rows((8, 12, 16), 300))


def _rows(sizes: Sequence[int], number: int) -> Iterator[Sequence[object]]:
    for size in sizes:
        rng = random.Random(size)
        formulas = [random_formula(rng, size) for _ in range(number)]
        measured = timed(partial(_tree_sizes, formulas))
        nodes = sorted(measured.result)
        mean_time = duration(measured.seconds / number)
        yield size, number, number - len(nodes), nodes[len(nodes) // 2], f"{nodes[-1]:,}", mean_time


def _tree_sizes(formulas: Sequence[Formula]) -> list[int]:
    sizes = []
    for f in formulas:
        try:
            sizes.append(len(exact_tree(f).nodes))
        except TooLargeError:
            continue
    return sizes
