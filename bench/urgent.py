"""Time a network at a fixed rate, idle and beside a looping one, on graphrun and ONNX Runtime.

Run networks.py first. Latency counts from when each frame was due. ONNX Runtime is set up at its
best: its threads do not spin, and the background is a process of its own at nice 19.
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median

import numpy as np

from engines import (
    GRAPHRUN_PROGRAM,
    NETWORKS_FOLDER,
    ONNX_RUNTIME,
    WARM_UP_RUNS,
    BenchError,
    Case,
    Figures,
    Graphrun,
    Peer,
    Word,
    check_network,
    find_models,
    in_own_process,
    load_onnx_runtime,
)
from rounds import alternate, divide, positive, print_header, print_machine, print_row, ratio_text

QUIET_ONNX_RUNTIME = Peer("ONNX Runtime", "onnxruntime", partial(load_onnx_runtime, spinning=False))
ALONE_RUNS = 30


@dataclass(frozen=True)
class Trial:
    urgent: Case
    background: Case
    rate: int
    frames: int


@dataclass(frozen=True)
class Outcome:
    """One engine's turn. The figures are named as in `graphrun bench --json`."""

    idle: Figures
    loaded: Figures
    background_alone_ms: float

    def background_share(self, rate: int) -> float:
        """Return how much the background got of the time that the urgent network leaves."""
        left_over = 1 - rate * self.idle["median_ms"] / 1000
        if left_over <= 0:
            raise BenchError(f"the urgent network alone cannot keep up with {rate} Hz")
        return self.loaded["beside_per_s"] / (left_over * 1000 / self.background_alone_ms)


def graphrun_turn(graphrun: Graphrun, trial: Trial) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder) / "idle.npy", Path(folder) / "loaded.npy"

        def bench(*flags: Word) -> Figures:
            return graphrun.bench(trial.urgent, trial.frames, "--rate", trial.rate, *flags)

        idle = bench("-o", outputs[0])
        loaded = bench("-o", outputs[1], "--beside", trial.background.model)
        if outputs[0].read_bytes() != outputs[1].read_bytes():
            raise BenchError(f"{trial.urgent}: the output's bytes change under load")
    return Outcome(idle, loaded, graphrun.median_ms(trial.background, ALONE_RUNS))


def warmed_up(case: Case) -> Callable[[], object]:
    infer = partial(QUIET_ONNX_RUNTIME.load(case), np.load(case.input))
    for _ in range(WARM_UP_RUNS):
        infer()
    return infer


def time_frames(infer: Callable[[], object], trial: Trial) -> Figures:
    """As in graphrun, the schedule never slips, and the last frame's period is waited out."""
    first = time.perf_counter()
    latencies = []
    for frame in range(trial.frames):
        infer()
        latencies.append(1000 * (time.perf_counter() - first - frame / trial.rate))
        time.sleep(max(0, first + (frame + 1) / trial.rate - time.perf_counter()))
    p99 = sorted(latencies)[trial.frames - 1 - trial.frames // 100]  # the nearest rank
    return {"median_ms": median(latencies), "p99_ms": p99}


def loop_until_told(case: Case, parent: Connection) -> None:
    """Say when the loop starts; once anything arrives, answer with its rate."""
    os.nice(19)  # before the session, so that its threads inherit it
    infer = warmed_up(case)
    parent.send(None)
    start = time.perf_counter()
    runs = 0
    while not parent.poll():
        infer()
        runs += 1
    parent.send(runs / (time.perf_counter() - start))


def onnx_runtime_idle(trial: Trial) -> Figures:
    return time_frames(warmed_up(trial.urgent), trial)


def onnx_runtime_loaded(trial: Trial) -> Figures:
    infer = warmed_up(trial.urgent)
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    background = context.Process(target=loop_until_told, args=(trial.background, theirs))
    background.start()
    theirs.close()  # so that either side sees the other's end
    with ours:
        ours.recv()
        figures = time_frames(infer, trial)
        ours.send(None)
        figures["beside_per_s"] = ours.recv()
    background.join()
    return figures


def onnx_runtime_turn(trial: Trial) -> Outcome:
    return Outcome(
        in_own_process(onnx_runtime_idle, trial),
        in_own_process(onnx_runtime_loaded, trial),
        QUIET_ONNX_RUNTIME.median_ms(trial.background, ALONE_RUNS),
    )


def print_table(results: dict[str, list[Outcome]], rate: int) -> None:
    rows: dict[str, Callable[[Outcome], float]] = {
        "Idle median, ms": lambda turn: turn.idle["median_ms"],
        "Idle p99, ms": lambda turn: turn.idle["p99_ms"],
        "Loaded median, ms": lambda turn: turn.loaded["median_ms"],
        "Loaded p99, ms": lambda turn: turn.loaded["p99_ms"],
        "Loaded median over idle": lambda turn: turn.loaded["median_ms"] / turn.idle["median_ms"],
        "Background alone, runs/s": lambda turn: 1000 / turn.background_alone_ms,
        "Background beside, runs/s": lambda turn: turn.loaded["beside_per_s"],
        "Background's share of the rest, %": lambda turn: 100 * turn.background_share(rate),
    }
    print_header(["", *(f"{name} (range)" for name in results), "Ours over theirs (range)"])
    for title, figure in rows.items():
        ours, theirs = ([figure(turn) for turn in turns] for turns in results.values())
        cells = [
            f"{median(each):.2f} ({min(each):.2f} to {max(each):.2f})" for each in (ours, theirs)
        ]
        print_row([title, *cells, ratio_text(divide(ours, theirs))])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--graphrun", type=Path, default=GRAPHRUN_PROGRAM, help="default: %(default)s")
    add("--folder", type=Path, default=NETWORKS_FOLDER, help="default: %(default)s")
    add("--urgent", default="mobilenet_v2", metavar="NAME", help="default: %(default)s")
    add("--background", default="resnet50", metavar="NAME", help="default: %(default)s")
    add("--rate", type=positive, default=30, metavar="HZ", help="default: %(default)s")
    add("--threads", type=positive, default=2, help="default: %(default)s")
    add("--rounds", type=positive, default=5, help="turns for each engine; default: %(default)s")
    add("--runs", type=positive, default=300, help="frames in a turn; default: %(default)s")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    graphrun = Graphrun(arguments.graphrun)
    models = find_models(arguments.folder, [arguments.urgent, arguments.background])
    urgent, background = (Case(m, m.with_suffix(".npy"), arguments.threads) for m in models)
    for case in (urgent, background):
        check_network(graphrun, [case])

    trial = Trial(urgent, background, arguments.rate, arguments.runs)
    turns = {
        "graphrun": partial(graphrun_turn, graphrun, trial),
        ONNX_RUNTIME.name: partial(onnx_runtime_turn, trial),
    }
    print_table(alternate(turns, arguments.rounds), trial.rate)
    print_machine([graphrun.version(), ONNX_RUNTIME.version()])
    print(
        f"{arguments.urgent} at {trial.rate} Hz beside {arguments.background}, on "
        f"{arguments.threads} threads; medians of {arguments.rounds} alternating rounds of "
        f"{trial.frames} frames."
    )


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"urgent.py: {error}")
