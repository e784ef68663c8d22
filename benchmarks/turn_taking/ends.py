"""Our turn detector, Smart Turn v3 and LiveKit's v1-mini on the same silences: cut-ins against the wait at true ends.

A detector cuts in if its wait is shorter than a pause. The time that it or a recogniser takes is not counted.
"""

import json
import subprocess
import tempfile
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from livekit import local_inference

from benchmarks.storage.mem0_peer import PYTHON
from benchmarks.targets import Target, with_interval
from benchmarks.turn_taking.dialogues import LEAD_IN, SHORTEST_PAUSE, Stretch, Turn, turns_in
from voice_agent.conversation.turn_detection import wait_seconds
from voice_agent.language.phrases import ENGLISH
from voice_agent.runtime.settings import Settings

OURS, SMART_TURN, LIVEKIT, FIXED = "Ours", "Smart Turn v3", "LiveKit v1-mini", "A fixed wait"
_MOST_CUT_INS = 0.05
# Both models are asked after this much silence, and LiveKit's hears only so much.
_ASKED_AFTER, _LIVEKIT_HEARS = 0.2, 1.2
# The threshold, the wait above it and the wait below it.
_DEFAULTS = {SMART_TURN: (0.5, 0.2, 3.0), LIVEKIT: (0.36, 0.3, 2.5)}
_WAITS = [*np.arange(0.25, 1.5, 0.05), *np.arange(1.5, 3.1, 0.25)]
_THRESHOLDS = [0.01, 0.02, *np.arange(0.05, 1, 0.05), 0.97, 0.98, 0.99]
_DRAWS = 300


class Silence(NamedTuple):
    turn: Turn
    after: Stretch
    # Zero at the end of the turn.
    pause: float


class Trial:
    """Each detector's wait at each silence, with a row for each of its settings. The first row is its defaults."""

    def __init__(self, turns):
        self.silences = silences = [
            Silence(turn, *one)
            for turn in turns
            for one in zip(turn.stretches, [*turn.pauses, 0], strict=True)
        ]
        self.pauses = np.array([one.pause for one in silences])
        self._counted = (self.pauses > 0) + np.array([one.after.short_pauses for one in silences])
        self.waits = {
            OURS: _ours(silences),
            FIXED: np.outer([Settings().pause_seconds, *_WAITS], [1] * len(silences)),
        }
        for name, scores in ((SMART_TURN, smart_turn(silences)), (LIVEKIT, livekit(silences))):
            tried = [
                _DEFAULTS[name],
                *(one for one in product(_THRESHOLDS, _WAITS, _WAITS) if one[1] <= one[2]),
            ]
            self.waits[name] = np.array(
                [np.where(scores >= least, short, long) for least, short, long in tried]
            )

    @property
    def pause_count(self):
        return int(self._counted.sum())

    def cut_ins(self, name, row):
        return int((self.waits[name][row] < self.pauses).sum())

    def mean_wait(self, name, row):
        return 1000 * self.waits[name][row][self.pauses == 0].mean()

    def best(self, name):
        """The row with the lowest mean wait among those that cut in seldom enough, or else least."""
        waits = self.waits[name]
        cut_ins = np.maximum((waits < self.pauses).sum(axis=1), int(_MOST_CUT_INS * self.pause_count))
        return np.lexsort((waits[:, self.pauses == 0].mean(axis=1), cut_ins))[0]

    def lowest_wait(self, name):
        """Infinite if it cuts in too often with any settings."""
        return 1000 * self._allowed_waits(name, np.ones((len(self.silences), 1))).min()

    def spread(self, name):
        """The 95% interval of that lowest wait, with the turns drawn again by bootstrap."""
        turn_of = np.cumsum([0, *(self.pauses == 0)[:-1]])
        count = turn_of[-1] + 1
        weights = np.random.default_rng(0).multinomial(count, [1 / count] * count, _DRAWS).T[turn_of]
        return np.percentile(
            1000 * self._allowed_waits(name, weights).min(axis=0), (2.5, 97.5), method="nearest"
        )

    def _allowed_waits(self, name, weights):
        waits, ends, weights = self.waits[name], self.pauses == 0, weights.astype(float)
        allowed = (waits < self.pauses) @ weights <= _MOST_CUT_INS * (self._counted @ weights)
        return np.where(allowed, waits[:, ends] @ weights[ends] / weights[ends].sum(axis=0), np.inf)


