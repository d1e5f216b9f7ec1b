"""Turns the docstrings into Markdown for the API reference."""

import re

import griffe

_EXAMPLE = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)


class FencedExamples(griffe.Extension):
    """Fences each doctest, which Markdown would read as a quotation."""

    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring is not None:
            text = obj.docstring.value.replace("\n::\n", "")
            obj.docstring.value = _EXAMPLE.sub(r"```pycon\n\g<0>\n```", text)
