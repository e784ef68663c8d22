"""Calls out, overlaps, noise and a model's goal, as a scenario file gives them."""

import numpy as np
import pytest

from policy.errors import InvalidInputError
from tests.rig.home import UsedHome
from tests.rig.models import tone
from tests.rig.scenarios import written
from voice_agent.client.noise import Kind, Noise
from voice_agent.client.steps import Press, Type
from voice_agent.runtime import audio
from voice_agent.scenarios import model_caller, parser

HI = "as: caller\nsteps: [say: Hi]\n"


def dbfs(samples):
    return 20 * np.log10(np.sqrt(np.mean(samples.astype(float) ** 2)) / 32768)


@pytest.mark.parametrize("kind", Kind)
def test_noise_has_its_level_and_is_the_same_for_the_same_seed(kind):
    first, again, other = (Noise(-35, kind, seed).samples(8000) for seed in (1, 1, 2))

    assert dbfs(first) == pytest.approx(-35, abs=0.1)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_file_of_noise_is_brought_to_the_level_and_a_silent_one_is_refused(tmp_path):
    path, settings = (
        written(tmp_path, HI + "noise: {file: cafe.wav, level: -50 dB}"),
        UsedHome(tmp_path).settings,
    )
    audio.write_wav(tmp_path / "cafe.wav", tone(1), 24000)
    assert dbfs(parser.read(path, settings).noise.samples(8000)) == pytest.approx(-50, abs=0.1)

    audio.write_wav(tmp_path / "cafe.wav", 0 * tone(1), 24000)
    with pytest.raises(InvalidInputError, match="silent"):
        parser.read(path, settings)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("as: callee\nsteps: [say: Hi]", "no objective"),
        ("as: callee\ncall: {objective: x, fields: [when]}\nsteps: [say: Hi]", "not a result field"),
        ("as: callee\nfrom: +12025550143", "Write `to`"),
        (HI + "pickup: busy", "as: callee"),
        (HI + "noise: {kind: pink}", "no level"),
        (HI + "noise: {level: 10}", "dBFS"),
        (HI + "noise: {level: -30, kind: pnk}", "Did you mean pink?"),
        ("steps: [say: Hi]\nnoise: {level: -30}", "text chat has no noise"),
        ("steps: [{say: Hi, over: 1}]", "in a room"),
        ("as: caller\nsteps: [{say: Hi, expect: {interrupts: true}}]", "with `over`"),
        (HI + "played_by_model: {goal: x}\nexpect: {contains: Bye}", "check what is stored"),
        (HI + "played_by_model: {facts: x}\nexpect: {message: x}", "no goal"),
        (HI + "expect: {no_message: false}", "checks nothing"),
        (HI + "expect: {booking: {servce: x}}", "Did you mean service?"),
        (HI + "variables: {1st: Ann}", "begins with a letter"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_a_remedy(tmp_path, text, told):
    path = written(tmp_path, text)
    with pytest.raises(InvalidInputError) as refused:
        parser.read(path, UsedHome(tmp_path).settings)

    assert str(refused.value).startswith(f"{path}:")
    assert told in str(refused.value)


@pytest.mark.parametrize(
    ("wrote", "does"),
    [
        ("PRESS 1", Press("1")),
        ("Press 12 34#.", Press("1234#")),
        ("[HANG UP]", None),
        ("Hang up.", None),
        ("Yes, that is right. HANG UP", Type("Yes, that is right.")),
        ('"Please do not hang up."', Type("Please do not hang up.")),
        ("Should I press 1?", Type("Should I press 1?")),
    ],
)
def test_a_models_turn_is_words_keys_or_a_hang_up(wrote, does):
    assert model_caller.read(wrote) == does
