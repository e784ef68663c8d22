"""Properties of every policy, over seeded catalogs, grants and pins."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy.channels import Audience, Capability, Channel, audiences, ceiling
from policy.resolution import Inputs, inherit, resolve
from policy.routes import Pin
from policy.tools import Effect, Grant, Offered, Risk, Route, ToolFacts, address, authorise

# Few channels at a time, so that grants meet.
CHANNELS = st.sampled_from([Channel.OWNER_VOICE, Channel.SUBAGENT]) | st.sampled_from(Channel)
SERVERS, ACTIONS = ["x", "y", "z"], st.sampled_from(["search", "fetch"])
PAIRS = [(server, tool) for server in (None, *SERVERS) for tool in "ab"]
SEEN = {"a": "1", "b": "1"}


@st.composite
def catalogs(draw):
    def facts(server, tool):
        routed = server and draw(st.booleans())
        return ToolFacts(
            f"{server}__{tool}" if server else tool,
            tool,
            server,
            draw(st.just(Capability.GENERAL) | st.sampled_from(Capability)),
            draw(st.sampled_from(Risk)),
            default_channels=frozenset() if server else draw(st.frozensets(CHANNELS)),
            route=Route(draw(ACTIONS), server, draw(st.integers(1, 2))) if routed else None,
            fingerprint=server and draw(st.sampled_from("1112")),
            failing=draw(st.sampled_from([False, False, False, True])),
        )

    return [facts(*pair) for pair in PAIRS]


PATTERNS = st.sampled_from([*(address(*pair) for pair in PAIRS), *(f"{server}/*" for server in SERVERS), "*"])
EFFECTS = st.sampled_from([Effect.ALLOW, Effect.ALLOW, Effect.DENY])
GRANTS = st.lists(
    st.builds(Grant, PATTERNS, CHANNELS, EFFECTS, st.none() | st.booleans(), st.just(SEEN)), max_size=12
)
PINS = st.lists(
    st.builds(lambda action, server: Pin(action, server, server), ACTIONS, st.sampled_from(SERVERS)),
    unique_by=lambda pin: pin.action,
)


def allowing_all(channel):
    patterns = ["a", "b", *(f"{server}/*" for server in SERVERS)]
    return [Grant(pattern, channel, Effect.ALLOW, seen=SEEN) for pattern in patterns]


def names(policy):
    return {tool.name for tool in policy.tools}


def allowed(channel, tools, grants):
    return {
        name for name, decision in authorise(channel, tools, grants).items() if isinstance(decision, Offered)
    }


@given(CHANNELS, catalogs(), GRANTS, PINS)
def test_no_channel_exceeds_its_ceiling_whatever_is_allowed(channel, tools, grants, pins):
    offered = names(resolve(channel, Inputs(tools, grants + allowing_all(channel), pins)))

    assert all(tool.capability in ceiling(channel) for tool in tools if tool.name in offered)


@given(CHANNELS, catalogs(), GRANTS, PINS, PATTERNS)
def test_a_denial_always_wins(channel, tools, grants, pins, pattern):
    grants = [*grants, *allowing_all(channel), Grant(pattern, channel, Effect.DENY)]

    for tool in resolve(channel, Inputs(tools, grants, pins)).tools:
        assert pattern not in ("*", tool.address, f"{tool.server}/*")


@given(CHANNELS, catalogs(), GRANTS, PINS, st.booleans())
def test_a_route_never_adds_a_tool_and_leaves_at_most_one_for_an_action(
    channel, tools, grants, pins, generous
):
    grants += allowing_all(channel) if generous else []
    policy = resolve(channel, Inputs(tools, grants, pins))

    assert names(policy) <= allowed(channel, tools, grants)
    for action, routed in policy.routes.items():
        doing = [
            tool
            for tool in tools
            if tool.route and tool.route.action == action and tool.name in names(policy)
        ]
        assert [tool.name for tool in doing] == ([routed.name] if routed.name else [])
        assert all(tool.server == pin.server for tool in doing for pin in pins if pin.action == action)


@given(CHANNELS, catalogs(), GRANTS, GRANTS, PINS, PINS)
def test_a_child_never_has_a_tool_that_its_parent_or_target_lacks(
    channel, tools, parents, targets, pins, own_pins
):
    parent = resolve(channel, Inputs(tools, parents + allowing_all(channel)[1:], pins))
    targets += allowing_all(Channel.SUBAGENT)[:-1]

    child = inherit(parent, Inputs(tools, targets, own_pins))

    assert names(child) <= names(parent) & allowed(Channel.SUBAGENT, tools, targets)
    assert all(tool.approval for tool in child.tools if parent.offered(tool.name).approval)


@given(CHANNELS, catalogs(), GRANTS, PINS, st.randoms())
def test_the_order_of_grants_and_tools_does_not_matter(channel, tools, grants, pins, random):
    inputs = Inputs(tools, grants + allowing_all(channel)[1:-1], pins)
    shuffled = Inputs(*(random.sample(part, len(part)) for part in inputs))

    assert resolve(channel, shuffled) == resolve(channel, inputs)


@given(CHANNELS, catalogs(), GRANTS, PINS)
def test_every_tool_is_offered_or_withheld_with_a_reason_and_none_that_changed_is_offered(
    channel, tools, grants, pins
):
    policy = resolve(channel, Inputs(tools, grants + allowing_all(channel), pins))
    decided = [*policy.tools, *policy.withheld]

    assert sorted(tool.name for tool in decided) == sorted(tool.name for tool in tools)
    assert all(tool.reason for tool in decided)
    assert {tool.fingerprint for tool in policy.tools} <= {None, "1"}


def searchers(**failing):
    return [
        ToolFacts(
            f"{s}__a", "a", s, route=Route("search", s, i), fingerprint="1", failing=failing.get(s, False)
        )
        for i, s in enumerate(SERVERS)
    ]


def test_automatic_takes_the_next_that_is_allowed_and_available_and_pinned_fails_closed():
    channel = Channel.OWNER_VOICE
    grants = allowing_all(channel)

    def routed_to(tools, grants, *pins):
        return resolve(channel, Inputs(tools, grants, pins)).routes["search"].name

    assert routed_to(searchers(), grants) == "x__a"
    assert routed_to(searchers(x=True), [*grants, Grant("y/a", channel, Effect.DENY)]) == "z__a"
    assert routed_to(searchers(), grants, Pin("search", "y", "y")) == "y__a"
    assert routed_to(searchers(y=True), grants, Pin("search", "y", "y")) is None
    assert routed_to(searchers(), grants, Pin("search", "another source", "y")) is None
    assert routed_to(searchers(), [], Pin("search", "y", "y")) is None


def test_a_child_routes_again_among_what_it_inherits():
    parent = resolve(
        Channel.OWNER_VOICE, Inputs(searchers(), allowing_all(Channel.OWNER_VOICE), [Pin("search", "z", "z")])
    )
    target = Inputs(searchers(), allowing_all(Channel.SUBAGENT))

    assert names(inherit(parent, target)) == {"z__a"}
    assert names(inherit(parent, target._replace(pins=[Pin("search", "x", "x")]))) == set()


@pytest.mark.parametrize(
    ("risk", "for_server", "for_tool", "asks"),
    [
        (Risk.HIGH, None, "no grant", True),
        (Risk.MEDIUM, None, "no grant", False),
        (Risk.HIGH, False, "no grant", False),
        (Risk.LOW, False, True, True),
        (Risk.HIGH, True, False, False),
        (Risk.HIGH, False, None, True),
    ],
)
def test_approval_follows_the_nearest_grant_and_else_the_risk(risk, for_server, for_tool, asks):
    grant = Grant("x/*", Channel.PHONE, Effect.ALLOW, for_server, SEEN)
    grants = [grant] if for_tool == "no grant" else [grant, replace(grant, tool="x/a", approval=for_tool)]
    inputs = Inputs([ToolFacts("x__a", "a", "x", risk=risk, fingerprint="1")], grants)

    assert [(c, tool.approval) for c in Channel for tool in resolve(c, inputs).tools] == [
        (Channel.PHONE, asks)
    ]


@pytest.mark.parametrize("channel", [Channel.PHONE, Channel.PHONE_VERIFIED])
def test_a_phone_has_nothing_of_the_owners(channel):
    assert ceiling(channel) == {Capability.GENERAL, Capability.KNOWLEDGE, Capability.CALL_CONTROL}
    assert Audience.OWNER not in audiences(channel)
