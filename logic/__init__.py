"""Modal logic K: formulas, Kripke models, a model checker, bisimulation and a prover."""

from logic.checker import extension, holds, truth_values
from logic.errors import LogicError, ParseError, Undecided
from logic.formats.formula_files import load_formulas
from logic.formula import (
    BOTTOM,
    TOP,
    And,
    Atom,
    Box,
    Diamond,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    atoms,
    subformulas,
)
from logic.model import KripkeModel
from logic.parser import parse
from logic.printer import latex

__all__ = [
    "BOTTOM",
    "TOP",
    "And",
    "Atom",
    "Box",
    "Diamond",
    "Formula",
    "Iff",
    "Implies",
    "KripkeModel",
    "LogicError",
    "Not",
    "Or",
    "ParseError",
    "Undecided",
    "atoms",
    "extension",
    "holds",
    "latex",
    "load_formulas",
    "parse",
    "subformulas",
    "truth_values",
]
