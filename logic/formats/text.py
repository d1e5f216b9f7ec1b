"""Text files: read as people save them, and written whole or not at all."""

import codecs
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from logic.errors import InputError, WrongTypeError, brief, located
from logic.limits import MAX_FILE_BYTES, check_limit

PathLike: TypeAlias = str | os.PathLike[str]

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b", b"\xfd7zXZ", b"\xd0\xcf\x11\xe0")
# When the shell redirects these to a file, replacing that file would lose all else that is in it.
_OWN_STREAMS = {Path("/dev/stdout"): 1, Path("/dev/stderr"): 2}


@contextmanager
def reading(path: PathLike, *, fallback: str | None = None) -> Iterator[str]:
    """The text of a file. Every ``LogicError`` raised inside names the file."""
    with located(as_path(path)):
        yield decode(read_bytes(path), fallback=fallback)


def read_bytes(path: PathLike) -> bytes:
    """The bytes of a file. Errors do not name it: call this inside ``located(path)``."""
    file = as_path(path)
    try:
        check_limit(file.stat().st_size, MAX_FILE_BYTES, "bytes in one file")
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {_cause(error)}") from error


def decode(data: bytes, *, fallback: str | None = None) -> str:
    r"""UTF-8, UTF-16 or UTF-32 as text, with no byte-order mark and with ``\n`` for line ends.

    ``fallback`` names the encoding of a file that is none of these. Without it, that is an error.
    """
    if data.startswith(_ARCHIVES):
        raise InputError("is an archive or a workbook, not text: unpack it or save it as text")
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if fallback is None or encoding != "utf-8":
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"line {line} is not {encoding.upper()} text: save the file as UTF-8"
            ) from None
        text = data.decode(fallback, errors="replace")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Old Windows programs end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a")


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of ``path`` once all of it is written."""
    file = as_path(path)
    try:
        if file in _OWN_STREAMS:
            with open(_OWN_STREAMS[file], "wb", closefd=False) as own:
                yield own
            return
        if file.exists() and not file.is_file():  # a pipe or a device cannot be replaced
            with file.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(file))
        draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
        try:
            with draft.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        with located(file):
            raise InputError(f"cannot be written: {_cause(error)}") from error


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with writing(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))


def as_path(path: object) -> Path:
    """The value as a path, if it is one."""
    with suppress(TypeError, UnicodeError):
        if isinstance(path, str | os.PathLike) and b"\0" not in os.fsencode(path):
            return Path(path)
    raise WrongTypeError(f"expected the path of a file, not {brief(path)}")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of each ASCII character.
    even, odd = data[0:200:2].count(0), data[1:200:2].count(0)
    if abs(even - odd) < max(1, len(data[:200]) // 16):  # a stray zero is no sign of it
        return "utf-8"
    return "utf-16-be" if even > odd else "utf-16-le"


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
