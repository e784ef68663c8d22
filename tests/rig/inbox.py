"""An account whose inbox fills as the recorder would fill it, and colleagues who work it."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

from knowledge import booking_changes, bookings, calendars, inbox, members
from knowledge.journal.call_entries import ConsentGiven
from tests.rig.notifications import ANN, Office
from tests.rig.past import ago, said
from voice_agent.runs import repeated_questions

BEN, CAROL = "+12025550172", "+13125550188"
GIVEN = ConsentGiven(status="granted", wording="May I?", method="keypad", at=ago(hours=1))
START = datetime(2040, 3, 6, 13, 30, tzinfo=UTC)


def unanswered(*questions):
    for question in questions:
        yield said(question)
        yield said("I do not have that information.", "agent", unanswered=True)


class Practice(Office):
    async def items(self, **wanted):
        async with self.scope() as scope:
            return await inbox.page(scope, inbox.Filter(**wanted))

    async def left(self, text="Please ring me back.", **call):
        """The item of a call with this message."""
        session_id = await self.called(text, **call)
        async with self.scope() as scope:
            [item] = await inbox.of_calls(scope, [session_id])
        return item

    async def asked(self, *questions, **call):
        session_id = await self.called(GIVEN, *unanswered(*questions), **call)
        async with self.scope() as scope:
            await repeated_questions.fold(scope, session_id)
        return session_id

    async def booked(self, session_id):
        async with self.scope() as scope:
            given = bookings.Booking(
                id=uuid4(),
                reference="481516",
                status="confirmed",
                service="Check-up",
                start=START,
                end=START + timedelta(minutes=30),
                time_zone="UTC",
                buffer_before=0,
                buffer_after=0,
                name="Ann Lee",
                number=ANN,
                changed_at=START,
                line_id=self.line.id,
                line_number=self.line.number,
                session_id=session_id,
                calendar_id=(await calendars.ensure(scope, "main")).id,
            )
            booking = await bookings.add(scope, given, None)
            await booking_changes.announce(scope, booking, "booked", session_id)
        return booking

    async def staff(self, name, *lines):
        async with self.scope() as scope:
            line_ids = [line.id for line in lines or [self.line]]
            member = await members.add(scope, name, members.MemberRole.STAFF, line_ids)
        return members.Actor(member_id=member.id, name=name, role=member.role)

    def scope_of(self, actor):
        return self.database.for_staff(actor.member_id).account(self.account_id)

    async def does(self, act, *arguments, by=None, **more):
        """A function of `inbox_actions`, as a staff member or else as the owner."""
        async with self.scope_of(by) if by else self.scope() as scope:
            return await act(scope, *arguments, by or await members.first_owner(scope), **more)
