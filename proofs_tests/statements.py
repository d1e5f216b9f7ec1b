"""Where a claim file that was written for version 0.1.0 finds these names."""

from proofs_tests.claims.statements import arrivals, is_substantial, paths_to_splits

__all__ = ["arrivals", "is_substantial", "paths_to_splits"]
