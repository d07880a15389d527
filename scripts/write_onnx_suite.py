"""Write the installed onnx package's test cases as folders, in the form that graphrun check reads.

The package holds most of them only as the Python that computes them. The layout is that of
Debian's libonnx-testdata, KIND/CASE/, with the package's version in the file `release`.
"""

import argparse
import shutil
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx.backend.test import loader
from onnx.backend.test.case import node

WRITERS = {
    "tensor_type": onnx.numpy_helper.from_array,
    "sequence_type": onnx.numpy_helper.from_list,
    "optional_type": onnx.numpy_helper.from_optional,
    "map_type": onnx.numpy_helper.from_dict,
}


def write_values(folder: Path, prefix: str, values: Any, ports: Any) -> None:
    for index, (value, port) in enumerate(zip(values, ports, strict=False)):
        if not isinstance(value, onnx.TensorProto):
            kind = port.type.WhichOneof("value")
            value = WRITERS[kind](np.asarray(value) if kind == "tensor_type" else value, port.name)
        (folder / f"{prefix}_{index}.pb").write_bytes(value.SerializeToString())


def write_case(case: Any, folder: Path) -> None:
    for index, (inputs, outputs) in enumerate(case.data_sets):
        data_set = folder / f"test_data_set_{index}"
        data_set.mkdir(parents=True)
        write_values(data_set, "input", inputs, case.model.graph.input)
        write_values(data_set, "output", outputs, case.model.graph.output)
    onnx.save(case.model, folder / "model.onnx")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="new, or holding a suite that this script wrote")
    folder = parser.parse_args().folder
    release = folder / "release"
    if release.exists():
        shutil.rmtree(folder)
    elif folder.exists():
        parser.error(f"{folder} exists, and was not written by this script")
    folder.mkdir(parents=True)
    release.write_text(f"{onnx.__version__}\n")

    shutil.copytree(Path(loader.DATA_DIR) / "simple", folder / "simple")
    with warnings.catch_warnings(action="ignore"):  # cases overflow and divide by zero on purpose
        cases = node.collect_testcases()
    for case in cases:
        write_case(case, folder / "node" / case.name)


if __name__ == "__main__":
    main()
