"""The Lean project, and the tests that tie it to the Python code. ``make proofs`` runs both."""

from pathlib import Path

PROJECT = Path(__file__).parent
