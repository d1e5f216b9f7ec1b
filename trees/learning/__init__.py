"""Learn modal decision trees from series, images and Kripke models."""

from trees.files.folders import load_folder
from trees.files.series import load_series
from trees.learning.explaining.picture import draw_rule
from trees.learning.forest_classifier import ModalForestClassifier
from trees.learning.kripke import KripkeTreeClassifier
from trees.learning.propositional import from_sklearn
from trees.learning.rule_lists import RuleList
from trees.learning.rules import Rule
from trees.learning.storage import load_classifier, save_classifier
from trees.learning.tree_classifier import ModalTreeClassifier

__all__ = [
    "KripkeTreeClassifier",
    "ModalForestClassifier",
    "ModalTreeClassifier",
    "Rule",
    "RuleList",
    "draw_rule",
    "from_sklearn",
    "load_classifier",
    "load_folder",
    "load_series",
    "save_classifier",
]
