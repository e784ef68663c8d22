import numpy as np
import pytest

from telephony.carriers import g711
from tests.rig.carriers.phone import SAMPLES


@pytest.mark.parametrize(("law", "codec"), [("pcm_mulaw", "PCMU"), ("pcm_alaw", "PCMA")])
def test_every_code_is_read_as_the_standard_has_it(law, codec):
    assert g711.decode(bytes(range(256)), law) == SAMPLES[codec].tobytes()


def test_every_sample_is_coded_to_within_half_a_step():
    every = np.arange(-(2**15), 2**15)
    back = SAMPLES["PCMU"][np.frombuffer(g711.encode(every.astype(np.int16).tobytes()), np.uint8)]
    assert (np.abs(back - every) <= np.abs(every) / 30 + 8).all()
