"""Times Rigproof's solvers against mink, Pinocchio, ikpy and three.js, and prints the manual's tables.

pip install -e ".[bench]" && npm ci && python tests/benchmarks/solver_speed.py
"""

import os
import sys
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads: idle BLAS threads would count as CPU time
sys.path.insert(0, str(Path(__file__).parents[1]))

import argparse
import platform
from importlib.metadata import version
from typing import NamedTuple

import solver_ours as ours
from solver_peers import CHAINS_ONLY, PEERS
from solver_work import Work, arm, dance, limb, person, scattered

from support.node.pyodide_runner import run_in_pyodide

GOOD_ENOUGH = 0.99  # success at which settings compete on time
TUNING_SOLVES = 150
SEED, TUNING_SEED = 1, 2


class Row(NamedTuple):
    title: str
    kind: str  # which of the peers' work it is compared with
    entry: object
    work: Work
    goals: dict  # the speed-ups that the project aims at


def make_work(seed, count):
    return {
        "limb": scattered(limb(), count, seed),
        "arm": scattered(arm(), count, seed),
        "body": dance(person(), count, seed),
    }


def make_rows(work):
    return [
        Row("two-bone limb, one at a time", "limb", ours.limb_single, work["limb"], {"mink": 25}),
        Row("the same, as local rotations", "limb", ours.limb_rotations, work["limb"], {}),
        Row("two-bone limb, 10,000 at once", "limb", ours.limb_batch, scattered(limb(), 10_000, SEED), {"mink": 1000}),
        Row("7-DoF arm, one at a time", "arm", ours.body_single, work["arm"], {"mink": 3, "ikpy": 100, "Pinocchio": 1}),
        Row("7-DoF arm, 1,000 at once", "arm", ours.body_batch, scattered(arm(), 1000, SEED), {"mink": 25}),
        Row("32-DoF body, four goals, warm", "body", ours.body_single, work["body"], {"mink": 1.5, "Pinocchio": 1}),
    ]


def best_settings(entry, candidates, work):
    """The fastest that succeed often enough, or else the most successful."""
    runs = [entry(work, **settings) for settings in candidates]
    results = [min(pair) for pair in zip(*([run() for run in runs] for _ in range(2)), strict=True)]
    scores = [(-min(success, GOOD_ENOUGH), seconds) for seconds, success in results]
    return candidates[scores.index(min(scores))]


def race(runners, rounds):
    """Rounds are interleaved, so that a busy spell hits all alike. Gives each runner's best round, as (µs, success)."""
    results = {key: [] for key in runners}
    for _ in range(rounds):
        for key, (run, solves) in runners.items():
            seconds, success = run()
            results[key].append((seconds / solves * 1e6, success))
    return {key: min(found) for key, found in results.items()}


def in_pyodide(rows, rounds):
    modules = {
        name: Path(__file__).with_name(f"{name}.py").read_text("utf-8") for name in ("solver_work", "solver_ours")
    }
    jobs = [(row.entry.__name__, tuple(row.work.rig), row.work.targets.tolist(), row.work.warm) for row in rows]
    return run_in_pyodide(f"""
import js, json, sys, types, numpy
for name, source in {modules!r}.items():
    sys.modules[name] = types.ModuleType(name)
    exec(source, vars(sys.modules[name]))
import solver_ours, solver_work
solver_ours.process_time = lambda: sum(js.process.cpuUsage().to_py().values()) / 1e6  # WebAssembly has no CPU clock
found = []
for entry, rig, targets, warm in {jobs!r}:
    run = getattr(solver_ours, entry)(solver_work.Work(solver_work.Rig(*rig), numpy.array(targets), warm))
    seconds, success = min(run() for _ in range({rounds}))
    found.append((seconds / len(targets) * 1e6, success))
json.dumps(found)
""")


def figure(value):
    return f"{float(f'{value:.2g}'):,g}" if value < 100 else f"{float(f'{value:.3g}'):,.0f}"


def cell(result):
    return "–" if result is None else f"{figure(result[0])} ({100 * result[1]:.4g}%)"


def print_table(header, lines):
    for line in [header, ["---", *["---:"] * (len(header) - 1)], *lines]:
        print("| " + " | ".join(line) + " |")
    print()


def report(rows, results, browser):
    """Returns whether every aim was met."""
    times, ratios, met = [], [], True
    for row, pyodide in zip(rows, browser, strict=True):
        mine, theirs = results[row.title], {peer: results.get((peer, row.kind)) for peer in PEERS}
        times.append([row.title, cell(mine), cell(pyodide), *map(cell, theirs.values())])
        ratios.append([row.title])
        for peer, result in theirs.items():
            text = "–" if result is None else f"{figure(result[0] / mine[0])}×"
            if peer in row.goals:
                good = result[0] / mine[0] >= row.goals[peer] and mine[1] >= GOOD_ENOUGH
                text, met = f"{text} ({'aim' if good else 'short of'} {row.goals[peer]:,}×)", met and good
            ratios[-1].append(text)
    print_table(["µs a solve (success)", "Rigproof", "in Pyodide", *PEERS], times)
    print_table(["Rigproof's speed against", *PEERS], ratios)
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--solves", type=int, default=500, help="targets for the rows that solve one at a time")
    parser.add_argument("--only", choices=("limb", "arm", "body"), help="time one kind of work")
    options = parser.parse_args()
    work, tuning = make_work(SEED, options.solves), make_work(TUNING_SEED, TUNING_SOLVES)
    rows, runners = [row for row in make_rows(work) if options.only in (None, row.kind)], {}
    print(
        f"Python {platform.python_version()}",
        *(f"{n} {version(n)}" for n in ("numpy", "mink", "pin", "ikpy")),
        sep=", ",
    )
    for kind in dict.fromkeys(row.kind for row in rows):
        runners |= {row.title: (row.entry(row.work), len(row.work.targets)) for row in rows if row.kind == kind}
        for peer, (entry, candidates) in PEERS.items():
            if kind != "body" or peer not in CHAINS_ONLY:
                settings = best_settings(entry, candidates, tuning[kind])
                print(f"{peer} on the {kind}: {settings}", flush=True)
                runners[peer, kind] = entry(work[kind], **settings), options.solves
    print()
    return 0 if report(rows, race(runners, options.rounds), in_pyodide(rows, options.rounds)) else 1


if __name__ == "__main__":
    sys.exit(main())