def _ours(silences):
    defaults = Settings()
    tried = [
        defaults.model_copy(update={"pause_seconds": short, "unfinished_pause_seconds": long})
        for short, long in product(_WAITS, (0.5, 0.75, 1, 1.25, 1.5, 2, 3))
        if 0.5 <= short <= min(long, 1.5)
    ]
    return np.array(
        [
            [wait_seconds(turn.asked, turn.heard_by(after), ENGLISH, settings) for turn, after, _ in silences]
            for settings in (defaults, *tried)
        ]
    )


def livekit(silences):
    model = local_inference.EOT()
    asked_at = [(one.turn, one.after.end + _ASKED_AFTER) for one in silences]
    return np.array([model.predict(turn.between(at - _LIVEKIT_HEARS, at)) for turn, at in asked_at])


def smart_turn(silences):
    clips = [
        turn.between(turn.stretches[0].start - LEAD_IN, after.end + _ASKED_AFTER)
        for turn, after, _ in silences
    ]
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        np.savez(file.name, *clips)
        command = [PYTHON, "-m", "benchmarks.peers.smart_turn", file.name]
        scores = subprocess.run(
            command, cwd=Path(__file__).parents[2], capture_output=True, check=True
        ).stdout
    return np.array(json.loads(scores))


async def targets(folder, part):
    turns = await turns_in(folder / part)
    tuning, trial = Trial(await turns_in(folder / "tuning")), Trial(turns)
    print(
        f"Ends of turns: {len(turns)} turns with {trial.pause_count} pauses of {SHORTEST_PAUSE} s or more, "
        f"{(trial.pauses > 0).sum()} of them long enough to end a stretch of speech. Ours reads the local "
        "recogniser's words. A detector cuts in if it waits less than the pause."
    )
    for title, row_of in (
        ("With its defaults", lambda name: 0),
        ("With its best settings for the tuning part", tuning.best),
        ("With its best settings for these very turns", trial.best),
    ):
        print(f"  {title}:")
        for name in trial.waits:
            cut_ins = with_interval(trial.cut_ins(name, row := row_of(name)), trial.pause_count)
            print(f"    {name:16} mean wait {trial.mean_wait(name, row):5,.0f} ms, cut-ins {cut_ins}")
    for turn, after, pause in trial.silences:
        if (wait := wait_seconds(turn.asked, turn.heard_by(after), ENGLISH, Settings())) < pause:
            print(f"  Ours waits {wait:.2f} s of {pause:.2f} after {turn.heard_by(after)[-60:]!r}")
    best = {name: trial.lowest_wait(name) for name in trial.waits}
    return [
        Target(
            "Cut-ins with our defaults",
            f"at most {_MOST_CUT_INS:.0%} of pauses",
            f"{with_interval(trial.cut_ins(OURS, 0), trial.pause_count)} at {trial.mean_wait(OURS, 0):,.0f} ms",
            trial.cut_ins(OURS, 0) <= _MOST_CUT_INS * trial.pause_count,
        ),
        Target(
            f"Mean wait at {_MOST_CUT_INS:.0%} cut-ins, each detector with its best settings for these turns",
            "below both models",
            "; ".join(
                "{} {:,.0f} ms ({:,.0f} to {:,.0f})".format(name, best[name], *trial.spread(name))
                for name in best
            ),
            best[OURS] < min(best[SMART_TURN], best[LIVEKIT]),
        ),
    ]
