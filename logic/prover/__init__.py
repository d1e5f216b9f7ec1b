"""Satisfiability and validity in the modal logic K, with any number of relations."""

from logic.prover.questions import countermodel, equivalent, find_model, is_satisfiable, is_valid

__all__ = ["countermodel", "equivalent", "find_model", "is_satisfiable", "is_valid"]
