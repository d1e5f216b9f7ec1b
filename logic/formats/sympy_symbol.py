"""What a modal formula is to sympy. Importing this loads sympy."""

from typing import Any

import sympy

from logic.errors import TooLargeError
from logic.formats.sympy_logic import from_sympy, to_sympy
from logic.formula import Formula, Modality, operands, subformulas, with_operands
from logic.syntax.parser import parse
from logic.syntax.printer import latex

_LARGEST_SIMPLIFIED = 1_000


class ModalSymbol(sympy.Symbol):  # type: ignore[misc]
    """A symbol whose name is the text of a modal formula.

    It must have no arguments: sympy's truth tables put a value for ``p`` wherever they find it,
    which would be wrong under a modality.
    """

    __slots__ = ()

    def _eval_simplify(self, **options: Any) -> Any:
        """For ``sympy.simplify``: simplify what is under each modality, innermost first."""
        f = parse(self.name)
        if f.size > _LARGEST_SIMPLIFIED:
            return self
        simpler: dict[Formula, Formula] = {}
        for g in subformulas(f):
            parts = [simpler[operand] for operand in operands(g)]
            simpler[g] = with_operands(
                g, map(_simplify, parts) if isinstance(g, Modality) else parts
            )
        return ModalSymbol(str(simpler[f]))

    def _latex(self, printer: Any) -> str:
        return latex(parse(self.name))


def _simplify(f: Formula) -> Formula:
    try:
        simpler = from_sympy(sympy.simplify_logic(to_sympy(f), deep=False))
    except TooLargeError:
        return f
    return simpler if simpler.size <= f.size else f
