"""A typed Python function as a tool."""

import hashlib
import inspect
import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any, get_type_hints

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic_core import to_json

from policy.channels import Channel
from policy.errors import InvalidInputError
from policy.tools import Risk, ToolFacts
from voice_agent.runtime import app_calls
from voice_agent.runtime.app_types import Context
from voice_agent.tools import schemas
from voice_agent.tools.tool import Caller, Tool

# Two underscores part a server's name from its tool's.
_NAME = re.compile(r"(?!.*__)[A-Za-z][A-Za-z0-9_]{0,63}")


class FunctionTool:
    def __init__(
        self, function: Callable[..., Any], channels: frozenset[Channel], *, approval: bool, read_only: bool
    ) -> None:
        self._function = function
        self.name = name = getattr(function, "__name__", "")
        if not _NAME.fullmatch(name):
            raise InvalidInputError(
                f"{name!r} cannot be a tool's name.", "Use up to 64 letters, digits and single underscores."
            )
        docstring = docstring_parser.parse(inspect.getdoc(function) or "")
        self.description = (docstring.description or "").strip()
        if not self.description:
            raise InvalidInputError(f"The tool {name} has no docstring.", "Say in one what it does.")
        self._context_names: list[str] = []
        try:
            self._model = self._model_of({one.arg_name: one.description for one in docstring.params})
            self._schema = self._model.model_json_schema()
        except (PydanticUserError, NameError) as error:
            cause = f"The types of the tool {name} have no JSON Schema: {str(error).splitlines()[0]}"
            raise InvalidInputError(cause) from error
        for described in self._schema["properties"].values():
            described.pop("title", None)
        if problem := schemas.problem(self._schema):
            raise InvalidInputError(f"The tool {name} cannot be offered: {problem}.")
        self.facts = ToolFacts(
            name,
            name,
            risk=Risk.HIGH if approval else Risk.LOW,
            read_only=read_only,
            default_channels=channels,
            # The gate refuses the accidental repeat of a call only if its tool has one.
            fingerprint=hashlib.sha256(json.dumps([self.description, self._schema]).encode()).hexdigest(),
        )

    def for_session(self, context: Context) -> Tool:
        # The gate takes a late tool that has `prepare` for one that may have acted, as a thread that runs on has.
        prepare = None if self.facts.read_only else _ready
        return Tool(
            self.name, self.description, self._schema, partial(self._run, context), prepare, self._check
        )

    def _model_of(self, descriptions: dict[str, str | None]) -> type[BaseModel]:
        types = get_type_hints(self._function, include_extras=True)
        fields: dict[str, Any] = {}
        for name, parameter in inspect.signature(self._function).parameters.items():
            if name not in types or parameter.kind not in (
                parameter.POSITIONAL_OR_KEYWORD,
                parameter.KEYWORD_ONLY,
            ):
                raise InvalidInputError(
                    f"The parameter {name} of the tool {self.name} cannot be described to a model.",
                    "Give it a type, and use no *args, **kwargs or /.",
                )
            if types[name] in (Context, Context | None):
                self._context_names.append(name)
                continue
            given: dict[str, Any] = {"description": descriptions[name]} if descriptions.get(name) else {}
            default = ... if parameter.default is parameter.empty else parameter.default
            # Under an alias, since a parameter may be called `json` or `copy`, as a model's methods are.
            fields[f"argument_{name}"] = (types[name], Field(default, alias=name, **given))
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def _parsed(self, arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            parsed = self._model.model_validate_json(json.dumps(arguments))
        except ValidationError as error:
            first = error.errors()[0]
            raise InvalidInputError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
        return {name.removeprefix("argument_"): value for name, value in parsed}

    async def _check(self, _: Caller, arguments: dict[str, Any]) -> dict[str, Any]:
        """What a schema cannot check, such as a date, is refused before the owner is asked."""
        self._parsed(arguments)
        return arguments

    async def _run(self, context: Context, _: Caller, arguments: dict[str, Any]) -> str:
        given = self._parsed(arguments) | dict.fromkeys(self._context_names, context)
        result = await app_calls.call(self._function, **given)
        if result is None:
            return "Done."
        return result if isinstance(result, str) else to_json(result, fallback=str).decode()


async def _ready() -> None:
    pass
