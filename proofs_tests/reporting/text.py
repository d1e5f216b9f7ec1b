"""A verification as text for a terminal."""

import json
from collections.abc import Iterator
from textwrap import fill, indent

from logic import Formula, KripkeModel
from logic.drawing import draw_model
from proofs_tests.reporting.results import Findings
from trees import ModalTree
from trees.drawing import draw_tree


def lines(verification: Findings) -> Iterator[str]:
    """One line for each claim, then the counterexamples and doubts, then the seed."""
    claims = verification.claims
    names = [claim.id + (" (ours)" if claim.source == "ours" else "") for claim in claims]
    width = max(map(len, names))
    digits = max(len(f"{claim.examples:,}") for claim in claims)
    for name, claim in zip(names, claims, strict=True):
        yield (
            f"{name:{width}}  {claim.status:9}  {claim.examples:{digits},} "
            f"{'example, ' if claim.examples == 1 else 'examples,'} "
            f"{claim.nontrivial:{digits},} non-trivial  {claim.evidence}"
        )
    for name, why in (verification.skipped or {}).items():
        yield f"{name} is skipped: {why}"
    for claim in claims:
        if claim.reason not in (None, verification.stopped):
            yield f"\n{claim.id} is {claim.status}: {claim.reason}"
        for name, part in (claim.counterexample or {}).items():
            text = part_text(part)
            yield f"  {name}:\n{indent(text, '    ')}" if "\n" in text else f"  {name}: {text}"
        if claim.covered:
            yield f"\n{claim.id} covered:"
            yield from (f"  {line}" for line in claim.covered)
    for note in dict.fromkeys(note for claim in claims for note in claim.notes):
        yield f"\n{', '.join(claim.id for claim in claims if note in claim.notes)}: {note}"
    for remark in verification._remarks():
        yield f"\n{fill(remark, 100, break_on_hyphens=False)}"
    if (leaves := verification.unreachable_leaves) is not None:
        yield f"\nunreachable leaves: {', '.join(leaves) or 'none'}"
    if verification.stopped is not None:
        yield f"\nundecided: {verification.stopped}"
    reading = "" if verification.reading == "standard" else f"reading {verification.reading}, "
    yield f"\n{reading}seed {verification.seed}"


def part_text(part: object) -> str:
    """One part of a counterexample."""
    match part:
        case ModalTree():
            return str(draw_tree(part))
        case KripkeModel():
            return str(draw_model(part))
        case Formula() | str():
            return str(part)
        case {"format": str(), "nodes": list(nodes), **rest}:  # a threshold tree
            rows = (f"{i}: {json.dumps(node)}" for i, node in enumerate(nodes))
            return "\n".join([json.dumps(rest), *rows])
    return json.dumps(part, ensure_ascii=False)
