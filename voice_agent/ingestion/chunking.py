"""Cuts a document's blocks into passages, each small enough to be one spoken answer."""

import re
import textwrap
from collections.abc import Iterator

from knowledge.files.passages import Passage
from voice_agent.ingestion import amounts, tables
from voice_agent.ingestion.blocks import Heading, Paragraph, Parsed, Table, clean

PROSE_CHARACTERS = 600
ROW_CHARACTERS = 4000
_ENOUGH = 80
_LABEL_CHARACTERS = 200
# Not after a number or a short word with a capital, such as `Dr.`.
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\d\.)(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.) (?=[^a-z\d])")


def passages(parsed: Parsed) -> list[Passage]:
    """It adds to the warnings."""
    chunker = _Chunker()
    for block in parsed.blocks:
        match block:
            case Heading():
                chunker.heading(block)
            case Paragraph():
                chunker.paragraph(block)
            case Table():
                chunker.table(list(tables.passages(block, parsed.warnings)))
    chunker.heading(Heading("", float("-inf")))
    return chunker.passages


class _Chunker:
    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self._headings: list[Heading] = []
        # Nothing stands under the last heading yet.
        self._bare = False
        self._question = Paragraph("")
        # Such as `Colouring:`, before the lines of a price list.
        self._lead_in = ""
        self._waiting: list[Paragraph] = []

    def heading(self, heading: Heading) -> None:
        self._end_question()
        self._lead_in = ""
        # A heading with nothing under it, such as `Open every day`, is itself what there is to know.
        if self._bare and self._headings[-1].level >= heading.level:
            last = self._headings.pop()
            self._add(last.text, last.place)
        self._headings = [one for one in self._headings if one.level < heading.level]
        text = clean(heading.text)
        self._bare = bool(text)
        if len(text) > _LABEL_CHARACTERS:
            self._bare = False
            self.paragraph(Paragraph(text, heading.place))
        elif text:
            self._headings.append(Heading(text, heading.level, heading.place))

    def paragraph(self, paragraph: Paragraph) -> None:
        text = clean(paragraph.text)
        if not any(map(str.isalnum, text)):
            return
        new = Paragraph(text, paragraph.place, paragraph.in_list)
        if text.endswith("?") and len(text) <= _LABEL_CHARACTERS and not _SENTENCE_END.search(text):
            self._end_question()
            self._question, self._lead_in = new, ""
            return
        if amounts.is_priced_item(text):
            self._take_lead_in()
        if self._waiting and self._begins_a_passage(new):
            self._flush()
        if not self._waiting and not amounts.is_priced_item(text):
            self._lead_in = ""
        self._waiting.append(new)

    def table(self, rows: list[Passage]) -> None:
        if not rows:
            return
        self._lead_in = ""
        self._take_lead_in()
        self._flush()
        for row in rows:
            topic, question = self._labels(row.topic)
            labels = {"topic": topic, "question": row.question[:ROW_CHARACTERS] or question}
            for piece in _pieces(row.text, ROW_CHARACTERS):
                self.passages.append(row.model_copy(update=labels | {"text": piece}))
        self._bare, self._lead_in, self._question = False, "", Paragraph("")

    def _begins_a_passage(self, new: Paragraph) -> bool:
        first, last = self._waiting[0].text, self._waiting[-1].text
        size = sum(len(one.text) + 1 for one in self._waiting)
        if amounts.is_figure(new.text) and size < 2 * PROSE_CHARACTERS:
            return False
        if size + len(new.text) > PROSE_CHARACTERS or new.place != self._waiting[0].place:
            return True
        if self._question.text:
            return False
        if amounts.is_priced_item(new.text):
            return amounts.is_priced_item(first) or amounts.has_price(last) or last.endswith(".")
        if (
            amounts.has_price(last)
            and not last.endswith(".")
            and (new.in_list or new.text.endswith((".", ":")))
        ):
            return True
        return size >= _ENOUGH and last.endswith((".", "!")) and not new.in_list

    def _take_lead_in(self) -> None:
        if (
            self._waiting
            and (last := self._waiting[-1].text).endswith(":")
            and len(last) <= _LABEL_CHARACTERS
        ):
            self._waiting.pop()
            self._flush()
            self._lead_in = last.rstrip(": ")

    def _end_question(self) -> None:
        self._flush()
        asked, self._question = self._question, Paragraph("")
        if asked.text and not (self.passages and self.passages[-1].question == asked.text):
            self._add(asked.text, asked.place)

    def _flush(self) -> None:
        if waiting := self._waiting:
            self._waiting = []
            text = "\n".join(one.text for one in waiting)
            for piece in (
                [text]
                if waiting[1:] and len(text) < 2 * PROSE_CHARACTERS
                else _pieces(text, PROSE_CHARACTERS)
            ):
                self._add(piece, waiting[0].place)
            # Whether what follows still answers it, nothing says.
            if len(text) > PROSE_CHARACTERS / 2:
                self._question = Paragraph("")

    def _add(self, text: str, place: str) -> None:
        topic, question = self._labels()
        self.passages.append(Passage(text=text, topic=topic, question=question, place=place))
        self._bare = False

    def _labels(self, section: str = "") -> tuple[str, str]:
        """The topic and the question."""
        path = [heading.text for heading in self._headings]
        asked = path.pop() if path and path[-1].endswith("?") else ""
        path += [self._lead_in, section[:_LABEL_CHARACTERS]]
        return " > ".join(dict.fromkeys(filter(None, path))), self._question.text or asked


def _pieces(text: str, most: int) -> Iterator[str]:
    """Of whole sentences, where those are short enough."""
    if len(text) <= most:
        yield text
        return
    piece = ""
    for sentence in _SENTENCE_END.split(text):
        for part in [sentence] if len(sentence) <= most else textwrap.wrap(sentence, most):
            if piece and len(piece) + len(part) >= most:
                yield piece
                piece = ""
            piece = f"{piece} {part}".lstrip()
    yield piece
