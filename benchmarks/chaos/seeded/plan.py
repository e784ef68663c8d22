"""What a seed stands for: a line, a caller's goals, and the faults with the step at which each strikes."""

import random
from enum import StrEnum, auto
from typing import NamedTuple


class Goal(StrEnum):
    TALK = auto()
    MESSAGE = auto()
    BOOK = auto()
    MOVE = auto()
    CANCEL = auto()


class Trouble(StrEnum):
    POSTGRES_REFUSES = auto()
    POSTGRES_STALLS = auto()
    COMMIT_UNANSWERED = auto()
    JOB_KILLED = auto()
    JOB_KILLED_WITHOUT_POSTGRES = auto()
    MODEL_FAILS = auto()
    MODEL_HANGS = auto()
    HANG_UP = auto()
    WITHDRAWAL_BY_KEY = auto()
    WITHDRAWAL_IN_WORDS = auto()
    CALDAV_FAILS = auto()
    CALDAV_LATE = auto()
    MAIL_REFUSED = auto()
    MAIL_LATE = auto()


class Step(NamedTuple):
    goal: Goal
    # To its read-back.
    agrees: bool
    by_key: bool


class Fault(NamedTuple):
    trouble: Trouble
    # It strikes after this move of the caller's, the ring being 0: so many seconds later, or else at that
    # statement to Postgres, which can be in the middle of a transaction.
    move: int
    seconds_later: float | None
    statement: int
    lasts: float
    stage: str


class Plan(NamedTuple):
    seed: int
    consent_mode: str
    consents: bool
    has_caldav: bool
    steps: tuple[Step, ...]
    faults: tuple[Fault, ...]

    @property
    def caller_id(self):
        return f"+1303{2_000_000 + self.seed}"

    def marker(self, place):
        """A word that nobody else says. It has no digits, which would be taken for a time."""
        letters = "".join("bcdfghjklm"[int(digit)] for digit in f"{self.seed:07d}{place:02d}")
        return f"zq{letters}"


MOST_SEEDS = 8_000_000
MARKER = r"zq[b-m]{9}"
_GOALS = (
    (Goal.MESSAGE,),
    (Goal.MESSAGE,),
    (Goal.MESSAGE, Goal.MESSAGE),
    (Goal.BOOK,),
    (Goal.BOOK,),
    (Goal.BOOK, Goal.MOVE),
    (Goal.BOOK, Goal.CANCEL),
    (Goal.BOOK, Goal.MESSAGE),
)
_OF_CALDAV = (Trouble.CALDAV_FAILS, Trouble.CALDAV_LATE)


def plan_of(seed):
    chance = random.Random(seed)
    goals = list(chance.choice(_GOALS))
    if chance.random() < 0.4:
        goals.insert(chance.randint(0, len(goals)), Goal.TALK)
    steps = tuple(Step(goal, chance.random() < 0.9, chance.random() < 0.5) for goal in goals)
    mode = chance.choice(("ask", "ask", "ask", "notice", "off"))
    has_caldav = Goal.BOOK in goals and chance.random() < 0.75
    # The ring, the answer about consent, each request and its yes, and the hang-up.
    moves = 2 + (mode == "ask") + sum(1 if goal is Goal.TALK else 2 for goal in goals)
    possible = [one for one in Trouble if has_caldav or one not in _OF_CALDAV]
    faults = tuple(
        Fault(
            trouble,
            # Nothing is at stake while it rings.
            chance.choices(range(moves), [0.3, *[1] * (moves - 1)])[0],
            round(chance.uniform(0, 3), 2) if chance.random() < 0.4 else None,
            chance.randint(1, chance.choice((12, 60))),
            chance.choice((0.3, 2, 7, 20, 45)),
            chance.choice(("stt", "llm", "tts")),
        )
        for trouble in chance.sample(possible, chance.choices((0, 1, 2, 3), (1, 8, 7, 4))[0])
    )
    return Plan(seed, mode, chance.random() < 0.65, has_caldav, steps, faults)
