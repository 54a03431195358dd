from __future__ import annotations

from collections.abc import Iterator
from statistics import NormalDist, fmean

from trailsmith.api.evaluation import avalanche
from trailsmith.experiments import published
from trailsmith.experiments.run import Run, compared, unpublished
from trailsmith.report.table import Cell

SAMPLES = 1 << 14
ROUNDS = range(1, 13)
FALSE_ALARM = 0.001
TITLE = "Gimli, Section 4.1: avalanche by round"
METHOD = (
    f"Output bits flipped by each input bit, from round 24, over {SAMPLES} random states on the "
    f"kernels. Avalanche is complete when no bit's mean differs from 192, in a test with a "
    f"{FALSE_ALARM:.1%} chance of any false alarm in a round."
)


def cells(run: Run) -> Iterator[Cell]:
    complete = []
    for rounds in ROUNDS:
        found = avalanche("gimli", rounds=rounds, samples=SAMPLES, jobs=run.jobs, seed=run.seed)
        size = len(found.mean)
        tolerance = NormalDist().inv_cdf(1 - FALSE_ALARM / (2 * size)) * (size / 4 / SAMPLES) ** 0.5
        short = sum(abs(mean - size / 2) > tolerance for mean in found.mean)
        complete += [] if short else [rounds]
        spread = (
            f"mean {fmean(found.mean):.1f}, from {min(found.mean):.1f} to {max(found.mean):.1f}"
        )
        yield unpublished(f"{rounds} rounds", spread, f"{short} bits differ from 192")
    claim = published.gimli()["diffusion"]["avalanche_rounds"]
    yield compared("rounds for complete avalanche", claim, min(complete, default="more than 12"))
