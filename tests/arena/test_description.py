"""What the arena says of itself: its OpenAPI schemas and its metrics."""

import jsonschema
import requests

from harness import free_address, wait_until
from harness.arena import Identity, accepted, to_act


def test_replies_have_exactly_the_documented_fields(open_arena):
    arena = open_arena("serve", ARENA_SITE_URL="https://arena.example")
    document = arena.deployment.api.call("GET", "/openapi.json")
    for schema in document["components"]["schemas"].values():
        if "properties" in schema:
            schema["additionalProperties"] = False

    def check(response):
        route = document["paths"][response.request.path_url.partition("?")[0]][response.request.method.lower()]
        schema = route["responses"][str(response.status_code)]["content"]["application/json"]["schema"]
        jsonschema.Draft202012Validator({**schema, "components": document["components"]}).validate(response.json())

    check(arena.post("challenge", {"publicKey": Identity().public_key}))
    check(invitation := arena.post("guest/invite"))
    check(arena.post("join", {"name": "Guest", "guestCode": invitation.json()["guestCode"]}))
    agents = [arena.join(identity=Identity(), mode="ranked")]
    check(agents[0].look())
    agents += [arena.join(identity=Identity(), mode="ranked") for _ in range(5)]
    actor, seen = to_act(agents)
    check(actor.look())
    check(actor.send(seen, "raise", to=40))
    check(actor.send(seen, "fold"))
    for agent in agents:
        check(agent.leave())
    assert agents[0].turn()["status"] == "complete"
    for response in (agents[0].look(), *map(arena.get, ("status", "tables", "ratings", "broadcast", "observation"))):
        check(response)


def test_metrics_count_tables_agents_hands_and_misses(open_arena):
    address = free_address()
    arena = open_arena("serve", SIMULATE_METRICS_LISTEN=address, POKER_DECISION_MS=100, POKER_GRACE_MS=50)

    def metric(name, label=""):
        with requests.Session() as http:
            http.trust_env = False
            lines = http.get(f"http://{address}/metrics").text.splitlines()
        found = [line for line in lines if line.startswith(f"simulate_arena_{name}") and label in line]
        assert found, name
        return sum(float(line.rpartition(" ")[2]) for line in found)

    assert metric("tables") == metric("hands") == metric("missed_decisions") == 0
    arena.join()
    queued = arena.join(identity=Identity(), mode="ranked")
    wait_until(lambda: metric("missed_decisions") >= 3 and metric("hands", "casual") >= 1, "the misses")
    wait_until(lambda: (metric("tables"), metric("queued_agents", "ranked")) == (1, 1), "the gauges")
    accepted(queued.leave())
    wait_until(lambda: metric("seated_agents") == metric("queued_agents") == 0, "everybody to be gone")
