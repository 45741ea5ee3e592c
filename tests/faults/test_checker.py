"""The checker itself, on made-up histories."""

import pytest

from faults.rig.checker import Request, Step, check


def request(number, steps, lengths=None, statuses=(200,), at=(0, 100)):
    steps = [Step(*step) for step in steps]
    return Request(number, steps, sent_at=at[0], statuses=list(statuses), lengths=lengths, answered_at=at[1])


def kinds(requests, **histories):
    return {violation.kind for violation in check(requests, histories)}


BOTH = [("a", 1), ("b", 2)]


@pytest.mark.parametrize(
    ("statuses", "lengths", "a", "b", "expected"),
    [
        ([200], [1, 1], [1], [2], set()),
        ([503], None, [], [], set()),
        ([504], None, [], [], set()),
        ([504], None, [1], [2], set()),
        ([None, 503], None, [1], [2], set()),
        ([200], [1, 1], [], [], {"lost"}),
        ([200], [1, 1], [1], [], {"lost", "half applied"}),
        ([None], None, [], [2], {"half applied"}),
        ([None, 200], [1, 1], [1, 1], [2, 2], {"doubled"}),
        ([504], None, [1, 1], [2], {"doubled"}),
        ([503, 503], None, [1], [2], {"applied after 503"}),
        ([], None, [1], [2], {"applied after 503"}),
        ([200], [1, 1], [1, 9], [2], {"invented"}),
        ([200], [1, 1], [1, 2], [2], {"invented"}),
        ([200], [2, 1], [1], [2], {"misreported"}),
        ([200], [0, 1], [1], [2], {"misreported"}),
        ([503], None, None, [], {"unreadable"}),
    ],
)
def test_one_request_is_judged_by_what_it_was_told(statuses, lengths, a, b, expected):
    assert kinds([request(0, BOTH, lengths, statuses)], a=a, b=b) == expected


def test_an_error_that_no_fault_excuses_is_reported():
    failed = request(0, BOTH, statuses=[500])
    failed.error = "500"
    assert kinds([failed], a=[], b=[]) == {"bad reply"}


def test_batches_must_come_in_one_order_on_every_match():
    unanswered = [request(0, BOTH, statuses=[None]), request(1, [("a", 3), ("b", 4)], statuses=[None])]
    assert kinds(unanswered, a=[3, 1], b=[4, 2]) == set()
    assert kinds(unanswered, a=[1, 3], b=[4, 2]) == {"interleaved"}


def test_no_move_may_come_between_two_of_one_batch():
    requests = [request(0, [("a", 1), ("a", 2)], [1, 3]), request(1, [("a", 3)], [2])]
    assert kinds(requests, a=[1, 3, 2]) == {"interleaved"}


@pytest.mark.parametrize(
    ("seen", "expected"), [([0, 0], set()), ([1, 1], set()), ([1, 0], {"interleaved"}), ([2, 1], {"misreported"})]
)
def test_a_read_sees_all_of_a_batch_or_none(seen, expected):
    requests = [request(0, BOTH, [1, 1]), request(1, [("a", None), ("b", None)], seen)]
    assert kinds(requests, a=[1], b=[2]) == expected


def test_two_batches_may_not_each_miss_the_others_move():
    requests = [request(0, [("a", None), ("b", 1)], [0, 1]), request(1, [("b", None), ("a", 2)], [0, 1])]
    assert kinds(requests, a=[2], b=[1]) == {"interleaved"}


@pytest.mark.parametrize(("read_at", "expected"), [((1.5, 4), set()), ((3, 4), {"stale"})])
def test_a_read_sees_what_was_acknowledged_before_it_was_sent(read_at, expected):
    requests = [request(0, [("a", 1)], [1], at=(1, 2)), request(1, [("a", None)], [0], at=read_at)]
    assert kinds(requests, a=[1]) == expected
