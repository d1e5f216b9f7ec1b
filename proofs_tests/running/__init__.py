"""The work on a claim: sampled or exhaustive, cut into shards, and spread over cores."""
