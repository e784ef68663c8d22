"""The tools of a call."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from knowledge.calls import Call, Direction
from knowledge.journal.call_entries import Progress
from knowledge.journal.recorder import Recorder
from knowledge.lines import Line
from knowledge.sessions import EndReason
from knowledge.transfers import Outcome
from policy.call_rules import by_argument
from policy.consent import Method, Mode
from policy.hours import may_transfer
from voice_agent.conversation.turn_events import Activity, Ended
from voice_agent.language import opening_hours
from voice_agent.language.result_values import value_of
from voice_agent.tools import entrypoint_tools
from voice_agent.tools.builtin.basics import HANG_UP
from voice_agent.tools.tool import Caller, CallerDeclinedError, Tool, ToolFailedError, arguments
from voice_agent.worker.phone.live_call import LiveCall

_MESSAGE = {
    "type": "string",
    "minLength": 1,
    "maxLength": 600,
    "description": "In the caller's words, with their name.",
}
_CALL_BACK = {"type": "boolean", "description": "Whether they want to be called back."}
_KEYS = {"type": "string", "pattern": "^[0-9*#]{1,32}$"}
_NAME = {"type": "string", "description": "The caller's name, only if they have said it."}
_REASON = {"type": "string", "description": "Why they call, only if they have said it."}
_DIALOGUE_SECONDS = 900
# Each person on a list has bounds of their own, and the call's limit holds over all of them.
_TRANSFER_SECONDS = 3600
_NOT_REACHED = "Nobody answered there. The other party has been offered to leave a message."
_CLOSED = (
    "They were not put through, since it is closed. They have been told so, and offered to leave a message."
)


class CallTools:
    def __init__(
        self,
        line: Line,
        call: Call,
        recorder: Recorder,
        transfer_seconds: float,
        live: "asyncio.Future[LiveCall]",
    ) -> None:
        self._live = live
        self._line = line
        self._call = call
        self._recorder = recorder
        self._transfer_seconds = transfer_seconds
        self._fields = call.brief.fields if call.brief else ()

    def tools(self) -> list[Tool]:
        talking = partial(Tool, speaks=True, seconds=_DIALOGUE_SECONDS)
        tools = [
            replace(HANG_UP, description="Hang up, when the other party says goodbye or the call is done."),
            talking(
                entrypoint_tools.TAKE_MESSAGE,
                "Take a message for the owner.",
                arguments({"message": _MESSAGE, "call_back": _CALL_BACK}, "message"),
                self._message,
            ),
        ]
        if self._call.consent.mode is not Mode.OFF:
            description = "Erase the record of this call, when the other party does not want it kept."
            tools.append(
                talking(entrypoint_tools.STOP_STORING, description, arguments({}), self._stop_storing)
            )
        lists = self._line.options.ordered_transfer_lists
        if targets := list(lists | self._line.options.transfers):
            to = {"type": "string", "enum": targets}
            schema = arguments({"to": to} | ({"name": _NAME, "reason": _REASON} if lists else {}), "to")
            tools.append(
                talking(
                    entrypoint_tools.TRANSFER_CALL,
                    "Put the other party through to someone.",
                    schema,
                    self._transfer,
                    seconds=_TRANSFER_SECONDS,
                )
            )
        if self._call.direction is Direction.OUTBOUND:
            tools += [
                talking(
                    entrypoint_tools.PRESS_KEYS,
                    "Press keys, for a phone menu.",
                    arguments({"keys": _KEYS}, "keys"),
                    self._press,
                ),
                talking(
                    entrypoint_tools.WAIT_ON_HOLD,
                    "Wait in silence, when asked to hold.",
                    arguments({}),
                    self._hold,
                ),
            ]
        if self._fields:
            schema = arguments({name: one.schema(name) for name, one in by_argument(self._fields).items()})
            description = (
                "Note results as soon as the other party has confirmed them. Leave out what they have not."
            )
            tools.append(Tool(entrypoint_tools.REPORT_RESULT, description, schema, self._report))
        return tools

    async def _message(self, _: Caller, given: dict[str, Any]) -> str:
        return await self._live.result().messages.take(
            given["message"], call_back=given.get("call_back", False)
        )

    async def _stop_storing(self, _: Caller, given: dict[str, Any]) -> str:
        live = self._live.result()
        live.consent.lower(Method.AGENT, tell=False)
        async with live.dialogue.script():
            await live.dialogue.say(live.dialogue.phrases.erased)
        return "Nothing of this call is stored, and they have been told."

    async def _transfer(self, _: Caller, given: dict[str, Any]) -> str:
        live = self._live.result()
        timetable, now = live.transfers.timetable, datetime.now(UTC)
        if timetable and not may_transfer(timetable, given["to"], now):
            async with live.dialogue.script():
                await live.dialogue.say(opening_hours.say_state(timetable, now, live.dialogue.language))
                await live.dialogue.say(opening_hours.words_of(live.dialogue.language).no_transfer)
            return _CLOSED
        if given["to"] in self._line.options.transfer_lists:
            return await self._put_through(given)
        async with live.dialogue.script():
            if await live.dialogue.say(live.dialogue.phrases.transferring):
                live.turns.mark(Activity.TRANSFER, True)
                try:
                    if await live.leg.transfer(
                        self._line.options.transfers[given["to"]], self._transfer_seconds
                    ):
                        live.turns.send(Ended(EndReason.TRANSFERRED))
                        return "They have been put through."
                finally:
                    live.turns.mark(Activity.TRANSFER, False)
            await live.dialogue.say(live.dialogue.phrases.transfer_failed)
        raise ToolFailedError(_NOT_REACHED)

    async def _put_through(self, given: dict[str, Any]) -> str:
        """The model is not told who declined, since it would tell the caller."""
        transfers = self._live.result().transfers
        outcome = await transfers.put_through(given["to"], given.get("name", ""), given.get("reason", ""))
        if outcome is Outcome.ACCEPTED:
            return "They have been put through."
        if outcome is Outcome.REPLIED:
            return "They were not put through. An answer was given for them, and they have heard it."
        if outcome is Outcome.CALLER_STOPPED:
            raise CallerDeclinedError("They chose to stop waiting, and have been offered to leave a message.")
        raise ToolFailedError(_NOT_REACHED)

    async def _press(self, _: Caller, given: dict[str, Any]) -> str:
        await self._live.result().leg.press(given["keys"])
        return "Pressed."

    async def _hold(self, _: Caller, given: dict[str, Any]) -> str:
        self._live.result().timers.hold()
        return "Waiting."

    async def _report(self, caller: Caller, given: dict[str, Any]) -> str:
        today = datetime.now(ZoneInfo(caller.account.time_zone)).date()
        language = self._live.result().dialogue.language
        values = [
            (field, value_of(field, given[name], today, language))
            for name, field in by_argument(self._fields).items()
            if name in given
        ]
        self._recorder.record(
            Progress(
                result={field.name: value for field, value in values if field.closed and value is not None},
                text_result={
                    field.name: str(value)
                    for field, value in values
                    if not field.closed and value is not None
                },
            )
        )
        if wrong := [field.name for field, value in values if value is None]:
            raise ToolFailedError(f"Not noted, as not a valid value: {', '.join(wrong)}.")
        return "Noted."
