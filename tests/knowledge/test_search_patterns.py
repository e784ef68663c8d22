import pytest

from knowledge import search_patterns

CASES = [
    ("Café Müller", "cafe muller", True),
    ("Cafe Muller", "MÜLLER café", True),
    ("José GÓMEZ", "gomez", True),
    ("Hauptstraße 5", "hauptstrasse", True),
    ("Hauptstrasse 5", "STRAßE", True),
    ("Łukasz Dvořák", "lukasz dvorak", True),
    ("Søren's sœur", "soren\u2019s soeur", True),
    ("Nguyễn", "nguyen", True),
    ("İpek Yıldız", "ipek yildiz", True),  # noqa: RUF001
    ("ΟΔΌΣ", "οδος", True),
    ("東京 100% (a_b) [c]\\", "東京 100% (a_b) [c]\\", True),
    ("anything", " ", True),
    ("Café Müller", "cafe miller", False),
    ("abc", "a.c", False),
    ("abc", "a%", False),
]


@pytest.mark.parametrize(("text", "typed", "found"), CASES)
def test_a_search_ignores_case_and_accents_and_takes_no_sign_for_syntax(text, typed, found):
    assert search_patterns.matches(text, typed) is found


async def test_postgres_reads_the_patterns_as_python_does(database, agent):
    async with database.account(agent.account_id) as scope:
        for text, typed, found in [*CASES, ("s", "ß" * 200, False)]:
            words = search_patterns.of_words(typed)
            assert (
                await scope.connection.fetchval("SELECT $1::text ~ ALL($2::text[])", text, words) is found
            ), text
