"""The messages that HTTP and local mode share."""

import random

import jsonschema
import pytest

from research.callers import BOTH_IDLE, FLEE, IDLE, SHOVE, STRIKE
from research.fighter_reference import ACTIONS, SCENARIOS, Fight

DICTIONARIES = ("observations", "rewards", "terminations", "truncations", "infos")
SETTINGS = [{"scenario": name} for name in SCENARIOS] + [
    {"singleAgent": True},
    {"singleAgent": True, "scenario": "duel-02", "botSeed": 5, "turnTicks": 7, "maxTurns": 60},
    {"scenario": "ffa-02", "turnTicks": 60, "maxTurns": 5},
]


def state_hash(transition):
    (only,) = {info["stateHash"] for info in transition["infos"].values()}
    return only


def test_the_defaults_give_the_pinned_start(call):
    created = call("create")
    assert created["possibleAgents"] == created["agents"] == ["p0", "p1"]
    assert created["rewards"] == {"p0": 0, "p1": 0}
    assert created["terminations"] == created["truncations"] == {"p0": False, "p1": False}
    pinned = "767c0d582f8edb0847610f943db85d125e9857ef433dd9a4a67b1505a49170a6"
    assert created["infos"]["p1"] == {"stateHash": pinned, "winners": [], "outcome": None}


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_every_observation_and_hash_is_that_of_the_reference(call, settings):
    rng = random.Random(str(settings))
    env_id = call("create", **settings)["id"]
    for seed in (0, 2**32 - 1, rng.getrandbits(32)):
        fight, transition, acted = Fight(seed=seed, **settings), call("reset", id=env_id, seed=seed), None
        while True:
            assert all(list(transition[name]) == (acted or transition["agents"]) for name in DICTIONARIES)
            assert transition["observations"] == {agent: fight.observation(agent) for agent in transition["infos"]}
            assert state_hash(transition) == fight.hash()
            if not (acted := transition["agents"]):
                break
            actions = {agent: rng.choice(ACTIONS + ACTIONS[5:8] * 6) for agent in acted}
            fight.step(actions)
            transition = call("step", id=env_id, actions=actions)
        assert len(fight.live()) < 2 or fight.turn == fight.max_turns


