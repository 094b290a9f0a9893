"""Signals that repeat. Time is the last axis, and the sample after the last is the first."""

from __future__ import annotations

import numpy as np

from .rotations import Bools, Floats


def blur(signal: Floats, width: float) -> Floats:
    """A bell-shaped mean that reaches `width` samples to each side."""
    count = signal.shape[-1]
    apart = np.minimum(np.arange(count), count - np.arange(count))
    kernel = np.cos(np.pi / 2 * np.minimum(apart / (width + 1), 1)) ** 2
    return np.fft.irfft(np.fft.rfft(signal) * np.fft.rfft(kernel / kernel.sum()), count)


def envelope(signal: Floats, width: float) -> Floats:
    """A smooth signal that is nowhere below `signal`."""
    width = max(1, round(width))
    peak, covered = signal, 0
    while covered < width:
        step = min(max(covered, 1), width - covered)
        peak = np.maximum(peak, np.maximum(np.roll(peak, step, -1), np.roll(peak, -step, -1)))
        covered += step
    return blur(peak, width)


def runs(mask: Bools) -> list[tuple[int, int]]:
    """The start and length of each run of True in (samples,); one may go on past the end."""
    if mask.all():
        return [(0, len(mask))]
    starts = np.flatnonzero(mask & ~np.roll(mask, 1))
    ends = np.flatnonzero(~mask & np.roll(mask, 1))
    if len(starts) and ends[0] < starts[0]:
        ends = np.roll(ends, -1)
    return [(int(start), int((end - start) % len(mask))) for start, end in zip(starts, ends, strict=True)]


def smoothstep(share: Floats) -> Floats:
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def sample(signal: Floats, times: Floats) -> Floats:
    """`signal` (..., samples) between its samples, at `times` (n,)."""
    before = np.floor(times).astype(int)
    share, count = times - before, signal.shape[-1]
    return signal[..., before % count] * (1 - share) + signal[..., (before + 1) % count] * share
