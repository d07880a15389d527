"""Quantise the example classifier, and score it on Fashion-MNIST's test set beside ONNX Runtime.

It is calibrated on training images. The script fails if our accuracy with onnx rounding is more
than 0.2 points from ONNX Runtime's with its optimisations off. With them on, it saturates sums on
processors without VNNI, and loses accuracy.
"""

import argparse
import gzip
import tempfile
from pathlib import Path

import numpy as np

from engines import GRAPHRUN_PROGRAM, BenchError, Graphrun, Tensor, call, case_of, load_onnx_runtime
from peers import ONNX_RUNTIME, version_of
from quantize import USUAL_SCHEMES, quantize
from rounds import print_header, print_machine, print_row
from turns import run_script

CLASSIFIER = Path(__file__).resolve().parent.parent / "examples/classifier/model.onnx"
SIDE = 28
BATCH = 100
CALIBRATION_BATCHES = 5
MOST_POINTS = 0.2


def read_idx(path: Path, rank: int) -> Tensor:
    """Return the bytes of a gzipped IDX file, which follow a word of type and one for each axis."""
    if not path.is_file():
        raise BenchError(f"{path} is missing: install dataset-fashion-mnist, or pass --data")
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=4 + 4 * rank)


def read_batches(path: Path) -> Tensor:
    return read_idx(path, 3).reshape(-1, BATCH, 1, SIDE, SIDE).astype(np.float32) / 255


def onnx_runtime_scores(model: Path, batches: Tensor, optimised: bool) -> Tensor:
    infer = load_onnx_runtime(case_of(model, 1), optimised=optimised)
    return np.stack([infer(batch) for batch in batches])


def graphrun_scores(program: Path, model: Path, images: Path, rounding: str) -> Tensor:
    with tempfile.TemporaryDirectory() as folder:
        call(program, model, "-i", images, "-o", folder, "--rounding", rounding)
        return np.stack([np.load(path) for path in sorted(Path(folder).iterdir())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--graphrun", type=Path, default=GRAPHRUN_PROGRAM, help="default: %(default)s")
    add("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    arguments = parser.parse_args()

    calibration = read_batches(arguments.data / "train-images-idx3-ubyte.gz")[:CALIBRATION_BATCHES]
    batches = read_batches(arguments.data / "t10k-images-idx3-ubyte.gz")
    labels = read_idx(arguments.data / "t10k-labels-idx1-ubyte.gz", 1).reshape(-1, BATCH)
    theirs = [ONNX_RUNTIME, f"{ONNX_RUNTIME}, unoptimised"]
    print_header(["Model", *theirs, "graphrun, onnx rounding", "graphrun, fixed rounding"])
    gaps = []
    with tempfile.TemporaryDirectory() as name:
        images = Path(name) / "images"
        images.mkdir()
        for index, batch in enumerate(batches):
            np.save(images / f"{index:05}.npy", batch)
        for scheme in USUAL_SCHEMES:
            model = Path(name) / f"{scheme}.onnx"
            quantize(CLASSIFIER, model, scheme, calibration)
            scores = [onnx_runtime_scores(model, batches, on) for on in (True, False)]
            for rounding in ("onnx", "fixed"):
                scores.append(graphrun_scores(arguments.graphrun, model, images, rounding))
            points = [100 * np.mean(each.argmax(axis=-1) == labels) for each in scores]
            print_row([scheme, *(f"{each:.2f}%" for each in points)])
            _, reference, ours, _ = points
            gaps.append(round(abs(ours - reference), 2))
    print_machine([Graphrun(arguments.graphrun).version(), version_of(ONNX_RUNTIME)])
    if max(gaps) > MOST_POINTS:
        raise BenchError(f"the accuracies are {max(gaps):.2f} points apart, over {MOST_POINTS}")


if __name__ == "__main__":
    run_script(main)
