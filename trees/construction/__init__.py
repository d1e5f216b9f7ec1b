"""Trees made from formulas, and all the trees of a size."""

from trees.construction.enumeration import all_trees
from trees.construction.exact import exact_tree
from trees.construction.propositional import propositional_tree
from trees.construction.witness import witness_tree

__all__ = ["all_trees", "exact_tree", "propositional_tree", "witness_tree"]
