"""Bisimulation: which worlds no formula tells apart, and which formula tells the others apart."""

from logic.bisimulation.characteristic import characteristic_formula
from logic.bisimulation.distinguishing import distinguishing_formula
from logic.bisimulation.quotient import bisimulation_classes, minimize
from logic.bisimulation.refinement import bisimilar

__all__ = [
    "bisimilar",
    "bisimulation_classes",
    "characteristic_formula",
    "distinguishing_formula",
    "minimize",
]
