import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trailsmith

import brute_force
from toys import gimli_columns, random_toy

pytestmark = pytest.mark.usefixtures("one_core")

EXAMPLES = Path(__file__).parents[2] / "examples"


def assert_verdict_is_true(toy, rounds, seed):
    rng, window = random.Random(seed), toy.reduced(rounds)
    states = [rng.randrange(1, 1 << toy.size)]
    for number in window.numbers:
        states.append(int(rng.choice(np.flatnonzero(brute_force.ddt(toy, number)[states[-1]]))))
    verdict = trailsmith.check(toy, [toy.split(state) for state in states])
    assert verdict.valid
    assert verdict.pair == ("found" if brute_force.has_pair(window, states) else "none")
    if verdict.contradiction:
        start, stop = verdict.contradiction
        assert not brute_force.has_pair(window.part(start, stop), states[start : stop + 1])
        shorter = stop - start - 1
        for first in range(rounds - shorter + 1):
            part = window.part(first, first + shorter)
            assert brute_force.has_pair(part, states[first : first + shorter + 1])
    return verdict.pair


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.booleans())
def test_random_circuits(seed, bijective):
    assert_verdict_is_true(random_toy(seed, bijective), 4, seed)


def test_a_narrow_gimli_column_has_trails_of_both_kinds():
    toy = gimli_columns(1, 3)
    found = {assert_verdict_is_true(toy, rounds, seed) for rounds in (2, 6) for seed in range(4)}
    assert found == {"found", "none"}


def test_a_pair_follows_table_6():
    verdict = trailsmith.check("gimli", EXAMPLES / "gimli-table6.txt")
    assert (verdict.valid, verdict.weight, verdict.pair) == (True, 52, "found")
    first, second = (trailsmith.eval("gimli", x, rounds=8).words.split() for x in verdict.inputs)
    difference = [f"{int(a, 16) ^ int(b, 16):08x}" for a, b in zip(first, second, strict=True)]
    assert difference == verdict.states[-1].split()


@pytest.mark.parametrize("solver", ["kissat", "z3"])
def test_no_pair_follows_table_7(solver):
    verdict = trailsmith.check("gimli", EXAMPLES / "gimli-table7.txt", solver=solver)
    assert (verdict.weight, verdict.pair, verdict.contradiction) == (186, "none", (9, 11))


def test_a_trail_read_from_the_wrong_round_is_invalid():
    verdict = trailsmith.check("gimli", EXAMPLES / "gimli-table6.txt", first_round=23)
    assert (verdict.valid, verdict.weight, verdict.pair) == (False, None, "none")


def test_out_of_time_is_unknown():
    verdict = trailsmith.check("gimli", EXAMPLES / "gimli-table7.txt", time_limit=0.001)
    assert (verdict.weight, verdict.pair) == (186, "unknown")
