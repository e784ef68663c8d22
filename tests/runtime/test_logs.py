import io
import logging

from voice_agent.runtime.logs import WithoutSpeech


def test_a_librarys_record_keeps_its_place_and_its_literal_words_and_loses_all_else():
    class Everything(logging.Formatter):
        def format(self, record):
            return f"{super().format(record)} {vars(record)}"

    handler = logging.StreamHandler(output := io.StringIO())
    handler.setFormatter(Everything())
    handler.addFilter(WithoutSpeech())
    library, ours = logging.Logger("livekit.agents"), logging.Logger("voice_agent.tools")
    for logger in (library, ours):
        logger.addHandler(handler)
    said = "".join(["marma", "lade"])

    library.debug(f"heard {said}")
    library.warning(f"no audio for {said}")
    library.warning("no audio for %s", said, extra={"lk.pii.text": said})
    try:
        raise ValueError(said)
    except ValueError:
        library.exception("a tool failed")
        ours.exception("The tool %s failed", "get_time")

    assert said not in output.getvalue()
    assert "no audio for %s at test_logs.py:" in output.getvalue()
    assert "The tool get_time failed (ValueError at test_logs.py:" in output.getvalue()
