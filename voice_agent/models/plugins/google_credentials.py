"""Google's two kinds of credential: an API key for Gemini, and a service account for Google Cloud."""

import base64
import json
import os
from contextlib import suppress
from pathlib import Path

from policy.errors import InvalidInputError

# The stored key that speech uses before `google`, so that an account can have both kinds.
CLOUD_KEY = "google-cloud"
STORE_ACCOUNT = f"Store a service account: `base64 -w0 account.json | voice-agent key set {CLOUD_KEY}`."
_FIELDS = ("project_id", "client_email", "private_key")
_MACHINE_NAME = Path("/sys/class/dmi/id/product_name")


def service_account(key: str) -> dict[str, str] | None:
    """None for an API key. An account's file is stored as base64, since a key is one word."""
    try:
        given = json.loads(base64.b64decode(key, validate=True))
    except ValueError:
        # The base64 of `{"` and of `{` with white space after it.
        if not key.startswith(("{", "ey", "ew")):
            return None
        given = None
    if not (isinstance(given, dict) and all(isinstance(given.get(name), str) for name in _FIELDS)):
        raise InvalidInputError("The key for Google is not a whole service account's file.", STORE_ACCOUNT)
    # The file's other fields are addresses, and a key that came through the API may not choose one.
    return {name: given[name] for name in _FIELDS} | {"token_uri": "https://oauth2.googleapis.com/token"}


def machine_has_default() -> bool:
    """Found without a request. Google's library would ask the metadata address, and block while it waits."""
    gcloud = Path(os.getenv("CLOUDSDK_CONFIG") or Path.home() / ".config" / "gcloud")
    if os.getenv("GOOGLE_APPLICATION_CREDENTIALS"):
        return True
    with suppress(OSError):
        if (gcloud / "application_default_credentials.json").is_file():
            return True
    if os.getenv("NO_GCE_CHECK") == "true":
        return False
    with suppress(OSError):
        if _MACHINE_NAME.read_text().startswith("Google"):
            return True
    # Cloud Run.
    return "K_SERVICE" in os.environ
