"""On a line that offers several languages, changes the call's when the other party speaks or asks for another."""

from voice_agent.conversation.speaker import Speaker
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.language import identification
from voice_agent.language.current import CurrentLanguage
from voice_agent.worker.phone.consent_dialogue import ConsentDialogue
from voice_agent.worker.phone.turn_buffer import TurnBuffer


class LanguageFollower:
    def __init__(
        self,
        language: CurrentLanguage,
        turn: TurnBuffer,
        turns: TurnMachine,
        speaker: Speaker,
        consent: ConsentDialogue,
    ) -> None:
        self._language = language
        self._turn = turn
        self._turns = turns
        self._speaker = speaker
        self._consent = consent
        self._turn_count = 0

    def hear(self, words: str, began: float) -> None:
        language = self._language
        # A message may be dictated in any language, and its read-back is answered in the one that it is read in.
        if len(language.offered) == 1 or (
            self._turns.state.scripted and not self._consent.may_change_language
        ):
            return
        self._turn_count += not self._turn.follow(words, began)
        said, offered = self._turn.text, language.offered
        # Later, "French" may be the answer to "Which course?".
        at_the_start = self._consent.may_change_language or self._turn_count == 1
        wanted = identification.asked_for(said, offered) or (
            identification.is_only_a_name(said, offered) if at_the_start else None
        )
        language.change_to(wanted or identification.spoken_in(said, language.code, offered))

    def answers_after_notice(self, words: str) -> bool:
        """A notice that was given in another language is given again, before these words are answered."""
        if notice := self._consent.owed_notice():
            self._speaker.interrupt()
            self._speaker.say(notice, interruptible=False)
            self._speaker.reply(words)
        return bool(notice)
