import re

import pytest

from policy import call_rules, intake, variables
from policy.errors import InvalidInputError

LABELS = ["Is it booked?", "Öffnungszeit", "¿Está abierto?", "Heure d'arrivée", "営業時間", "party size"]


@pytest.mark.parametrize("label", LABELS)
def test_a_label_names_a_result_an_intake_field_and_a_variable(label):
    assert call_rules.result_field(f"{label}:yes_no").name == label
    assert intake.IntakeField(**intake.declared(f"{label}:yes_no")).name == label
    assert variables.filled(f"({{{{ {label} }}}})", variables.assigned([f"{label}=9"])) == "(9)"


def test_each_result_has_an_argument_that_any_provider_takes_and_the_model_is_told_its_label():
    labels = [*LABELS, "Is it booked", "Is_it_booked_2", "定休日", "x" * 80, "x" * 79]
    named = call_rules.by_argument(call_rules.result_field(f"{one}:time") for one in labels)
    assert [field.name for field in named.values()] == labels
    for argument, field in named.items():
        assert re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", argument)
        assert field.name in (argument, field.schema(argument)["description"][: len(field.name)])


@pytest.mark.parametrize("label", ["", "=1+1", "a\nb", "x" * 81])
def test_what_is_no_label_is_refused(label):
    with pytest.raises(InvalidInputError):
        call_rules.result_field(f"{label}:text")
    with pytest.raises(InvalidInputError):
        variables.checked({label: "9"})
