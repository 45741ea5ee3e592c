"""Bare callers of the research API. Both take local mode's messages, and give a status and a body."""

import json
import subprocess

from harness import binary
from harness.process import environment

ALICE, BOB = "alice-7f3a9c51", "bob-02d6e8b4"
KEYS = {"SIMULATE_API_KEYS": f" {ALICE}, {BOB},"}

IDLE = {"move": "hold", "skill": "none"}
STRIKE = {"move": "toward", "skill": "strike"}
SHOVE = {"move": "toward", "skill": "shove"}
FLEE = {"move": "away", "skill": "none"}
BOTH_IDLE = {"p0": IDLE, "p1": IDLE}

ROUTES = {
    "create": ("POST", "/api/research/envs"),
    "reset": ("POST", "/api/research/envs/{id}/reset"),
    "step": ("POST", "/api/research/envs/{id}/step"),
    "batch": ("POST", "/api/research/batch"),
    "replay": ("GET", "/api/research/envs/{id}/replay"),
    "close": ("DELETE", "/api/research/envs/{id}"),
    "schema": ("GET", "/api/research/schema"),
    "suites": ("GET", "/api/proof/suites"),
    "publish": ("POST", "/api/proof/suites"),
    "io": ("GET", "/api/matches/{id}/io"),
}


class Caller:
    def __init__(self):
        self.created = []

    def __call__(self, op, **fields):
        status, body = self.ask(op, **fields)
        assert status == (201 if op in ("create", "publish") else 200), body
        if op == "create":
            self.created.append(body["id"])
        return body

    def refusal(self, op, **fields):
        status, body = self.ask(op, **fields)
        assert list(body) == ["error"] and isinstance(body["error"], str), body
        return status, body["error"]

    def play(self, policy=lambda agent: STRIKE if agent == "p0" else SHOVE, **settings):
        """A whole episode: its id, and its transitions from the first."""
        transitions = [self("create", **settings)]
        env_id = transitions[0]["id"]
        while agents := transitions[-1]["agents"]:
            transitions.append(self("step", id=env_id, actions={agent: policy(agent) for agent in agents}))
        return env_id, transitions

    def turn(self, env_id):
        return len(self("replay", id=env_id)["replay"]["turns"])


class Http(Caller):
    def __init__(self, api, key=None):
        super().__init__()
        self.api, self.headers = api, {"Authorization": f"Bearer {key}"} if key else {}

    def ask(self, op, **fields):
        method, route = ROUTES[op]
        route = route.format(id=fields.pop("id")) if "{id}" in route else route
        reply = self.api.request(method, route, json=fields if method == "POST" else None, headers=self.headers)
        return reply.status_code, reply.json()

    def download(self, ids, **query):
        return self.api.get("/api/research/data", params={"ids": ",".join(ids), **query}, headers=self.headers)

    def export(self, ids, file):
        reply = self.download(ids, format=file.suffix[1:])
        assert reply.status_code == 200, reply.text
        file.write_bytes(reply.content)

    def finish(self):
        for env_id in self.created:
            self.ask("close", id=env_id)


class Local(Caller):
    def __init__(self):
        super().__init__()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([binary(), "research"], env=environment(), text=True, **pipes)

    def ask(self, op, **fields):
        print(json.dumps({"op": op, **fields}), file=self.process.stdin, flush=True)
        body = json.loads(self.process.stdout.readline())
        return body.pop("status") if "error" in body else 201 if op in ("create", "publish") else 200, body

    def export(self, ids, file):
        self("export", ids=ids, format=file.suffix[1:], path=str(file))

    def finish(self):
        self.process.communicate(timeout=30)
        assert self.process.returncode == 0
