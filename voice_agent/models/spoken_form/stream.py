"""The spoken form of a text that comes in parts, and the way back from a voice's timed words to what was written."""

from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable

from livekit.agents.types import TimedString

from policy.read_back import letters
from voice_agent.models.spoken_form.form import SpokenForm


class SpokenStream:
    def __init__(self, form: SpokenForm) -> None:
        self._form = form
        # Written text that the voice has not reported yet, with the number of letters that it is said in.
        self._unsaid: deque[tuple[str, int]] = deque()
        self._letters_reported = 0

    async def spoken(self, parts: AsyncIterable[str]) -> AsyncGenerator[str]:
        text, done = "", 0
        async for part in parts:
            text += part
            said, done = self._take(text, done, self._form.settled(text, done))
            if said:
                yield said
        if said := self._take(text, done, len(text))[0]:
            yield said

    def written(self, timed: list[TimedString]) -> list[TimedString]:
        """A figure counts as said with its last word, so that half of one approves nothing."""
        words = []
        for word in timed:
            self._letters_reported += len(letters(word))
            text = ""
            while self._unsaid and self._unsaid[0][1] <= self._letters_reported:
                written, length = self._unsaid.popleft()
                text, self._letters_reported = text + written, self._letters_reported - length
            if text:
                words.append(TimedString(text, start_time=word.start_time, end_time=word.end_time))
        return words

    def _take(self, text: str, start: int, end: int) -> tuple[str, int]:
        said = ""
        for written, spoken in self._form.pieces(text, start):
            if written == spoken:
                written = spoken = written[: end - start]
                self._unsaid += ((character, len(letters(character))) for character in written)
            elif start + len(written) <= end:
                self._unsaid.append((written, len(letters(spoken))))
            else:
                break
            said, start = said + spoken, start + len(written)
        return said, start
