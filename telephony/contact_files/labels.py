"""What a column's heading or a number's label says about whose telephone it is."""

import re
import unicodedata

PAGER = r"pager(?: number)?|(?:recepteur de )?radiomessagerie|cercapersone|buscapersonas|localizador|semafoon"
_FAX = re.compile(r"fax\b|\bfax|telecopi|telefacsimil", re.I)
_ANOTHERS = re.compile(
    r"ass?ist[ae]n|ayudante|se[ck]ret[ae]r|segretar|manager|spouse|partner\b(?<!ansprechpartner)|emergency|notfall"
    r"|conjoint|conyuge|coniuge|conjuge|urgence|emergenc|emergenza|noodnummer"
)
_SWITCHBOARD = re.compile(
    r"company|\bfirm(?:a|en)|zentrale|switchboard|societ[ea]|\bstandard\b|entreprise|centralita|organi[sz]a"
    # In Portugal, `Telefone da empresa` alone is the person's number at work.
    r"|(?:principal|geral|central).*(?:empresa|compania)|centralino|\bazienda\b|bedrijf"
)


def words(label: str) -> str:
    """In lower case, without accents and punctuation."""
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", label.casefold()) if not unicodedata.combining(c)
    )
    return " ".join(re.findall(r"[^\W_]+", plain))


def is_fax(label: str) -> bool:
    """A label such as `Phone/Fax` also names a telephone."""
    both = re.search(r"voice|(?:phone|t[eé]l|tel[eé]foo?n[oe]?)\.? ?[/&+] ?fax", label, re.I)
    return bool(_FAX.search(words(label))) and not both


def is_anothers(label: str) -> bool:
    return bool(_ANOTHERS.search(words(label)))


def is_switchboard(label: str) -> bool:
    """A company's mobile is still one person's."""
    plain = words(label)
    return bool(_SWITCHBOARD.search(plain)) and not re.search(r"mobi|movi|move|handy|cel|portable", plain)


def is_pager(label: str) -> bool:
    """It is the person's own, but nobody answers it, so it goes after their other numbers."""
    return bool(re.search(PAGER, words(label)))


def is_own(label: str, *, of_person: bool) -> bool:
    return not (is_fax(label) or is_anothers(label) or (of_person and is_switchboard(label)))
