"""Classes of frames: the argument ``frame``, whether a model lies in a class, and all that do."""

from logic.frames.classes import (
    LOGICS,
    PROPERTIES,
    Frame,
    FrameClass,
    Properties,
    class_name,
    completed,
    essential,
    frame_name,
    read_frame,
)
from logic.frames.enumeration import all_models
from logic.frames.membership import frame_fault, frame_properties

__all__ = [
    "LOGICS",
    "PROPERTIES",
    "Frame",
    "FrameClass",
    "Properties",
    "all_models",
    "class_name",
    "completed",
    "essential",
    "frame_fault",
    "frame_name",
    "frame_properties",
    "read_frame",
]
