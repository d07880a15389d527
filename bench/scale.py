"""Time graphs of two sizes from nothing to their first result, and print a Markdown table.

The graph.json files are generated in a temporary folder, and their outputs checked against NumPy.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from engines import (
    GRAPHRUN_PROGRAM,
    SCHEDBENCH_PROGRAM,
    SHAPES,
    TOLERANCE,
    BenchError,
    Case,
    Graphrun,
    Schedbench,
    Tensor,
)
from rounds import alternate, divide, positive, print_header, print_machine, print_row, ratio_text

ELEMENTS = 16
WIDTH = 1000
OPS: dict[str, Callable[..., Tensor]] = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Neg": np.negative,
    "Concat": lambda *parts: np.concatenate(parts),
}

# Takes a count of nodes, and gives a turn: a call that runs such a graph and returns milliseconds.
Subject = Callable[[int], Callable[[], float]]


class Graph:
    """A graph.json in the making, with the value that each of its nodes must have."""

    def __init__(self) -> None:
        self.nodes: list[dict[str, object]] = []
        self.values: dict[str, Tensor] = {
            "x": np.arange(ELEMENTS, dtype=np.float32) - 7,
            "root_half": np.array(np.sqrt(0.5), dtype=np.float32),
        }

    def add(self, op: str, *inputs: str, **attributes: int) -> str:
        name = f"n{len(self.nodes)}"
        extras = {"attributes": attributes} if attributes else {}
        self.nodes.append({"name": name, "op": op, "inputs": inputs, **extras})
        self.values[name] = OPS[op](*(self.values[source] for source in inputs))
        return name

    def save(self, case: Case, output: str) -> None:
        graph = {
            "graphrun": 1,
            "inputs": [{"name": "x", "type": "float32", "shape": [ELEMENTS]}],
            "constants": [{"name": "root_half", "value": float(self.values["root_half"])}],
            "nodes": self.nodes,
            "outputs": [{"name": "y", "from": output}],
        }
        case.model.write_text(json.dumps(graph))
        np.save(case.input, self.values["x"])


def add_chain(graph: Graph, count: int) -> str:
    """Every four nodes add 2x, so each of them shows in the result."""
    cycle = (("Add", "x"), ("Neg",), ("Sub", "x"), ("Neg",))
    last = "x"
    for index in range(count):
        op, *others = cycle[index % len(cycle)]
        last = graph.add(op, last, *others)
    return last


def add_layers(graph: Graph, count: int) -> str:
    """Layers turn random pairs by 45 degrees, so that values neither vanish nor overflow."""
    random = np.random.default_rng(0)
    layer = ["x"] * WIDTH
    for _ in range(max(1, count // (2 * WIDTH))):
        pairs = random.permutation(layer).reshape(-1, 2).tolist()
        mixed = [graph.add(op, *pair) for pair in pairs for op in ("Add", "Sub")]
        layer = [graph.add("Mul", name, "root_half") for name in mixed]
    return graph.add("Concat", *layer, axis=0)


def file_turn(
    graphrun: Graphrun, threads: int, folder: Path, fill: Callable[[Graph, int], str], count: int
) -> Callable[[], float]:
    """Write the file. A turn is the whole of a `graphrun FILE` process."""
    case = Case(folder / f"{fill.__name__}_{count}.json", folder / "x.npy", threads)
    graph = Graph()
    output = fill(graph, count)
    graph.save(case, output)
    expected = graph.values[output]

    def turn() -> float:
        start = time.perf_counter()
        actual = graphrun.output(case)
        seconds = time.perf_counter() - start
        if actual.shape != expected.shape or not np.allclose(actual, expected, 0, TOLERANCE):
            raise BenchError(f"{case}: the output differs from NumPy's")
        return 1000 * seconds

    return turn


def functions_turn(ours: Schedbench, threads: int, shape: str, count: int) -> Callable[[], float]:
    def turn() -> float:
        figures = ours.run(shape, count, 0, threads, "--runs", 1)
        return figures["build_ms"] + figures["compile_ms"] + figures["ns_per_run"] / 1e6

    return turn


def print_subject(
    title: str, subject: Subject, longest: bool, arguments: argparse.Namespace
) -> None:
    turns = {"small": subject(arguments.small), "large": subject(arguments.large)}
    times = alternate(turns, arguments.rounds)
    cells = [f"{median(times[size]):.0f}" for size in turns]
    cells.append(ratio_text(divide(times["large"], times["small"])))
    print_row([title, *cells, f"{subject(arguments.longest)():.0f}" if longest else ""])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--graphrun", type=Path, default=GRAPHRUN_PROGRAM, help="default: %(default)s")
    add("--schedbench", type=Path, default=SCHEDBENCH_PROGRAM, help="default: %(default)s")
    add("--small", type=positive, default=20_000, metavar="NODES", help="default: %(default)s")
    add("--large", type=positive, default=200_000, metavar="NODES", help="default: %(default)s")
    add("--longest", type=positive, default=1_000_000, metavar="NODES", help="default: %(default)s")
    add("--threads", type=positive, default=2, help="default: %(default)s")
    add("--rounds", type=positive, default=5, help="turns for each size; default: %(default)s")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    graphrun = Graphrun(arguments.graphrun)
    schedbench = Schedbench("graphrun", (arguments.schedbench.absolute(),))
    small, large, longest = (
        f"{count:,} nodes, ms" for count in (arguments.small, arguments.large, arguments.longest)
    )
    print_header(["Graph", small, large, "Ratio (range)", longest])
    with tempfile.TemporaryDirectory() as folder:
        for shape, fill in (("chain", add_chain), (f"layers of {WIDTH:,}", add_layers)):
            subject = partial(file_turn, graphrun, arguments.threads, Path(folder), fill)
            print_subject(f"graph.json, {shape}", subject, shape == "chain", arguments)
    for shape in SHAPES:
        subject = partial(functions_turn, schedbench, arguments.threads, shape)
        print_subject(f"C functions, {shape}", subject, shape == "chain", arguments)
    print_machine([graphrun.version()])
    print(
        f"On {arguments.threads} threads; medians of {arguments.rounds} alternating rounds, but "
        "for the last column. A file's time is that of the whole process; the functions' is "
        "schedbench's to build, compile and run once."
    )


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"scale.py: {error}")
