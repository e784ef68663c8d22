"""Smart Turn v3's probability that a turn is complete, for each array of 16 kHz samples in an .npz file."""

import json
import sys

import numpy as np
from pipecat.audio.turn.smart_turn.local_smart_turn_v3 import LocalSmartTurnAnalyzerV3

if __name__ == "__main__":
    analyzer, clips = LocalSmartTurnAnalyzerV3(), np.load(sys.argv[1]).values()
    print(json.dumps([analyzer._predict_endpoint(clip / np.float32(32768))["probability"] for clip in clips]))
