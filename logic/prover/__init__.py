"""Satisfiability and validity in a class of frames, with any number of relations.

::

    questions ──> problem:  conversion ──> graph ──> search ──> building ──> KripkeModel
                                                       │         finder, beyond the scope
    for the class                                    rules
    for each depth                                   layer       worlds, graded, shortcuts
    for one world                                    local       definitions, proposals
                                                      sat        tracer
"""

from logic.prover.questions import countermodel, equivalent, find_model, is_satisfiable, is_valid

__all__ = ["countermodel", "equivalent", "find_model", "is_satisfiable", "is_valid"]
