"""Each Gimli kernel against a plain C loop at -O2, on the same batch in the same run."""

from __future__ import annotations

import ctypes
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import NDArray

from trailsmith.gimli_ref import kernels

STATES, REPEATS = 1 << 18, 25
Batch = NDArray[np.uint32]
# Under -fPIC the paper's `rotate` stays a call, here a direct one.
# Where a compiler may inline it, recent ones vectorise the loop too, for a threefold gain.
BASELINES = {"plain, calls": ["-Wl,-Bsymbolic"], "plain, inlined": ["-fno-semantic-interposition"]}


def plain_loop(flags: list[str]) -> Callable[[Batch], None]:
    source = Path(__file__).with_name("plain_gimli.c")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "plain.so")
        compiler = os.environ.get("CC", "cc")
        subprocess.run(
            [compiler, "-O2", *flags, "-shared", "-fPIC", source, "-o", path], check=True
        )
        function = ctypes.CDLL(str(path)).plain_gimli
    function.argtypes = ctypes.c_void_p, ctypes.c_size_t
    return lambda batch: function(batch.ctypes.data, len(batch))


def main() -> None:
    full = partial(kernels.permute_in_place, first_round=24, rounds=24)
    contenders: dict[str, Callable[[Batch], None]] = {
        name: plain_loop(flags) for name, flags in BASELINES.items()
    }
    contenders |= {name: partial(full, kernel=name) for name in reversed(kernels.available())}
    contenders[f"{kernels.chosen()}, 2 threads"] = partial(full, jobs=2)

    states = np.random.default_rng(0).integers(0, 2**32, (STATES, 12), np.uint32)
    expected = states.copy()
    full(expected)
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    # Taking turns spreads any drift in the machine's speed over all of them.
    for _ in range(REPEATS):
        for name, run in contenders.items():
            batch = states.copy()
            started = time.perf_counter()
            run(batch)
            seconds[name].append(time.perf_counter() - started)
            if not np.array_equal(batch, expected):
                raise SystemExit(f"{name} computes something else")

    print("| kernel | ns per permutation |", *(f"times {name} |" for name in BASELINES))
    print("|---|---|---|---|")
    for name, times in seconds.items():
        ratios = (f"{median(seconds[base]) / median(times):.1f} |" for base in BASELINES)
        print(f"| {name} | {median(times) / STATES * 1e9:.1f} |", *ratios)


if __name__ == "__main__":
    main()
