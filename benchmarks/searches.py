"""The default searches against plain_search.py in the same run, and how soon they stop."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import plain_search

import trailsmith

CASES: list[tuple[str, str, dict[str, Any]]] = [
    ("trail, 5 rounds", "trail", {"rounds": 5}),
    ("trail, 6 rounds", "trail", {"rounds": 6}),
    ("trail, 7 rounds, one bit in state 1", "trail", {"rounds": 7, "single_bit_at": 1}),
    ("degree, 6 rounds", "degree", {"rounds": 6}),
]
STOP_AFTER = 5.0


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def compare() -> None:
    print("| search | answer | plain, s | 1 core, s | ratio | 2 cores, s | ratio |")
    print("|---|---|---|---|---|---|---|")
    for label, name, options in CASES:
        answer, plain = timed(partial(getattr(plain_search, name), **options))
        row = f"| {label} | {answer} | {plain:.1f} |"
        for jobs in (1, 2):
            search = partial(getattr(trailsmith, name), "gimli", jobs=jobs, cache=False, **options)
            result, seconds = timed(search)
            if (result.status, result.upper) != ("exact", answer):
                raise SystemExit(f"{label}: the baseline gives {answer}, the search\n{result}")
            row += f" {seconds:.1f} | {plain / seconds:.1f} |"
        print(row, flush=True)


def interrupted(search: Callable[[], object]) -> None:
    threading.Timer(STOP_AFTER, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        search()
    except trailsmith.Interrupted:
        return
    raise SystemExit("the search ended before it was interrupted")


def stopping() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    searches: dict[str, Callable[..., object]] = {
        "trail, 24 rounds": partial(trailsmith.trail, "gimli", rounds=24, cache=False),
        "degree, 11 rounds": partial(trailsmith.degree, "gimli", rounds=11, cache=False),
        "integral, 14 rounds": partial(trailsmith.integral, "gimli", rounds=14, active="x0,y0,z0"),
    }
    print("\n| search | after the time limit, s | after Ctrl-C, s |\n|---|---|---|")
    for label, search in searches.items():
        _, limited = timed(partial(search, time_limit=STOP_AFTER))
        _, stopped = timed(partial(interrupted, search))
        print(f"| {label} | {limited - STOP_AFTER:.2f} | {stopped - STOP_AFTER:.2f} |", flush=True)


if __name__ == "__main__":
    compare()
    stopping()
