"""Learn full modal decision trees, back-edges included, from labelled Kripke models.

::

    models ──search──> formulas ──growth──> RuleTree ──construction──> ModalTree
"""

from trees.learning.kripke.classifier import KripkeTreeClassifier

__all__ = ["KripkeTreeClassifier"]
