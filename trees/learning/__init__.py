"""Learn modal decision trees from series, images and Kripke models."""

from trees.learning.data_files import load_series
from trees.learning.forest_classifier import ModalForestClassifier
from trees.learning.propositional import from_sklearn
from trees.learning.rule_lists import RuleList
from trees.learning.rules import Rule
from trees.learning.tree_classifier import ModalTreeClassifier

__all__ = [
    "ModalForestClassifier",
    "ModalTreeClassifier",
    "Rule",
    "RuleList",
    "from_sklearn",
    "load_series",
]
