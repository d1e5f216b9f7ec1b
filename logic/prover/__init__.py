"""Satisfiability and validity in the modal logic K, with any number of relations.

::

    questions    conversion ──> graph ──> search ──> unfolding ──> shrinking ──> KripkeModel
                                            │
    for each depth                        layer      worlds, valuations, symmetry
                                            │
    for one world                         local      definitions, pigeonhole
                                            │
                                           sat
"""

from logic.prover.questions import countermodel, equivalent, find_model, is_satisfiable, is_valid

__all__ = ["countermodel", "equivalent", "find_model", "is_satisfiable", "is_valid"]
