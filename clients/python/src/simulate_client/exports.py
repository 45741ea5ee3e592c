"""Games as files, and what the replay pages draw."""

import warnings

from .calls import SessionCalls, View
from .errors import BatchTooLarge
from .plans import Json, Plan, Request, fetch, operation, path


class ExportCalls:
    @operation
    def export(self, match_id: str, format: str | None = None) -> Plan[str]:
        """The match as `pgn`, `sgf`, `phh` or `phhs`. By default its game decides."""
        return (yield Request("GET", path("v1", "matches", match_id, "export", format=format))).body.decode()

    @operation
    def export_session(self, session_id: str, format: str | None = None) -> Plan[str]:
        """The finished matches as one file, with a warning if some have been deleted.

        One that is too large for a request is read in pages, once the session is finished and they cannot shift.
        """
        session = yield from SessionCalls.session(self, session_id, report=False)
        pages: list[str] = []
        missing, offset, limit = 0, 0, max(session["finished"], 1)
        while not pages or offset < session["finished"]:
            target = path("v1", "sessions", session_id, "export", format=format, offset=offset, limit=limit)
            try:
                reply = yield Request("GET", target)
            except BatchTooLarge:
                if limit == 1 or session["status"] != "finished":
                    raise
                limit = (limit + 1) // 2
                continue
            pages.append(reply.body.decode())
            missing, offset = missing + int(reply.headers["simulate-missing-matches"]), offset + limit
        if missing:
            warnings.warn(f"{missing} matches of {session_id} were deleted or have expired", stacklevel=1)
        return "".join(pages)

    @operation
    def positions(self, match_id: str, *, view: View | None = None) -> Plan[list[Json]]:
        """The match's first position, and the one after each ply."""
        positions: list[Json] = []
        while True:
            target = path("v1", "matches", match_id, "positions", view=view, offset=len(positions))
            page = (yield Request("GET", target)).json()
            positions += page["positions"]
            if len(positions) >= page["total"]:
                return positions

    @operation
    def estimates(self, session_id: str) -> Plan[Json]:
        """How each agent's estimate and interval changed as matches finished."""
        return fetch(Request("GET", path("v1", "sessions", session_id, "estimates")))
