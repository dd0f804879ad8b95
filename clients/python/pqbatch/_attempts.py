"""A call's deadline, and whether and when it is tried again."""

import os
import time
from typing import Generic

from grpc import StatusCode

from ._calls import Call, T
from ._gatherer import CLOSED
from ._values import Error

_FIRST_PAUSE = 0.02  # Seconds. It doubles.
_LONGEST_PAUSE = 1.0
_LONGEST_TIMEOUT = 1e8  # Locks and gRPC take no infinity.

# The ways in which gRPC reports a lost connection, or a stream that a proxy or the server ended.
_LOST = (
    StatusCode.UNAVAILABLE,
    StatusCode.CANCELLED,
    StatusCode.INTERNAL,
    StatusCode.UNKNOWN,
    StatusCode.DEADLINE_EXCEEDED,
)


def new_jitter() -> float:
    """One factor for all of a client's pauses: its calls come back together, and clients apart."""
    return 0.5 + os.urandom(1)[0] / 512


class Attempts(Generic[T]):
    def __init__(self, call: Call[T], timeout: float, jitter: float) -> None:
        self._call = call
        self._timeout = timeout
        self._jitter = jitter
        self._pause = _FIRST_PAUSE
        self._last_error: Error | None = None
        self.deadline = time.monotonic() + min(timeout, _LONGEST_TIMEOUT)

    def seconds_left(self) -> float:
        """Raises if there are none."""
        left = self.deadline - time.monotonic()
        if left > 0:
            return left
        message = f"no answer in {self._timeout:g} s"
        if self._last_error:
            message += f"; the last attempt ended {self._last_error}"
        raise Error(StatusCode.DEADLINE_EXCEEDED, message)

    def pause_after(self, error: Error | None) -> float:
        """Seconds to wait after an attempt that failed or timed out. Raises if it is the last."""
        if error is None:
            error = Error(StatusCode.DEADLINE_EXCEEDED, f"no answer in {self._timeout:g} s")
        refused = error.reason == "queue_full"  # So nothing was done.
        lost = error.code in _LOST and error is not CLOSED
        if lost and self._call.spends_key:
            message = f"{error.message}; the ephemeral key may be spent, so begin a new handshake"
            raise Error(error.code, message)
        if not (refused or lost):
            raise Error(*error.args)  # A copy, since other callers raise it too.
        if error.code is not StatusCode.DEADLINE_EXCEEDED:
            self._last_error = error
        pause, self._pause = self._pause, min(2 * self._pause, _LONGEST_PAUSE)
        return min(pause * self._jitter, self.seconds_left())
