"""A model choice as the arguments of a plugin's class, under the names that its signature has."""

import difflib
import inspect
from collections.abc import Sequence
from typing import Any

from knowledge.model_choices import ModelChoice, Stage
from policy.errors import InvalidInputError
from voice_agent.models.keys import Keys
from voice_agent.models.plugins import languages
from voice_agent.models.plugins.languages import AUTO

# What plugins call each setting. Of two that one class has, the earlier is used.
_MODEL = ("model", "model_name", "model_id")
_VOICE = ("voice", "voice_id", "voice_name", "voice_uuid", "speaker")
_LANGUAGE = ("language", "languages", "language_codes", "language_code", "lang")
_KEY = ("api_key", "speech_key")
_DETECTION = ("detect_language", "language_detection")
_LONGEST_REPLY = ("max_completion_tokens", "max_tokens", "max_output_tokens")
_TAKE_A_LIST = ("languages", "language_codes")


class Arguments:
    """A listed provider's `adapt` changes the attributes, and `keywords` then gives them their names."""

    def __init__(
        self, stage: Stage, choice: ModelChoice, keys: Keys, model_class: Any, *, strict: bool
    ) -> None:
        self.stage = stage
        self.provider = choice.provider
        self.model_class = model_class
        self.keys = keys
        self.key = keys.named_by(choice)
        self.key_was_named = self.key is not None
        if self.key is None and (stored := keys.get(choice.provider)):
            self.key = stored.get_secret_value()
        # Whether the account pays, and not the operator. None where that goes by whether there is a `key`.
        self.own_credentials: bool | None = None
        self.options: dict[str, Any] = dict(choice.options)
        # Whether a voice's word timings are known to quote the text that it was sent.
        self.aligns_text_as_sent = False
        # The names and terms that a recogniser should expect.
        self.terms: list[str] = []
        self._strict = strict
        self.model = self._merged("model", _MODEL, choice.model)
        self.voice = self._merged("voice", _VOICE, choice.voice)
        self.language = self._merged_language(choice.language)
        if "max_completion_tokens" in self.options and (name := self._name(_LONGEST_REPLY)):
            self.options.setdefault(name, self.options.pop("max_completion_tokens"))

    @property
    def key_is_enough(self) -> bool:
        """Whether the class names a key among its parameters, and no other credential."""
        others = [name for name in self._parameters if "secret" in name or "credential" in name]
        return bool(self._declared(_KEY)) and not others

    def refusal(self, cause: str, remedy: str) -> InvalidInputError:
        return InvalidInputError(f"The {self.stage} model of {self.provider} {cause}.", remedy)

    def refuse_if_strict(self, cause: str, remedy: str) -> None:
        """Before a setting is replaced or left out so that a session can go on."""
        if self._strict:
            raise self.refusal(cause, remedy)

    def give_terms(self, option: str, value: object = None) -> None:
        """As they are, or made into a `value`. The owner's own option comes first."""
        if self.terms and value != []:
            self.options.setdefault(option, value or self.terms)

    def leave_out_language(self) -> None:
        if self.language not in (None, AUTO):
            self.refuse_if_strict("cannot be told a language", "Leave out the language (--language).")
        self.language = None

    def add_region(self) -> None:
        if self.language and self.language != AUTO:
            self.language = languages.with_region(self.language)
            if "-" not in self.language:
                self.refuse_if_strict("needs a language with its region", "Give one such as sv-SE.")

    def remove_region(self) -> None:
        self.language = self.language and languages.base(self.language)

    def keywords(self) -> dict[str, Any]:
        named = self._language_keywords()
        for what, names, value, remedy in (
            ("model name", _MODEL, self.model, "Leave it out."),
            ("voice", _VOICE, self.voice, "Leave out the voice (--voice)."),
            ("key", _KEY, self.key, "Remove the key, and set the plugin's own environment variables."),
        ):
            if value is not None:
                if not (name := self._name(names)):
                    raise self.refusal(f"takes no {what}", remedy)
                named[name] = value
        for option in self.options:
            if not self._name([option]):
                taken = sorted(one for one in self._parameters if not one.startswith("_"))
                near = difflib.get_close_matches(option, taken) or taken
                raise self.refusal(f"has no option {option!r}", f"It has {', '.join(near)}.")
        return named | self.options

    def _language_keywords(self) -> dict[str, Any]:
        if self.language is None:
            return {}
        if self.stage is Stage.LLM:
            raise self.refusal("takes no language", "Leave out the language (--language).")
        if self.language == AUTO and (detection := self._declared(_DETECTION)):
            return {detection[0]: True}
        if not (name := self._name(_LANGUAGE)):
            self.leave_out_language()
            return {}
        if self.language == AUTO and name in self._parameters and not self._parameters[name].default:
            # A class that needs no language finds it by itself.
            return {}
        return {name: [self.language] if name in _TAKE_A_LIST else self.language}

    def _merged(self, what: str, names: Sequence[str], chosen: str | None) -> str | None:
        """An option may give the same setting under the plugin's name for it, and then comes first."""
        for name in self._declared(names)[:1]:
            if name in self.options:
                if chosen not in (None, self.options[name]):
                    self.refuse_if_strict(f"was given two {what}s", f"Leave out the option {name}.")
                return self.options.pop(name) if isinstance(self.options[name], str) else None
        return chosen

    def _merged_language(self, chosen: str | None) -> str | None:
        """An option comes first only if it allows the chosen language, which on a call is the line's."""
        chosen = chosen and languages.normalised(chosen)
        for name in self._declared(_LANGUAGE):
            if name not in self.options:
                continue
            if chosen and not languages.allows(self.options[name], chosen):
                self.refuse_if_strict("was given two languages", f"Leave out the option {name}.")
                del self.options[name]
            elif isinstance(self.options[name], str):
                return languages.normalised(self.options.pop(name))
            else:
                return None
        return chosen

    @property
    def _parameters(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(self.model_class).parameters)

    def _declared(self, names: Sequence[str]) -> list[str]:
        parameters = self._parameters
        return [name for name in names if name in parameters]

    def _name(self, names: Sequence[str]) -> str | None:
        takes_any = any(one.kind is one.VAR_KEYWORD for one in self._parameters.values())
        return next(iter(self._declared(names)), names[0] if takes_any else None)
