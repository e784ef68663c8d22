import json
from xml.etree import ElementTree

import pytest

from knowledge import chats, memories
from knowledge.learning import consolidation, reflection
from policy.errors import NotFoundError
from tests.rig.fleet import Fleet
from tests.rig.models import Calls, Rejects
from tests.rig.past import searched
from tests.rig.phone import ANN
from tests.rig.scenarios import counted, passes, played, written
from tests.rig.waiting import eventually
from voice_agent.scenarios import junit, matchers, report
from voice_agent.scenarios.results import Check, Result, Results, StepResult, Turn
from voice_agent.services.lines import Change, PhoneLines


async def test_a_write_is_validated_and_approved_and_then_does_not_happen(
    work, models, desk, desk_url, tmp_path
):
    await work.tools.add("desk", desk_url)
    await work.tools.deny("desk/flood")
    await work.tools.allow("place_call")
    await PhoneLines(work.database, work.settings, work.agent).save("+12025550100", Change({}))
    models.replies.extend([Calls("remember", {"text": "My dentist is Dr Patel."}), "I will remember."])
    models.replies.extend(
        [Calls("desk__write", {"text": 7}), Calls("desk__write", {"text": "Milk", "seconds": 2})]
    )
    models.replies.extend(
        [Calls("desk__echo", {"text": "x"}), Calls("desk__flood"), Calls("get_time"), "Written."]
    )
    models.replies.extend([Calls("place_call", {"to": ANN, "objective": "Ask."}), "Dialling."])
    path = written(
        tmp_path,
        """
        stand_ins:
          desk/write: {result: {line: 12}}
          desk/echo: {fails: The desk is shut.}
        steps:
          - say: Remember that my dentist is Dr Patel.
            expect:
              contains: dr patel
              tools: {name: remember, status: waiting}
              no_tools: remember
          - say: Yes
            expect:
              tools: {name: remember, arguments: {text: {matches: 'Patel\\.$'}}}
          - say: Write it down.
            expect:
              tools:
                - {name: desk/write, status: invalid}
                - {name: desk/write, arguments: {text: milk, seconds: 2.0}}
                - {name: desk/echo, status: failed}
                - {name: desk/flood, status: denied}
              no_tools: [remember, desk/flood, {name: desk/write, arguments: {text: Eggs}}]
              max_latency_ms: 600000
          - say: Ring Ann.
          - owner: approves
            expect: {tools: place_call, contains: Dialling}
        """,
    )
    async with work.runner(quiet_hours="off"):
        result = await passes(work, path)

    told = "\n".join(message.get("content") or "" for chat in models.chats for message in chat["messages"])
    assert all(part in told for part in ('{"line": 12}', "The tool failed: The desk is shut.", "M on "))
    assert desk.effects == []
    assert not any((await counted(work, "memories", "calls", "notices", "proposals")).values())
    assert await work.tools.approvals(pending_only=False) == []
    assert (await work.stored(result.session_id)).is_test


async def test_a_test_reads_memories_and_feeds_neither_recall_nor_history_nor_learning(
    work, models, tmp_path
):
    async def traces():
        async with work.scope() as scope:
            return [
                await scope.connection.fetchval("SELECT count(*) FROM passages WHERE session_id IS NOT NULL"),
                await scope.connection.fetchval("SELECT count(*) FROM evidence"),
                await scope.connection.fetchval("SELECT count(*) FROM runs WHERE kind = 'analysis'"),
                (await searched(scope)).records,
                await consolidation.waiting(scope, work.agent),
                await reflection.recent_turns(scope, work.agent),
                await scope.value("learning.has_news", work.agent.id),
            ]

    async with work.scope() as scope:
        await memories.add(scope, work.agent, "My dentist is Dr Patel.", limit=100)
    path = written(tmp_path, "steps:\n- say: Who is my dentist?\n- say: And who else?")
    async with work.runner():
        models.replies.extend(["Dr Patel.", Rejects("No.")])
        [broken] = await played(work, path)
        assert broken.status == "error"
        assert "Dr Patel" in json.dumps(models.chats[0])
        assert not any(await traces())
        async with work.scope() as scope:
            with pytest.raises(NotFoundError):
                await chats.find(scope, work.agent, "latest")

        models.replies.clear()
        models.replies.extend(["Dr Patel.", Rejects("No.")])
        real = await work.chat()
        await real.say("Who is my dentist?")
        await real.say("And who else?")
        await eventually(lambda: _all(traces()))


async def _all(found):
    return all(await found)


