"""One HTTP tool as it is declared: a method, a URL, and where each value goes."""

import re
from collections import Counter
from enum import StrEnum
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from policy.errors import InvalidInputError
from voice_agent.tools import call_facts, schemas
from voice_agent.tools.tool import arguments

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
PLACEHOLDER = re.compile(r"\{([^{}/]+)\}")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
_HOST = re.compile(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::\d{1,5})?")
_HEADER = re.compile(r"[A-Za-z0-9_.-]{1,100}")
# They say where a request goes, how it is framed or who sends it.
_OUR_HEADERS = re.compile(
    r"host|authorization|cookie|connection|upgrade|te|trailer|expect|forwarded|transfer-encoding"
    r"|content-(length|encoding)|accept-encoding|proxy-.*"
    r"|x-(forwarded-.*|real-ip|host|original-ur[il]|rewrite-url|http-method.*|method-override)",
    re.I,
)
_MOST_PARAMETERS = 200


class Place(StrEnum):
    PATH = "path"
    QUERY = "query"
    HEADER = "header"
    # One member of the body.
    BODY = "body"
    WHOLE_BODY = "whole_body"


class Parameter(BaseModel, frozen=True, extra="forbid"):
    """The model gives its value, unless it is bound or fixed."""

    name: str = Field(min_length=1, max_length=100)
    place: Place
    json_schema: dict[str, Any] = {"type": "string"}
    description: str = Field("", max_length=2000)
    required: bool = True
    bound_to: str | None = Field(None, max_length=100, description=f"One of {call_facts.CHOICES}.")
    fixed: str | None = Field(None, max_length=2000)
    separator: Literal[",", " ", "|"] | None = Field(
        None, description="Between a list's items in a query. Without one, the name is repeated."
    )

    @property
    def is_the_models(self) -> bool:
        return self.bound_to is None and self.fixed is None


class Operation(BaseModel, frozen=True, extra="forbid"):
    name: str = Field(max_length=100)
    description: str = Field(max_length=4000)
    method: Method = "GET"
    url: str = Field(max_length=2000, repr=False, description="With `{NAME}` for each parameter in its path.")
    parameters: tuple[Parameter, ...] = Field((), max_length=_MOST_PARAMETERS)
    form: bool = Field(False, description="The body is a form, and not JSON.")
    changes: bool | None = Field(None, description="Whether it changes something. Else all but a GET do.")

    @property
    def only_reads(self) -> bool:
        return self.method == "GET" if self.changes is None else not self.changes

    @property
    def origin(self) -> str:
        parts = urlsplit(self.url)
        usual = {"http": ":80", "https": ":443"}[parts.scheme]
        return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual)}"

    @property
    def by_argument(self) -> dict[str, Parameter]:
        """Under names that every provider takes, and that tell an `id` in the path from one in the body."""
        plain = [re.sub(r"[^A-Za-z0-9_.-]", "_", one.name)[:50] for one in self.parameters]
        times = Counter(plain)
        named: dict[str, Parameter] = {}
        for position, (name, one) in enumerate(zip(plain, self.parameters, strict=True)):
            name = name if times[name] == 1 else f"{one.place}_{name}"
            named[f"{name}_{position}" if name in named else name] = one
        return named

    @property
    def arguments_schema(self) -> dict[str, Any]:
        """It has no bound or fixed parameter, and admits no other name, so the gate refuses a call that sets one."""
        own = {name: one for name, one in self.by_argument.items() if one.is_the_models}
        properties = {
            name: one.json_schema | ({"description": one.description} if one.description else {})
            for name, one in own.items()
        }
        return arguments(properties, *(name for name, one in own.items() if one.required))

    def checked(self) -> Self:
        """InvalidInputError, which does not repeat the URL, for one that could never work."""
        if not _NAME.fullmatch(self.name):
            raise InvalidInputError(
                "A tool's name has up to 100 letters, digits, dots, dashes and underscores.",
                "Choose one like find_order.",
            )
        if not self.description.strip():
            raise InvalidInputError(
                f"{self.name} has no description.", "Say what it does, since the model chooses by that."
            )
        self._check_url()
        self._check_places()
        for one in self.parameters:
            _check(one)
        if problem := schemas.problem(self.arguments_schema):
            raise InvalidInputError(f"{self.name} cannot be offered to a model: {problem}.")
        return self

    def _check_url(self) -> None:
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in ("http", "https") and parts.port != 0 and self.url.isprintable()
        except ValueError:
            valid = False
        if not valid or not parts.netloc or " " in self.url or parts.fragment:
            raise InvalidInputError("The URL is wrong.", "Write it like https://example.com/orders/{id}.")
        if not _HOST.fullmatch(parts.netloc):
            raise InvalidInputError(
                "The URL's host can hold no parameter, user or password.",
                "Write the host out, and give a password as the secret.",
            )
        if re.search("[{}]", PLACEHOLDER.sub("", parts.path) + parts.query):
            raise InvalidInputError(
                "The URL has a brace that is no {NAME} in its path.",
                "Leave a query's parameters out of the URL, and declare them.",
            )
        in_path = {one.name for one in self.parameters if one.place is Place.PATH}
        if unmatched := sorted(in_path ^ set(PLACEHOLDER.findall(parts.path))):
            raise InvalidInputError(
                f"{unmatched[0]} has to be both a parameter in the path and a {{{unmatched[0]}}} in the URL."
            )
        in_query = {one.name for one in self.parameters if one.place is Place.QUERY}
        if twice := sorted(in_query & {pair.partition("=")[0] for pair in parts.query.split("&")}):
            raise InvalidInputError(f"{twice[0]} is both a parameter and in the URL's query.", "Keep one.")

    def _check_places(self) -> None:
        keys = Counter(
            (one.place, one.name.lower() if one.place is Place.HEADER else one.name)
            for one in self.parameters
        )
        if twice := [name for (_, name), times in keys.items() if times > 1]:
            raise InvalidInputError(f"The parameter {twice[0]} is declared twice.", "Keep one.")
        body = [one.place for one in self.parameters if one.place in (Place.BODY, Place.WHOLE_BODY)]
        if body and self.method == "GET":
            raise InvalidInputError("A GET has no body.", "Put its parameters in the query, or use POST.")
        if Place.WHOLE_BODY in body and (body[1:] or self.form):
            raise InvalidInputError("A parameter that is the whole body is JSON, and the only one there.")


def may_be_a_header(name: str) -> bool:
    return bool(_HEADER.fullmatch(name)) and not _OUR_HEADERS.fullmatch(name.replace("_", "-"))


def _check(one: Parameter) -> None:
    if not one.name.isprintable():
        raise InvalidInputError("A parameter's name has a control character.", "Remove it.")
    if one.place is Place.HEADER and not may_be_a_header(one.name):
        raise InvalidInputError(
            f"The header {one.name} cannot be a parameter.", "If it holds a key, give that as the secret."
        )
    if one.place is Place.PATH and not one.required:
        raise InvalidInputError(f"{one.name} is in the path, and so cannot be optional.")
    if one.bound_to is not None and one.fixed is not None:
        raise InvalidInputError(f"{one.name} is both bound and fixed.", "Keep one.")
    if one.bound_to is not None and not call_facts.exists(one.bound_to):
        raise InvalidInputError(
            f"{one.name} cannot be bound to {one.bound_to!r}.", f"Choose from: {call_facts.CHOICES}."
        )
