"""An agent's task plans."""

from typing import Annotated, Any

import typer

from knowledge import plans
from policy.errors import InvalidInputError
from policy.plans import Change, Priority, Status
from voice_agent.cli.command import CommandContext, LimitOption, command, group, one_of
from voice_agent.cli.output import moment, table

app = group()

_Plan = Annotated[int, typer.Argument(metavar="PLAN", help="Its number.")]
_Priority = Annotated[str | None, typer.Option(help="urgent, high, normal or low.")]
_Status = Annotated[
    str | None, typer.Option(help="proposed, active, in_progress, blocked, completed, cancelled or archived.")
]
_Steps = Annotated[
    list[str] | None, typer.Option("--step", metavar="TEXT", help="A step to add; repeatable.")
]
_Criteria = Annotated[
    list[str] | None, typer.Option("--done-when", metavar="TEXT", help="An acceptance criterion; repeatable.")
]
_Note = Annotated[str | None, typer.Option(help="A remark, which is logged.")]


@command(app)
async def add(
    ctx: CommandContext,
    objective: Annotated[str, typer.Argument(metavar="OBJECTIVE")],
    steps: _Steps = None,
    criteria: _Criteria = None,
    priority: _Priority = None,
    status: _Status = None,
) -> None:
    """Add a plan.

    An agent has at most 200 open plans. A plan has at most 50 steps and 20 criteria, of 500 characters each.
    It is open until it is completed, cancelled or archived.
    """
    chosen = _chosen(priority, status)
    async with ctx.scope() as (scope, agent):
        plan = await plans.add(
            scope, agent.id, objective, steps=steps or (), criteria=criteria or (), **chosen
        )
    ctx.show(plan, plan.described)


@command(app, "list")
async def list_plans(
    ctx: CommandContext,
    everything: Annotated[bool, typer.Option("--all", help="Closed ones too.")] = False,
    status: _Status = None,
    limit: LimitOption = 200,
) -> None:
    """List the open plans, most urgent first."""
    is_open, chosen = None if everything or status else True, _chosen(None, status)
    async with ctx.scope() as (scope, agent):
        found = await plans.outlines(scope, agent.id, is_open=is_open, limit=limit, **chosen)
    rows = [(plan.number, plan.priority, plan.status, plan.progress, plan.objective) for plan in found]
    none = "No open plans. Add one with `voice-agent plan add`." if is_open else "No plans."
    ctx.show(found, table(("plan", "priority", "status", "progress", "objective"), rows, none))


@command(app)
async def show(ctx: CommandContext, number: _Plan) -> None:
    """Show a plan with its steps and its log."""
    async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
        plan = await plans.find(scope, agent.id, number)
    log = [(moment(event.at, account.time_zone), event.source, event.text) for event in plan.events]
    ctx.show(plan, f"{plan.described}\n\n{table((), log)}")


@command(app, "set")
async def change(
    ctx: CommandContext,
    number: _Plan,
    objective: Annotated[str | None, typer.Option(help="Its new wording.")] = None,
    status: _Status = None,
    priority: _Priority = None,
    steps: _Steps = None,
    criteria: _Criteria = None,
    note: _Note = None,
) -> None:
    """Change a plan. Steps are added at the end; criteria replace those that it has."""
    await _apply(
        ctx,
        number,
        text=objective,
        add_steps=steps,
        criteria=criteria,
        note=note,
        **_chosen(priority, status),
    )


@command(app)
async def step(
    ctx: CommandContext,
    number: _Plan,
    which: Annotated[int, typer.Argument(metavar="STEP", help="Its number.")],
    status: _Status = None,
    text: Annotated[str | None, typer.Option(help="Its new wording.")] = None,
    note: _Note = None,
    move_to: Annotated[int | None, typer.Option(metavar="N", help="Its new place.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove it. Those after it move up.")] = False,
) -> None:
    """Change or remove one step of a plan."""
    await _apply(
        ctx,
        number,
        step=which,
        text=text,
        note=note,
        move_to=move_to,
        remove_step=remove or None,
        **_chosen(None, status),
    )


@command(app)
async def delete(ctx: CommandContext, number: _Plan) -> None:
    """Delete a plan and its log. To keep them, set its status to archived.

    Only restoring an earlier backup brings them back.
    """
    async with ctx.scope() as (scope, agent):
        plan = await plans.remove(scope, agent.id, number)
    ctx.show(plan, f"Deleted plan {plan.number}: {plan.objective}")


def _chosen(priority: str | None, status: str | None) -> dict[str, Any]:
    given = (("priority", Priority, priority), ("status", Status, status))
    return {
        what: one_of(choices, "_".join(name.split()), what)
        for what, choices, name in given
        if name is not None
    }


async def _apply(ctx: CommandContext, number: int, **options: Any) -> None:
    given = {name: value for name, value in options.items() if value is not None}
    if not given.keys() - {"step"}:
        raise InvalidInputError(
            "There is nothing to change.", "Give --status, or another option from --help."
        )
    async with ctx.scope() as (scope, agent):
        plan = await plans.change(scope, agent.id, number, Change(**given))
    ctx.show(plan, plan.described)
