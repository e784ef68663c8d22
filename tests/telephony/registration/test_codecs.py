import psutil

from telephony.registration.codecs import Decoder, Encoder


def test_a_calls_codecs_start_no_threads_which_would_outlast_it():
    before, kept = psutil.Process().num_threads(), [(Encoder("PCMU"), Decoder("PCMU")) for _ in range(10)]
    for encoder, decoder in kept:
        assert decoder.decode(encoder.encode(bytes(640)))

    assert psutil.Process().num_threads() < before + len(kept)
