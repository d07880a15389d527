"""Tune two classifiers on Fashion-MNIST's training images, and score the fronts on its test set.

Each is tuned with all knobs, and with HPVM's alone. The speed-ups are timed again here, in turns
with the plan that has no configuration. The test images choose nothing: a front's result is its
fastest configuration, and counts as 1x if it loses more than the limit on them.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from classifier_int8 import CLASSIFIER, SIDE, read_idx
from engines import GRAPHRUN_PROGRAM, BenchError, Graphrun, Tensor, Word, call
from rounds import print_header, print_machine, print_row
from turns import run_script

RESNET = CLASSIFIER.parents[2] / "build/tuning/resnet/model.onnx"
KNOBS = {"all": (), "HPVM's": ("--hpvm-only",)}
MOST_POINTS = 1.0
TARGET = 1.5
SAMPLES = 20000
TEST_BATCH = 100
RUNS = 300


@dataclass(frozen=True)
class Stated:
    name: str
    speedup: float
    loss: float


@dataclass(frozen=True)
class Bench:
    program: Path
    folder: Path
    test_labels: Tensor
    threads: int
    seconds: float
    rounds: int

    def tune(self, model: Path, flags: tuple[str, ...], file: Path) -> list[Stated]:
        """Return the configurations that follow the exact one."""
        samples: list[Word] = [
            "--samples",
            self.folder / "x.npy",
            "--labels",
            self.folder / "y.npy",
        ]
        limits = [
            f"--max-loss={MOST_POINTS}",
            f"--time={self.seconds}",
            f"--threads={self.threads}",
        ]
        call(self.program, "tune", model, *samples, *limits, *flags, "-o", file)
        headers = [block.split() for block in file.read_text().split("+++++")[2:]]
        return [Stated(words[0], float(words[1]), float(words[4])) for words in headers]

    def accuracy(self, model: Path, *flags: Word) -> float:
        with tempfile.TemporaryDirectory() as output:
            call(self.program, model, "-i", self.folder / "test", "-o", output, *flags)
            scores = np.concatenate([np.load(path) for path in sorted(Path(output).iterdir())])
        return 100 * float(np.mean(scores.argmax(axis=1) == self.test_labels))

    def median_ms(self, model: Path, *flags: Word) -> float:
        terms = [
            f"--input={self.folder / 'one.npy'}",
            f"--runs={RUNS}",
            f"--threads={self.threads}",
        ]
        printed = call(self.program, "bench", model, *terms, "--json", *flags)
        return float(json.loads(printed)["median_ms"])

    def speedup(self, model: Path, *flags: Word) -> float:
        return statistics.median(
            self.median_ms(model) / self.median_ms(model, *flags) for _ in range(self.rounds)
        )


def read_images(path: Path) -> Tensor:
    return read_idx(path, 3).reshape(-1, 1, SIDE, SIDE).astype(np.float32) / 255


def write_data(data: Path, folder: Path) -> None:
    training = read_images(data / "train-images-idx3-ubyte.gz")
    np.save(folder / "x.npy", training[:SAMPLES])
    np.save(folder / "y.npy", read_idx(data / "train-labels-idx1-ubyte.gz", 1)[:SAMPLES])
    np.save(folder / "one.npy", training[:1])
    test = read_images(data / "t10k-images-idx3-ubyte.gz")
    (folder / "test").mkdir()
    for first in range(0, len(test), TEST_BATCH):
        np.save(folder / f"test/{first:05}.npy", test[first : first + TEST_BATCH])


def score_front(bench: Bench, network: str, model: Path, knobs: str, output: Path) -> float:
    """Print a row for each configuration, and return the front's result."""
    file = output / f"{network}{''.join(KNOBS[knobs])[1:]}.conf"
    start = time.monotonic()
    front = bench.tune(model, KNOBS[knobs], file)
    print(f"{file}: tuned in {time.monotonic() - start:.0f} s", file=sys.stderr)
    exact = bench.accuracy(model)
    print_row([network, knobs, "exact", "", "", "", f"{exact:.2f}%", ""])
    result = 1.0
    for stated in front:
        flags: list[Word] = ["--config", file, "--use", stated.name]
        speedup = bench.speedup(model, *flags)
        accuracy = bench.accuracy(model, *flags)
        claims = [stated.name, f"{stated.speedup:.2f}x", f"{stated.loss:.2f}"]
        findings = [f"{speedup:.2f}x", f"{accuracy:.2f}%", f"{exact - accuracy:.2f}"]
        print_row([network, knobs, *claims, *findings])
        result = speedup if round(exact - accuracy, 2) <= MOST_POINTS else 1.0
    return result


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--graphrun", type=Path, default=GRAPHRUN_PROGRAM, help="the program")
    add("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"), help="its folder")
    add("--resnet", type=Path, default=RESNET, help="from examples/classifier/train.py")
    add("--output", type=Path, default=RESNET.parents[1], help="for the configurations and plots")
    add("--seconds", type=float, default=60, help="the most for each of the four tunings")
    add("--threads", type=int, default=1, help="for tuning and for timing")
    add("--rounds", type=int, default=21, help="of timing")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    if not arguments.resnet.is_file():
        raise BenchError(
            f"{arguments.resnet} is missing: run examples/classifier/train.py --network resnet "
            f"--epochs 5 --output {arguments.resnet.parent}"
        )
    networks = {"classifier": CLASSIFIER, "resnet": arguments.resnet}
    labels = read_idx(arguments.data / "t10k-labels-idx1-ubyte.gz", 1)
    arguments.output.mkdir(parents=True, exist_ok=True)
    claims = ["Configuration", "Stated speed-up", "Stated loss"]
    print_header(["Network", "Knobs", *claims, "Timed speed-up", "Test accuracy", "Test loss"])
    with tempfile.TemporaryDirectory() as folder:
        write_data(arguments.data, Path(folder))
        terms = (arguments.threads, arguments.seconds, arguments.rounds)
        bench = Bench(arguments.graphrun, Path(folder), labels, *terms)
        means = {
            knobs: statistics.geometric_mean(
                score_front(bench, network, model, knobs, arguments.output)
                for network, model in networks.items()
            )
            for knobs in KNOBS
        }
    print()
    for knobs, mean in means.items():
        print(f"Geometric mean within {MOST_POINTS:g} point, with {knobs} knobs: {mean:.2f}x")
    print_machine([Graphrun(arguments.graphrun).version()])
    if means["all"] < TARGET:
        raise BenchError(f"the mean is {means['all']:.2f}x, under the target of {TARGET}x")


if __name__ == "__main__":
    run_script(main)
