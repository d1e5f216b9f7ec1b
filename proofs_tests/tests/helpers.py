from hypothesis import given

from proofs_tests import verify


def drawn(strategy, examples=200, **options):
    """The values that ``verify`` draws from a strategy."""
    values = []

    @given(strategy)
    def collect(value):
        values.append(value)

    assert verify(collect, examples=examples, seed=1, **options)
    return values


def outcome(verification):
    """All of a result that a seed must fix."""
    document = verification if isinstance(verification, dict) else verification.to_dict()
    return {**document, "claims": [{**claim, "seconds": None} for claim in document["claims"]]}
