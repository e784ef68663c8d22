"""Stored words made fit to show: short, on one line, and without what looks like a credential."""

import re

MASK = "[hidden]"

_NAMES = (
    r"(?:pass(?:word|wort|phrase|code)|secret|token|(?:api|access|private|secret)[ _-]?key|authorization)"
)
_PASSWORD = (
    r"(?:pass(?:word|wort|phrase|code|wd)|kennwort|contraseña|clave de acceso|mot de passe|parola d.ordine|senha"
    r"|palavra-passe|wachtwoord)"
)
_OF = r"(?: (?:for|to|of|on|at|für|von|zum?|de|del|du|pour|para|per|di|della|d[ao]|voor|van)(?: \S{1,40}){1,3}?)?"
_IS = r"(?:['\u2019]s|,? (?:is|was|ist|war|lautet|es|era|c['\u2019]est|est|était|è|é))"
# Nothing says how many words a password has, so the rest of its sentence goes.
_TO_THE_STOP = r"\S(?:(?![.!?](?:\s|\Z))[^\n]){0,200}"
_DIGIT = r"(?:\d|zero|oh|one|two|three|four|five|six|seven|eight|nine|double)"
# The first group of each stays. Every repetition is bounded or anchored, since callers choose the text.
_CREDENTIALS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"()-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,30}KEY-----|\Z)",
        r"(://)[^\s/]{1,300}(?=@)",
        r"([?&][\w-]{0,30}(?:key|token|secret|sig|signature|code|auth|password)=)[^\s&]+",
        r"(\b(?:bearer|authorization\W{1,4}basic) )[\w.~+/=-]{8,}",
        r"()\b(?:(?:sk|pk|rk|tvly|xox[a-z]|glpat)-|(?:sk|gh[pousr]|github_pat|hf|whsec)_)[\w*.-]{6,}",
        r"()\b(?-i:AKIA|ASIA|AIza|eyJ|ya29\.)[\w.-]{12,}",
        rf"""({_NAMES}["']? ?[:=] ?)(?!bearer |basic )(?:"[^"]{{1,200}}"|'[^']{{1,200}}'|\S+)""",
        rf"({_PASSWORD}{_OF}(?:{_IS}:?|:) ){_TO_THE_STOP}",
        rf"(\b(?:set|reset|changed?) (?:\w{{1,20}} ){{1,3}}{_PASSWORD} to ){_TO_THE_STOP}",
        rf"()(?<!\S)(?!(?:what|which|this|that|here|where|it)\b)\S{{1,80}}"
        rf"(?= is (?:my|the|our) (?:\w{{1,20}} )?{_PASSWORD}\b)",
        rf"({_NAMES} (?:is |was |ist )?)(?=\S{{0,40}}\d)\S{{6,}}",
        rf"(\b(?:pin|passcode)(?: code| number)?{_OF}{_IS}?:? ){_DIGIT}(?:[ ,-]{{0,2}}{_DIGIT}){{3,}}",
    )
]
_RUN = re.compile(r"[A-Za-z0-9_+=-]{24,}")


def masked(text: str) -> str:
    for credential in _CREDENTIALS:
        text = credential.sub(rf"\1{MASK}", text)
    return _RUN.sub(lambda run: MASK if _looks_random(run[0]) else run[0], text)


def shortened(text: str, most: int, around: int = 0) -> str:
    """At most so many characters, from a little before `around`. An ellipsis marks each cut."""
    if len(text) <= most:
        return text
    start = min(max(0, around - most // 4), len(text) - most)
    part = text[start : start + most]
    if start:
        part = f"…{part[1:]}"
    return part if start + most == len(text) else f"{part[:-1]}…"


def _looks_random(run: str) -> bool:
    """Words, names and numbers seldom switch between letters and digits."""
    return len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", run)) >= 4
