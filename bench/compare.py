"""Check every engine's outputs, time graphrun beside its peers, and print a Markdown table.

Run networks.py first, or other_networks.py for --folder build/networks/other. A speed is the peer's
time over graphrun's: above 1, graphrun is faster.
"""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import geometric_mean, median

from chart import draw_chart
from engines import NETWORKS_FOLDER, TOLERANCE, BenchError, Case, Tensor, case_of, find_models
from peers import ONNX_RUNTIME, PEERS, version_of
from rounds import alternate, divide, print_header, print_row, ratio_text
from turns import (
    Turn,
    Worker,
    check_graphrun,
    distance,
    graphrun_of,
    graphrun_turn,
    print_conditions,
    run_script,
    timing_parser,
)

OURS = "graphrun"
TITLES = {
    "resnet18": "ResNet-18",
    "resnet50": "ResNet-50",
    "mobilenet_v2": "MobileNetV2",
    "mobilenet_v3_small": "MobileNetV3-small",
    "efficientnet_b0": "EfficientNet-B0",
    "squeezenet1_1": "SqueezeNet 1.1",
    "shufflenet_v2": "ShuffleNetV2",
    "googlenet": "GoogLeNet",
    "vit_tiny": "ViT-tiny",
    "minilm": "MiniLM",
}
# Looser than our own, so that a peer is left out for being wrong and never for its rounding.
PEER_TOLERANCE = 1e-2

# For each engine that gave the right outputs, its milliseconds in each round.
Timings = dict[str, list[float]]


def title_of(case: Case) -> str:
    return TITLES.get(case.model.stem, case.model.stem)


def peer_turns(
    workers: dict[str, Worker], case: Case, expected: list[Tensor], seconds: float
) -> dict[str, Turn]:
    turns = {}
    for name, worker in workers.items():
        try:
            error = distance(worker.load(PEERS[name], case), expected)
            if error > PEER_TOLERANCE:
                raise BenchError(f"its relative L2 error is {error:.1e}")
        except BenchError as reason:
            print(f"{case}: {name} is left out: {reason}", file=sys.stderr)
        else:
            print(f"{case}: {name} has a relative L2 error of {error:.1e}", file=sys.stderr)
            turns[name] = worker.turn(seconds)
    return turns


def time_network(
    arguments: argparse.Namespace, workers: dict[str, Worker], model: Path
) -> dict[Case, Timings]:
    graphrun = graphrun_of(arguments)
    others = {name: worker for name, worker in workers.items() if name != ONNX_RUNTIME}
    cases = [case_of(model, threads) for threads in arguments.threads]
    results: dict[Case, Timings] = {}
    for case in cases:
        expected = workers[ONNX_RUNTIME].load(PEERS[ONNX_RUNTIME], case)
        if not results:
            check_graphrun(graphrun, cases, expected, TOLERANCE)
        turns = {
            OURS: graphrun_turn(graphrun, case, arguments.seconds),
            ONNX_RUNTIME: workers[ONNX_RUNTIME].turn(arguments.seconds),
            **peer_turns(others, case, expected, arguments.seconds),
        }
        results[case] = alternate(turns, arguments.rounds)
    return results


def speeds(timings: Timings) -> tuple[list[float], list[float]]:
    """Return each round's speed against ONNX Runtime, and against the fastest peer."""
    against = {name: divide(timings[name], timings[OURS]) for name in timings if name != OURS}
    # By ratio, not by time: on a noisy machine the two can name different peers.
    return against[ONNX_RUNTIME], min(against.values(), key=median)


def print_table(engines: list[str], results: dict[Case, Timings]) -> None:
    times = [f"{engine}, ms" for engine in engines]
    print_header(
        ["Network", "Threads", *times, f"Against {ONNX_RUNTIME} (range)", "Against the fastest"]
    )
    for threads in sorted({case.threads for case in results}):
        rows = {case: timings for case, timings in results.items() if case.threads == threads}
        for case, timings in rows.items():
            cells = [f"{median(timings[e]):.2f}" if e in timings else "left out" for e in engines]
            print_row([title_of(case), str(threads), *cells, *map(ratio_text, speeds(timings))])
        columns = zip(*map(speeds, rows.values()), strict=True)
        means = [f"**{geometric_mean(map(median, column)):.2f}x**" for column in columns]
        print_row(["**Geometric mean**", str(threads), *[""] * len(engines), *means])


def chart_panels(results: dict[Case, Timings]) -> dict[str, dict[str, dict[str, float]]]:
    panels: dict[str, dict[str, dict[str, float]]] = {}
    for case, timings in results.items():
        title = "1 thread" if case.threads == 1 else f"{case.threads} threads"
        panels.setdefault(title, {})[title_of(case)] = {
            engine: median(divide(timings[ONNX_RUNTIME], own)) for engine, own in timings.items()
        }
    return panels


def main() -> None:
    parser = timing_parser(__doc__, NETWORKS_FOLDER)
    others = [name for name in PEERS if name != ONNX_RUNTIME]
    add = parser.add_argument
    add("--peers", nargs="*", choices=others, default=others, help=f"beside {ONNX_RUNTIME}")
    add("--chart", type=Path, metavar="FILE", help="draw the speeds too, as in speed.svg")
    arguments = parser.parse_args()

    peers = [ONNX_RUNTIME, *arguments.peers]
    results: dict[Case, Timings] = {}
    with ExitStack() as stack:
        workers = {name: stack.enter_context(Worker()) for name in peers}
        for model in find_models(arguments.folder, arguments.networks):
            results |= time_network(arguments, workers, model)
    print_table([OURS, *peers], results)
    print_conditions(arguments, [version_of(name) for name in peers])
    print("Above 1x, graphrun is faster. A peer is left out where it is wrong or has no model.")
    if arguments.chart:
        label = f"Speed, with {ONNX_RUNTIME}'s as 1 (longer is faster)"
        draw_chart(chart_panels(results), [OURS, *peers], label, arguments.chart)


if __name__ == "__main__":
    run_script(main)
