from __future__ import annotations

from collections.abc import Iterator

from trailsmith.api.degrees import integral
from trailsmith.experiments import published
from trailsmith.experiments.gimli.conventions import COLUMN_SETS, Z_BIT_0
from trailsmith.experiments.run import UNEXPLAINED, Run
from trailsmith.report.table import Cell, Mark
from trailsmith.search.result import Result

TITLE = "Gimli, Section 4.3: integral distinguishers"
METHOD = (
    "Which of bit 0 of the four z words the division property proves to sum to zero, from round "
    "24. One balanced bit confirms a claim."
)


def cells(run: Run) -> Iterator[Cell]:
    for key, (label, active) in COLUMN_SETS.items():
        rounds = published.gimli()["integral"][key]
        options = run.options(hard=key == "one_column")
        result = integral("gimli", rounds=rounds, active=active, output=Z_BIT_0, **options)
        verdict, stored = _mark(result), run.keep(result)
        yield Cell(
            cell=f"{label} active, {rounds} rounds",
            published="some bit is balanced",
            computed=_describe(result),
            verdict=verdict,
            stored=f"{_describe(stored)} (stored, {_mark(stored)})" if stored else "",
            note=UNEXPLAINED if verdict == "differs" else "",
            evidence=result,
        )


def _mark(result: Result) -> Mark:
    return "agrees" if result.balanced else "interval" if result.undecided else "differs"


def _describe(result: Result) -> str:
    parts = [f"{' '.join(result.balanced)} balanced"] if result.balanced else []
    parts += [f"{len(result.undecided)} undecided"] if result.undecided else []
    return ", ".join(parts) or "none proven balanced"
