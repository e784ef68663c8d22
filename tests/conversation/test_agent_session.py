import weakref

from livekit.agents import UserStateChangedEvent

from voice_agent.conversation.agent_session import UnrecordedSession


async def test_an_event_reaches_its_listener_and_is_then_let_go():
    session, heard = UnrecordedSession(vad=None, turn_handling={"turn_detection": "manual"}), []
    session.on("user_state_changed", lambda event: heard.append((event.new_state, weakref.ref(event))))

    session.emit("user_state_changed", UserStateChangedEvent(old_state="listening", new_state="speaking"))

    assert [(state, event()) for state, event in heard] == [("speaking", None)]
