import pytest

from policy import variables
from policy.errors import InvalidInputError


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Hello {{name}}, and {{ name }}.", "Hello Ann, and Ann."),
        ("Hello, {{empty}}. Welcome {{empty}} back!", "Hello. Welcome back!"),
        ("{{empty}}, hello.", "hello."),
        ("{name} {{other}} {{ }} {0} }{ , ok", "{name} {{other}} {{ }} {0} }{ , ok"),
        ("{{tricky}}", "{{name}} \\1"),
    ],
)
def test_only_a_known_name_in_double_braces_is_replaced_and_only_once(text, said):
    assert variables.spoken(text, {"name": "Ann", "empty": "", "tricky": "{{name}} \\1"}) == said


@pytest.mark.parametrize(
    "given",
    [
        ["name"],
        ["1st=Ann"],
        ["a=1", "a=2"],
        [f"a={'x' * 201}"],
        ["a=\0"],
        [f"v{n}=" for n in range(31)],
    ],
)
def test_a_variable_that_cannot_be_used_is_refused(given):
    with pytest.raises(InvalidInputError):
        variables.assigned(given)
