"""The time stamps of a ``.ts`` file. They can be left out only if they are evenly spaced."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import pairwise

from logic.errors import InputError, brief

_STAMPED = re.compile(r"\(([^(),]*+),([^(),]*+)\)")
_CHANNEL = re.compile(rf"{_STAMPED.pattern}(?:\s*+,\s*+{_STAMPED.pattern})*+")
_NUMBER = re.compile(r"[-+]?[0-9]{1,20}(?:\.[0-9]{0,30})?")
_DURATION = re.compile(r"([0-9]{1,6}) days? ([0-9]{2}):([0-9]{2}):([0-9]{2}(?:\.[0-9]{1,9})?)")
_TOLERANCE = Decimal("1e-6")  # of a step, for floats such as 0.30000000000000004


class Clock:
    """The step between two samples, which all series of a file must share."""

    def __init__(self) -> None:
        self._step: Decimal | None = None

    def without_stamps(self, line: str) -> str:
        """A row such as ``(0,5),(2,7):a`` as ``5,7:a``."""
        channels = [_STAMPED.findall(match[0]) for match in _CHANNEL.finditer(line)]
        if not channels:
            raise InputError("the header announces time stamps, but it has no (time,value)")
        stamps = [stamp.strip() for stamp, _ in channels[0]]
        if any([stamp.strip() for stamp, _ in other] != stamps for other in channels[1:]):
            raise InputError("its channels have different time stamps: resample them")
        for stamp, (before, after) in zip(stamps[1:], pairwise(map(_time, stamps)), strict=True):
            self._step = self._step or after - before
            if after <= before or abs(after - before - self._step) > self._step * _TOLERANCE:
                raise InputError(
                    f"the step to the time {brief(stamp)} is not that of the samples before it, "
                    "and only evenly sampled series are read: resample them"
                )
        return _STAMPED.sub(r"\2", line)


def _time(stamp: str) -> Decimal:
    """A number as it is, and a date or one of pandas' durations in seconds."""
    if _NUMBER.fullmatch(stamp):
        return Decimal(stamp)
    if duration := _DURATION.fullmatch(stamp):
        days, hours, minutes, seconds = map(Decimal, duration.groups())
        return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        raise InputError(f"the time {brief(stamp)} is no number and no ISO date") from None
    since = moment - datetime(2000, 1, 1, tzinfo=moment.tzinfo and UTC)
    return Decimal(since // timedelta(microseconds=1)).scaleb(-6)
