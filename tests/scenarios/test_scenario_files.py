import codecs

import pytest

from policy.errors import InvalidInputError
from tests.rig.fleet import EXAMPLES
from tests.rig.home import UsedHome
from tests.rig.scenarios import written
from voice_agent.client.steps import Press, Say, Type
from voice_agent.scenarios import discovery, parser
from voice_agent.scenarios.scenario import Mode

CALL = """as: caller
from: +12025550143
line:
  consent: off
steps:
  - press: 007#
  - say: yes
    expect:
      not_contains: [Zoë, 10:30]
expect:
  end_reason: hung_up
"""


@pytest.fixture
def settings(tmp_path):
    return UsedHome(tmp_path).settings


def test_values_stay_as_they_were_typed_and_the_mode_decides_how_words_are_sent(tmp_path, settings):
    path = written(tmp_path, CALL)
    scenario = parser.read(path, settings)

    assert [step.action for step in scenario.steps] == [Press("007#"), Type("yes")]
    assert [one.value for one in scenario.steps[1].expected.words.not_contains] == ["Zoë", "10:30"]
    assert (scenario.calling.caller, scenario.calling.options["consent"].value) == ("+12025550143", "off")
    assert parser.read(path, settings, Mode.AUDIO).steps[1].action == Say("yes")


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CALL.replace("\n", "\r\n").encode(),
        CALL.encode("utf-16"),
        CALL.encode("cp1252"),
        CALL.replace("as: caller", "As: CALLER")
        .replace("not_c", "Not C")
        .replace("hung_up", "Hung-up")
        .encode(),
    ],
    ids=["bom and crlf", "utf-16", "windows", "case"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, settings, saved):
    clean = parser.read(path := written(tmp_path, CALL), settings)
    path.write_bytes(saved)

    assert parser.read(path, settings) == clean


@pytest.mark.parametrize(
    ("text", "line", "told"),
    [
        ("", 1, "Give it `steps`"),
        ("name: x", 1, "has no steps"),
        ("stpes:\n- say: Hi", 1, "Did you mean steps?"),
        ("steps:\n- say: Hi\n  expect:\n    contain: x", 4, "Did you mean contains?"),
        ("steps:\n- say: Hi\n  contains: x", 3, "under `expect:`"),
        ("steps:\n- say: Hi\n- expect: {contains: x}", 3, "has no dash"),
        ("steps:\n- say: Hi\n  Say: Ho", 3, "given twice"),
        ("steps:\n- say: Hi\n  type: Ho", 2, "both say and type"),
        ("steps:\n- say: Hi\n  expect:\n    contains:", 4, "has no value"),
        ("steps:\n- say: Hi\n  expect: {no_tools: []}", 3, "checks nothing"),
        ("steps:\n- say: Hi\n  expect: {matches: '('}", 3, "not a regular expression"),
        ('steps:\n- say: Hi\n  expect: {not_matches: "\\bx"}', 3, "single quotes"),
        ("steps:\n- say: Hi\n  expect: {end_reason: idle}", 3, "scenario's own `expect`"),
        ("steps:\n- say: Hi\nexpect: {end_reason: hang_up}", 3, "Did you mean hung_up?"),
        ("steps:\n- say: Hi\nexpect: {consent: granted}", 3, "as: caller"),
        ("steps:\n- say: Hi\nexpect: {max_latency_ms: 2s}", 3, "digits alone"),
        ("steps:\n- press: 1", 2, "as: caller"),
        ("as: caller\nsteps:\n- press: *", 3, "Quote"),
        ("as: caller\nsteps:\n- press: #", 3, "in quotes"),
        ("as: caller\nsteps:\n- press: one", 3, "keys 0 to 9"),
        ("as: caller\nsteps:\n- audio: gone.wav", 3, "gone.wav"),
        ("as: caller\nfrom: Ann\nsteps:\n- say: Hi", 2, "country code"),
        ("greeting: {contains: Hello}", 1, "no greeting"),
        ("stand_ins:\n  x: {result: a, fails: b}\nsteps:\n- say: Hi", 2, "either"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_a_remedy(tmp_path, settings, text, line, told):
    path = written(tmp_path, text)
    with pytest.raises(InvalidInputError) as refused:
        parser.read(path, settings)

    assert str(refused.value).startswith(f"{path}:{line}: ")
    assert told in str(refused.value)


def test_a_folder_of_agents_yields_their_scenarios_and_not_their_manifests():
    assert [path.stem for path in discovery.files_in(EXAMPLES)] == [
        "consent-by-keypad",
        "stranger",
        "commands-only",
    ]
