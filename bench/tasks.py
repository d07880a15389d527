"""Time the scheduler beside Taskflow and oneTBB's flow graph, and print a Markdown table.

Needs a C++20 compiler, Debian's libtbb-dev, and micromamba to fetch Taskflow. The peers are built
into build/peers. A cost is graphrun's time over the peer's: below 1, graphrun is faster.
"""

import argparse
import os
import sys
from functools import partial
from pathlib import Path
from statistics import median

from engines import BUILD_FOLDER, RELEASE_FOLDER, SHAPES, BenchError, Schedbench, Word, call
from rounds import alternate, divide, positive, print_header, print_machine, print_row, ratio_text

SOURCE_FOLDER = Path(__file__).resolve().parent.parent
PEERS_FOLDER = BUILD_FOLDER / "peers"
TASKFLOW_VERSION = "4.0.0"
BUSY_TASK_NS = 10_000
LIGHTWEIGHT_STACK_BYTES = 1 << 30


def fetch_taskflow() -> Path:
    """Return the folder of its headers."""
    prefix = PEERS_FOLDER / f"taskflow-{TASKFLOW_VERSION}"
    if not (prefix / "include/taskflow").is_dir():
        print("fetching Taskflow", file=sys.stderr)
        package = f"taskflow={TASKFLOW_VERSION}"
        call("micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "--no-deps", package)
    return prefix / "include"


def build_peer(build: Path, name: str, source: str, *flags: Word) -> Path:
    """Link schedbench around another runner, and return the program."""
    print(f"building {name}", file=sys.stderr)
    PEERS_FOLDER.mkdir(parents=True, exist_ok=True)
    compiler = (os.environ.get("CXX", "c++"), "-std=c++20", "-O3", "-DNDEBUG", "-pthread")
    includes = [f"-I{SOURCE_FOLDER / folder}" for folder in ("include", "src", "apps")]
    archives = ("apps/schedbench/libschedbench.a", "apps/common/libcommon.a", "src/libgraphrun.a")
    libraries: list[Word] = [*(build / archive for archive in archives), "-luv"]
    program = PEERS_FOLDER / name
    call(*compiler, *includes, SOURCE_FOLDER / "bench" / source, *libraries, *flags, "-o", program)
    return program


class Schedulers:
    """graphrun and its peers, built and ready to run."""

    def __init__(self, build: Path) -> None:
        program = build / "apps/schedbench/schedbench"
        if not program.is_file():
            raise BenchError(f"{program} is missing: build it, or pass --build")
        taskflow = build_peer(build, "taskflow", "taskflow.cpp", "-isystem", fetch_taskflow())
        onetbb = build_peer(build, "onetbb", "onetbb.cpp", "-ltbb")
        serial = build_peer(build, "onetbb-lightweight", "onetbb.cpp", "-DLIGHTWEIGHT", "-ltbb")

        self.ours = Schedbench("graphrun", (program,))
        self.taskflow = Schedbench("Taskflow", (taskflow,))
        self.onetbb = Schedbench("oneTBB", (onetbb,))
        # Shown, but no rival: it uses one thread whatever it is given, and recurses along a chain.
        deep_stack = ("prlimit", f"--stack={LIGHTWEIGHT_STACK_BYTES}")
        self.serial = Schedbench("oneTBB lightweight (serial)", (*deep_stack, serial))
        self.columns = (self.ours, self.taskflow, self.onetbb, self.serial)

    def versions(self) -> list[str]:
        onetbb = call("pkg-config", "--modversion", "tbb").strip()
        ours = call(*self.ours.command, "--version").strip()
        return [ours, f"Taskflow {TASKFLOW_VERSION}", f"oneTBB {onetbb}"]


def cost_cells(
    schedulers: Schedulers, shape: str, tasks: int, figure: str, arguments: argparse.Namespace
) -> list[str]:
    """Return each scheduler's figure with empty tasks, and ours over the faster peer's."""

    def measure(scheduler: Schedbench) -> float:
        return scheduler.run(shape, tasks, 0, arguments.threads)[figure]

    turns = {scheduler: partial(measure, scheduler) for scheduler in schedulers.columns}
    times = alternate(turns, arguments.rounds)
    faster = min(times[schedulers.taskflow], times[schedulers.onetbb], key=median)
    cells = [f"{median(times[scheduler]):.1f}" for scheduler in schedulers.columns]
    return [*cells, ratio_text(divide(times[schedulers.ours], faster))]


def speed_up_cell(ours: Schedbench, shape: str, arguments: argparse.Namespace) -> str:
    def measure(threads: int) -> float:
        return ours.run(shape, arguments.tasks, BUSY_TASK_NS, threads)["ns_per_run"]

    turns = {"one": partial(measure, 1), "all": partial(measure, arguments.threads)}
    times = alternate(turns, arguments.rounds)
    return ratio_text(divide(times["one"], times["all"]))


def print_table(schedulers: Schedulers, arguments: argparse.Namespace) -> None:
    times = [f"{scheduler.name}, ns" for scheduler in schedulers.columns]
    speed_up = f"Speed-up at {BUSY_TASK_NS // 1000} us a task (range)"
    print_header(["Graph", *times, "Cost against the faster peer (range)", speed_up])
    for shape in SHAPES:
        costs = cost_cells(schedulers, shape, arguments.tasks, "ns_per_task", arguments)
        print_row([f"{shape}, per task", *costs, speed_up_cell(schedulers.ours, shape, arguments)])
    print_row(
        ["chain of 3, whole", *cost_cells(schedulers, "chain", 3, "ns_per_run", arguments), ""]
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=RELEASE_FOLDER, help="Meson's folder; default: %(default)s")
    add("--tasks", type=positive, default=65536, help="default: %(default)s")
    add("--threads", type=positive, default=2, help="default: %(default)s")
    add("--rounds", type=positive, default=5, help="turns for each; default: %(default)s")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    schedulers = Schedulers(arguments.build.absolute())
    print_table(schedulers, arguments)
    print_machine(schedulers.versions())
    print(
        f"{arguments.tasks:,} empty tasks on {arguments.threads} threads; medians of "
        f"{arguments.rounds} alternating rounds. Below 1x, graphrun costs less than the faster of "
        "Taskflow and oneTBB. The speed-up is graphrun's over itself on 1 thread."
    )


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"tasks.py: {error}")
