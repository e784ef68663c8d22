"""An inbox item to call back, and a member of staff to do it."""

from datetime import UTC, datetime

from knowledge import calls, inbox, members
from knowledge.members import Actor, MemberRole
from knowledge.sessions import EndReason
from tests.rig.phone import ANN


async def left_message(scope, line, text="Please ring me about the invoice.", number=ANN):
    session_id = (await calls.begin(scope, line, calls.Direction.INBOUND, number)).session.id
    await scope.run("calls.add_message", session_id, "message", datetime.now(UTC), text, True)
    await calls.close_unconnected(scope, session_id, EndReason.HUNG_UP, None)
    [item] = await inbox.of_calls(scope, [session_id])
    return item


async def staff_of(scope, line, name="Sam"):
    member = await members.add(scope, name, MemberRole.STAFF, [line.id])
    return Actor(member_id=member.id, name=name, role=member.role)
