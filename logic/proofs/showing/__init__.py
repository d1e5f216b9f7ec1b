"""A proof for people: numbered formulas, each with its rule and its premises."""

from logic.proofs.showing.layouts import as_latex, as_text, notebook_latex

__all__ = ["as_latex", "as_text", "notebook_latex"]
