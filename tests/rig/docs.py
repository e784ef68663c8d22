"""The manual's pages, and the code and links in them."""

import re
import shlex
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def _inline(page, kind):
    return [child for token in _tokens(page) for child in token.children or () if child.type == kind]


def blocks(language, pages=PAGES):
    """Each fenced block in this language, with its page."""
    return [(page, token.content) for page in pages for token in _tokens(page) if token.info == language]


def spans(page):
    return [token.content for token in _inline(page, "code_inline")]


def links(page):
    return [token.attrs["href"] for token in _inline(page, "link_open")] + [
        token.attrs["src"] for token in _inline(page, "image")
    ]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = _tokens(page)
    headings = [
        tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open"
    ]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(script):
    """The arguments of each use of `voice-agent` in a shell script."""
    for line in script.replace("\\\n", " ").splitlines():
        if found := re.search(r"(?:^|[ (])voice-agent ((?:\"[^\"]*\"|'[^']*'|[^\"'|;)])*)", line):
            yield shlex.split(found[1], comments=True)
