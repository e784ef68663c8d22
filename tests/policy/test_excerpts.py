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
        ("My password is correct horse battery staple. Keep it.", "My password is [hidden]. Keep it."),
        ("passphrase: blue lamp river", "passphrase: [hidden]"),
        ("The wifi password's open sesame", "The wifi password's [hidden]"),
        ("I changed the password to red fox", "I changed the password to [hidden]"),
        ("Swordfish is my password.", "[hidden] is my password."),
        ("The password is S, W, O, R, D", "The password is [hidden]"),
        ("My PIN is four eight one five", "My PIN is [hidden]"),
        ("Das Kennwort für das WLAN lautet grüner Hund", "Das Kennwort für das WLAN lautet [hidden]"),
        ("Mi contraseña del banco es gato azul", "Mi contraseña del banco es [hidden]"),
        ("Le mot de passe, c'est chat noir", "Le mot de passe, c'est [hidden]"),
        ("La password è gatto nero", "La password è [hidden]"),
        ("A senha é gato preto", "A senha é [hidden]"),
        ("Mijn wachtwoord is zwarte kat", "Mijn wachtwoord is [hidden]"),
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
        "I forgot my password again. What is my password? The rolling pin is in the drawer.",
        "Send the password to Ann, and tell her that this is my password manager.",
        "Donaudampfschifffahrtsgesellschaft, a risk-assessment of Asian markets",
    ],
)
def test_ordinary_words_are_left_alone(text):
    assert masked(text) == text
