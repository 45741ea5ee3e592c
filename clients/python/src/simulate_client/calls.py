"""The operations of `/v1` on matches and sessions. Arguments and replies have the API's own names and shapes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import SupportsIndex, TypeAlias

from .batches import raise_first_failure, send_batch
from .peeks import send_peek
from .plans import Json, Plan, Request, fetch, given, operation, path, post

Action: TypeAlias = str | SupportsIndex
View: TypeAlias = str | int
Options: TypeAlias = Mapping[str, Json]

MAX_NEXT = 1000
MAX_RESULTS_PAGE = 10_000


def _actions(actions: Iterable[Action], name: str) -> list[Action]:
    if isinstance(actions, str):
        raise TypeError(f"{name} must be a list of actions, such as [{actions!r}]")
    return list(actions)


class CatalogueCalls:
    @operation
    def health(self) -> Plan[Json]:
        """Returns once the server can reach every match, so it also waits for one that is starting."""
        return fetch(Request("GET", "/health"))

    @operation
    def games(self) -> Plan[list[Json]]:
        """Each game's rules, actions and options."""
        games: list[Json] = (yield Request("GET", "/v1/games")).json()["games"]
        return games

    @operation
    def game(self, name: str) -> Plan[Json]:
        return fetch(Request("GET", path("v1", "games", name)))

    @operation
    def bots(self) -> Plan[dict[str, list[Json]]]:
        """The built-in bots, by game."""
        bots: dict[str, list[Json]] = (yield Request("GET", "/v1/bots")).json()["bots"]
        return bots


class MatchCalls:
    @operation
    def create(
        self,
        game: str,
        config: Options | None = None,
        *,
        seed: int | None = None,
        agents: Sequence[str] | None = None,
        view: View | None = None,
        on_illegal: Options | None = None,
        move_timeout_ms: int | None = None,
    ) -> Plan[Json]:
        """Creates a match, and returns its state."""
        fields = given(game=game, config=config, seed=seed, agents=agents, view=view)
        return fetch(post("/v1/matches", fields | given(on_illegal=on_illegal, move_timeout_ms=move_timeout_ms)))

    @operation
    def get(self, match_id: str, *, view: View | None = None, history: bool = False) -> Plan[Json]:
        """The match's state."""
        return fetch(Request("GET", path("v1", "matches", match_id, view=view, history=history)))

    @operation
    def act(
        self,
        match_id: str,
        action: Action | None = None,
        *,
        actions: Iterable[Action] | None = None,
        expect_ply: int | None = None,
        player: int | None = None,
        agent: str | None = None,
        view: View | None = None,
    ) -> Plan[Json]:
        """Plays one action, or all or none of several. Returns `state`, `rewards`, `applied` and `bot_actions`."""
        several = None if actions is None else _actions(actions, "actions")
        fields = given(action=action, actions=several, expect_ply=expect_ply, player=player, agent=agent, view=view)
        return fetch(post(path("v1", "matches", match_id, "actions"), fields))

    @operation
    def rollout(
        self, match_id: str, *, steps: int | None = None, seed: int | None = None, view: View | None = None
    ) -> Plan[Json]:
        """Plays random moves. Returns `state`, `rewards`, `actions` and `truncated`."""
        return fetch(post(path("v1", "matches", match_id, "rollout"), given(steps=steps, seed=seed, view=view)))

    @operation
    def forfeit(
        self,
        match_id: str,
        *,
        reason: str | None = None,
        expect_ply: int | None = None,
        player: int | None = None,
        agent: str | None = None,
        view: View | None = None,
    ) -> Plan[Json]:
        """The seat to act loses or, in poker, folds. Returns `state`, `rewards` and `bot_actions`."""
        fields = given(reason=reason, expect_ply=expect_ply, player=player, agent=agent, view=view)
        return fetch(post(path("v1", "matches", match_id, "forfeit"), fields))

    @operation
    def fork(
        self,
        match_id: str,
        *,
        resample: Options | None = None,
        reshuffle_seed: int | None = None,
        view: View | None = None,
    ) -> Plan[Json]:
        """Copies a match, and returns the copy's state."""
        fields = given(resample=resample, reshuffle_seed=reshuffle_seed, view=view)
        return fetch(post(path("v1", "matches", match_id, "fork"), fields))

    @operation
    def peek(
        self,
        match_id: str,
        lines: Iterable[Iterable[Action]] = ((),),
        *,
        playouts: int = 0,
        seed: int | None = None,
        resample: Options | None = None,
        view: View | None = None,
    ) -> Plan[Json]:
        """Looks ahead. Returns `lines`, each with `state`, `mean_returns`, `playouts` and `moves`, and `truncated`."""
        fields = given(playouts=playouts, seed=seed, resample=resample, view=view)
        listed = [_actions(line, "each line") for line in lines]
        return send_peek(path("v1", "matches", match_id, "peek"), listed, fields)

    @operation
    def delete(self, match_id: str) -> Plan[None]:
        yield Request("DELETE", path("v1", "matches", match_id))

    @operation
    def batch(
        self,
        operations: Iterable[Options],
        *,
        atomic: bool = False,
        observation: bool = True,
        legal_actions: bool = True,
        check: bool = True,
    ) -> Plan[Json]:
        """Runs any number of operations in order, and returns `results` and `summary`.

        Unless it is `atomic`, a list that passes the server's limits is sent in several requests, and its labels
        still work. With `check`, the first failure is raised once all have run, and has the whole `reply`.
        """
        reply = yield from send_batch(operations, atomic, observation=observation, legal_actions=legal_actions)
        if check:
            raise_first_failure(reply)
        return reply


class SessionCalls:
    @operation
    def create_session(
        self, /, game: str, agents: Sequence[str], matches: int, config: Options | None = None, **options: Json
    ) -> Plan[Json]:
        """Schedules matches. `options` are the API's other fields, such as `seed`, `opening_plies` and `stop`."""
        return fetch(post("/v1/sessions", given(game=game, agents=agents, matches=matches, config=config, **options)))

    @operation
    def next(self, session_id: str, count: int = 1, *, view: View | None = None) -> Plan[Json]:
        """Starts `count` matches, or as many as are left. Returns their states as `matches`, and the `session`."""
        target = path("v1", "sessions", session_id, "next")
        started: list[Json] = []
        while True:
            reply = (yield post(target, given(count=min(count - len(started), MAX_NEXT), view=view))).json()
            started += reply["matches"]
            none_left = not reply["matches"] or reply["session"]["started"] == reply["session"]["matches"]
            if none_left or len(started) >= count:
                return {**reply, "matches": started}

    @operation
    def session(self, session_id: str, *, report: bool = True) -> Plan[Json]:
        """The session's progress, its unfinished matches as `active`, and its `report`."""
        return fetch(Request("GET", path("v1", "sessions", session_id, report=report)))

    @operation
    def results(self, session_id: str) -> Plan[list[Json]]:
        """The outcome of every finished match, in the order of the schedule."""
        # A match that finishes between two pages shifts the later ones, so a result can come twice.
        by_index: dict[int, Json] = {}
        offset = 0
        while True:
            target = path("v1", "sessions", session_id, "results", offset=offset, limit=MAX_RESULTS_PAGE)
            page = (yield Request("GET", target)).json()
            by_index |= {result["index"]: result for result in page["results"]}
            offset += MAX_RESULTS_PAGE
            if offset >= page["total"]:
                return [by_index[index] for index in sorted(by_index)]

    @operation
    def delete_session(self, session_id: str) -> Plan[None]:
        yield Request("DELETE", path("v1", "sessions", session_id))
