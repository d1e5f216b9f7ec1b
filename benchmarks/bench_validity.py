"""Validity in K: the LWB benchmark, as published and scrambled, against CEGARBoxCPP."""

from random import Random

from benchmarks.cegarbox import HEADER, Problem, archive, race
from benchmarks.harness import Options, table
from logic.tests.scrambling import scrambled


def run(options: Options) -> None:
    """Decide each formula's negation. Those in a file that ends in ``_p`` are valid."""
    path = options.file("formulas/lwb_k.tar.xz")
    if path is None:
        return
    peer = options.peer("cegarbox")
    published = [
        [
            Problem(f"{name} {number}", ~f, name.endswith("_n"))
            for number, f in enumerate(formulas[: 5 if options.quick else None], 1)
        ]
        for name, formulas in archive(path)
    ]
    random = Random(1)
    shuffled = [
        [problem._replace(formula=scrambled(problem.formula, random)) for problem in family]
        for family in published
    ]
    sets = {"LWB": published, "LWB, renamed and shuffled": shuffled}
    table(HEADER, (race(title, families, peer) for title, families in sets.items()))
