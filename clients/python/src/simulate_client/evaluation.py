"""Plays a policy through an evaluation session."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from tqdm.auto import tqdm

from .batches import raise_first_failure
from .calls import Action, MatchCalls, Options, SessionCalls
from .plans import Json, Plan, operation

Policy: TypeAlias = Callable[[Any], Any]
"""Takes a state and returns an action or, when `batched`, takes a list of states and returns one action for each."""
Opponent: TypeAlias = str | Policy

# The match went on without this action, as when its clock ran out.
OVERTAKEN = ("ply_mismatch", "game_over", "not_your_turn")


class EvaluationCalls:
    @operation
    def evaluate(
        self,
        /,
        policy: Policy,
        game: str,
        opponent: Opponent | Sequence[Opponent] = "bot:random",
        matches: int = 100,
        *,
        config: Options | None = None,
        name: str = "policy",
        batched: bool = False,
        parallel: int = 256,
        progress: bool = True,
        resume: str | None = None,
        **options: Json,
    ) -> Plan[Json]:
        """Plays a session to its end, and returns it with its `report`, in which the policy is the first agent.

        Args:
            policy: Chooses an action, given a match's state.
            opponent: A bot's name or another policy, or a list of them for a larger poker table.
            name: The policy's name in the report. Other policies are `opponent 1` and so on.
            batched: Each policy takes a list of states, and returns an action for each.
            parallel: The most matches in play at once.
            progress: Shows a bar on standard error.
            resume: The id of an unfinished session that was begun with the same arguments.
            options: Other fields of a session, such as `seed`, `opening_plies`, `stop` and `on_illegal`.
                Without `on_illegal`, an illegal action raises `IllegalAction`.
        """
        if parallel < 1:
            raise ValueError(f"parallel must be at least 1, not {parallel}")
        agents, policies = _seat(name, policy, opponent)
        if resume is None:
            session = yield from SessionCalls.create_session(self, game, agents, matches, config, **options)
        else:
            session = yield from SessionCalls.session(self, resume, report=False)
            if (session["game"], session["agents"]) != (game.strip().lower(), agents):
                raise ValueError(f"{resume} is {session['game']} between {session['agents']}, not {game}, {agents}")
        player = _Player(self, policies, batched, retries_illegal=session.get("on_illegal") is not None)
        with tqdm(total=session["matches"], initial=session["finished"], unit="match", disable=not progress) as bar:
            try:
                yield from player.play(session, parallel, bar.update)
            except (Exception, KeyboardInterrupt) as error:
                error.add_note(f"To go on with this session, pass resume={session['id']!r}.")
                raise
        return (yield from SessionCalls.session(self, session["id"]))


def _seat(name: str, policy: Policy, opponent: Opponent | Sequence[Opponent]) -> tuple[list[str], dict[str, Policy]]:
    agents, policies = [name], {name: policy}
    for number, other in enumerate([opponent] if isinstance(opponent, str) or callable(opponent) else opponent, 1):
        if callable(other):
            agents.append(f"opponent {number}")
            policies[agents[-1]] = other
        elif other.startswith("bot:"):
            agents.append(f"{other}#{number}" if other in agents else other)
        else:
            raise ValueError(f"an opponent is a policy or a bot's name, such as 'bot:random', not {other!r}")
    return agents, policies


class _Player:
    def __init__(self, client: object, policies: Mapping[str, Policy], batched: bool, retries_illegal: bool) -> None:
        self.client = client
        self.policies = policies
        self.batched = batched
        self.forgiven = (*OVERTAKEN, "illegal_action") if retries_illegal else OVERTAKEN

    def play(self, session: Json, parallel: int, count_finished: Callable[[int], object]) -> Plan[None]:
        states = yield from self._read(session.get("active", []))
        more = True
        while states or more:
            # Refilling by halves keeps batches large, without a second request for every move.
            if more and len(states) <= parallel // 2:
                wanted = parallel - len(states)
                started = (yield from SessionCalls.next(self.client, session["id"], wanted))["matches"]
                states, more = states + started, len(started) == wanted
            active = [state for state in states if state["status"] == "active"]
            count_finished(len(states) - len(active))
            states = yield from self._move(active)

    def _move(self, states: list[Json]) -> Plan[list[Json]]:
        operations = []
        for agent, policy in self.policies.items():
            own = [state for state in states if state["current_agent"] == agent]
            for state, action in zip(own, self._choose(policy, own), strict=True):
                operations.append({"op": "act", "id": state["id"], "action": action, "expect_ply": state["ply"]})
        results = (yield from MatchCalls.batch(self.client, operations, check=False))["results"]
        failed = [result for result in results if not result["ok"]]
        raise_first_failure({"results": [result for result in failed if result["error"]["code"] not in self.forgiven]})
        read_again = yield from self._read([result["id"] for result in failed])
        return [result["state"] for result in results if result["ok"]] + read_again

    def _choose(self, policy: Policy, states: list[Json]) -> list[Action]:
        actions = list(policy(states)) if self.batched and states else [policy(state) for state in states]
        if len(actions) != len(states):
            raise ValueError(f"a batched policy was given {len(states)} states, and returned {len(actions)} actions")
        return actions

    def _read(self, match_ids: list[str]) -> Plan[list[Json]]:
        reply = yield from MatchCalls.batch(self.client, [{"op": "get", "id": match_id} for match_id in match_ids])
        return [result["state"] for result in reply["results"]]
