"""Where a claim file that was written for version 0.1.0 finds these names."""

from proofs_tests.claims.registry import Claim, as_claim, claim, claim_ids

__all__ = ["Claim", "as_claim", "claim", "claim_ids"]
