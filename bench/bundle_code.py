"""Checks what compilers make of bundles for Cortex-M, and that each kernel compiles by itself."""

import argparse
import itertools
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import bundle_tools as tools
from bundle_tools import Network, Window

Check = Callable[[], list[str]]  # gives the faults

TOOLCHAINS = {
    "generic": ("m4-gcc", "m55-clang"),
    "cortex-m4": ("m4-gcc", "m4-clang"),
    "helium": ("m55-gcc", "m55-clang"),
}
LEVELS = ("-O0", "-O2", "-Os")
CONDITION = "(eq|ne|cs|hs|cc|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?"
CALL = re.compile(rf"blx?{CONDITION}(\.w)? |R_ARM_THM_(CALL|JUMP)")
# Every C compiler may emit these by itself, in the layers that are no convolutions.
COMPILERS_OWN = re.compile(r"mem(cpy|move|set)|__aeabi_\w+|_GLOBAL_OFFSET_TABLE_")


def write_convolutions(path: Path, is_quantized: bool) -> Path:
    """One of each kind, with each kind of activation and a residual sum."""
    net = Network(is_quantized)
    same = Window((3, 3), (1, 1, 1, 1))
    value = net.conv(net.input(1, 3, 21, 18), (3, 16), Window((5, 4), (2, 1, 2, 2), stride=2))
    skipped = net.rounded(net.op("Relu", value))
    value = net.conv(skipped, (16, 16), same, groups=16)
    value = net.rounded(net.op("Clip", value, net.constant(0), net.constant(6)))
    value = net.rounded(net.conv(value, (16, 16), Window((1, 1))), 0)
    value = net.rounded(net.op("Add", value, skipped), 0)
    for activation, channels, window, groups in (
        ("HardSwish", (16, 19), same, 1),
        ("Sigmoid", (19, 38), Window((5, 5), (2, 2, 2, 2), stride=2), 19),
        ("LeakyRelu", (38, 10), Window((3, 2), (2, 1, 2, 1), dilation=2), 2),
        ("Tanh", (10, 7), Window((1, 1)), 1),
    ):
        value = net.rounded(net.conv(value, channels, window, groups), 0)
        value = net.rounded(net.op(activation, value), -20)
    return net.save(value, path)


def faults_of(source: Path, toolchain: str, level: str) -> Iterator[str]:
    compiled = tools.compile_bundle(source, toolchain, level)
    functions = tools.disassemble(compiled)
    convolutions = set(re.findall(r"^LAYER void (net_\w*conv\w*)\(", source.read_text(), re.M))
    if not convolutions:
        yield "there is no convolution to check"
    for name in sorted(convolutions):
        if not functions.get(name):
            yield f"{name} is not a symbol"
        for line in functions.get(name, []):
            other = re.match(r"b\S* \S+ <(?!\$)(\w+)", line)
            if CALL.match(line) or (other and other[1] != name):
                yield f"{name} has a call: {line}"
    if not any(CALL.match(line) for line in functions["net_run"]):
        yield "the calls in net_run were not recognised"
    if tools.section_bytes(compiled, ".data", ".bss") > 0:
        yield "it has mutable globals"
    for symbol in tools.output_of("llvm-nm-14", "-uj", compiled).split():
        is_float = re.match(r"__aeabi_([fd]|\w+2[fd])", symbol) and "fixed" in source.parent.name
        if is_float or not COMPILERS_OWN.fullmatch(symbol):
            yield f"it needs {symbol}"
    if "fixed" in source.parent.name:
        for name, lines in functions.items():
            if any(re.match(r"v(?!mov|ldr|str)\w+(\.\w+)?\.f(16|32|64)", line) for line in lines):
                yield f"{name} uses floating point"


def check_bundle(source: Path, toolchain: str, level: str) -> list[str]:
    where = f"{source.parent.name}, {toolchain} {level}"
    return [f"{where}: {fault}" for fault in faults_of(source, toolchain, level)]


def check_multiply(source: Path) -> list[str]:
    functions = tools.disassemble(tools.compile_bundle(source, "m55-clang", "-O2"))
    (lines,) = (lines for name, lines in functions.items() if name != "net_run")
    mnemonics = [line.split()[0] for line in lines]
    starts = [i for i, word in enumerate(mnemonics) if re.match(r"[dw]lstp", word)]
    if len(starts) != 1 or mnemonics.count("letp") != 1 or "le" in mnemonics:
        return [f"{source.parent.name}: it is not one tail-predicated loop"]
    lanes = 128 // int(mnemonics[starts[0]].split(".")[1])
    each = (mnemonics.index("letp") - starts[0]) / lanes
    print(f"{source.parent.name}: {each} instructions an element")
    return [] if each <= 4 else [f"{source.parent.name}: that is over 4"]


def check_kernel(path: str) -> list[str]:
    toolchain = "host" if path.startswith("export/") else "m4-gcc"
    toolchain = "m55-clang" if "helium" in path else "aarch64" if "neon" in path else toolchain
    # The files of that folder are written over a target's vectors.
    first = "backends/arm/dsp/floats.h" if path.startswith("backends/arm/bundle/") else path
    for mode in "01":
        tools.run_compiler(
            toolchain, f"-DFIXED_ROUNDING={mode}", f"-I{tools.TOP / 'src'}", "-fsyntax-only",
            "-include", first, "-include", path, "-include", "stdint.h", "-xc", os.devnull,
        )  # fmt: skip
    clashes = re.findall(r"\b\w+_run\(", (tools.TOP / "src" / path).read_text())
    return [f"{path}: {name}) could be a bundle's own function" for name in clashes]


def list_checks(graphrun: Path, folder: Path) -> Iterator[Check]:
    floats = write_convolutions(folder / "floats.json", False)
    integers = write_convolutions(folder / "integers.json", True)
    keywords = tools.write_keyword_network(folder / "keywords.json")
    models = ((floats, "onnx"), (integers, "onnx"), (integers, "fixed"), (keywords, "onnx"))
    for (model, rounding), (target, toolchains) in itertools.product(models, TOOLCHAINS.items()):
        # Without optimisation, a layer's code does not depend on its shape.
        levels = LEVELS[1:] if model == keywords else LEVELS
        place = folder / f"{model.stem}-{rounding}-{target}"
        source = tools.export(graphrun, model, target, place, "--rounding", rounding)
        for toolchain, level in itertools.product(toolchains, levels):
            yield partial(check_bundle, source, toolchain, level)

    net = Network(True)
    product = net.save(net.op("Mul", net.input(1, 1003), net.input(1, 1003)), folder / "mul.json")
    for rounding in ("onnx", "fixed"):
        place = folder / f"multiply-{rounding}"
        source = tools.export(graphrun, product, "helium", place, "--rounding", rounding)
        yield partial(check_multiply, source)

    embedded = (graphrun.parents[2] / "src/export/kernel_texts.h").read_text()
    paths = re.findall(r'\{"([\w/]+\.h)", "', embedded)
    if not paths:
        raise SystemExit("the build lists no kernels")
    yield from (partial(check_kernel, path) for path in paths)


def attempt(check: Check) -> list[str]:
    try:
        return check()
    except SystemExit as failure:
        return [str(failure)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphrun", type=Path, default=tools.GRAPHRUN, help="in its build folder")
    graphrun = parser.parse_args().graphrun.resolve()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(attempt, list_checks(graphrun, Path(folder))))
    for fault in dict.fromkeys(itertools.chain(*results)):
        print(fault)
    print(f"{results.count([])} of {len(results)} checks passed")
    return 1 if any(results) else 0


if __name__ == "__main__":
    raise SystemExit(main())
