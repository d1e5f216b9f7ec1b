"""A derivation in the terminal, in a notebook and in a paper."""

from collections.abc import Mapping
from typing import Any

from logic.errors import TooLargeError, counted
from logic.frames import frame_name
from logic.proofs.showing.derivation import ProofLine, derivation
from logic.proofs.tables import read_formulas
from logic.syntax.latex_names import for_mathjax
from logic.syntax.printer import abbreviate, latex

_WIDEST_COLUMN = 72


def as_text(document: Mapping[str, Any]) -> str:
    """The lines of a checked proof, or one line that says what it shows if they are too many."""
    from rich.cells import cell_len

    try:
        lines = derivation(document)
    except TooLargeError:
        goal = abbreviate(read_formulas(document)[document["goal"]])
        steps = counted(len(document["steps"]), "step")
        return f"a proof in {_logic(document)} of {goal}, in {steps}: too long to show"
    texts = [str(line.formula) for line in lines]
    width = max((n for n in map(cell_len, texts) if n <= _WIDEST_COLUMN), default=0)
    return "\n".join(
        f"{number:>{len(str(len(lines)))}}  {text}{' ' * (width - cell_len(text))}  {_reason(line)}"
        for number, (line, text) in enumerate(zip(lines, texts, strict=True), 1)
    )


def as_latex(document: Mapping[str, Any]) -> str:
    """A list that breaks across lines and pages. It needs ``amsmath`` and ``amssymb``."""
    items = [
        # Without room for the reason, it moves to the right of the next line.
        rf"\item[{number}.] ${latex(line.formula)}$ \hfill\penalty0\hspace*{{\fill}}"
        rf"\mbox{{\quad {_reason(line)}}}".replace("ö", r"\"o")
        for number, line in enumerate(derivation(document), 1)
    ]
    return "\n".join([r"\begin{enumerate}\raggedright", *items, r"\end{enumerate}"])


def notebook_latex(document: Mapping[str, Any]) -> str | None:
    """What a notebook shows, or ``None`` to have it show the text."""
    try:
        lines = derivation(document)
    except TooLargeError:
        return None
    rows = [
        rf"{number}. & {for_mathjax(latex(line.formula))} & \text{{{_reason(line)}}}"
        for number, line in enumerate(lines, 1)
    ]
    return r"$$\begin{array}{rll}" + r" \\ ".join(rows) + r"\end{array}$$"


def _reason(line: ProofLine) -> str:
    cited = f"{line.rule} {', '.join(map(str, line.premises))}".rstrip()
    return cited + ", duality" * line.uses_duality


def _logic(document: Mapping[str, Any]) -> str:
    plain = (row[1:] for row in document["relations"] if row[0] == "plain")
    return frame_name({name: frozenset(words) for name, words in plain if words})
