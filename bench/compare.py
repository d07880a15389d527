"""Check graphrun's results, then time it beside its peers and print a Markdown table.

Run networks.py first. A speed is the peer's time over graphrun's: above 1, graphrun is faster.
"""

import argparse
import os
import platform
import sys
from pathlib import Path
from statistics import geometric_mean, median

from engines import (
    GRAPHRUN_PROGRAM,
    NETWORKS_FOLDER,
    ONNX_RUNTIME,
    PEERS,
    BenchError,
    Case,
    Graphrun,
    Peer,
    check_close,
)

# For each engine, its median time in milliseconds in each round.
Timings = dict[Graphrun | Peer, list[float]]


def find_models(folder: Path, names: list[str] | None) -> list[Path]:
    models = [folder / f"{name}.onnx" for name in names] if names else sorted(folder.glob("*.onnx"))
    if not models:
        raise BenchError(f"{folder} has no networks: run bench/networks.py")
    for model in models:
        for path in (model, model.with_suffix(".npy")):
            if not path.is_file():
                raise BenchError(f"{path} is missing: run bench/networks.py")
    return models


def check_network(graphrun: Graphrun, cases: list[Case]) -> None:
    """Raise unless one network gives the right output, with the same bytes in every case."""
    first, *others = cases
    output = graphrun.output(first)
    error = check_close(first, output, ONNX_RUNTIME.output(first))
    for case in others:
        if graphrun.output(case).tobytes() != output.tobytes():
            raise BenchError(f"{case}: the output's bytes differ from those of {first}")
    print(f"{first.model.stem}: relative L2 error {error:.1e}", file=sys.stderr)


def time_case(graphrun: Graphrun, case: Case, rounds: int, runs: int) -> Timings:
    print(f"timing {case}", file=sys.stderr)
    engines: list[Graphrun | Peer] = [graphrun, *PEERS]
    timings: Timings = {engine: [] for engine in engines}
    for _ in range(rounds):
        for engine in engines:
            timings[engine].append(engine.median_ms(case, runs))
        engines.reverse()  # so that a drift in the machine's speed favours nobody
    return timings


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |")


def print_table(graphrun: Graphrun, results: dict[Case, Timings]) -> None:
    header = ["Network", "Threads", "graphrun, ms"]
    for peer in PEERS:
        header += [f"{peer.name}, ms", f"Speed against {peer.name} (range)"]
    print_row(header)
    print_row(["---"] + ["---:"] * (len(header) - 1))
    for threads in sorted({case.threads for case in results}):
        speeds: dict[Peer, list[float]] = {peer: [] for peer in PEERS}
        for case in (case for case in results if case.threads == threads):
            ours = results[case][graphrun]
            row = [case.model.stem, str(threads), f"{median(ours):.2f}"]
            for peer in PEERS:
                theirs = results[case][peer]
                ratios = [their / our for their, our in zip(theirs, ours, strict=True)]
                speeds[peer].append(median(ratios))
                row.append(f"{median(theirs):.2f}")
                row.append(f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})")
            print_row(row)
        row = ["**geometric mean**", str(threads), ""]
        for peer in PEERS:
            row += ["", f"**{geometric_mean(speeds[peer]):.2f}x**"]
        print_row(row)


def cpu_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def print_conditions(graphrun: Graphrun, rounds: int, runs: int) -> None:
    versions = [graphrun.version(), *(peer.version() for peer in PEERS)]
    print(f"\n{cpu_name()}, {os.cpu_count()} logical CPUs; {', '.join(versions)}.")
    print(f"Medians of {rounds} alternating rounds of {runs} runs. Above 1x, graphrun is faster.")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--graphrun", type=Path, default=GRAPHRUN_PROGRAM, help="default: %(default)s")
    add("--folder", type=Path, default=NETWORKS_FOLDER, help="default: %(default)s")
    add("--networks", nargs="+", metavar="NAME", help="default: all in the folder")
    add("--threads", nargs="+", type=positive, default=[1, 2], metavar="N", help="default: 1 2")
    add("--rounds", type=positive, default=5, help="turns for each engine; default: %(default)s")
    add("--runs", type=positive, default=30, help="inferences in a turn; default: %(default)s")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    graphrun = Graphrun(arguments.graphrun)
    cases: list[Case] = []
    for model in find_models(arguments.folder, arguments.networks):
        network_cases = [Case(model, model.with_suffix(".npy"), n) for n in arguments.threads]
        check_network(graphrun, network_cases)
        cases += network_cases
    results = {case: time_case(graphrun, case, arguments.rounds, arguments.runs) for case in cases}
    print_table(graphrun, results)
    print_conditions(graphrun, arguments.rounds, arguments.runs)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"compare.py: {error}")
