"""Run and time a network on graphrun and on its peers, and check that their results agree."""

import json
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

BUILD_FOLDER = Path(__file__).resolve().parent.parent / "build"
NETWORKS_FOLDER = BUILD_FOLDER / "networks"
INT8_FOLDER = NETWORKS_FOLDER / "int8"
BATCH_FOLDER = NETWORKS_FOLDER / "batch"
OTHER_FOLDER = NETWORKS_FOLDER / "other"
MODELS_FOLDER = BUILD_FOLDER / "models"
RELEASE_FOLDER = BUILD_FOLDER / "release"
GRAPHRUN_PROGRAM = RELEASE_FOLDER / "apps/graphrun/graphrun"
SCHEDBENCH_PROGRAM = RELEASE_FOLDER / "apps/schedbench/schedbench"
SHAPES = ("chain", "wavefront", "tree", "fork-join")
TOLERANCE = 1e-4
WARM_UP_RUNS = 10

Tensor = NDArray[Any]
Inference = Callable[[Tensor], Tensor]
Word = Path | str | int
Figures = dict[str, float]
Result = TypeVar("Result")


class BenchError(Exception):
    """A failure that its message explains, with no need of a traceback."""


@dataclass(frozen=True)
class Case:
    """A network, the .npy file of its only input, and a thread count.

    Without that file, each input has one named MODEL.INPUT.npy.
    """

    model: Path
    input: Path
    threads: int

    def input_flags(self) -> list[Word]:
        if self.input.exists():
            return ["-i", self.input]
        files = input_files(self.model).items()
        return [word for name, path in files for word in ("-i", f"{name}={path}")]

    def load_inputs(self, names: list[str]) -> list[Tensor]:
        if self.input.exists():
            return [np.load(self.input)]
        return [np.load(input_files(self.model)[name]) for name in names]

    def __str__(self) -> str:
        return f"{self.model.stem} with --threads {self.threads}"


@dataclass(frozen=True)
class Graphrun:
    """graphrun, through its command line."""

    program: Path
    flags: tuple[Word, ...] = ()

    def outputs(self, case: Case, count: int) -> list[Tensor]:
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder) / f"{index}.npy" for index in range(count)]
            self._call(*self._words(case), *(word for path in paths for word in ("-o", path)))
            return [np.load(path) for path in paths]

    def output(self, case: Case) -> Tensor:
        return self.outputs(case, 1)[0]

    def inspect(self, case: Case) -> dict[str, Any]:
        report: dict[str, Any] = json.loads(self._call("inspect", *self._words(case), "--json"))
        return report

    def median_ms(self, case: Case, runs: int) -> float:
        return self.bench(case, runs)["median_ms"]

    def bench(self, case: Case, runs: int, *flags: Word) -> Figures:
        options = (*self._words(case), "--runs", runs, "--json", *flags)
        figures: Figures = json.loads(self._call("bench", *options))
        return figures

    def version(self) -> str:
        try:
            return self._call("--version").strip()
        except BenchError:
            return "graphrun (version unknown)"

    def _words(self, case: Case) -> list[Word]:
        return [case.model, *case.input_flags(), "--threads", case.threads, *self.flags]

    def _call(self, *arguments: Word) -> str:
        if not self.program.is_file():
            raise BenchError(f"{self.program} is missing: build it, or pass --graphrun")
        return call(self.program.absolute(), *arguments)


@dataclass(frozen=True)
class Schedbench:
    """schedbench, or the same program around a peer's scheduler. It checks before it times."""

    name: str
    command: tuple[Word, ...]

    def run(self, shape: str, tasks: int, task_ns: int, threads: int, *flags: Word) -> Figures:
        options = ("--shape", shape, "--tasks", tasks, "--task-ns", task_ns, "--threads", threads)
        figures: Figures = json.loads(call(*self.command, "run", *options, "--json", *flags))
        return figures


@dataclass(frozen=True)
class Peer:
    """Another engine, for a network with one input and one output.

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


def input_files(model: Path) -> dict[str, Path]:
    files = model.parent.glob(f"{model.stem}.*.npy")
    return {path.stem.removeprefix(f"{model.stem}."): path for path in files}


def case_of(model: Path, threads: int) -> Case:
    return Case(model, model.with_suffix(".npy"), threads)


def call(*words: Word) -> str:
    """Run a program, which must succeed, and return what it printed."""
    command = [str(word) for word in words]
    try:
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
    if result.returncode != 0:
        reason = result.stderr.strip()
        raise BenchError(f"`{' '.join(command)}` gave status {result.returncode}: {reason}")
    return result.stdout


def in_own_process(function: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def onnx_runtime_session(case: Case, spinning: bool = True, optimised: bool = True) -> Any:
    import onnxruntime  # here, so that only the peer's process loads it

    levels = onnxruntime.GraphOptimizationLevel
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = (
        levels.ORT_ENABLE_ALL if optimised else levels.ORT_DISABLE_ALL
    )
    options.intra_op_num_threads = case.threads
    options.log_severity_level = 3  # errors only: it warns of each constant that a quantiser left
    if not spinning:
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(case.model, options, providers=["CPUExecutionProvider"])


def load_onnx_runtime(case: Case, spinning: bool = True, optimised: bool = True) -> Inference:
    session = onnx_runtime_session(case, spinning, optimised)
    name = session.get_inputs()[0].name
    return lambda image: session.run(None, {name: image})[0]


ONNX_RUNTIME = Peer("ONNX Runtime", "onnxruntime", load_onnx_runtime)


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


def find_models(folder: Path, names: list[str] | None) -> list[Path]:
    models = [folder / f"{name}.onnx" for name in names] if names else sorted(folder.glob("*.onnx"))
    if not models:
        raise BenchError(f"{folder} has no networks: run bench/networks.py")
    for model in models:
        if not model.is_file() or not (model.with_suffix(".npy").is_file() or input_files(model)):
            raise BenchError(f"{model} or its input is missing: run bench/networks.py")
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
