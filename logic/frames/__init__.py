"""Classes of frames: reading the argument ``frame``, and testing that a model lies in a class."""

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
from logic.frames.membership import frame_fault, frame_properties

__all__ = [
    "LOGICS",
    "PROPERTIES",
    "Frame",
    "FrameClass",
    "Properties",
    "class_name",
    "completed",
    "essential",
    "frame_fault",
    "frame_name",
    "frame_properties",
    "read_frame",
]
