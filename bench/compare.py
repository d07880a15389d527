"""Check graphrun's results, then time it beside its peers and print a Markdown table.

Run networks.py first. A speed is the peer's time over graphrun's: above 1, graphrun is faster.
"""

import argparse
import sys
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from engines import (
    GRAPHRUN_PROGRAM,
    NETWORKS_FOLDER,
    PEERS,
    BenchError,
    Case,
    Graphrun,
    Peer,
    check_network,
    find_models,
)
from rounds import alternate, divide, positive, print_header, print_machine, print_row, ratio_text

# For each engine, its median time in milliseconds in each round.
Timings = dict[Graphrun | Peer, list[float]]


def time_case(graphrun: Graphrun, case: Case, rounds: int, runs: int) -> Timings:
    print(f"timing {case}", file=sys.stderr)
    engines: list[Graphrun | Peer] = [graphrun, *PEERS]
    return alternate({engine: partial(engine.median_ms, case, runs) for engine in engines}, rounds)


def print_table(graphrun: Graphrun, results: dict[Case, Timings]) -> None:
    header = ["Network", "Threads", "graphrun, ms"]
    for peer in PEERS:
        header += [f"{peer.name}, ms", f"Speed against {peer.name} (range)"]
    print_header(header)
    for threads in sorted({case.threads for case in results}):
        speeds: dict[Peer, list[float]] = {peer: [] for peer in PEERS}
        for case in (case for case in results if case.threads == threads):
            ours = results[case][graphrun]
            row = [case.model.stem, str(threads), f"{median(ours):.2f}"]
            for peer in PEERS:
                theirs = results[case][peer]
                ratios = divide(theirs, ours)
                speeds[peer].append(median(ratios))
                row.append(f"{median(theirs):.2f}")
                row.append(ratio_text(ratios))
            print_row(row)
        row = ["**geometric mean**", str(threads), ""]
        for peer in PEERS:
            row += ["", f"**{geometric_mean(speeds[peer]):.2f}x**"]
        print_row(row)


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
    print_machine([graphrun.version(), *(peer.version() for peer in PEERS)])
    print(
        f"Medians of {arguments.rounds} alternating rounds of {arguments.runs} runs. "
        "Above 1x, graphrun is faster."
    )


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"compare.py: {error}")
