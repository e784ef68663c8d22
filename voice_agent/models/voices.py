"""A voice for each language that a call offers, built when that language is first spoken."""

from livekit.agents import tokenize

from knowledge.model_choices import Stage
from policy.errors import VoiceAgentError
from voice_agent.language.current import CurrentLanguage
from voice_agent.language.identification import spoken_in
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Observer
from voice_agent.models.replayable_text import ReplayableText
from voice_agent.models.selection import in_language
from voice_agent.models.tts import Frames, Voice


class Voices:
    def __init__(self, first: Voice, factory: Factory, observer: Observer, language: CurrentLanguage) -> None:
        self.model = first.model
        self._first = first
        self._factory = factory
        self._observer = observer
        self._language = language
        self._built = {language.first: first}

    @property
    def identity(self) -> str:
        return " ".join([self._first.identity, *self._language.offered[1:]])

    def speak(self, text: ReplayableText, tokenizer: tokenize.SentenceTokenizer) -> Frames:
        return self._of(self._language.code).speak(text, tokenizer, self._for_sentence)

    def synthesize(self, text: str) -> Frames:
        return self._for_sentence(text).synthesize(text)

    def _for_sentence(self, sentence: str) -> Voice:
        """What the owner wrote, such as a greeting in two languages, stays in the language that it is written in."""
        code, offered = self._language.code, self._language.offered
        return self._of(spoken_in(sentence, code, offered) if offered[1:] else code)

    def _of(self, code: str) -> Voice:
        if code not in self._built:
            selection, first = self._factory.selection, self._first
            choices = tuple(in_language(Stage.TTS, choice, code) for choice in selection[Stage.TTS])
            form = first.spoken_form.in_language(code)
            try:
                self._built[code] = Voice(
                    self._factory,
                    self._observer,
                    form,
                    {**selection, Stage.TTS: choices},
                    self.model.sample_rate,
                )
            except VoiceAgentError:
                # The provider has no voice for it. An accent is better than the end of the call.
                self._built[code] = first
        return self._built[code]
