"""XML as elements that know their lines, so that errors can name them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NoReturn
from xml.parsers import expat

from logic.errors import InputError, brief

_VALUE_OR_ODD_SPACE = re.compile(r"""("[^"<]*+"|'[^'<]*+'|>\s*+[^\s<][^<]*+)|[^\S \n]""")


@dataclass(slots=True)
class Element:
    """The tag of an element of a foreign namespace starts with that namespace."""

    tag: str
    attributes: dict[str, str]
    line: int
    children: list["Element"] = field(default_factory=list)
    text: list[str] = field(default_factory=list)

    def refuse(self, cause: str) -> NoReturn:
        """Raise an error about this element."""
        raise InputError(f"line {self.line}: {cause}")

    def need(self, name: str) -> str:
        """The value of an attribute that must be there."""
        if name not in self.attributes:
            self.refuse(f"<{self.tag}> lacks the attribute {name!r}")
        return self.attributes[name]

    def all(self, tag: str) -> list["Element"]:
        """The children that have a tag."""
        return [child for child in self.children if child.tag == tag]


def parse_xml(text: str, namespace: str, check: Callable[[Element, str], None]) -> Element:
    """The root. ``check`` sees each element that is not foreign, with its parent's tag."""
    body = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(body))
    try:
        try:
            return _parse(body, skipped, namespace, check)
        except expat.ExpatError:
            # Text pasted from a page has non-breaking spaces where XML allows only plain ones.
            plain = _VALUE_OR_ODD_SPACE.sub(lambda match: match[1] or " ", body)
            return _parse(plain, skipped, namespace, check)
    except expat.ExpatError as error:
        line = "".join(body.split("\n", error.lineno)[error.lineno - 1 :][:1])
        found = line[error.offset : error.offset + 1]
        raise InputError(
            f"line {error.lineno + skipped}, column {error.offset + 1}: not valid XML: "
            f"{expat.ErrorString(error.code)}{f', at {brief(found)}' if found else ''}"
        ) from None


def _parse(
    text: str, skipped: int, namespace: str, check: Callable[[Element, str], None]
) -> Element:
    parser = expat.ParserCreate(namespace_separator=" ")
    stack = [Element("", {}, 0)]

    def start(name: str, attributes: dict[str, str]) -> None:
        space, _, tag = name.rpartition(" ")
        element = Element(name, attributes, parser.CurrentLineNumber + skipped)
        if not space or namespace in space:
            element.tag = tag
            check(element, stack[-1].tag)
        stack[-1].children.append(element)
        stack.append(element)

    def declare_entity(*_: object) -> None:
        raise InputError("it declares XML entities, which are not read: write their text in place")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.CharacterDataHandler = lambda data: stack[-1].text.append(data)
    parser.EntityDeclHandler = declare_entity
    parser.Parse(text, True)
    return stack[0].children[0]
