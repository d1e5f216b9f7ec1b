"""Whether a subset ``S, t`` can stand for a full set ``X, y``: ε-representativeness.

After Perera-Lago, Toscano-Durán, Paluzo-Hidalgo, Narteni and Rucco (2024), "the poster".
"""

from trees.representativeness.certificate import Certificate
from trees.representativeness.importance import (
    entropy,
    feature_importances,
    gini,
    information_gain,
    rank_distance,
)
from trees.representativeness.nearest import Coverage, coverage, epsilon
from trees.representativeness.selection import Selection, select
from trees.representativeness.theorem import certify
from trees.representativeness.threshold_tree import Cut, ThresholdTree

__all__ = [
    "Certificate",
    "Coverage",
    "Cut",
    "Selection",
    "ThresholdTree",
    "certify",
    "coverage",
    "entropy",
    "epsilon",
    "feature_importances",
    "gini",
    "information_gain",
    "rank_distance",
    "select",
]
