"""Setting a line up in one sitting."""

import os
import pty
import subprocess

import pytest

from tests.rig.notifications import mail_server
from voice_agent.runtime import loopback
from voice_agent.services.setup import templates

PRICES = "# Prices\n\nA haircut costs 25 pounds.\n"


@pytest.fixture
def home(home):
    """With no embedder to start."""
    home.variables["OPENAI_BASE_URL"] = f"http://127.0.0.1:{loopback.free_port()}/v1"
    return home


@pytest.fixture
async def account(home):
    return "--user", (await home.json("account", "add", f"Owner {os.urandom(4).hex()}"))["id"]


def number():
    return f"+1202{2_000_000 + int.from_bytes(os.urandom(4)) % 7_000_000}"


async def options_of(home, account):
    [line] = await home.json("line", "list", *account)
    return line["options"]


async def test_one_command_sets_up_a_front_desk_and_a_second_run_doubles_nothing(home, account):
    (home.folder / "prices.md").write_text(PRICES)
    async with mail_server() as mail:
        given = [
            "init",
            *account,
            "--number",
            number(),
            "--name",
            "Oak {Street} Salon",
            "--hours",
            "Tue-Sat 9-18",
        ]
        given += ["--service", "Haircut", "--minutes", "45", "--document", "prices.md"]
        given += ["--send-to", "owner@example.com", "--mail-server", f"127.0.0.1:{mail.port}"]
        await home.json(*given)
        before = await options_of(home, account)
        await home.json(*given)
        await home.json("init", *account)

    assert await options_of(home, account) == before
    assert (before["consent"], before["owner_name"]) == ("ask", "Oak {Street} Salon")
    assert "front desk of Oak {Street} Salon" in before["persona"]
    assert [(one["name"], one["minutes"]) for one in before["booking"]["services"]] == [("Haircut", 45)]
    assert [one["audience"] for one in await home.json("document", "list", *account)] == ["anyone"]
    assert (len(await home.json("notify", "list", *account)), len(mail.mails)) == (1, 2)


@pytest.mark.parametrize("template", templates())
async def test_each_template_leaves_the_owners_own_persona_and_consent_mode(home, account, template):
    await home.json("line", "add", number(), *account, "--consent", "notice", "--persona", "Mine.")

    await home.json("init", *account, "--template", template, "--name", "Sam")

    options = await options_of(home, account)
    assert (options["persona"], options["consent"], options["owner_name"]) == ("Mine.", "notice", "Sam")
    assert bool(options["transfer_lists"]) is (template == "call_screener")
    assert bool(options["booking"]["services"]) is (template == "front_desk")
    assert bool(options["hours"]["weekly"]) is (template != "call_screener")


async def test_another_template_or_name_replaces_what_the_earlier_one_set(home, account):
    async def after(*given):
        await home.json("init", *account, *given)
        options = await options_of(home, account)
        return list(options["transfer_lists"]), options["screening"]["withheld"], options["urgency"]["kinds"]

    await after("--number", number(), "--template", "call-screener", "--name", "Sam")

    assert await after("--name", "Sam Lee") == (["Sam Lee"], "message", [])
    assert await after("--template", "front-desk") == ([], "answer", ["failed_transfer"])


async def test_a_wrong_answer_names_its_cause_and_saves_nothing(home, account):
    given = ("init", *account, "--number", number())

    assert "--name" in await home.fails(*given)
    assert "front-desk" in await home.fails(*given, "--name", "Sam", "--template", "butler")
    assert "whenever" in await home.fails(*given, "--name", "Sam", "--hours", "whenever")
    assert "opening hours" in await home.fails(*given, "--name", "Sam", "--hours", "none", "--service", "Cut")
    assert await home.json("line", "list", *account) == []


async def test_an_address_that_no_test_reaches_is_not_kept(home, account):
    nowhere = ("--send-to", "owner@example.com", "--mail-server", f"127.0.0.1:{loopback.free_port()}")

    assert "did not reach" in await home.fails(
        "init", *account, "--number", number(), "--name", "Sam", *nowhere
    )
    assert await home.json("notify", "list", *account) == []


async def test_at_a_terminal_it_asks_and_asks_again_after_a_mistake(home, account):
    (home.folder / "my prices.md").write_text(PRICES)
    answers = ["", "Oak Salon", "whenever", "Mon-Fri 9-5pm", "Europe/Berlin", "Haircut", "soon", "20"]
    answers += ["missing.pdf", "'my prices.md'", "", "", "n"]
    keyboard, terminal = pty.openpty()
    os.write(keyboard, "".join(f"{answer}\n" for answer in answers).encode())

    ran = subprocess.run(
        [home.program, "init", *account, "--number", number()],
        stdin=terminal,
        capture_output=True,
        text=True,
        cwd=home.folder,
        env=os.environ | home.variables,
        timeout=120,
    )
    os.close(keyboard)
    os.close(terminal)

    assert ran.returncode == 0, ran.stderr
    options = await options_of(home, account)
    assert (options["hours"]["time_zone"], options["booking"]["services"][0]["minutes"]) == (
        "Europe/Berlin",
        20,
    )
    assert "missing.pdf" in ran.stderr
    assert len(await home.json("document", "list", *account)) == 1
