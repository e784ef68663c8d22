"""What a server of OpenAI's API refuses: by the SDK's types, its stated limits and the strictest templates."""

import json
import re
from functools import cache

import jsonschema_rs
from openai.types import EmbeddingCreateParams
from openai.types.audio import SpeechCreateParams
from openai.types.audio.transcription_create_params import TranscriptionCreateParamsStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.realtime import RealtimeClientEventParam
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from pydantic import TypeAdapter

_TYPES = {
    "chat": CompletionCreateParamsStreaming,
    "responses": ResponseCreateParamsStreaming,
    "speech": SpeechCreateParams,
    "embeddings": EmbeddingCreateParams,
    "realtime": RealtimeClientEventParam,
}
_MOST_TOOLS = 128
_SPEECH_CHARACTERS = 4096
_SHORTEST_AUDIO_SECONDS = 0.1


class Refusal(Exception):
    """An error as OpenAI words it."""

    def __init__(self, message, status=400, code=None, kind="invalid_request_error", headers=None):
        self.status, self.headers = status, headers
        self.error = {"message": message, "type": kind, "param": None, "code": code}


@cache
def _validator(name):
    schema = TypeAdapter(_TYPES[name]).json_schema()
    for node in (schema, *schema.get("$defs", {}).values()):
        if "properties" in node:
            node["additionalProperties"] = False
    return jsonschema_rs.validator_for(schema)


def check_types(name, body):
    for error in _validator(name).iter_errors(body):
        raise Refusal(f"Invalid '{'.'.join(map(str, error.instance_path))}': {error.message[:500]}")


def check_chat(body):
    check_types("chat", body)
    _check_limits(body, [tool["function"] for tool in body.get("tools", ())])
    if not body["messages"]:
        raise Refusal("Invalid 'messages': empty array.", code="empty_array")
    _check_tool_results(body["messages"])
    _check_template(body["messages"])


def check_responses(body):
    check_types("responses", body)
    _check_limits(body, body.get("tools", ()))
    ids = {
        kind: [one["call_id"] for one in body["input"] if one.get("type") == kind]
        for kind in ("function_call", "function_call_output")
    }
    if ids["function_call"] != ids["function_call_output"]:
        raise Refusal("No tool output found for function call.")
    if any(one.get("type") == "reasoning" and not one.get("encrypted_content") for one in body["input"]):
        raise Refusal("Item not found. Items are not persisted when `store` is set to false.", 404)


def check_speech(body):
    check_types("speech", body)
    if not 0 < len(body["input"]) <= _SPEECH_CHARACTERS:
        raise Refusal(f"Invalid 'input': it must have 1 to {_SPEECH_CHARACTERS} characters.")


def check_transcription(form, seconds):
    if unknown := {name.partition("[")[0] for name in form} - set(
        TranscriptionCreateParamsStreaming.__annotations__
    ):
        raise Refusal(f"Unknown parameter: '{min(unknown)}'.", code="unknown_parameter")
    if not all(re.fullmatch("[a-z]{2}", code) for name, code in form.items() if name.startswith("language")):
        raise Refusal(
            "Language parameter must be specified in ISO-639-1 format.", code="invalid_language_format"
        )
    if seconds < _SHORTEST_AUDIO_SECONDS:
        raise Refusal("Audio file is too short. Minimum audio length is 0.1 seconds.", code="audio_too_short")


def _check_limits(body, functions):
    if len(functions) > _MOST_TOOLS or body.get("tools") == []:
        raise Refusal(f"Invalid 'tools': it must have 1 to {_MOST_TOOLS} items.")
    for function in functions:
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", function["name"]):
            raise Refusal(f"Invalid function name '{function['name']}'.")
        if function["parameters"].get("type") != "object":
            raise Refusal(f"Invalid schema for function '{function['name']}': it must be of type object.")
        if any(
            int(most) >= 2000 for most in re.findall(r'"max(?:Length|Items)": (\d+)', json.dumps(function))
        ):
            raise Refusal("Failed to parse grammar: the number of repetitions exceeds sane defaults.")
    for name in ("tool_choice", "parallel_tool_calls"):
        if name in body and not functions:
            raise Refusal(f"'{name}' is only allowed when 'tools' are specified.")
    if not 0 <= body.get("temperature", 1) <= 2:
        raise Refusal("Invalid 'temperature': decimal above maximum value. Expected a value <= 2.")


def _check_tool_results(messages):
    open_calls, seen = [], set()
    for message in [*messages, {"role": "user"}]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in open_calls:
                raise Refusal("A message with role 'tool' must answer a preceding message with 'tool_calls'.")
            open_calls.remove(message["tool_call_id"])
            continue
        if open_calls:
            raise Refusal(
                "An assistant message with 'tool_calls' must be followed by tool messages for each."
            )
        for call in message.get("tool_calls", ()):
            if not 0 < len(call["id"]) <= 40 or call["id"] in seen:
                raise Refusal("Invalid tool call id: it must be unique, with 1 to 40 characters.")
            try:
                json.loads(call["function"]["arguments"]).keys()
            except (ValueError, AttributeError):
                raise Refusal("Failed to parse tool call arguments as a JSON object.") from None
            open_calls.append(call["id"])
            seen.add(call["id"])


def _check_template(messages):
    """Qwen's rule, and then Mistral's."""
    if any(message["role"] == "system" for message in messages[1:]):
        raise Refusal("System message must be at the beginning.")
    spoken = [one for one in messages if one["role"] in ("user", "assistant") and not one.get("tool_calls")]
    if any((one["role"] == "user") != (place % 2 == 0) for place, one in enumerate(spoken)):
        raise Refusal(
            "After the optional system message, conversation roles must alternate user and assistant."
        )
    if messages[-1]["role"] not in ("user", "tool"):
        raise Refusal(f"Expected last role User or Tool but got {messages[-1]['role']}.")
    if not all(one["content"] for one in spoken):
        raise Refusal("A message must have either content or tool_calls.")
