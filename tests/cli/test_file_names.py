import pytest


@pytest.mark.parametrize("command", ["contact import", "mcp import", "document add", "agent apply"])
async def test_a_name_that_begins_with_a_tilde_is_a_file_like_any_other(home, agent, command):
    # Office keeps such a file beside each that is open, and `*.csv` takes it in.
    assert "~$list.csv" in await home.fails(*command.split(), "~$list.csv")
