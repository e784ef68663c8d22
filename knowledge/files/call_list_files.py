"""A list's results as one table, for the eye and as CSV."""

from zoneinfo import ZoneInfo

from knowledge.call_lists import ListResults, ListState
from knowledge.files import csv_text


def as_table(results: ListResults, zone: ZoneInfo) -> list[list[str]]:
    """With its headings as the first row."""
    given = list(dict.fromkeys(name for row in results.rows for name in row.variables if name != "name"))
    fields = [field.name for field in results.brief.fields]
    table = [["name", "number", *given, "status", "tries", "last call", "next try", *fields, "problem"]]
    for row in results.rows:
        table.append(
            [
                row.name or "",
                row.number,
                *(row.variables.get(name, "") for name in given),
                row.status,
                str(row.tries),
                *(
                    f"{at.astimezone(zone):%Y-%m-%d %H:%M}" if at else ""
                    for at in (row.called_at, row.not_before)
                ),
                *(_cell(row.result.get(name, "")) for name in fields),
                row.problem or "",
            ]
        )
    return table


def as_csv(results: ListResults, zone: ZoneInfo) -> str:
    return csv_text.BOM + csv_text.written(as_table(results, zone))


def progress(results: ListResults, zone: ZoneInfo) -> str:
    told = [f"The list is {results.state}: {results.finished} of {results.people} finished."]
    if results.state is ListState.RUNNING and results.waits_until:
        until = results.waits_until.astimezone(zone)
        told.append(f"It waits until {until:%H:%M} on {until:%A} {until.day} {until:%B}.")
    return " ".join([*told, results.reason or ""]).strip()


def _cell(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)
