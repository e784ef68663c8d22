import pytest

from policy.excerpts import masked


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Incorrect key sk-proj-****abcd given", "Incorrect key [hidden] given"),
        ("use ghp_abcdefghijkl or AKIAABCDEFGHIJKLMNOP", "use [hidden] or [hidden]"),
        ("Authorization: Bearer abcdefghij", "Authorization: Bearer [hidden]"),
        ("postgres://me:p@ss@db/x?sslpassword=abc&a=1", "postgres://[hidden]@db/x?sslpassword=[hidden]"),
        ('{"api_key": "two words"}', '{"api_key": [hidden]}'),
        ("The password for the wifi is swordfish", "The password for the wifi is [hidden]"),
        ("My PIN is 4, 8, 1, 5 I think", "My PIN is [hidden] I think"),
        ("it is 9f86d081884c7d659a2feaa0c55ad015", "it is [hidden]"),
        ("-----BEGIN RSA PRIVATE KEY-----\nabc\ndef", "[hidden]"),
    ],
)
def test_what_looks_like_a_credential_is_masked(text, shown):
    assert masked(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "Ring +12025550143 on 2026-03-01 about flight BA2490, or write to ann@example.com.",
        "The secret is patience, and the key is under the mat.",
        "Donaudampfschifffahrtsgesellschaft, a risk-assessment of Asian markets",
    ],
)
def test_ordinary_words_are_left_alone(text):
    assert masked(text) == text
