"""From the worlds that the search found to a small Kripke model of the class."""

from array import array
from collections import defaultdict

from logic.model import KripkeModel, from_flat, generated_names
from logic.models.flat import flat_model
from logic.prover.building.closure import closed
from logic.prover.building.shrinking import shrink
from logic.prover.building.unfolding import unfold
from logic.prover.deadline import Deadline
from logic.prover.rules import Rules
from logic.prover.worlds import World


def build_model(rules: Rules, goal: int, root: World, deadline: Deadline) -> KripkeModel:
    """A model of the literal that a world satisfies, with the worlds ``w0``, ``w1``, …."""
    sketch = shrink(rules, goal, unfold(rules, root, deadline), deadline)
    # Typed arrays reach numpy without a copy, which could not be stopped at the deadline.
    true_at: dict[str, array[int]] = defaultdict(lambda: array("q"))
    for world, letters in enumerate(sketch.letters):
        deadline.check()
        for letter in letters:
            true_at[rules.graph.letters[letter]].append(world)
    successors = closed(rules, sketch, deadline)
    numbers, sources, targets = array("q"), array("q"), array("q")
    for number, rows in enumerate(successors.values()):
        for source, seen in rows.items():
            deadline.check()
            numbers.extend([number] * len(seen))
            sources.extend([source] * len(seen))
            targets.extend(seen)
    size = len(sketch.letters)
    flat = flat_model(size, true_at, list(successors), numbers, sources, targets)
    return from_flat(flat, 0, generated_names(size))
