"""Tells prices and other figures from words."""

import re

from voice_agent.ingestion import column_names

_CURRENCY = r"(?:[$€£¥₹]|R\$|\b(?:EUR|USD|GBP|CHF|BRL|kr|[Ee]uros?)\b)"
_NUMBER = r"\d[\d.,']{0,12}[-\u2013]?"
_PRICE = re.compile(rf"{_CURRENCY} ?{_NUMBER}|{_NUMBER} ?{_CURRENCY}")
_SHORT = 120
_DIGITS, _RAISED = "0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED_CENTS = re.compile(
    rf"(?P<before>{_CURRENCY} ?)?(?P<whole>\d(?:[\d.,']{{0,12}}\d)?)(?P<point>[.,]?)"
    rf"(?P<cents>[{_RAISED}]{{2}})(?![{_RAISED}])(?P<after> ?{_CURRENCY})?"
)


def raised(text: str) -> str:
    """Text that is set above the line. As plain digits, cents or a footnote's number would join the figure before."""
    return text.translate(str.maketrans(_DIGITS, _RAISED))


def with_plain_cents(text: str) -> str:
    """`£9⁹⁹` is `£9.99`, and `9⁹⁹ €` is `9,99 €`."""

    def plain(found: re.Match[str]) -> str:
        before, whole, point, cents, after = found.groups("")
        # After what is no price, or has its cents already, they name a footnote.
        if not (before or after) or re.search(r"[.,]\d\d?$", whole):
            return found[0]
        point = point or ("." if before and "." not in whole else ",")
        return f"{before}{whole}{point}{cents.translate(str.maketrans(_RAISED, _DIGITS))}{after}"

    return _RAISED_CENTS.sub(plain, text)


def has_price(text: str) -> bool:
    return bool(_PRICE.search(text))


def is_figure(text: str) -> bool:
    """Such as `25`, `from £25`, `30 min` or `9:00 to 17:00`."""
    if len(text) > _SHORT or not any(map(str.isdigit, text)):
        return False
    letters = sum(map(str.isalpha, text))
    if price := _PRICE.search(text):
        before = text[: price.start()].strip()
        return letters <= 12 and (not before[:1].isupper() or column_names.stands_before_price(before))
    return letters <= (8 if text[0].isdigit() else 2)


def is_priced_item(text: str) -> bool:
    """A line of a price list, such as `Haircut £25`."""
    return len(text) <= _SHORT and has_price(text) and not is_figure(text) and not text.endswith(".")