async def test_each_kind_of_check_can_fail_and_says_what_there_was_instead(work, models, tmp_path):
    models.replies.extend([Calls("get_time", {"time_zone": "Asia/Tokyo"}), "It is late."])
    models.replies.append(Calls("remember", {"text": "It is late."}))
    path = written(
        tmp_path,
        """
        steps:
          - say: What time is it?
            expect:
              contains: early
              not_contains: LATE
              matches: '\\d'
              not_matches: ^it
              tools: [{name: get_time, arguments: {time_zone: UTC}}, remember]
              no_tools: get_time
              max_latency_ms: 0.1
          - owner: declines
          - say: Remember that.
            expect: {tools: remember}
        expect:
          end_reason: agent_ended
        """,
    )
    async with work.runner():
        [result] = await played(work, path)

    assert [int(check.place.rpartition(":")[2]) for check in result.failures] == [
        4,
        5,
        6,
        7,
        8,
        8,
        9,
        10,
        11,
        13,
        15,
    ]
    for part in (
        'it was "It is late."',
        "Asia/Tokyo",
        "(called: get_time)",
        "it was waiting",
        "it was hung_up",
    ):
        assert part in report.of_one(result)


async def test_a_scenario_that_hangs_is_given_up_and_its_turn_is_cancelled(work, tmp_path):
    [result] = await played(work, written(tmp_path, "timeout_seconds: 2\nsteps:\n- say: Anyone?"))

    assert "timeout_seconds" in result.error
    async with work.scope() as scope:
        assert not await scope.connection.fetchval("SELECT count(*) FROM runs WHERE status = 'queued'")


async def test_a_roles_command_is_replaced_though_it_says_that_it_only_reads(work, models, tmp_path):
    fleet = Fleet(work.database, work.settings, work.agent.account_id, tmp_path, models)
    fleet.copy_examples()
    await fleet.apply()
    await fleet.tools("Researcher", "count_briefs")
    path = written(tmp_path, "agent: researcher\nsteps:\n- say: /count_briefs\n  expect: {matches: ^Done}")
    async with work.runner():
        await passes(work, path)
        await passes(work, fleet.root / "researcher")


async def test_the_exit_status_tells_a_failed_check_from_a_scenario_that_was_not_played(work, home, tmp_path):
    good = written(tmp_path, "steps:\n- say: Hi\n  expect: {contains: all right}")
    bad = written(tmp_path, "steps:\n- say: Hi\n  expect: {contains: all wrong}")
    typo = written(tmp_path, "steps:\n- say: Hi\nexpect: {no_tools: remembr}")
    command = ("test", "--no-start", "--user", work.agent.account_id, good)
    async with work.runner():
        passed = await home.run(*command)
        failed = await home.run(*command, bad)
        broken = await home.run(*command, bad, typo, "gone.yaml", "--json", "--junit", "out/report.xml")

    assert (passed.status, failed.status, broken.status) == (0, 1, 2)
    assert f'FAILED {bad}:3: expected the agent\'s speech to contain "all wrong"' in failed.out
    assert json.loads(broken.out)["counts"] == {"passed": 1, "failed": 1, "error": 2}
    assert "Did you mean remember?" in broken.out
    cases = ElementTree.parse(tmp_path / "out/report.xml").iter("testcase")
    assert [case[0].tag for case in cases] == ["error", "error", "system-out", "failure"]


def test_junit_holds_any_text():
    text = "]]> <a> & \"' \x00 \x1b[0m \uffff 😀"
    check = Check(place="a.yaml:1", expected=text, passed=False, found=text)
    step = StepResult(step=text, turns=[Turn(role="agent", text=text)], checks=[check])
    results = [Result(file=text, name=text, steps=[step]), Result(file="b", name="b", error=text)]

    case = ElementTree.fromstring(junit.xml(Results(scenarios=results))).find("*/testcase")
    assert case.get("name") == "]]> <a> & \"' \\x00 \\x1b[0m \\uffff 😀"


@pytest.mark.parametrize(
    ("wanted", "given", "fits"),
    [
        ("It\u2019s  ME", "it's me", True),
        ("7", "007", False),
        ("1", True, False),
        ("yes", True, True),
        ("many", 3, False),
        (["a"], ["a", "b"], False),
        ({"to": {"name": "Ann"}}, {"to": {"name": "ann", "id": 3}}, True),
        ({"to": "Ann"}, {}, False),
        ({"to": None}, {}, True),
    ],
)
def test_an_argument_is_compared_as_its_own_type(wanted, given, fits):
    assert matchers.fits(wanted, given) is fits
