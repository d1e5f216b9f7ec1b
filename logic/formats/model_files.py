"""Files of models: ``kripke/1`` in JSON, Aldebaran's ``.aut`` and GraphML."""

import re

from logic.formats.aut import aut_chunks, model_from_aut
from logic.formats.documents import parse_json, write_json
from logic.formats.kripke_json import model_from_dict, model_to_dict
from logic.formats.text import PathLike, as_path, reading, writing
from logic.model import KripkeModel, flat_of

_AUT = re.compile(r"\s*+des\b")


def load_model(path: PathLike) -> KripkeModel:
    """The model in a JSON, ``.aut`` or GraphML file. The content says which it is."""
    with reading(path) as text:
        if _AUT.match(text) or as_path(path).suffix.lower() == ".aut":
            return model_from_aut(text)
        return model_from_dict(parse_json(text))


def save_model(model: KripkeModel, path: PathLike) -> None:
    """Write a model, whole or not at all, in the format of the suffix."""
    flat_of(model)
    if as_path(path).suffix.lower() == ".aut":
        with writing(path) as stream:
            stream.writelines(chunk.encode() for chunk in aut_chunks(model))
    else:
        write_json(path, model_to_dict(model))
