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


def run(options: str, jobs: int) -> tuple[int, float, float]:
    """The optimum if there is one, the seconds, and the peak gigabytes of all processes."""
    command = [sys.executable, "-m", "trailsmith", "trail", "gimli", "--json"]
    with tempfile.TemporaryDirectory() as folder:
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            [*command, *options.split(), "--jobs", str(jobs)],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"TRAILSMITH_CACHE": folder},
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = psutil.Process().children(recursive=True)
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
        seconds = time.perf_counter() - started
    result = json.loads(process.communicate()[0])
    if result["status"] == "bounded" or result["origin"] != "computed":
        raise SystemExit(f"{options} was not settled: {result}")
    return result["upper"], seconds, peak / 1e9


@cache
def optimum(parity: int, rounds: int) -> int:
    result = trailsmith.trail("gimli", rounds=rounds, first_round=24 - parity, cache=False)
    return int(result.upper or 0)


def main() -> None:
    ours = {rounds: run(f"--rounds {rounds}", 2) for rounds in (7, 8)}
    longer = "--rounds 9 --max-weight 57"
    print("| `trailsmith trail gimli` | one core, s | two cores, s | ratio |\n|---|---|---|---|")
    for options, two in (("--rounds 8", ours[8][1]), (longer, run(longer, 2)[1])):
        one = run(options, 1)[1]
        print(f"| `{options}` | {one:.1f} | {two:.1f} | {one / two:.2f} |", flush=True)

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
