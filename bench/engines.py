"""Run and time a network on graphrun and on its peers, and check that their results agree."""

import json
import multiprocessing
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

BUILD_FOLDER = Path(__file__).resolve().parent.parent / "build"
NETWORKS_FOLDER = BUILD_FOLDER / "networks"
GRAPHRUN_PROGRAM = BUILD_FOLDER / "release/apps/graphrun/graphrun"
TOLERANCE = 1e-4
WARM_UP_RUNS = 10

Tensor = NDArray[np.float32]
Inference = Callable[[Tensor], Tensor]
Result = TypeVar("Result")


class BenchError(Exception):
    """A failure that its message explains, with no need of a traceback."""


@dataclass(frozen=True)
class Case:
    """A network with one input and one output, that input's .npy file, and a thread count."""

    model: Path
    input: Path
    threads: int

    def __str__(self) -> str:
        return f"{self.model.stem} with --threads {self.threads}"


@dataclass(frozen=True)
class Graphrun:
    """graphrun, through its command line."""

    program: Path

    def output(self, case: Case) -> Tensor:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "output.npy"
            self._call(case.model, "-i", case.input, "-o", path, "--threads", case.threads)
            output: Tensor = np.load(path)
        return output

    def median_ms(self, case: Case, runs: int) -> float:
        options = ("-i", case.input, "--threads", case.threads, "--runs", runs, "--json")
        return float(json.loads(self._call("bench", case.model, *options))["median_ms"])

    def version(self) -> str:
        try:
            return self._call("--version").strip()
        except BenchError:
            return "graphrun (version unknown)"

    def _call(self, *arguments: Path | str | int) -> str:
        if not self.program.is_file():
            raise BenchError(f"{self.program} is missing: build it, or pass --graphrun")
        command = [str(word) for word in (self.program.absolute(), *arguments)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            reason = result.stderr.strip()
            raise BenchError(f"`{' '.join(command)}` gave status {result.returncode}: {reason}")
        return result.stdout


@dataclass(frozen=True)
class Peer:
    """Another engine.

    Each call has a process of its own, which has ended by the time the call returns: engines keep
    threads spinning after an inference, and those would slow whatever is timed next.
    """

    name: str
    package: str
    load: Callable[[Case], Inference]

    def output(self, case: Case) -> Tensor:
        return in_own_process(self._infer, case)

    def median_ms(self, case: Case, runs: int) -> float:
        return in_own_process(self._time, case, runs)

    def version(self) -> str:
        return f"{self.name} {metadata.version(self.package)}"

    def _infer(self, case: Case) -> Tensor:
        return self.load(case)(np.load(case.input))

    def _time(self, case: Case, runs: int) -> float:
        infer = self.load(case)
        image = np.load(case.input)
        seconds = []
        for _ in range(WARM_UP_RUNS + runs):
            start = time.perf_counter()
            infer(image)
            seconds.append(time.perf_counter() - start)
        return 1000 * statistics.median(seconds[WARM_UP_RUNS:])


def in_own_process(function: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def load_onnx_runtime(case: Case) -> Inference:
    import onnxruntime  # here, so that only the peer's process loads it

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = case.threads
    session = onnxruntime.InferenceSession(case.model, options, providers=["CPUExecutionProvider"])
    name = session.get_inputs()[0].name
    return lambda image: session.run(None, {name: image})[0]


ONNX_RUNTIME = Peer("ONNX Runtime", "onnxruntime", load_onnx_runtime)
PEERS = (ONNX_RUNTIME,)


def check_close(case: Case, actual: Tensor, expected: Tensor) -> float:
    """Return the relative L2 error against ONNX Runtime's output, or raise if it is too large."""
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        raise BenchError(
            f"{case}: the output is {actual.dtype} {actual.shape}, "
            f"but ONNX Runtime's is {expected.dtype} {expected.shape}"
        )
    exact = expected.astype(np.float64)
    error = float(np.sqrt(np.sum((actual - exact) ** 2) / np.sum(exact**2)))
    if np.isnan(error) or error > TOLERANCE:
        raise BenchError(
            f"{case}: the relative L2 error against ONNX Runtime is {error:.1e}, "
            f"and the limit is {TOLERANCE:.0e}"
        )
    return error
