import pytest

from policy.capacity import Full, Limits, Sessions, Usage, why_full

MB = 2**20
LIMITS = Limits(sessions=100, local_sessions=2, cpu_share=0.7)
QUIET = Usage(cores=2, per_session=0.12, by_others=0.1, free_bytes=8000 * MB)


def taken(usage, limits=LIMITS, *, together=False):
    """How many sessions a worker takes, and why it takes no more."""
    count = 0
    while not (full := why_full(Sessions(count, count * together), usage, limits)):
        count += 1
    return count, full


def test_an_idle_worker_takes_a_call_whatever_else_is_going_on():
    assert taken(Usage(cores=0.5, per_session=1, by_others=0.5, free_bytes=0)) == (1, Full.MEMORY)


@pytest.mark.parametrize(
    ("change", "count"),
    [({}, 9), ({"per_session": 0.24}, 4), ({"cores": 4}, 21), ({"cores": 1}, 4), ({"by_others": 0.7}, 4)],
)
def test_how_many_calls_fit_follows_their_cost_the_cores_and_the_other_work(change, count):
    assert taken(QUIET._replace(**change)) == (count, Full.CPU)


def test_fewer_calls_are_taken_in_a_burst_than_one_after_another():
    assert taken(QUIET, together=True) == (5, Full.CPU)


def test_other_work_that_takes_every_core_leaves_room_for_a_few_calls():
    assert taken(QUIET._replace(by_others=2)) == (4, Full.CPU)


def test_memory_is_set_aside_for_calls_that_are_still_joining():
    assert taken(QUIET._replace(free_bytes=700 * MB), together=True) == (3, Full.MEMORY)


@pytest.mark.parametrize(("usage", "cpu_share"), [(QUIET, 0.7), (QUIET._replace(by_others=2), None)])
def test_the_number_of_sessions_is_a_ceiling(usage, cpu_share):
    assert taken(usage, Limits(6, 2, cpu_share)) == (6, Full.SESSIONS)
