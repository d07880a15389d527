"""Time the hint auto against each back end alone: this machine's own, and then with a simulated
accelerator that is fast at some ops and slow at the rest.

Run networks.py first. The accelerator is tests/test_device_plugin.so of graphrun's build.
"""

import argparse
import os
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

from engines import NETWORKS_FOLDER, TOLERANCE, Case, case_of, find_models
from peers import load_onnx_runtime
from rounds import alternate, divide, print_header, print_row, ratio_text
from turns import (
    check_graphrun,
    graphrun_of,
    graphrun_turn,
    print_conditions,
    run_script,
    timing_parser,
)

# It sleeps for its modelled times, and gives results that it remembers.
ACCELERATOR = {
    "NAME": "simulated",
    "MEMOISES": "1",
    "FAST_OPS": "Conv,Gemm,MatMul,Add,Relu,Clip",
    "FAST_FLOPS": "2e12",
    "FLOPS": "2e8",
    "KERNEL_NS": "5000",
    "BYTES_PER_SECOND": "1e10",
    "TRANSFER_NS": "10000",
}


def time_case(arguments: argparse.Namespace, case: Case, names: list[str], *flags: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        auto = graphrun_of(arguments, "--hint=auto", f"--costs={folder}/costs.json", *flags)
        measuring_ms = auto.bench(case, 1)["load_ms"]
        loading_ms = auto.bench(case, 1)["load_ms"]
        steps = Counter(step["backend"] for step in auto.inspect(case)["steps"])
        engines = {name: graphrun_of(arguments, f"--hint={name},cpu", *flags) for name in names}
        engines["auto"] = auto
        expected = load_onnx_runtime(case)()
        for engine in engines.values():
            check_graphrun(engine, [case], expected, TOLERANCE)
        turns = {
            name: graphrun_turn(each, case, arguments.seconds) for name, each in engines.items()
        }
        times = alternate(turns, arguments.rounds)
    best = min(names, key=lambda name: median(times[name]))
    print_row(
        [
            case.model.stem,
            str(case.threads),
            *(f"{median(each):.2f}" for each in times.values()),
            ratio_text(divide(times[best], times["auto"])),
            ", ".join(f"{count} {name}" for name, count in steps.most_common()),
            f"{measuring_ms / 1000:.1f}",
            f"{loading_ms / 1000:.2f}",
        ]
    )


def print_table(arguments: argparse.Namespace, names: list[str], *flags: str) -> None:
    times = [f"{name}, ms" for name in (*names, "auto")]
    starts = ["First start, s", "With saved costs, s"]
    print_header(["Network", "Threads", *times, "Against the best (range)", "Steps", *starts])
    for model in find_models(arguments.folder, arguments.networks):
        for threads in arguments.threads:
            time_case(arguments, case_of(model, threads), names, *flags)
    print()


def main() -> None:
    parser = timing_parser(__doc__, NETWORKS_FOLDER)
    add = parser.add_argument
    add("--backends", nargs="+", default=["cpu", "blas"], help="default: %(default)s")
    add("--opencl-device", metavar="TEXT", help="adds opencl, on the device with that in its name")
    add("--plugin", type=Path, help="the simulated accelerator; default: that of graphrun's build")
    arguments = parser.parse_args()
    plugin = arguments.plugin or arguments.graphrun.parents[2] / "tests/test_device_plugin.so"
    names, flags = arguments.backends, []
    if arguments.opencl_device:
        names, flags = [*names, "opencl"], [f"--opencl-device={arguments.opencl_device}"]

    print_table(arguments, names, *flags)
    os.environ.update({f"TEST_DEVICE_{key}": value for key, value in ACCELERATOR.items()})
    print_table(arguments, [*names, "simulated"], *flags, f"--plugin={plugin.absolute()}")
    print_conditions(arguments, [])


if __name__ == "__main__":
    run_script(main)
