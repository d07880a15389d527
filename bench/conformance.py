"""Count the cases of ONNX's suite that graphrun and ONNX Runtime pass, and print a Markdown table.

Every case counts, in graphrun's scope or not. Both engines are held to the rule of graphrun check.
"""

import argparse
import ctypes
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

from engines import BUILD_FOLDER, GRAPHRUN_PROGRAM, ONNX_RUNTIME, TOLERANCE, Graphrun
from rounds import print_header, print_row

SUITES = [Path("/usr/share/libonnx-testdata/data"), BUILD_FOLDER / "onnx-suite"]
READERS = {
    "tensor_type": (onnx.TensorProto, onnx.numpy_helper.to_array),
    "sequence_type": (onnx.SequenceProto, onnx.numpy_helper.to_list),
    "optional_type": (onnx.OptionalProto, onnx.numpy_helper.to_optional),
    "map_type": (onnx.MapProto, onnx.numpy_helper.to_dict),
}
Type = onnx.TensorProto
# ONNX Runtime's Python interface converts these; bfloat16 and the narrower types go as bytes.
NUMPY_TYPES = range(Type.FLOAT, Type.BFLOAT16)


def count_graphrun(program: Path, cases: list[Path]) -> int:
    result = subprocess.run([program, "check", *cases], capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1) or not result.stdout:
        sys.exit(f"conformance.py: {program} gave status {result.returncode}: {result.stderr}")
    return sum(line.startswith("ok ") for line in result.stdout.splitlines())


def read_values(data_set: Path, prefix: str, ports: list[Any]) -> list[Any]:
    values = []
    for index, port in enumerate(ports):
        message, convert = READERS[port.type.WhichOneof("value")]
        values.append(convert(message.FromString((data_set / f"{prefix}_{index}.pb").read_bytes())))
    return values


def goes_as_bytes(port: Any) -> bool:
    return port.type.HasField("tensor_type") and port.type.tensor_type.elem_type not in NUMPY_TYPES


def to_bytes(array: Any, port: Any) -> Any:
    element_type = port.type.tensor_type.elem_type
    value = onnxruntime.OrtValue.ortvalue_from_shape_and_type(array.shape, element_type)
    data = onnx.numpy_helper.from_array(array).raw_data
    ctypes.memmove(value.data_ptr(), data, min(len(data), value.tensor_size_in_bytes()))
    return value


def from_bytes(value: Any) -> Any:
    data = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
    tensor = onnx.TensorProto(data_type=value.element_type(), dims=value.shape(), raw_data=data)
    return onnx.numpy_helper.to_array(tensor)


def run_onnx_runtime(session: Any, graph: Any, data_set: Path) -> list[Any]:
    weights = {tensor.name for tensor in graph.initializer}
    ports = [port for port in graph.input if port.name not in weights]
    inputs = list(zip(ports, read_values(data_set, "input", ports), strict=True))
    if any(goes_as_bytes(port) for port in (*ports, *graph.output)):
        values = {port.name: to_bytes(array, port) for port, array in inputs}
        return [from_bytes(value) for value in session.run_with_ort_values(None, values)]
    return list(session.run(None, {port.name: value for port, value in inputs}))


def agrees(actual: Any, expected: Any, whole_network: bool) -> bool:
    if expected is None or actual is None:
        return actual is expected
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(
            agrees(*pair, whole_network) for pair in zip(actual, expected, strict=True)
        )
    if expected.dtype == np.uint16 and actual.dtype.name == "bfloat16":
        expected = expected.view(actual.dtype)  # as old releases store it
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return False
    if whole_network and expected.dtype in (np.int8, np.uint8):
        return bool(np.all(np.abs(actual.astype(int) - expected) <= 2))
    if "float" not in expected.dtype.name:
        return bool(np.array_equal(actual, expected))
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    if np.allclose(actual, expected, rtol=1e-3, atol=1e-7, equal_nan=True):
        return True
    finite = np.isfinite(expected)
    return bool(
        whole_network
        and np.array_equal(actual[~finite], expected[~finite], equal_nan=True)
        and np.linalg.norm(actual[finite] - expected[finite])
        <= TOLERANCE * np.linalg.norm(expected[finite])
    )


def onnx_runtime_passes(case: Path) -> bool:
    graph = onnx.load(case / "model.onnx").graph
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    for data_set in case.glob("test_data_set_*"):
        expected = read_values(data_set, "output", graph.output)
        try:
            session = onnxruntime.InferenceSession(
                case / "model.onnx", options, providers=["CPUExecutionProvider"]
            )
            actual = run_onnx_runtime(session, graph, data_set)
        except Exception as error:  # its errors have no narrower base in common
            print(f"{case.name}: {str(error).splitlines()[0]}", file=sys.stderr)
            return False
        if not agrees(actual, expected, len(graph.node) > 1):
            print(f"{case.name}: the answers differ", file=sys.stderr)
            return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", type=Path, default=SUITES, help="default: Debian's, build/onnx-suite")
    add("--graphrun", type=Path, default=GRAPHRUN_PROGRAM, help="default: the release build")
    arguments = parser.parse_args()

    # Or ONNX Runtime would not even try a case that is stamped with a newer opset than it knows.
    os.environ["ALLOW_RELEASED_ONNX_OPSET_ONLY"] = "0"
    onnxruntime.set_default_logger_severity(4)
    print_header(["Suite", "Cases", Graphrun(arguments.graphrun).version(), ONNX_RUNTIME.version()])
    for suite in arguments.suites:
        cases = sorted(model.parent for model in suite.glob("*/*/model.onnx"))
        if not cases:
            sys.exit(f"conformance.py: {suite} has no cases: see docs/conformance.md")
        ours = count_graphrun(arguments.graphrun.absolute(), cases)
        theirs = sum(onnx_runtime_passes(case) for case in cases)
        print_row([str(suite), str(len(cases)), str(ours), str(theirs)])


if __name__ == "__main__":
    main()
