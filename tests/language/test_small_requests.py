import pytest

from voice_agent.language.small_requests import Kind, Request, read


@pytest.mark.parametrize(
    ("said", "request_"),
    [
        ("Okay, what's the time, please?", Request(Kind.TIME)),
        ("What time is it in New York right now?", Request(Kind.TIME, "new york")),
        ("What\u2019s today's date?", Request(Kind.DATE)),
        ("Thanks a lot!", Request(Kind.THANKS)),
        ("Thank you, bye-bye.", Request(Kind.GOODBYE)),
        ("Sorry, can you repeat that?", Request(Kind.REPEAT)),
        ("Remember that my bike is red.", Request(Kind.REMEMBER, "My bike is red.")),
        ("What time is it when the shop opens?", None),
        ("What time is my train?", None),
        ("No, thanks.", None),
        ("Thanks, and who is my dentist?", None),
        ("How do you say goodbye?", None),
        ("Remember that we went to Rome?", None),
    ],
)
def test_a_request_is_read_only_if_it_is_all_that_was_said(said, request_):
    assert read(said) == request_
