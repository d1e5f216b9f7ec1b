import numpy as np

from trees.learning.steps.premises import worlds_along
from trees.learning.steps.table import FeatureTable
from trees.learning.steps.tree import Chain


def witness(chain: Chain, table: FeatureTable) -> list[int]:
    """One world for each step of a chain that a table's only instance can take.

    From the last step backwards, it is the world that passes its test most clearly, and the widest
    of those.
    """
    worlds: list[int] = []
    sets = worlds_along(chain, table)
    for position in reversed(range(len(chain))):
        step, options = chain[position], np.flatnonzero(sets[position + 1][0])
        if worlds:
            options = options[
                table.grid.related(chain[position + 1].relation, options)[:, worlds[0]]
            ]
        clearance = np.abs(
            table.values[table.columns.index(step.column), 0, options] - step.letter.value
        )
        worlds.insert(0, int(options[np.lexsort((table.grid.counts[options], clearance))[-1]]))
    return worlds
