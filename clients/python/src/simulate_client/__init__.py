"""A client for simulate, which serves chess, Go, poker and Connect Four over HTTP."""

from .errors import ApiError, ConnectionFailed, OutcomeUnknown, SimulateError

__all__ = [
    "ApiError",
    "ConnectionFailed",
    "OutcomeUnknown",
    "SimulateError",
]
