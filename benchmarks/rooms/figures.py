"""Percentiles, and their spread."""

import numpy as np

# A turn that takes this much longer than a contender's quick ones was held by its turn detector.
_HELD_MS = 300


def percentile(values, rank):
    return float(np.percentile(values, rank)) if len(values) else float("nan")


def with_spread(values, rank):
    """With its 95% confidence interval, by bootstrap."""
    if not len(values):
        return "none"
    drawn = np.random.default_rng(0).choice(values, (2000, len(values)))
    low, high = np.percentile(np.percentile(drawn, rank, axis=1), (2.5, 97.5))
    return f"{percentile(values, rank):,.0f} ({low:,.0f} to {high:,.0f})"


def held_above(latencies):
    return percentile(latencies, 10) + _HELD_MS


def unheld(latencies):
    limit = held_above(latencies)
    return [latency for latency in latencies if latency <= limit]
