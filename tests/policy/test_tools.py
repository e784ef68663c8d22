import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy.channels import Audience, Capability, Channel, audiences, ceiling
from policy.tools import Effect, Grant, ToolSpec, resolve

NAMES = st.sampled_from("abcd")
CHANNELS = st.sampled_from(Channel)
SPECS = st.lists(
    st.builds(
        ToolSpec,
        name=NAMES,
        description=st.just(""),
        parameters=st.just({}),
        capability=st.sampled_from(Capability),
        default_channels=st.frozensets(CHANNELS),
    ),
    unique_by=lambda spec: spec.name,
)
GRANTS = st.lists(
    st.builds(Grant, tool=NAMES | st.just("*"), channel=CHANNELS, effect=st.sampled_from(Effect)), max_size=20
)


@given(CHANNELS, SPECS, GRANTS)
def test_no_channel_exceeds_its_ceiling_whatever_is_allowed(channel, specs, grants):
    allowed = [Grant(tool=spec.name, channel=channel, effect=Effect.ALLOW) for spec in specs]
    policy = resolve(channel, specs, grants + allowed)

    assert all(spec.capability in ceiling(channel) for spec in specs if policy.offered(spec.name))


@given(CHANNELS, SPECS, GRANTS, NAMES)
def test_a_denial_always_wins(channel, specs, grants, name):
    both = [Grant(tool=name, channel=channel, effect=effect) for effect in Effect]

    assert resolve(channel, specs, grants + both).offered(name) is None


@given(CHANNELS, SPECS, GRANTS, st.randoms())
def test_the_order_of_grants_and_tools_does_not_matter(channel, specs, grants, random):
    shuffled = random.sample(specs, len(specs)), random.sample(grants, len(grants))

    assert resolve(channel, *shuffled) == resolve(channel, specs, grants)


@given(CHANNELS, SPECS, GRANTS)
def test_every_tool_is_offered_or_withheld_with_a_reason(channel, specs, grants):
    policy = resolve(channel, specs, grants)
    decided = [*policy.tools, *policy.withheld]

    assert sorted(tool.name for tool in decided) == sorted(spec.name for spec in specs)
    assert all(tool.reason for tool in decided)


def test_a_grant_holds_on_its_own_channel_alone():
    spec = ToolSpec(name="a", description="", parameters={}, capability=Capability.GENERAL)
    grants = [Grant(tool="a", channel=Channel.PHONE, effect=Effect.ALLOW)]

    assert [channel for channel in Channel if resolve(channel, [spec], grants).tools] == [Channel.PHONE]


@pytest.mark.parametrize("channel", [Channel.PHONE, Channel.PHONE_VERIFIED])
def test_a_phone_has_nothing_of_the_owners(channel):
    assert ceiling(channel) == {Capability.GENERAL, Capability.KNOWLEDGE, Capability.CALL_CONTROL}
    assert Audience.OWNER not in audiences(channel)
