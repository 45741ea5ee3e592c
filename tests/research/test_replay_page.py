"""The replay page, in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from research.callers import IDLE


@pytest.fixture
def player(page, keyed):
    """The page, which starts paused for someone who wants no motion."""
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{keyed.url}/replay")
    return page


def open_file(page, text, name="fight.json"):
    page.set_input_files("#file", {"name": name, "mimeType": "application/json", "buffer": text.encode()})


def expect_to_show(page, observation):
    expect(page.locator("#tick")).to_have_text(f"{observation['tick']:,}")
    expect(page.locator(".ring")).to_have_attribute("r", str(observation["radius"]))
    fighters = [observation["self"], *observation["others"]]
    expect(page.locator(".hp")).to_have_text([f"{fighter['hp']} HP" for fighter in fighters])
    for seat, fighter in enumerate(fighters):
        place = re.compile(rf"translate\({fighter['x']} {-fighter['y']}\)")
        expect(page.locator(f".fighter.seat{seat}")).to_have_attribute("transform", place)


def test_a_file_shows_the_positions_hp_and_ring_of_each_turn(player, local):
    env_id, transitions = local.play(scenario="ffa-02")
    seen = [transition["observations"].get("p0") for transition in transitions]
    open_file(player, "\ufeff" + json.dumps(local("replay", id=env_id), indent=2))
    expect(player.locator("#verdict")).to_contain_text(f"Verified: {len(seen) - 1} turns")
    for observation in seen[:4]:
        expect_to_show(player, observation)
        player.get_by_label("Next turn").click()
    player.get_by_label("Previous turn").click()
    expect_to_show(player, seen[3])


def test_a_long_replay_plays_to_its_end_as_the_ring_shrinks(player, local):
    env_id, transitions = local.play(lambda _: IDLE, scenario="duel-02", turnTicks=5, maxTurns=1000)
    replay = json.dumps(local("replay", id=env_id)["replay"])
    assert len(replay) > 65_536
    open_file(player, replay)
    player.get_by_label("Speed").select_option("16")
    player.get_by_label("Position").fill("2500")
    player.get_by_role("button", name="Play").click()
    expect(player.locator("#ending")).to_have_text("Result: nobody survived")
    expect_to_show(player, transitions[-1]["observations"]["p0"])


def test_a_published_match_plays_for_anyone_and_names_stay_text(page, keyed, alice):
    name = '<img src=x onerror="alert(1)">'
    env_id, transitions = alice.play(seed=77, maxTurns=2, singleAgent=True)
    alice("publish", name=name, ids=[env_id])
    page.goto(f"{keyed.url}/replay")
    expect(page.locator("summary b").first).to_have_text(name)
    page.get_by_role("link", name="duel-01, seed 77").click()
    expect(page.locator("#ending")).to_contain_text("capped")
    expect(page.locator("#fighters .name")).to_have_text(["p0", "p1 (bot)"])
    expect_to_show(page, transitions[-1]["observations"]["p0"])
    expect(page.locator("img")).to_have_count(0)


def test_what_cannot_be_trusted_or_played_is_said(player, browser_watch, local, alice):
    saved = local("replay", id=local.play()[0])
    saved["replay"]["turns"][3]["actions"]["p1"] = IDLE
    open_file(player, json.dumps(saved), "<b>forged.json")
    expect(player.locator("#verdict")).to_contain_text("Turn 3 differs")
    expect(player.locator("h1")).to_have_text("<b>forged.json")

    browser_watch.allow("400")
    browser_watch.allow("401")
    open_file(player, "{")
    expect(player.get_by_role("alert")).to_contain_text("not JSON")
    open_file(player, json.dumps({**saved["replay"], "scenario": "<i>moon"}))
    expect(player.get_by_role("alert")).to_contain_text("'<i>moon' is not one of")
    player.goto(f"{player.url}?match={alice('create')['id']}")
    expect(player.get_by_role("alert")).to_contain_text("no published match")


def test_frames_skip_ticks_of_a_long_episode_but_keep_each_turn_s_last(keyed, local):
    env_id, _ = local.play(lambda _: IDLE, maxTurns=601, turnTicks=59)
    frames = keyed.api.call("POST", "/api/research/frames", local("replay", id=env_id))["frames"]
    assert [frame["tick"] for frame in frames] == [t for t in range(601 * 59 + 1) if t % 3 == 0 or t % 59 == 0]
