"""What a caller is asked about a confirmation by SMS, and what that says."""

from datetime import datetime

from pydantic import BaseModel

from voice_agent.language import packs


class SmsPhrases(BaseModel, frozen=True):
    offer: str
    offer_again: str
    promised: str
    message: str
    booking_made: str
    booking_moved: str
    booking_cancelled: str
    # From Monday.
    weekdays: tuple[str, ...]
    months: tuple[str, ...]
    moment: str

    def written(self, at: datetime) -> str:
        return self.moment.format(
            weekday=self.weekdays[at.weekday()],
            day=at.day,
            month=self.months[at.month - 1],
            time=f"{at:%H:%M}",
        )


def sms_phrases(code: str) -> SmsPhrases:
    return packs.load(SmsPhrases, "sms", code)
