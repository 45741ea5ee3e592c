"""Sends tagged moves, and remembers what it was told.

A move is one hand of heads-up poker: a raise, whose amount is the tag, and a fold. That is legal at any time, so a
move that is applied twice or out of turn stays in the history for the checker to find.
"""

import itertools
import threading
import time
import uuid
from collections import Counter
from collections.abc import Sequence

import requests
from urllib3.exceptions import NewConnectionError

from harness import Api, Cluster, Deployment, Json

from .checker import Histories, Request, Step, Violation, check

NEW_MATCH = {"op": "create", "game": "poker", "config": {"stack": 10**9, "hands": 10_000, "reset_stacks": True}}
HISTORY_HANDS = 100
PLIES_A_MOVE = 2
_FIRST_TAG = 100
_HISTORIES_AT_ONCE = 20


class Ledger:
    def __init__(self) -> None:
        self.matches: list[str] = []
        self.requests: list[Request] = []
        self._tags = itertools.count(_FIRST_TAG)
        self._lock = threading.Lock()

    def create(self, api: Api, count: int) -> list[str]:
        ids = [result["id"] for result in api.run([NEW_MATCH] * count, observation=False)]
        self.matches += ids
        return ids

    def prepare(self, moves: Sequence[str], reads: Sequence[str] = (), keyed: bool = False) -> Request:
        """A batch that reads some matches, and then moves in some. A match may be named more than once."""
        with self._lock:
            steps = [Step(match, None) for match in reads] + [Step(match, next(self._tags)) for match in moves]
            request = Request(len(self.requests), steps, uuid.uuid4().hex if keyed else None, time.monotonic())
            self.requests.append(request)
        return request

    def send(self, request: Request, api: Api, timeout: float = 60) -> Request:
        """Sends one copy. A refused connection sends nothing, and leaves no status."""
        body: Json = {"operations": [_operation(step) for step in request.steps], "observation": False}
        body["atomic"] = request.number % 2 == 0
        headers = {"Idempotency-Key": request.key} if request.key else {}
        try:
            response = api.post("/v1/batch", body, headers=headers, timeout=timeout)
        except requests.RequestException as error:
            if not isinstance(getattr(error.args[0], "reason", None), NewConnectionError):
                request.statuses.append(None)
            return request
        request.statuses.append(response.status_code)
        if response.status_code == 200 and all(result["ok"] for result in response.json()["results"]):
            request.lengths = [result["state"]["ply"] // PLIES_A_MOVE for result in response.json()["results"]]
            request.answered_at = time.monotonic()
        elif response.status_code not in (503, 504):
            request.error = f"{response.status_code} {response.text[:2000]}"
        return request

    def play(self, api: Api, moves: Sequence[str], reads: Sequence[str] = ()) -> list[int]:
        """Insists on success, and returns how many moves each step left its match with."""
        request = self.send(self.prepare(moves, reads), api)
        assert request.lengths is not None, request
        return request.lengths

    def outcomes(self) -> Counter[str]:
        return Counter(request.outcome for request in list(self.requests) if request.statuses)

    def histories(self, api: Api) -> Histories:
        histories: dict[str, list[int] | None] = {}
        for first in range(0, len(self.matches), _HISTORIES_AT_ONCE):
            ids = self.matches[first : first + _HISTORIES_AT_ONCE]
            results = api.batch({"op": "get", "id": match, "history": True} for match in ids)["results"]
            histories |= {
                match: _tags(it["state"]) if it["ok"] else None for match, it in zip(ids, results, strict=True)
            }
        return histories

    def audit(self, deployment: Deployment) -> list[Violation]:
        """Checks what the shards remember, and then what the store holds after `kill -9` of everything."""
        if isinstance(deployment, Cluster):
            # A gateway may still be working for a client that hung up.
            for gateway in deployment.gateways:
                gateway.kill()
            deployment.gateways[0].start()
            if violations := check(self.requests, self.histories(deployment.api)):
                return violations
        deployment.restart()
        return check(self.requests, self.histories(deployment.api))


def _operation(step: Step) -> Json:
    if step.tag is None:
        return {"op": "get", "id": step.match}
    return {"op": "act", "id": step.match, "actions": [f"raise:{step.tag}", "fold"]}


def _tags(state: Json) -> list[int] | None:
    if state["ply"] != PLIES_A_MOVE * len(state["history"]):
        return None
    return [int(hand["actions"][0]["action"].removeprefix("raise:")) for hand in state["history"]]
