"""The command on 7 and 8 rounds of Gimli, from an empty cache, against plain_search.py.

The baseline is handed the shorter bounds for nothing; the command must prove them.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache

import plain_search
import psutil
from searches import timed

import trailsmith


def run(rounds: int, jobs: int, copies: int = 1) -> tuple[int, float, float]:
    """The optimum, the seconds, and the peak gigabytes of all processes together."""
    command = [sys.executable, "-m", "trailsmith", "trail", "gimli", "--json"]
    with tempfile.TemporaryDirectory() as folder:
        started, peak = time.perf_counter(), 0
        processes = [
            subprocess.Popen(
                [*command, "--rounds", str(rounds), "--jobs", str(jobs)],
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"TRAILSMITH_CACHE": f"{folder}/{copy}"},
            )
            for copy in range(copies)
        ]
        for process in processes:
            while process.poll() is None:
                with suppress(psutil.Error):
                    family = psutil.Process().children(recursive=True)
                    peak = max(peak, sum(member.memory_info().rss for member in family))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
        seconds = time.perf_counter() - started
    result, *_ = (json.loads(process.communicate()[0]) for process in processes)
    if (result["status"], result["origin"]) != ("exact", "computed"):
        raise SystemExit(f"{rounds} rounds were not settled: {result}")
    return result["upper"], seconds, peak / 1e9


@cache
def optimum(parity: int, rounds: int) -> int:
    result = trailsmith.trail("gimli", rounds=rounds, first_round=24 - parity, cache=False)
    return int(result.upper or 0)


def main() -> None:
    ours = {rounds: run(rounds, 2) for rounds in (7, 8)}
    one_core, side_by_side = run(8, 1)[1], run(8, 1, copies=2)[1]
    print("| 8 rounds | s | work done, against one core |\n|---|---|---|")
    print(f"| `--jobs 1` | {one_core:.1f} | 1 |")
    print(f"| `--jobs 2` | {ours[8][1]:.1f} | {one_core / ours[8][1]:.2f} |")
    print(f"| two of `--jobs 1` at once | {side_by_side:.1f} | {2 * one_core / side_by_side:.2f} |")

    print("\n| rounds | optimum | ours, s | peak GB | baseline | its s | ratio |")
    print("|---|---|---|---|---|---|---|", flush=True)
    seven, eight = (plain_search.floors(0, rounds, optimum, rounds - 1) for rounds in (7, 8))
    found, climb = timed(lambda: plain_search.climb(0, 7, seven))
    report(7, ours[7], "the whole climb", climb, found == ours[7][0])
    below = ours[8][0] - 1
    exists, refutation = timed(lambda: plain_search.has_trail(0, 8, below, eight))
    report(8, ours[8], f"one refutation, at {below}", refutation, not exists)


def report(
    rounds: int, ours: tuple[int, float, float], baseline: str, plain: float, agrees: bool
) -> None:
    if not agrees:
        raise SystemExit(f"the baseline disagrees on {rounds} rounds")
    weight, seconds, peak = ours
    cells = f"{seconds:.1f} | {peak:.2f} | {baseline} | {plain:.0f} | {plain / seconds:.0f}"
    print(f"| {rounds} | {weight} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
