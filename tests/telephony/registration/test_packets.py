import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from telephony.connection import Key
from telephony.registration.codecs import Decoder, Encoder
from telephony.registration.packets import KEYPAD, Packet, Receiver
from tests.rig.registered import seconds_of, tone


def audio(number, source=1):
    return Packet("PCMU", source, number % 2**16, 160 * number % 2**32, bytes([number % 100]) * 160)


def key(sequence, timestamp, code, duration=160, ended=False):
    return Packet(KEYPAD, 1, sequence, timestamp, struct.pack("!BBH", code, 0x80 * ended, duration))


def received(packets):
    receiver = Receiver()
    return [event for packet in packets for event in receiver.receive(packet)] + receiver.give_up()


def keys(packets):
    return "".join(event.digit for event in received(packets) if isinstance(event, Key))


@pytest.mark.parametrize("codec", ["PCMU", "PCMA", "G722"])
def test_every_frame_fills_one_packet_at_once(codec):
    encoder, decoder = Encoder(codec), Decoder(codec)
    payloads = [encoder.encode(tone(1000, 0.02).tobytes()) for _ in range(10)]
    assert {len(payload) for payload in payloads} == {160}
    assert seconds_of(1000, np.frombuffer(b"".join(map(decoder.decode, payloads)), "<i2")) >= 0.16


@given(st.permutations(range(1, 12)), st.sampled_from([0, 2**16 - 5]))
def test_packets_in_any_order_and_repeated_give_the_same_audio(order, first):
    arriving = [audio(first + n) for n in [0, *order, *order]]
    assert received(arriving) == received(audio(first + n) for n in range(12))


def test_a_packet_in_order_is_not_held_back():
    receiver = Receiver()
    assert [len(receiver.receive(audio(n))) for n in (7, 8, 10, 9)] == [1, 1, 0, 2]


def test_lost_packets_are_made_up_for_and_a_new_count_is_not():
    def length(*packets):
        return sum(len(event.pcm) for event in received(packets))

    assert length(audio(0), audio(4)) == length(*map(audio, range(5)))
    assert (
        length(audio(0), audio(40000)) == length(audio(0), audio(3, source=2)) == length(audio(0), audio(1))
    )


@given(st.lists(st.sets(st.integers(0, 4), min_size=1), min_size=5, max_size=5))
def test_keys_arrive_whole_and_in_order_if_any_packet_of_each_does(survivors):
    packets = [
        key(5 * press + n, 1000 * press, code, ended=n > 1)
        for press, code in enumerate([1, 1, 0, 0, 11])
        for n in sorted(survivors[press])
    ]
    assert keys(packets) == "1100#"


def test_a_key_that_is_held_down_for_long_counts_once():
    assert keys([key(0, 0, 5), key(1, 0, 5, 0xFFFF), key(2, 0xFFFF, 5), key(3, 0xFFFF, 5, 320, True)]) == "5"


def test_a_hook_flash_and_a_broken_packet_are_no_keys():
    assert keys([key(0, 0, 16), Packet(KEYPAD, 1, 1, 160, b"\x01")]) == ""
