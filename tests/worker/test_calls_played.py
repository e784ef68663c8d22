"""A call test in a real room. tests/worker/simulated/test_calls_played.py has the details."""

from tests.rig.owner import SAMPLE_RATE, SPEECH
from tests.rig.phone import phone_of
from tests.rig.scenarios import passes, written
from voice_agent.runtime import audio


async def test_a_caller_on_a_noisy_line_speaks_over_the_agent_and_cuts_it_off(site, tmp_path):
    audio.write_wav(tmp_path / "stop.wav", SPEECH, SAMPLE_RATE)
    script = """
        as: caller
        line: {consent: notice}
        noise: {level: -40}
        steps:
          - say: Tell me all.
            expect: {contains: word}
          - audio: stop.wav
            over: 1
            expect: {interrupts: true, contains: At five}
    """
    async with phone_of(site.home) as phone:
        phone.models.replies.extend(["A word. " * 40, "At five."])
        phone.models.transcripts.append("Stop, when do you close?")
        await passes(phone, written(tmp_path, script))
