"""Providers that speak OpenAI's API, and want a part of their own replies back."""

import copy
import uuid

from tests.rig.contract import Refusal
from tests.rig.models import ScriptedModels


class DeepSeek(ScriptedModels):
    def __init__(self):
        super().__init__()
        self._reasoning = {}

    def deltas(self, reply):
        [delta], thought = super().deltas(reply), f"Let me see, {uuid.uuid4()}."
        self._reasoning |= {call["id"]: thought for call in delta.get("tool_calls", ())}
        return [{"reasoning_content": thought[:5]}, {"reasoning_content": thought[5:]}, delta]

    def check_chat(self, body):
        body = copy.deepcopy(body)
        for message in body["messages"]:
            given = message.pop("reasoning_content", None)
            for call in message.get("tool_calls", ()):
                if given is None or given != self._reasoning.get(call["id"], given):
                    raise Refusal(
                        "The `reasoning_content` in the thinking mode must be passed back to the API."
                    )
        super().check_chat(body)


class Gemini(ScriptedModels):
    def __init__(self):
        super().__init__()
        self._signatures = {}

    def deltas(self, reply):
        [delta] = super().deltas(reply)
        for call in delta.get("tool_calls", ()):
            del call["index"]
            signature = self._signatures[call["id"]] = uuid.uuid4().hex
            call["extra_content"] = {"google": {"thought_signature": signature}}
        return [delta]

    def check_chat(self, body):
        body = copy.deepcopy(body)
        for call in (call for message in body["messages"] for call in message.get("tool_calls", ())):
            given = call.pop("extra_content", {}).get("google", {}).get("thought_signature")
            others = [*self._signatures.values(), "skip_thought_signature_validator"]
            if given not in ([self._signatures[call["id"]]] if call["id"] in self._signatures else others):
                raise Refusal("Function call is missing a thought_signature in functionCall parts.")
        super().check_chat(body)
