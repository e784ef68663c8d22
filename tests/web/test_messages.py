"""A message is worded once, for the command line and the console. `ui/src/kit/messages.ts` has the rule."""

import ast
import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from knowledge import approvals, notices
from tests.rig.console import press_in_sidebar
from tests.rig.past import talked

ROOT = Path(__file__).parents[2]
# What these say is shown only by a command.
COMMAND_LINE = re.compile(
    r"voice_agent/(cli|client|devstack|scenarios|testing|models/local|fleet/(folder_sync|manifest)"
    r"|services/(autostart|backups|doctor|key_checks|lines\.py))"
)


def messages():
    for package in ("voice_agent", "telephony", "knowledge", "policy"):
        for path in (ROOT / package).rglob("*.py"):
            if "node_modules" in path.parts or COMMAND_LINE.match(name := str(path.relative_to(ROOT))):
                continue
            nodes = list(ast.walk(ast.parse(path.read_text())))
            skipped = {node.value for node in nodes if isinstance(node, ast.Expr)}
            skipped |= {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
            for node in set(nodes) - skipped:
                if isinstance(node, ast.JoinedStr):
                    yield (
                        name,
                        "".join(
                            part.value if isinstance(part, ast.Constant) else "X" for part in node.values
                        ),
                    )
                elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                    yield name, node.value


def test_no_message_that_can_reach_the_console_names_an_option_in_place_of_its_field():
    bare = [
        (name, text)
        for name, text in messages()
        if " " in text
        and "operator" not in text
        and re.search(r"(?<![\w-])--[a-z]", re.sub(r" \(--[a-z][^()]*\)|`voice-agent [^`]*`", "", text))
    ]

    assert bare == []


def test_no_message_reads_wrongly_once_its_command_has_become_a_page():
    """As in "Go to Memories on that one" or "Go to Keys again"."""
    wrong = r"`voice-agent (?!reindex)[^`]*`( again| on that one| goes on| sends it)"

    assert [(name, text) for name, text in messages() if re.search(wrong, text)] == []


async def test_a_request_that_does_not_fit_names_its_field_in_words_and_no_pattern(console):
    body = {"name": "desk", "headers": [{"name": "X Key", "value": "1"}]}

    assert (await console.fails("POST", "/mcp-servers", body))["message"] == (
        "The field “headers, number 1, name” is empty, or has a character that it cannot have."
    )


@pytest.mark.slow
async def test_messages_name_fields_and_pages_and_an_approvals_notice_leads_to_its_buttons(console):
    shown = {
        "It waits. See `voice-agent approval list`.": "It waits. See Operations › Approvals.",  # noqa: RUF001
        "Give it an address (--trunk-address). See `voice-agent line add --help`.": "Give it an address.",
        "Allow it with `voice-agent line set --premium`.": "Allow it under Calls › Lines.",  # noqa: RUF001
        "The operator runs `voice-agent mcp add time`.": "The operator runs voice-agent mcp add time.",
    }
    async with console.scope() as scope:
        session = await talked(scope, console.agent)
        approval = await approvals.request(scope, session, "desk/send", "{}", 3600)
        for kind, text in zip(("approval", "one", "two", "three"), shown, strict=True):
            await notices.post(scope, kind, "subject", text, session)

    async with console.page(f"/calls/conversations/{session}") as page:
        await expect(page.get_by_role("button", name="Approve")).to_be_visible()

        await page.goto("/calls/contacts")
        await page.get_by_role("button", name="Import").first.click()
        card = {"name": "people.csv", "mimeType": "text/csv", "buffer": b"name,phone\nAnn,030 1234567\n"}
        await page.get_by_role("dialog").locator("input[type=file]").set_input_files(card)
        await expect(page.get_by_role("dialog")).to_contain_text("Give the country, or write it like")

        await page.goto("/calls/lines")
        await press_in_sidebar(page, "Notices")
        for text in shown.values():
            await expect(page.get_by_text(text, exact=True)).to_be_visible()
        await page.get_by_role("listitem").filter(has_text="It waits.").get_by_role("link").click()
        await expect(page.get_by_role("button", name="Menu", expanded=True)).to_have_count(0)
        await page.get_by_role("button", name="Approve").click()
        await expect(page.get_by_text("Nothing is waiting")).to_be_visible()

    [decided] = (await console.ask("GET", "/approvals", pending_only="false"))["items"]
    assert (decided["id"], decided["status"]) == (str(approval), "approved")
