"""An MCP server that writes its result as it goes, which the SDK's cannot. As a program it serves stdio."""

import json
import sys

# Far past every limit, yet a reader without one fails its test and not the machine.
ENDLESS = 80
_MEGABYTE = b"x" * 2**20
_RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "endless", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "say", "description": "Says it.", "inputSchema": {"type": "object"}}]},
}


def answer(message):
    """In parts."""
    head, method = {"jsonrpc": "2.0", "id": message["id"]}, message["method"]
    if method != "tools/call":
        unknown = {"error": {"code": -32601, "message": "No such method."}}
        return [json.dumps(head | ({"result": _RESULTS[method]} if method in _RESULTS else unknown)).encode()]
    whole = json.dumps(head | {"result": {"content": [{"type": "text", "text": "TEXT"}]}})
    before, after = whole.encode().split(b"TEXT")
    return [before, *[_MEGABYTE] * message["params"]["arguments"]["megabytes"], after]


if __name__ == "__main__":
    for line in sys.stdin:
        if "id" in (given := json.loads(line)):
            sys.stdout.buffer.writelines([*answer(given), b"\n"])
            sys.stdout.buffer.flush()
