"""A web page, without its menus and banners.

Extractors that look for a page's article drop what a business's page is read for: short lines with prices, and the
address and the hours in its footer. So everything is kept here but what is known not to be content.
"""

import re
from urllib.parse import urljoin

import lxml.html
from lxml.html import HtmlElement

from voice_agent.ingestion import amounts
from voice_agent.ingestion.blocks import MINOR, Block, Heading, Paragraph, Parsed, Row, Table, clean

_NEVER = {
    *(
        "head",
        "script",
        "style",
        "noscript",
        "template",
        "svg",
        "canvas",
        "iframe",
        "object",
        "video",
        "audio",
    ),
    *("nav", "dialog", "select", "textarea", "del", "s", "strike"),
}
_INLINE = {
    *(
        "a",
        "abbr",
        "b",
        "bdi",
        "bdo",
        "big",
        "cite",
        "code",
        "data",
        "dfn",
        "em",
        "font",
        "i",
        "img",
        "ins",
        "kbd",
    ),
    *("label", "mark", "q", "samp", "small", "span", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr"),
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_ROLES = {"navigation", "menu", "menubar", "search", "dialog", "alertdialog"}
# Neither `menu` nor `cookies` alone: a restaurant has the one, and a bakery the other.
_FURNITURE = re.compile(
    r"cookie.{0,3}(?:banner|bar|consent|notice|popup|law|modal|message|warning|hinweis|notification)|consent.?(?:banner|manager)"
    r"|cookiebot|onetrust|usercentrics|cmplz|borlabs|didomi|\bcc-window|\bcky-|\bgdpr|breadcrumb|skip-?(?:link|to)"
    r"|\b(?:sr-only|screen-reader-text|visually-hidden|headerlink)\b",
    re.I,
)
_UNFOLDS = re.compile(r"answer|accordion|collaps|panel|faq|toggle|\btab(?!le)", re.I)
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_MOST_SPAN = 50
_MOST_LINKS = 2000


def read(text: str, *, is_page: bool = True) -> Parsed:
    """What is no page, such as rendered Markdown, has no menus: its lists of links are kept."""
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = lxml.html.document_fromstring(f"{text}<p></p>".encode(), parser)
    title = clean(root.findtext("head/title") or "")
    base = next(iter(root.xpath("//base/@href")), "")
    links = list(dict.fromkeys(root.xpath("//a/@href")))[:_MOST_LINKS]
    unfolded = {name for names in root.xpath("//@aria-controls") for name in names.split()}
    for element in list(root.iterdescendants()):
        if element.tag != "body" and (_is_no_content(element, unfolded) or (is_page and _is_menu(element))):
            element.drop_tree()
    for element in root.xpath("//sup | //sup//*"):
        element.text = amounts.raised(element.text or "")
    walker = _Walker()
    walker.walk(root)
    walker.end_paragraph()
    if title and walker.blocks and not root.xpath("//h1"):
        walker.blocks.insert(0, Heading(title, 1))
    return Parsed(walker.blocks, title, links=[joined for link in links if (joined := _joined(base, link))])


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return ""


def _is_no_content(element: HtmlElement, unfolded: set[str]) -> bool:
    if element.tag in _NEVER or element.get("role") in _ROLES:
        return True
    names = f"{element.get('id', '')} {element.get('class', '')}"
    if _FURNITURE.search(names) or ("cookie" in names.lower() and _asks_about_cookies(element)):
        return not element.xpath("self::main | .//main | .//h1")
    if element.tag == "button":
        return not (element.text_content().strip().endswith("?") or element.getparent().tag in _HEADINGS)
    if "line-through" in element.get("style", "").lower():
        return True
    if element.get("hidden") is not None or _UNSEEN.search(element.get("style", "")):
        # An answer that a click on its question unfolds.
        return not (element.get("id") in unfolded or _UNFOLDS.search(f"{names} {element.get('role', '')}"))
    return False


def _asks_about_cookies(element: HtmlElement) -> bool:
    text = element.text_content().lower()
    return len(text) < 1500 and bool(
        re.search(r"acce[pt]t|akzept|acei?p?ta|consent|priva|datenschutz|\bsite|website", text)
    )


def _is_menu(element: HtmlElement) -> bool:
    """Several links and next to nothing else. A telephone number or a price is content, though it be a link."""
    if element.tag not in ("ul", "ol", "div", "p", "header", "footer", "aside", "td"):
        return False
    links = [link for link in element.iter("a") if not link.get("href", "").startswith(("tel:", "mailto:"))]
    if len(links) < 2 or element.xpath(".//h1 | .//table"):
        return False
    text = element.text_content()
    linked = sum(_letters(link.text_content()) for link in links)
    return linked >= 0.95 * _letters(text) and not re.search(r"[$€£?]", text)


def _letters(text: str) -> int:
    return len(re.sub(r"\W", "", text))


class _Walker:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._parts: list[str] = []
        self._in_list = False

    def walk(self, element: HtmlElement) -> None:
        tag = element.tag
        if tag in _INLINE:
            self._inside(element)
            return
        self.end_paragraph()
        if tag == "footer" and not element.xpath(
            "ancestor::article | ancestor::section | ancestor::blockquote"
        ):
            self.blocks.append(Heading("", 1))
        if tag in _HEADINGS:
            self.blocks.append(Heading(_text(element), _HEADINGS[tag]))
        elif tag in ("summary", "caption") or (
            tag == "p" and _is_bold(element) and _is_label(_text(element))
        ):
            self.blocks.append(Heading(_text(element), MINOR))
        elif tag == "table" and not element.xpath(".//table | .//h1 | .//h2 | self::*[@role='presentation']"):
            self._table(element)
        elif tag == "dl":
            self._definitions(element)
        elif tag == "pre":
            self.blocks += [Paragraph(line, in_list=True) for line in element.text_content().split("\n")]
        else:
            outer, self._in_list = self._in_list, self._in_list or tag == "li"
            self._inside(element)
            self.end_paragraph()
            self._in_list = outer
        if tag == "details":
            self.blocks.append(Heading("", MINOR))

    def end_paragraph(self) -> None:
        if text := clean("".join(self._parts)):
            self.blocks.append(Paragraph(text, in_list=self._in_list))
        self._parts = []

    def _inside(self, element: HtmlElement) -> None:
        self._parts.append(element.text or "")
        for child in element:
            self.walk(child)
            self._parts.append(child.tail or (" " if _stands_apart(child) else ""))

    def _table(self, table: HtmlElement) -> None:
        rows = _rows(table)
        if all(len(row.cells) < 2 or max(map(len, row.cells)) > 1000 for row in rows):
            self._inside(table)
            return
        caption = table.find("caption")
        self.blocks += [] if caption is None else [Heading(_text(caption), MINOR + 1)]
        self.blocks += [Table(rows), Heading("", MINOR + 1)]

    def _definitions(self, terms: HtmlElement) -> None:
        term = ""
        for part in terms.xpath("dt | dd | div/dt | div/dd"):
            if part.tag == "dt":
                term = _text(part)
            elif term.endswith("?") or len(_text(part)) > 200:
                self.blocks.append(Heading(term, MINOR))
                self.walk(part)
                self.blocks.append(Heading("", MINOR))
            else:
                self.blocks.append(Table([Row([term, _text(part)])]))


def _rows(table: HtmlElement) -> list[Row]:
    """A cell that spans rows or columns is repeated in each."""
    lines = list(table.iter("tr"))
    grid: list[dict[int, str]] = [{} for _ in lines]
    rows = []
    for number, line in enumerate(lines):
        cells, column = line.xpath("td | th"), 0
        for cell in cells:
            while column in grid[number]:
                column += 1
            columns = range(column, column + _span(cell, "colspan"))
            for below in grid[number : number + _span(cell, "rowspan")]:
                below.update(dict.fromkeys(columns, _text(cell)))
        marked = line.getparent().tag == "thead" or all(
            cell.tag == "th" or _is_bold(cell) or not _text(cell) for cell in cells
        )
        width = max(grid[number], default=-1) + 1
        rows.append(Row([grid[number].get(place, "") for place in range(width)], is_header=marked))
    return rows


def _span(cell: HtmlElement, name: str) -> int:
    given = re.match(r"[1-9]\d{0,3}", cell.get(name, "").strip())
    return min(int(given[0]), _MOST_SPAN) if given else 1


def _text(element: HtmlElement) -> str:
    def parts(one: HtmlElement) -> str:
        inner = (one.text or "") + "".join(parts(child) + (child.tail or "") for child in one)
        return inner if one.tag in _INLINE and not _stands_apart(one) else f" {inner} "

    return clean(parts(element))


def _stands_apart(element: HtmlElement) -> bool:
    """Style sheets set `<span>Haircut</span><span>£25</span>` apart."""
    following = element.getnext()
    if element.tag == "sup" or (following is not None and following.tag == "sup"):
        return False
    return (
        not element.tail
        and following is not None
        and bool(following.get("class") or element.tag == "span")
        and (len(element.text_content().strip()) > 1 and following.text_content()[:1] not in ".,")
    )


def _is_bold(element: HtmlElement) -> bool:
    bold = "".join(element.xpath(".//b//text() | .//strong//text()"))
    return 0 < _letters(bold) == _letters(element.text_content())


def _is_label(text: str) -> bool:
    return len(text) <= 100 and not text.endswith((".", "!")) and not any(map(str.isdigit, text))
