"""``classify_all`` on many small models, against our own loop over them."""

from random import Random

from benchmarks.harness import Options, agree, duration, ratio, table, timed
from logic import KripkeModel
from trees import Leaf, ModalTree, Split


def run(options: Options) -> None:
    """Print one row for each height of tree."""
    rng = Random(1)
    models = [_model(rng) for _ in range(1_000 if options.quick else 10_000)]
    header = ["tree", "models", "one at a time", "`classify_all`", "ratio"]
    table(header, (_row(ModalTree(_tree(rng, height)), models) for height in (2, 4, 6, 8)))


def _row(tree: ModalTree, models: list[KripkeModel]) -> list[object]:
    loop = timed(lambda: [tree.classify(model) for model in models])
    batch = timed(lambda: tree.classify_all(models), repeat=5)
    agree(batch.result, loop.result, "the classes")
    times = duration(loop.seconds), duration(batch.seconds), ratio(loop.seconds, batch.seconds)
    return [f"height {tree.height}, {len(tree.nodes)} nodes", f"{len(models):,}", *times]


def _model(rng: Random) -> KripkeModel:
    worlds = range(rng.randint(1, 8))
    edges = [(a, b) for a in worlds for b in worlds if rng.random() < 2 / (len(worlds) + 1)]
    return KripkeModel({w: [p for p in "pqr" if rng.random() < 0.5] for w in worlds}, edges, 0)


def _tree(rng: Random, height: int) -> Split | Leaf:
    if height == 0:
        return Leaf(rng.randrange(5))
    decision = rng.choice(["p", "q", "r", "<>true"])
    right = _tree(rng, 0 if decision == "<>true" else height - 1)
    return Split(decision, _tree(rng, height - 1), right)
