"""When a request is sent again. No repeat can apply it twice."""

import random
import time
import uuid

from .errors import ApiError, ConnectionFailed, OutcomeUnknown, SimulateError, Unavailable
from .plans import Repeat, Request, Response

FIRST_PAUSE_SECONDS = 0.05
LONGEST_PAUSE_SECONDS = 2.0
# A proxy's own answers, which say nothing of what the server did.
PROXY_STATUSES = (502, 503, 504)


class Attempts:
    """The tries at one request."""

    def __init__(self, request: Request, retry_for: float) -> None:
        self.request = request
        self.headers = dict(request.headers)
        if request.method == "POST" and request.repeat is Repeat.WITH_KEY:
            self.headers["idempotency-key"] = uuid.uuid4().hex
        self._retry_for = retry_for
        self._deadline: float | None = None
        self._pause = FIRST_PAUSE_SECONDS
        self._maybe_applied = False

    def judge(self, outcome: Response | SimulateError) -> Response | float:
        """Returns the reply, or the seconds to wait before the next try. Raises when there is to be none."""
        if isinstance(outcome, Response):
            if outcome.status < 300:
                return outcome
            if outcome.status == 404 and self.request.method == "DELETE" and self._maybe_applied:
                return Response(204, outcome.headers, b"")
            outcome = refusal(outcome)
        if isinstance(outcome, OutcomeUnknown):
            self._maybe_applied = True
            if self.request.repeat is Repeat.NEVER:
                raise outcome
        elif not _was_not_run(outcome):
            raise outcome
        return self._next_pause(outcome)

    def _next_pause(self, error: SimulateError) -> float:
        now = time.monotonic()
        if self._deadline is None:
            self._deadline = now + self._retry_for
        if now >= self._deadline:
            # The last try's "nothing was applied" does not speak for an earlier one.
            if self._maybe_applied and not isinstance(error, OutcomeUnknown):
                raise unknown_outcome(f"a reply was lost, and then: {error}") from error
            raise error
        pause, self._pause = self._pause, min(2 * self._pause, LONGEST_PAUSE_SECONDS)
        # Not the global generator, which the user may have seeded.
        return min(pause * random.SystemRandom().uniform(0.5, 1), self._deadline - now)


def _was_not_run(error: SimulateError) -> bool:
    return isinstance(error, ConnectionFailed | Unavailable) or (isinstance(error, ApiError) and error.status == 408)


def unknown_outcome(message: str, status: int | None = None) -> OutcomeUnknown:
    return OutcomeUnknown(message, "outcome_unknown", status)


def refusal(response: Response) -> ApiError:
    try:
        return ApiError.from_json(response.json(), response.status)
    except (ValueError, KeyError, TypeError):
        message = f"HTTP {response.status}, not from a simulate server: {response.body[:200]!r}"
    if response.status in PROXY_STATUSES:
        return unknown_outcome(message, response.status)
    return ApiError(message, None, response.status)