def test_real_messages_fit_the_served_schemas_and_false_ones_do_not(call):
    protocol = call("schema")
    assert protocol["version"] == 1
    assert protocol["scenarios"] == [
        {"id": name, "mode": name.partition("-")[0], "spawns": layout[0]} for name, layout in SCENARIOS.items()
    ]
    for schema in protocol["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)
    schemas = {name: jsonschema.Draft202012Validator(schema) for name, schema in protocol["schemas"].items()}
    rng = random.Random(1)
    for settings in SETTINGS:
        env_id, transitions = call.play(lambda _: rng.choice(ACTIONS[4:12]), **{"maxTurns": 15, **settings})
        schemas["Replay"].validate(call("replay", id=env_id)["replay"])
        transitions += call("batch", steps=[{"id": env_id, "reset": {}}])["results"]
        for transition in transitions:
            schemas["Transition"].validate(transition)
    observation = transitions[1]["observations"]["p0"]
    assert schemas["Observation"].is_valid(observation)
    assert all(schemas["Action"].is_valid(action) for action in ACTIONS)
    assert not schemas["Observation"].is_valid({**observation, "self": {**observation["self"], "phase": "asleep"}})
    assert not schemas["Transition"].is_valid({**transitions[1], "rewards": {"p0": "1"}})
    assert not schemas["Action"].is_valid({"move": "hold"})


def ending(transition, agent):
    flags = transition["terminations"][agent], transition["truncations"][agent]
    return transition["rewards"][agent], *flags, transition["infos"][agent]["outcome"]


def test_endings_give_their_rewards_and_flags(call):
    *earlier, last = call.play()[1]
    assert all(ending(transition, "p0") == (0, False, False, None) for transition in earlier)
    assert (ending(last, "p0"), ending(last, "p1")) == ((1, True, False, "survivor"), (-1, True, False, "ko"))
    assert last["infos"]["p1"]["winners"] == ["p0"]

    last = call.play(lambda _: FLEE)[1][-1]
    assert ending(last, "p0") == ending(last, "p1") == (-1, True, False, "ring_out")
    assert last["infos"]["p0"]["winners"] == []

    last = call.play(maxTurns=2)[1][-1]
    assert ending(last, "p0") == ending(last, "p1") == (0, False, True, "cap")
    assert last["infos"]["p1"]["winners"] == ["p0"]


def test_a_fighter_that_is_out_gets_one_last_observation_and_never_acts_again(call):
    env_id = call("create", scenario="ffa-01")["id"]
    rest = dict.fromkeys(["p0", "p2", "p3"], IDLE)
    while "p1" in (transition := call("step", id=env_id, actions={**rest, "p1": FLEE}))["agents"]:
        pass
    assert transition["agents"] == list(rest)
    assert transition["observations"]["p1"]["self"]["out"] == "ring_out"
    assert (ending(transition, "p1"), ending(transition, "p0")[0]) == ((-1, True, False, "ring_out"), 0)
    assert call.refusal("step", id=env_id, actions={**rest, "p1": IDLE})[1].startswith("actions.p1: this agent does")
    assert list(call("step", id=env_id, actions=rest)["observations"]) == list(rest)


BAD_ACTIONS = [
    ({"p0": IDLE}, "actions.p1: missing"),
    ({"p0": IDLE, "p1": None}, "actions.p1: missing"),
    ({**BOTH_IDLE, "p2": IDLE}, "actions.p2: this agent does not act"),
    ({**BOTH_IDLE, "me": IDLE}, "actions.me: no agent"),
    ({"p0": IDLE, "p1": {"move": "jump", "skill": "none"}}, "actions.p1.move: 'jump' is not one of hold, toward"),
    ({"p0": IDLE, "p1": {"move": "hold"}}, "actions.p1.skill: missing"),
    ({"p0": {"move": 1, "skill": "none"}, "p1": IDLE}, "actions.p0.move: invalid type"),
    ({"p0": IDLE, "p1": {**IDLE, "power": 9}}, "actions.p1: unknown field 'power'"),
    ({"p0": 5, "p1": IDLE}, "actions.p0: invalid type"),
    ([IDLE, IDLE], "actions: invalid type"),
    (None, "actions: missing"),
]


def test_a_bad_action_refuses_the_whole_step_or_batch_by_agent_and_field(call):
    first, second = call("create")["id"], call("create")["id"]
    for actions, start in BAD_ACTIONS:
        status, message = call.refusal("step", id=second, actions=actions)
        assert (status, message[: len(start)]) == (400, start)
        steps = [{"id": first, "actions": BOTH_IDLE}, {"id": second, "actions": actions}]
        assert call.refusal("batch", steps=steps) == (400, f"steps[1]: {message}")
    fight = Fight()
    fight.step(BOTH_IDLE)
    assert [state_hash(call("step", id=it, actions=BOTH_IDLE)) for it in (first, second)] == [fight.hash()] * 2


def test_bad_settings_are_refused_by_name(call):
    for name, values in {
        "seed": [-1, 2**32, 1.5, "1"],
        "botSeed": [2**32],
        "maxTurns": [0, 10_001],
        "turnTicks": [0, 61],
        "scenario": ["duel-03", 1],
        "record": ["yes"],
        "max_turns": [5],
    }.items():
        for value in values:
            status, message = call.refusal("create", **{name: value})
            assert status == 400 and name in message
    assert call.refusal("create", scenario="ffa-01", singleAgent=True)[0] == 400
    typed = call("create", scenario=" Duel-02 ", seed=9.0, maxTurns=10_000, turnTicks=60, botSeed=None)
    assert state_hash(typed) == Fight("duel-02", 9, maxTurns=10_000, turnTicks=60).hash()


def test_an_ended_episode_or_a_wrong_turn_is_a_conflict_before_the_actions_are_read(call):
    env_id = call("create", maxTurns=2)["id"]
    call("step", id=env_id, actions=BOTH_IDLE, expectTurn=0)
    retry = call.refusal("step", id=env_id, actions=BOTH_IDLE, expectTurn=0)
    assert retry == (409, "expectTurn: the environment is at turn 1, not 0")
    assert call("step", id=env_id, actions=BOTH_IDLE, expectTurn=1)["agents"] == []
    for actions in (BOTH_IDLE, {}, {"p0": "nonsense"}):
        assert call.refusal("step", id=env_id, actions=actions)[0] == 409
    assert call("reset", id=env_id)["agents"] == ["p0", "p1"]


def test_a_reset_falls_back_on_the_values_of_the_creation(call):
    created = call("create", scenario="ffa-02", seed=5, maxTurns=9)
    env_id = created["id"]
    switched = call("reset", id=env_id, scenario="ffa-01", seed=6, botSeed=7)
    assert state_hash(switched) == Fight("ffa-01", 6, 7, maxTurns=9).hash()
    status, message = call.refusal("reset", id=env_id, scenario="ffa-03")
    assert status == 400 and "8 spawns" in message
    assert call("reset", id=env_id) == {name: created[name] for name in ("agents", *DICTIONARIES)}


def test_a_single_agent_is_alone_in_its_messages(call):
    env_id, transitions = call.play(singleAgent=True)
    assert transitions[0]["possibleAgents"] == ["p0"]
    assert all(turn["actions"] == {"p0": STRIKE} for turn in call("replay", id=env_id)["replay"]["turns"])
    call("reset", id=env_id)
    assert call.refusal("step", id=env_id, actions=BOTH_IDLE)[0] == 400


def test_a_batch_gives_what_single_calls_give_in_its_own_order(call):
    together, apart = ([call("create", seed=seed)["id"] for seed in (3, 1, 2)] for _ in range(2))
    actions = {"p0": STRIKE, "p1": SHOVE}
    steps = [{"id": it, "actions": actions} for it in together[:2]] + [{"id": together[2], "reset": {"seed": 8}}]
    singles = [call("step", id=it, actions=actions) for it in apart[:2]] + [call("reset", id=apart[2], seed=8)]
    assert call("batch", steps=steps)["results"] == [{"id": it, **s} for it, s in zip(together, singles, strict=True)]
    assert call("batch", steps=[]) == {"results": []}


def test_a_batch_that_fails_anywhere_advances_nothing(call):
    stepped, reset, closed, ended = call("create")["id"], call.play(maxTurns=1)[0], call.play()[0], call.play()[0]
    call("close", id=closed)
    good = [{"id": stepped, "actions": BOTH_IDLE}, {"id": reset, "reset": {}}]
    for last, status in [
        (good[0], 400),
        ({"id": closed, "actions": BOTH_IDLE}, 404),
        ({"id": "nonsense", "actions": BOTH_IDLE}, 404),
        ({"id": ended, "actions": BOTH_IDLE}, 409),
        ({"id": ended, "actions": BOTH_IDLE, "reset": {}}, 400),
        ({"actions": BOTH_IDLE}, 400),
        ("step", 400),
    ]:
        assert call.refusal("batch", steps=[*good, last])[0] == status
    assert (call.turn(stepped), call.turn(reset)) == (0, 1)


def test_a_replay_is_the_current_episode(call):
    env_id, transitions = call.play(seed=4, botSeed=9, maxTurns=3, turnTicks=30)
    settings = {"scenario": "duel-01", "seed": 4, "botSeed": 9, "maxTurns": 3, "turnTicks": 30, "singleAgent": False}
    turns = [{"actions": {"p0": STRIKE, "p1": SHOVE}, "stateHash": state_hash(it)} for it in transitions[1:]]
    replay = {"version": 1, **settings, "turns": turns}
    assert call("replay", id=env_id) == {"replay": replay, "stateHash": turns[-1]["stateHash"]}
    call("reset", id=env_id)
    assert call("replay", id=env_id) == {"replay": {**replay, "turns": []}, "stateHash": state_hash(transitions[0])}


def test_an_environment_that_does_not_record_has_no_replay_and_no_match(call):
    env_id, _ = call.play(record=False)
    assert call.refusal("replay", id=env_id)[0] == 409
    status, message = call.refusal("io", id=env_id)
    assert status == 404 and "record: false" in message


def test_a_closed_environment_is_gone(call):
    env_id = call("create")["id"]
    assert call("close", id=env_id) == {"ok": True}
    for op in ("close", "reset", "step", "replay", "io"):
        status, message = call.refusal(op, id=env_id)
        assert status == 404 and f"'{env_id}'" in message
