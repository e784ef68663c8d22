"""Setting a line up at the command line, against a real registrar and the carriers' stand-ins."""

import inspect
import json

import pytest
from pydantic import BaseModel

from knowledge import lines
from policy.errors import InvalidInputError
from tests.rig.carriers import Telnyx, Tunnel, Twilio
from tests.rig.registrar import Registrar
from voice_agent.cli import line_output, line_settings
from voice_agent.cli.line_ways import read_password
from voice_agent.runtime import addresses

NUMBER = "+12025550100"


async def stored(home, database):
    [line] = await lines.of_all_accounts(database)
    return line.options, line.opened(addresses.vault(home.settings)).password


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("written", ["grün #1", "grün #1\r\n", "\n grün #1 \n\n"])
def test_a_password_file_is_read_as_editors_save_it(tmp_path, encoding, written):
    (file := tmp_path / "password").write_bytes(written.encode(encoding))

    assert read_password(file) == "grün #1"


@pytest.mark.parametrize(
    ("written", "said"), [("\n", "empty"), ("ann\nhunter2\n", "2 lines"), (None, "not exist")]
)
def test_a_file_without_exactly_one_password_is_refused_and_not_repeated(tmp_path, written, said):
    file = tmp_path / ("password" if written else "hunter2")
    if written:
        file.write_text(written)

    with pytest.raises(InvalidInputError, match=said) as refusal:
        read_password(file)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.slow
async def test_a_wrong_password_is_stored_with_a_warning_and_the_right_one_replaces_it(
    home, database, tmp_path
):
    (file := tmp_path / "password").write_text("hunter2\n")
    async with Registrar(tmp_path / "registrar") as registrar:
        at = registrar.registration("agent")
        address = f"sip:agent@{at.host}:{at.port}"
        ran = await home.run("line", "add", NUMBER, "--register", address, "--password-file", file)
        assert (ran.status, (await stored(home, database))[1]) == (0, "hunter2")
        assert "password" in ran.err.partition("Warning: The line is saved")[2]
        assert "hunter2" not in ran.out + ran.err
        checks = json.loads((await home.run("line", "check", NUMBER, "--json")).out)["checks"]
        assert {one["part"] for one in checks if one["state"] == "failed"} == {
            "models",
            "registrar",
            "gateway",
        }

        saved = await home.json("line", "set", NUMBER, "--register", address, stdin=f"{registrar.password}\n")
        assert (saved["warnings"], saved["state"]["status"]) == ([], "no_gateway")
    shown = (await home.run("line", "show")).out
    assert address in shown
    assert "No gateway is running" in shown

    assert "nothing was given" in await home.fails("line", "set", NUMBER, "--proxy", "127.0.0.1:9")
    assert (await stored(home, database))[0].registration.proxy is None
    await home.json("line", "set", NUMBER, "--local")
    assert await stored(home, database) == (lines.Options(), "")


@pytest.mark.slow
async def test_each_end_of_a_carriers_line_gives_the_number_back_there(home, database, tmp_path):
    async with Tunnel(tmp_path) as tunnel, Twilio(tunnel) as twilio, Telnyx(tunnel) as telnyx:
        home.variables |= {name: url for name, url in (twilio.env | telnyx.env).items() if "API_URL" in name}
        add = ("line", "add", NUMBER, "--public-url", tunnel.url, "--carrier")
        at_twilio = (*add, "twilio", "--carrier-account", twilio.account)
        assert "does not have the number" in await home.fails(
            *at_twilio, "--consent", "off", stdin=twilio.secret
        )
        twilio.add_number(NUMBER)
        telnyx.add_number(NUMBER)
        assert "does not accept" in await home.fails(*at_twilio, "--consent", "off", stdin="0" * 32)
        assert await lines.of_all_accounts(database) == []

        await home.json(*at_twilio, stdin=twilio.secret)
        moved = await home.json(*add, "telnyx", stdin=telnyx.secret)
        assert "Twilio no longer sends" in " ".join(moved["remarks"])
        options, secret = await stored(home, database)
        assert (options.carrier.name, options.carrier.account, secret) == ("telnyx", None, telnyx.secret)
        assert "Telnyx no longer sends" in (await home.run("line", "remove", NUMBER)).out

        await home.json("account", "add", "bakery")
        await home.json(*at_twilio, "--user", "bakery", stdin=twilio.secret)
        assert "Twilio no longer sends" in (await home.run("account", "delete", "bakery", "--yes")).out


@pytest.mark.slow
async def test_the_operator_assigns_lists_and_takes_back_a_number(home, agent):
    await home.json("account", "add", "bakery")
    await home.json("line", "assign", NUMBER, "--user", "bakery")

    [listed] = await home.json("line", "numbers")
    assert (listed["number"], listed["account"], listed["has_line"]) == (NUMBER, "bakery", False)
    assert "line unassign" in await home.fails("line", "add", NUMBER, "--consent", "off")
    await home.json("line", "add", NUMBER, "--user", "bakery")
    assert "--yes" in await home.fails("line", "unassign", NUMBER)
    await home.json("line", "unassign", NUMBER, "--yes")
    assert await home.json("line", "numbers") == []


async def test_line_show_has_the_settings_that_other_commands_set_and_no_secret(home):
    await home.json("line", "add", NUMBER, "--webhook", "http://127.0.0.1:9/hunter2")
    await home.json("service", "add", "Check-up")
    await home.json("urgency", "set", "--usual-words")

    shown = " ".join((await home.run("line", "show", NUMBER)).out.split())

    for part in ("Webhook 127.0.0.1", "Check-up (30 min", "The usual urgent words yes", "Open always"):
        assert part in shown
    assert "hunter2" not in shown + json.dumps(await home.json("line", "show", NUMBER))


def test_no_option_of_a_line_is_forgotten_by_line_show():
    source = inspect.getsource(line_output) + inspect.getsource(line_settings)
    nested = [type(value) for _, value in lines.Options() if isinstance(value, BaseModel)]
    names = {name for model in (lines.Options, *nested) for name in model.model_fields}

    # These are shown as `ordered_transfer_lists`.
    assert {name for name in names if f".{name}" not in source} == {
        "transfer_lists",
        "transfer_order",
    }
