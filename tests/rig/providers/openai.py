"""OpenAI itself: its key, its list of models with their shutdown dates, and each model's own rules."""

import json
import typing
import uuid
from datetime import date

from aiohttp import web
from openai.types import AudioModel, ChatModel, EmbeddingModel
from openai.types.audio import SpeechModel
from openai.types.realtime import RealtimeSessionCreateRequest

from knowledge.model_choices import ModelChoice
from tests.rig import contract
from tests.rig.contract import Refusal
from tests.rig.models import Calls
from tests.rig.realtime import ScriptedRealtime
from voice_agent.models.openai_models import shutdown_date, version

KEY = "sk-proj-stand-in"
_EFFORTS = {"low", "medium", "high", "xhigh", "max"}
_NEED_NOT_REASON = (
    "gpt-6-luna",
    "gpt-6-sol",
    "gpt-6.1-terra",
    "gpt-5.6-luna",
    "gpt-5.6-sol",
    "gpt-5.6-terra",
)


def _names(literal):
    return {
        name
        for part in typing.get_args(literal)
        for name in ([part] if isinstance(part, str) else _names(part))
    }


_MODELS = {
    "llm": _names(ChatModel),
    "stt": _names(AudioModel),
    "tts": _names(SpeechModel),
    "embeddings": _names(EmbeddingModel),
    "realtime": _names(RealtimeSessionCreateRequest.model_fields["model"].annotation),
}


class OpenAI(ScriptedRealtime):
    """It stands at a day when every shutdown announced so far has happened, unless `today` is changed."""

    def __init__(self):
        super().__init__()
        self.today = date.max
        # Models that this key may not use.
        self.denied = set()
        # The model of each request that was accepted.
        self.served = []
        self.responses = []

    @property
    def variables(self):
        return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": self.url}

    def choice(self, model=None, **more):
        """With its URL, as an agent's own .env would give it. The key has to be stored as `openai`."""
        return ModelChoice(provider="openai", model=model, url=self.url, key="openai", **more)

    def extend(self, app):
        super().extend(app)
        app.router.add_post("/v1/responses", self._respond_to, name="responses")
        app.router.add_get("/v1/models/{model}", self._model)

    def check_key(self, key):
        if key != KEY:
            raise Refusal(f"Incorrect API key provided: {key[:4]}****{key[-4:]}.", 401, "invalid_api_key")

    def check_model(self, stage, model):
        if model not in _MODELS[stage] or (shutdown_date(model) or date.max) < self.today:
            raise Refusal(
                f"The model `{model}` does not exist or you do not have access to it.", 404, "model_not_found"
            )
        if model in self.denied:
            raise Refusal(f"Project `proj_1` does not have access to model `{model}`", 403, "model_not_found")
        self.served.append(model)

    def check_chat(self, body):
        super().check_chat(body)
        model, effort = body["model"], body.get("reasoning_effort")
        _check_reasoning(body, effort)
        if body.get("tools") and version(model) >= (5, 6) and effort != "none":
            raise Refusal(
                f"Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions. "
                "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
            )

    def check_transcription(self, form, seconds):
        super().check_transcription(form, seconds)
        wrong = "language" if form["model"] == "gpt-transcribe" else "languages[]"
        if wrong in form:
            raise Refusal(f"'{wrong}' is not supported with this model.", code="unsupported_parameter")

    async def _model(self, request):
        model = request.match_info["model"]
        if not any(model in names for names in _MODELS.values()):
            raise Refusal(f"The model '{model}' does not exist", 404, "model_not_found")
        last_day = shutdown_date(model)
        record = {"id": model, "object": "model", "created": 0, "owned_by": "system"}
        return web.json_response(record | {"shutdown_date": last_day and str(last_day)})

    async def _respond_to(self, request):
        body = await request.json()
        self.check_model("llm", body["model"])
        contract.check_responses(body)
        _check_reasoning(body, body.get("reasoning", {}).get("effort"))
        self.responses.append(body)
        reply = self.replies.popleft() if self.replies else "All right."
        thought = {"type": "reasoning", "id": f"rs_{uuid.uuid4().hex}", "summary": []}
        if "reasoning.encrypted_content" in body.get("include", ()):
            thought["encrypted_content"] = f"sealed {len(self.responses)}"
        events = [{"type": "response.created"}, {"type": "response.output_item.done", "item": thought}]
        if isinstance(reply, Calls):
            call = {
                "type": "function_call",
                "id": "fc_1",
                "call_id": f"call_{uuid.uuid4().hex}",
                "name": reply.tool,
            }
            events.append({"type": "response.output_item.done", "item": call | {"arguments": reply.written}})
        else:
            events.append({"type": "response.output_text.delta", "delta": reply})
        used = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        events.append({"type": "response.completed", "response": {"usage": used}})
        text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return web.Response(text=text, content_type="text/event-stream")


def _check_reasoning(body, effort):
    model = body["model"]
    reasons = version(model) >= (5, 0)
    if effort and effort not in (
        _EFFORTS | ({"none"} if model in _NEED_NOT_REASON else set()) if reasons else ()
    ):
        raise Refusal(f"Unsupported value: '{effort}' is not supported with the '{model}' model.")
    if reasons and effort != "none" and "temperature" in body:
        raise Refusal("Unsupported parameter: 'temperature' is not supported with this model.")
