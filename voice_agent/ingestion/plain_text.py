"""Markdown and plain text."""

import re

from markdown_it import MarkdownIt

from voice_agent.ingestion import html
from voice_agent.ingestion.blocks import MINOR, Block, Heading, Paragraph, Parsed, with_tabbed_tables

_FRONT_MATTER = re.compile(r"\A\s*---\n(?:[\w-]+:.*\n(?:[ \t-].+\n)*)+---\n")
_MARKER = re.compile(r"\s*(?:[-*+\u2022\u2013\u25e6]|\d{1,3}[.)])\s+")
_UNDERLINE = re.compile(r"\s*(={3,}|-{3,})\s*")
_MARKDOWN = re.compile(r"^#{1,3} \w|^\|? ?:?-{3,}:? ?\|", re.M)
# A line that was wrapped is at least this long.
_WRAPPED = 50


def looks_like_markdown(text: str) -> bool:
    return bool(_MARKDOWN.search(text))


def read_markdown(text: str) -> Parsed:
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = markdown.parse(_FRONT_MATTER.sub("", text))
    # People write a price list or their hours as one line below the other, which Markdown would run together.
    for token in tokens:
        lines = iter(zip(token.content.split("\n"), token.content.split("\n")[1:], strict=False))
        for child in token.children or ():
            if child.type in ("softbreak", "hardbreak") and not _runs_on(*next(lines, ("", ""))):
                child.type = "hardbreak"
    return html.read(markdown.renderer.render(tokens, markdown.options, {}), is_page=False)


def read_text(text: str) -> Parsed:
    blocks: list[Block] = []
    before = ""
    for line in text.split("\n"):
        last = blocks[-1] if before.strip() and blocks else None
        marker = _MARKER.match(line)
        # Columns that are lined up with spaces.
        words = re.sub(r"(?<=[^\s.!?]) {3,}", "\t", line[marker.end() if marker else 0 :].strip())
        if underline := _UNDERLINE.fullmatch(line):
            if isinstance(last, Paragraph) and "\t" not in last.text:
                blocks[-1] = Heading(last.text, 1 if "=" in underline[1] else 2)
            elif isinstance(last, Heading):
                last.level = 1 if "=" in underline[1] else 2
        elif (
            isinstance(last, Paragraph)
            and not marker
            and "\t" not in words + last.text
            and _runs_on(before, words)
        ):
            last.text += f" {words}"
        elif words.isupper() and not before.strip() and len(words) < 60 and not re.search(r"[\d\t]", words):
            blocks.append(Heading(words, MINOR))
        elif words:
            blocks.append(Paragraph(words, in_list=bool(marker)))
        before = line
    return Parsed(with_tabbed_tables(blocks))


def _runs_on(line: str, following: str) -> bool:
    line, following = line.rstrip(), following.lstrip()
    if not following or line.endswith(("?", ":")):
        return False
    return following[0].islower() or (len(line) >= _WRAPPED and line[-1] not in "0123456789€.!")
