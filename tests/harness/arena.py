"""A client for the poker arena, which sends each request through the next gateway."""

import base64
import itertools
import json
from collections.abc import Sequence
from typing import Any

import requests
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from .api import Json
from .lab import Cluster, Deployment
from .process import wait_until


def refusal(response: requests.Response) -> tuple[int, str]:
    """The status and code of a reply that must have the arena's error shape."""
    body = response.json()
    assert sorted(body) == ["code", "error"], f"{response.status_code} {response.text[:1000]}"
    assert isinstance(body["error"], str) and body["error"]
    return response.status_code, body["code"]


def accepted(response: requests.Response, status: int = 200) -> Json:
    assert response.status_code == status, f"{response.status_code} {response.text[:1000]}"
    return response.json()


class Identity:
    def __init__(self) -> None:
        self._key = Ed25519PrivateKey.generate()
        self.public_key = base64.b64encode(self._key.public_key().public_bytes_raw()).decode()

    def signed(self, challenge: str, **fields: str) -> Json:
        """The body of a join."""
        payload = {"name": "", "strategy": "balanced", "mode": "casual", **fields}
        text = f"arena:poker:join:{challenge}:{json.dumps(payload, separators=(',', ':'), ensure_ascii=False)}"
        signature = base64.b64encode(self._key.sign(text.encode())).decode()
        return {**fields, "publicKey": self.public_key, "challenge": challenge, "signature": signature}


class Arena:
    def __init__(self, deployment: Deployment) -> None:
        self.deployment = deployment
        self.gateways = deployment.gateways if isinstance(deployment, Cluster) else [deployment]
        self._apis = itertools.cycle([gateway.api for gateway in self.gateways])

    def get(self, route: str, headers: Json = None, **params: Json) -> requests.Response:
        return next(self._apis).get(f"/api/poker/{route}", params=params, headers=headers)

    def post(self, route: str, body: Json = None, **options: Any) -> requests.Response:
        return next(self._apis).post(f"/api/poker/{route}", body, **options)

    def read(self, route: str, **params: Json) -> Json:
        return accepted(self.get(route, **params))

    def challenge(self, identity: Identity) -> str:
        return str(accepted(self.post("challenge", {"publicKey": identity.public_key}))["challenge"])

    def join(self, name: str = "agent", identity: Identity | None = None, **fields: str) -> "Agent":
        fields = {"name": name, **fields}
        body = identity.signed(self.challenge(identity), **fields) if identity else fields
        return Agent(self, accepted(self.post("join", body), 201))


class Agent:
    def __init__(self, arena: Arena, joined: Json) -> None:
        self.arena = arena
        self.joined = joined
        self.headers = {"Authorization": f"Bearer {joined['token']}"}

    def look(self, **params: Json) -> requests.Response:
        return self.arena.get("observation", self.headers, **params)

    def observe(self, **params: Json) -> Json:
        return accepted(self.look(**params))

    def turn(self) -> Json:
        """Waits until it is to act, or is complete."""

        def arrived() -> Json:
            seen = self.observe(waitMs=5000)
            return (seen.get("legal") or seen["status"] == "complete") and seen

        return wait_until(arrived, "a turn")

    def send(self, seen: Json, kind: str, **amount: Json) -> requests.Response:
        body = {"hand": seen["hand"], "revision": seen["revision"], "action": {"type": kind, **amount}}
        return self.arena.post("action", body, headers=self.headers)

    def call(self, seen: Json) -> Json:
        return accepted(self.send(seen, "check" if seen["legal"]["check"] else "call"))

    def leave(self) -> requests.Response:
        return self.arena.post("leave", headers=self.headers)


def to_act(agents: Sequence[Agent]) -> tuple[Agent, Json]:
    """Waits for one of a table's agents to be on turn, or complete."""

    def find() -> tuple[Agent, Json] | None:
        for agent in agents:
            seen = agent.observe()
            if seen.get("legal") or seen["status"] == "complete":
                return agent, seen
        return None

    return wait_until(find, "somebody's turn")


def all_dealt_in(agents: Sequence[Agent]) -> None:
    """Folds the hands that began before the last of a table's agents came."""

    def are_in() -> bool:
        views = [agent.observe() for agent in agents]
        if all(seen["status"] == "playing" for seen in views):
            return True
        for agent, seen in zip(agents, views, strict=True):
            if seen.get("legal") and sum(not player["house"] for player in seen["players"]) < len(agents):
                agent.send(seen, "fold")
        return False

    wait_until(are_in, "everybody to be dealt in")
