"""Building graphs to export, exporting them, and compiling and disassembling the bundles."""

import json
import math
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TOP = Path(__file__).resolve().parent.parent
GRAPHRUN = TOP / "build/release/apps/graphrun/graphrun"


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def export(graphrun: Path, model: Path, target: str, folder: Path, *flags: str) -> Path:
    """Gives the source of a bundle named `net`."""
    output_of(graphrun, "export", model, "--target", target, "--name", "net", "-o", folder, *flags)
    return folder / "net.c"


def run_compiler(toolchain: str, *arguments: str | Path) -> None:
    script = 'source "$0" && use_toolchain "$1" && "${COMPILE[@]}" "${WARNINGS[@]}" "${@:2}"'
    output_of("bash", "-c", script, TOP / "scripts/toolchains.sh", toolchain, *arguments)


def compile_bundle(source: Path, toolchain: str, level: str) -> Path:
    compiled = source.with_name(f"{toolchain}{level}.o")
    run_compiler(toolchain, level, "-c", source, "-o", compiled)
    return compiled


def section_bytes(compiled: Path, *prefixes: str) -> int:
    rows = [line.split() for line in output_of("llvm-size-14", "-A", compiled).splitlines()]
    return sum(int(row[1]) for row in rows if len(row) == 3 and row[0].startswith(prefixes))


def disassemble(compiled: Path) -> dict[str, list[str]]:
    """Each function's Thumb instructions and relocations, as a mnemonic and its operands."""
    listing = output_of(
        "llvm-objdump-14", "-dr", "--no-show-raw-insn", "--triple=thumbv8.1m.main",
        "--mattr=+mve.fp,+fp.dp,+dsp,+lob", compiled,
    )  # fmt: skip
    functions: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in listing.splitlines():
        if start := re.fullmatch(r"[0-9a-f]+ <([^$].*)>:", line):
            lines = functions.setdefault(start[1], [])
        elif instruction := re.fullmatch(r"\s+[0-9a-f]+:\s+(\S.*)", line):
            lines.append(" ".join(instruction[1].split()))
    return functions


@dataclass(frozen=True)
class Window:
    kernel: tuple[int, int]
    pads: tuple[int, int, int, int] = (0, 0, 0, 0)
    stride: int = 1
    dilation: int = 1


class Network:
    """A graph.json with seeded weights. If it is quantised, its ops lie between conversions."""

    def __init__(self, is_quantized: bool) -> None:
        self.is_quantized = is_quantized
        self.random = random.Random(0)
        self.parts: dict[str, list[dict[str, Any]]] = {"inputs": [], "constants": [], "nodes": []}

    def add(self, part: str, **entry: Any) -> str:
        name = f"{part}{len(self.parts[part])}"
        self.parts[part].append({"name": name, **entry})
        return name

    def constant(self, value: Any, element: str = "float32") -> str:
        return self.add("constants", type=element, value=value)

    def op(self, op: str, *inputs: str, **attributes: Any) -> str:
        return self.add("nodes", op=op, inputs=inputs, attributes=attributes)

    def convert(self, op: str, value: str, scale: float, zero_point: int) -> str:
        return self.op(op, value, self.constant(scale), self.constant(zero_point, "int8"))

    def input(self, *shape: int) -> str:
        name = self.add("inputs", type="int8" if self.is_quantized else "float32", shape=shape)
        return self.convert("DequantizeLinear", name, 0.05, 83) if self.is_quantized else name

    def rounded(self, value: str, zero_point: int = -128) -> str:
        if not self.is_quantized:
            return value
        value = self.convert("QuantizeLinear", value, 0.05, zero_point)
        return self.convert("DequantizeLinear", value, 0.05, zero_point)

    def draw(self, shape: tuple[int, ...], step: float) -> Any:
        if not shape:
            return self.random.randint(-127, 127) * step
        return [self.draw(shape[1:], step) for _ in range(shape[0])]

    def weights(self, *shape: int) -> tuple[str, str]:
        """With their bias. Each output channel has a scale of its own."""
        step = 1 / (64 * math.sqrt(math.prod(shape[1:])))
        if not self.is_quantized:
            return self.constant(self.draw(shape, step)), self.constant(self.draw(shape[:1], step))
        scales = [step * self.random.uniform(0.5, 1.5) for _ in range(shape[0])]
        weights = self.constant(self.draw(shape, 1), "int8")
        bias = self.constant(self.draw(shape[:1], 9), "int32")
        return (
            self.op("DequantizeLinear", weights, self.constant(scales), axis=0),
            self.op("DequantizeLinear", bias, self.constant([0.05 * s for s in scales]), axis=0),
        )

    def conv(self, value: str, channels: tuple[int, int], window: Window, groups: int = 1) -> str:
        """The channels are the input's and the output's."""
        weights = self.weights(channels[1], channels[0] // groups, *window.kernel)
        return self.op(
            "Conv", value, *weights, group=groups, pads=window.pads,
            strides=[window.stride] * 2, dilations=[window.dilation] * 2,
        )  # fmt: skip

    def save(self, result: str, path: Path, scale: float = 0.05) -> Path:
        if self.is_quantized:
            result = self.convert("QuantizeLinear", result, scale, -128)
        outputs = [{"name": "result", "from": result}]
        path.write_text(json.dumps({"graphrun": 1, **self.parts, "outputs": outputs}))
        return path


def write_keyword_network(path: Path, is_quantized: bool = True) -> Path:
    """The shapes of MLPerf Tiny's DS-CNN, with random weights."""
    net = Network(is_quantized)
    value = net.conv(net.input(1, 1, 49, 10), (1, 64), Window((10, 4), (4, 1, 5, 1), stride=2))
    for _ in range(4):
        value = net.rounded(net.op("Relu", value))
        value = net.conv(value, (64, 64), Window((3, 3), (1, 1, 1, 1)), groups=64)
        value = net.conv(net.rounded(net.op("Relu", value)), (64, 64), Window((1, 1)))
    value = net.op("AveragePool", net.rounded(net.op("Relu", value)), kernel_shape=[25, 5])
    value = net.rounded(net.op("Flatten", net.rounded(value)))
    value = net.rounded(net.op("Gemm", value, *net.weights(12, 64), transB=1), 14)
    return net.save(net.op("Softmax", value), path, 1 / 256)
