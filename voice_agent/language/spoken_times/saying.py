"""A day and a time of day, written so that a voice says them as a person would."""

from datetime import date, datetime, time

from voice_agent.language.spoken_times.symbols import words_of


def say_day(day: date, language: str) -> str:
    """With its weekday, which is how a listener notices a wrong date."""
    words = words_of(language)
    return words.day.format(
        weekday=words.weekdays[day.weekday()],
        day=words.first_of_month if day.day == 1 else day.day,
        month=words.months[day.month - 1],
    )


def say_time(clock: time, language: str) -> str:
    """With its "at", which some languages change with the hour."""
    full, with_minutes = next(forms for last, *forms in words_of(language).times if clock.hour <= int(last))
    return (with_minutes if clock.minute else full).format(
        hour=clock.hour, hour12=clock.hour % 12 or 12, minute=clock.minute
    )


def say_moment(local: datetime, language: str) -> str:
    return words_of(language).moment.format(
        day=say_day(local.date(), language), time=say_time(local.time(), language)
    )
