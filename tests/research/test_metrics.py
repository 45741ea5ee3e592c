"""What the dashboard's research panels read."""

from harness import Api, free_address, wait_until
from research.callers import ALICE, BOTH_IDLE, KEYS, Http


def test_metrics_count_committed_turns_environments_and_refusals_and_name_nobody(lab):
    address = free_address()
    alice = Http(lab.serve("--metrics-listen", address, env=KEYS).api, ALICE)
    played, other = alice.play(maxTurns=3)[0], alice("create")["id"]
    alice("publish", name="uncounted", ids=[played])
    alice("reset", id=played)
    alice.refusal("batch", steps=[{"id": played, "actions": BOTH_IDLE}, {"id": other, "actions": {}}])
    alice("close", id=other)
    Http(alice.api).refusal("create")
    expected = {
        'simulate_steps_total{game="fighter"} 3',
        'simulate_stored{pool="environments"} 1',
        'simulate_capacity{pool="environments"} 256',
        'simulate_errors_total{code="unauthorized"} 1',
        'simulate_requests_total{method="POST",route="/api/research/envs/{id}/step",status="200"} 3',
    }

    def scrape():
        return Api(f"http://{address}").get("/metrics").text

    wait_until(lambda: expected <= set(scrape().splitlines()), "the metrics to settle")
    assert ALICE not in scrape() and played not in scrape()
