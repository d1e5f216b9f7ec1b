"""Bisimulation: which worlds no formula tells apart, and which formula tells the others apart."""

from logic.bisimulation.distinguishing import distinguishing_formula
from logic.bisimulation.quotient import bisimulation_classes, minimize
from logic.bisimulation.refinement import bisimilar

__all__ = ["bisimilar", "bisimulation_classes", "distinguishing_formula", "minimize"]
