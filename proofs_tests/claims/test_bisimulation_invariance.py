"""Bisimilar models reach the same leaf of any tree. Conversely, any modal dataset with any labels
has a tree that classifies it without error.
"""

from random import Random

from hypothesis import given
from hypothesis import strategies as st

from logic import KripkeModel, bisimilar, bisimulation_classes, minimize
from proofs_tests.checks import by_construction, exhibit, nontrivial, observe
from proofs_tests.claims.registry import claim
from proofs_tests.readings import current_family
from proofs_tests.strategies import modal_trees, models
from trees import ModalDataset, ModalTree
from trees.construction.separation import separating_tree


@claim(
    source="ours",
    nontrivial="the tree has a split, and only a modal formula separates the dataset's classes",
)
@given(modal_trees(), models(), st.integers(0, 2**32))
def test_bisimulation_invariance(tree: ModalTree, model: KripkeModel, seed: int) -> None:
    run = tree.run(model)
    for twin in minimize(model), doubled(model, Random(seed)):
        exhibit(twin=twin)
        assert bisimilar(model, twin), "the engine is at fault: the twin is not bisimilar"
        assert tree.run(twin) == run, "two bisimilar models take different runs"

    dataset = random_dataset(Random(seed))
    labels = list(dataset.labels or ())
    valuations = [frozenset(instance.worlds[instance.initial]) for instance in dataset]
    nontrivial(len(run) > 1 and len({*zip(valuations, labels, strict=True)}) > len({*valuations}))
    observe("instances in the dataset", len(dataset))
    exhibit(twin=None, model=None, instances=list(dataset), labels=labels)
    with by_construction("the separating tree"):
        exhibit(tree=(built := separating_tree(dataset)))
        tree = ModalTree.from_dict(built.to_dict(), family=current_family())
        assert tree.classify_all(dataset) == labels, "the tree misclassifies an instance"


def doubled(model: KripkeModel, random: Random) -> KripkeModel:
    """Two copies of each world. An edge leads to either copy of its target, or to both."""
    worlds = {f"{w}.{i}": letters for w, letters in model.worlds.items() for i in (0, 1)}
    edges = [
        (f"{edge[0]}.{i}", f"{edge[1]}.{j}", edge[2] if len(edge) == 3 else None)
        for edge in model.edges
        for i in (0, 1)
        for j in random.choice([[0], [1], [0, 1]])
    ]
    return KripkeModel(worlds, edges, f"{model.initial}.0")


def random_dataset(random: Random) -> ModalDataset:
    """A random model, entered at one world of each bisimulation class, with random labels."""
    worlds = {f"w{i}": random.choice([[], ["p"]]) for i in range(random.randint(4, 6))}
    edges = [
        (a, b, random.choice([None, None, "R"]))
        for a in worlds
        for b in random.sample(list(worlds), random.randint(0, 3))
    ]
    starts = [min(c, key=str) for c in bisimulation_classes(KripkeModel(worlds, edges, "w0"))]
    instances = [KripkeModel(worlds, edges, world) for world in starts]
    return ModalDataset(instances, [random.choice("abc") for _ in instances])
