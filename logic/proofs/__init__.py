"""Proofs of validity: building them, checking them and showing them."""

from logic.proofs.proof import Proof, check_proof, find_proof

__all__ = ["Proof", "check_proof", "find_proof"]
