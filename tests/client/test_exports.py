"""Exports and positions come whole, however many requests they take."""

import pytest

import simulate_client as sc


def test_a_session_too_large_for_one_export_is_the_same_file(connect, lab):
    client = connect(lab.serve("--max-export-matches", "3").url)
    session_id = client.create_session("chess", ["bot:random", "bot:greedy"], 10, {"max_plies": 8}, seed=1)["id"]
    assert client.export_session(session_id) == ""
    client.next(session_id, 4)
    with pytest.raises(sc.BatchTooLarge):
        client.export_session(session_id)
    client.next(session_id, 6)
    ids = [result["id"] for result in client.results(session_id)]
    files = [client.export(match_id, "pgn") for match_id in ids]
    assert client.export_session(session_id) == "".join(files)
    assert "bot:greedy" in str(client.estimates(session_id))

    client.delete(ids[0])
    with pytest.warns(UserWarning, match="1 matches"):
        assert client.export_session(session_id) == "".join(files[1:])


def test_positions_are_read_to_the_last(client):
    match_id = client.create("poker", {"hands": 1000, "reset_stacks": True}, seed=1)["id"]
    plies = client.rollout(match_id, seed=1)["state"]["ply"]
    assert plies > 2500
    assert [position["ply"] for position in client.positions(match_id)] == list(range(plies + 1))
