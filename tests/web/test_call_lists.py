import base64

from knowledge import contacts, lines
from tests.rig.phone import ANN, unused_number
from voice_agent.runtime import addresses


async def test_a_list_is_made_of_contacts_and_a_file_and_then_paused_and_cancelled(console):
    async with console.scope() as scope:
        sealed = addresses.vault(console.settings).seal("{}")
        await lines.put(scope, console.agent.id, unused_number(), lines.Options(), sealed)
        await contacts.create(scope, "Joe Baker", [ANN], "plumber")
    file = {"name": "people.csv", "content": base64.b64encode(b"Name,Phone\n=Bob,2025550144\n").decode()}
    asked = {"to": ["Joe Baker"], "file": file, "objective": "Greet {{name}}.", "paused": True}

    [found] = (await console.ask("GET", "/contacts/find", said="the plumber"))["items"]
    made = await console.ask("POST", f"/agents/{console.agent.id}/call-lists", asked)
    states, path = [made["state"]], f"/call-lists/{made['id']}"
    for action in ("resume", "pause", "cancel"):
        await console.ask("POST", f"{path}/{action}")
        states.append((await console.ask("GET", path))["state"])

    assert (found["name"], found["matched_by"]) == ("Joe Baker", "note")
    assert [(row["name"], row["number"]) for row in made["rows"]] == [
        ("Joe Baker", ANN),
        ("=Bob", "+12025550144"),
    ]
    assert states == ["paused", "running", "paused", "cancelled"]
