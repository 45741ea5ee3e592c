"""Drives an evaluation session."""

from collections.abc import Callable

from .api import Api, Json

Policy = Callable[[Json], str]


def first_legal(state: Json) -> str:
    return str(state["legal_actions"][0])


def play_out(api: Api, states: list[Json], policy: Policy = first_legal) -> None:
    while active := [state for state in states if state["status"] == "active"]:
        results = api.run({"op": "act", "id": state["id"], "action": policy(state)} for state in active)
        states = [result["state"] for result in results]


class Session:
    def __init__(self, api: Api, game: str, agents: list[str], matches: int, **fields: Json) -> None:
        self.api = api
        body = {"game": game, "agents": agents, "matches": matches, **fields}
        self.created = api.call("POST", "/v1/sessions", body, status=201)
        self.id = self.created["id"]
        self.path = f"/v1/sessions/{self.id}"

    def get(self) -> Json:
        return self.api.call("GET", self.path)

    def report(self) -> Json:
        return self.get()["report"]

    def next(self, count: int = 1, **fields: Json) -> list[Json]:
        return list(self.api.call("POST", f"{self.path}/next", {"count": count, **fields})["matches"])

    def results(self) -> list[Json]:
        return list(self.api.call("GET", f"{self.path}/results?limit=10000")["results"])

    def run(self, policy: Policy = first_legal, count: int = 1000) -> "Session":
        """Plays every match that has not started."""
        while started := self.next(count):
            play_out(self.api, started, policy)
        return self
