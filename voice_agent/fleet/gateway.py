"""`comm.gateway`: a text to the owner's chat, a webhook or Telegram."""

import json
from uuid import uuid4

import aiohttp

from knowledge import notices, text
from knowledge.database import Database
from knowledge.fleet import origins
from knowledge.fleet.origins import Origin
from policy.errors import InvalidInputError, UnavailableError
from voice_agent.fleet.role_config import RoleConfig
from voice_agent.runtime import webhooks
from voice_agent.runtime.settings import checked_url

# Each channel's parameters and secrets.
NEEDS = {"chat": (), "webhook": ("WEBHOOK_URL", "WEBHOOK_SECRET"), "telegram": ("TELEGRAM_BOT_TOKEN",)}
_CHARACTERS = 20_000
_TELEGRAM_URL = "https://api.telegram.org"
# Telegram takes 4,096 UTF-16 units in a message, and a character may be two.
_TELEGRAM_CHARACTERS = 2048


def check(channel: str, config: RoleConfig) -> None:
    if channel not in NEEDS:
        raise InvalidInputError("There is no such channel.", f"Choose from: {', '.join(NEEDS)}.")
    for name in NEEDS[channel]:
        config.required(name)
    if channel == "webhook":
        _url("WEBHOOK_URL", config.required("WEBHOOK_URL"))
        try:
            webhooks.signing_key(config.required("WEBHOOK_SECRET"))
        except ValueError:
            raise InvalidInputError("WEBHOOK_SECRET is not Base64 after whsec_.", "Copy it again.") from None
    elif channel == "telegram":
        _telegram_url(config)


async def send_text(
    database: Database, config: RoleConfig, origin: Origin, channel: str, recipient: str, message: str
) -> None:
    check(channel, config)
    if not (message := text.bounded(message, "text", _CHARACTERS)):
        raise InvalidInputError("The text is empty.")
    agent = config.agent
    async with database.account(agent.account_id) as scope:
        await origins.refuse_without_consent(scope, origin)
        if channel == "chat":
            # A withdrawal of consent finds its notices by this kind.
            kind = "role_speech" if origin.speech else "role_message"
            await notices.post(scope, kind, uuid4().hex, f"{agent.name}: {message}", origin.call_id)
    try:
        if channel == "telegram":
            await _to_telegram(config, recipient, message)
        elif channel == "webhook":
            call_id = origin.call_id and str(origin.call_id)
            data = {"agent": agent.name, "recipient": recipient, "text": message, "call_id": call_id}
            await webhooks.post(
                config.required("WEBHOOK_URL"),
                [webhooks.signing_key(config.required("WEBHOOK_SECRET"))],
                f"text_{uuid4().hex}",
                json.dumps({"type": "agent.text", "data": data}).encode(),
            )
    except (aiohttp.ClientError, TimeoutError) as error:
        # Not its text, which has the address, and so Telegram's token.
        raise UnavailableError(f"The {channel} server cannot be reached ({type(error).__name__}).") from None


async def _to_telegram(config: RoleConfig, chat_id: str, message: str) -> None:
    url = f"{_telegram_url(config)}/bot{config.required('TELEGRAM_BOT_TOKEN')}/sendMessage"
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(15), trust_env=True) as http:
        for start in range(0, len(message), _TELEGRAM_CHARACTERS):
            # With no parse_mode, a caller's words are never taken for markup.
            body = {"chat_id": chat_id, "text": message[start : start + _TELEGRAM_CHARACTERS]}
            async with http.post(url, json=body, allow_redirects=False) as answer:
                if answer.status != 200:
                    raise UnavailableError(
                        f"Telegram answered {answer.status}.",
                        "Check TELEGRAM_BOT_TOKEN, and that the recipient has written to the bot.",
                    )


def _telegram_url(config: RoleConfig) -> str:
    return _url("TELEGRAM_API_URL", config.variable("TELEGRAM_API_URL") or _TELEGRAM_URL)


def _url(name: str, value: str) -> str:
    try:
        return checked_url(value, ("http", "https"), "https://example.com/path")
    except ValueError as error:
        raise InvalidInputError(f"{name} is wrong: {error}.") from None
