"""Proofs of validity: building them, checking them and showing them."""
