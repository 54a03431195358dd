"""The command that counts the trails of a differential."""

from __future__ import annotations

from typing import Annotated, Any

from typer import Option

import trailsmith
from trailsmith.cli import options as o
from trailsmith.cli.display import Report, searched


def differential(
    primitive: o.PrimitiveName,
    rounds: o.Rounds,
    first: Annotated[str, Option("--input", metavar="STATE", help="The input difference.")],
    last: Annotated[str, Option("--output", metavar="STATE", help="The output difference.")],
    max_weight: Annotated[
        float, Option("--max-weight", metavar="W", help="Only trails of weight at most W.")
    ],
    listed: Annotated[bool, Option("--list", help="Show each trail too.")] = False,
    pairs: Annotated[
        bool, Option("--pairs", help="Also count only the trails that a pair follows.")
    ] = False,
    first_round: o.FirstRound = None,
    settings: o.Set = None,
    solver: o.BooleanSolver = None,
    time_limit: o.TimeLimit = None,
    jobs: o.Jobs = None,
    cluster: o.Cluster = None,
    seed: o.Seed = 0,
    cache: o.Cache = True,
    file: o.File = None,
    as_json: o.Json = False,
) -> None:
    """Count the trails of a differential by weight, and sum them."""
    options = o.variant(first_round, settings)
    options.update(rounds=rounds, input=first, output=last, max_weight=max_weight)
    options.update(list=listed, pairs=pairs, solver=solver)
    options.update(time_limit=time_limit, jobs=jobs, cluster=cluster, seed=seed, cache=cache)

    def search(report: Report) -> Any:
        return trailsmith.differential(primitive, progress=report, **options)

    searched(search, as_json, file)
