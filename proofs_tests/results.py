"""What ``verify`` returns. Stored pickles look both classes up here."""

from logic.formats.text import PathLike, write_text
from proofs_tests.reporting import page, text
from proofs_tests.reporting.results import ClaimResult, Findings

__all__ = ["ClaimResult", "Verification"]


class Verification(Findings):
    """The verdicts of one run. It is true when all are confirmed, and ``["lemma-1"]`` gives one."""

    def save_report(self, path: PathLike) -> None:
        """Write the page of ``mdt verify --report``."""
        write_text(path, page.document(self))

    def __repr__(self) -> str:
        return "\n".join(text.lines(self))

    def _repr_html_(self) -> str:
        return page.fragment(self)
