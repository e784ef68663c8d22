import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest

from voice_agent.tools.mcp.connection import HIDDEN, Connection, scrubbed

SECRET = "s3cr/et+k\u00e9y ~?>&Zq81xT"


@pytest.mark.parametrize(
    "encode",
    [
        quote,
        quote_plus,
        html.escape,
        lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
        lambda text: text.encode().hex(),
        lambda text: text.encode().hex().upper(),
        lambda text: base64.b64encode(text.encode()).decode(),
    ],
)
def test_a_credential_is_hidden_in_the_usual_encodings(encode):
    assert scrubbed(f"It was {encode(SECRET)}.", [SECRET]) == f"It was {HIDDEN}."


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize("before", ["me:", "anne:", "ann:"])
def test_a_credential_is_hidden_wherever_it_begins_in_a_longer_base64_text(encode, before):
    text = encode(f"{before}{SECRET}, and more".encode()).decode()

    left = scrubbed(text, [SECRET]).replace(HIDDEN, "")

    assert len(text) - len(left) >= len(SECRET.encode()) * 4 // 3 - 1


def test_the_password_in_a_basic_header_is_hidden_once_a_server_has_decoded_it():
    header = f"Basic {base64.b64encode(b'ann:tangerine').decode()}"
    connection = Connection(transport="http", url="http://127.0.0.1:9/mcp", headers={"Authorization": header})

    assert scrubbed("ann gave tangerine", connection.credentials()) == f"ann gave {HIDDEN}"
