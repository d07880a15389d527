"""Counts an exported keyword model's instructions, RAM and code on two emulated cores.

The model is MLPerf Tiny's int8 DS-CNN, or without a path a network of its shapes with seeded
weights. Each bundle passes its self-test first. The exit status is 1 if a limit is missed.
"""

import argparse
import tempfile
from dataclasses import astuple, dataclass, fields
from pathlib import Path

import bundle_tools as tools


@dataclass(frozen=True)
class Costs:
    instructions: int
    arena: int
    stack: int | None
    code: int


@dataclass(frozen=True)
class Core:
    target: str
    toolchain: str
    ticks_per_instruction: float
    cmsis_nn: Costs  # version 7.0, called layer by layer, in its best build
    most_instructions: int


CORES = (
    Core("helium", "m55-clang", 1.024, Costs(1_690_189, 20_512, None, 22_656), 1_267_000),
    Core("cortex-m4", "m4-gcc", 0.8, Costs(7_191_577, 16_256, None, 24_168), 6_472_000),
)


def measure(core: Core, source: Path) -> Costs:
    run = (tools.TOP / "scripts/run-bundle", core.toolchain, f"-I{source.parent}", source)
    tools.output_of(*run, source.with_name("net_test.c"))
    printed = tools.output_of(*run, tools.TOP / "bench/bundles/count.c")
    ticks, stack, arena = map(int, printed.split())
    code = tools.section_bytes(tools.compile_bundle(source, core.toolchain, "-O2"), ".text")
    return Costs(round(ticks / core.ticks_per_instruction), arena, stack, code)


def report(core: Core, costs: Costs) -> bool:
    """Tells whether every limit is met."""
    limits = Costs(core.most_instructions, 12_000, 1023, 22_000)
    print(f"{core.target + ', ' + core.toolchain:20}{'graphrun':>12}{'CMSIS-NN':>12}{'limit':>12}")
    are_met = True
    rows = zip(fields(Costs), astuple(costs), astuple(core.cmsis_nn), astuple(limits), strict=True)
    for field, ours, theirs, limit in rows:
        shown, ratio = (f"{theirs:,}", f"{ours / theirs:.2f}x") if theirs else ("-", "")
        verdict = "" if ours <= limit else "  OVER THE LIMIT"
        print(f"  {field.name:18}{ours:12,}{shown:>12}{limit:12,}{ratio:>8}{verdict}")
        are_met = are_met and ours <= limit
    return are_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", type=Path)
    parser.add_argument("--rounding", choices=("onnx", "fixed"), default="onnx")
    parser.add_argument("--graphrun", type=Path, default=tools.GRAPHRUN)
    given = parser.parse_args()
    are_met = True
    with tempfile.TemporaryDirectory() as folder:
        model = given.model or tools.write_keyword_network(Path(folder, "keywords.json"))
        flags = ("--rounding", given.rounding, "--self-test")
        for core in CORES:
            source = tools.export(given.graphrun, model, core.target, Path(folder), *flags)
            are_met = report(core, measure(core, source)) and are_met
    return 0 if are_met else 1


if __name__ == "__main__":
    raise SystemExit(main())
