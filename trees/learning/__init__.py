"""Learn modal decision trees from series, images and Kripke models."""

from trees.learning.forest_classifier import ModalForestClassifier
from trees.learning.rule_lists import RuleList
from trees.learning.rules import Rule
from trees.learning.tree_classifier import ModalTreeClassifier

__all__ = ["ModalForestClassifier", "ModalTreeClassifier", "Rule", "RuleList"]
