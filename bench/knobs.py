"""How much faster each of HPVM's knobs makes a network and each of its convolutions.

Each knob is set on all the convolutions at once, and timed in turns with the exact plan on one
thread. Accuracy plays no part.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

KNOBS = {
    "exact": "fp32 1",
    "rows/2": "perf 124",
    "rows/3": "perf 129",
    "rows/4": "perf 136",
    "cols/2": "perf 122",
    "cols/3": "perf 126",
    "cols/4": "perf 132",
    "samp/2": "samp 232",
    "samp/3": "samp 234",
    "samp/4": "samp 237",
    "fp16": "fp16 1",
}
WHOLE = "network"


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def time_layers(command: list[str], kernels: dict[str, str]) -> dict[str, float]:
    """Milliseconds by each step's first node. Notes the first kernel that is seen for each."""
    result = json.loads(output_of(*command))
    times: dict[str, float] = defaultdict(float)
    for step in result["profile"]:
        name = step["nodes"][0]["name"]
        times[name] += step["ms"]
        if step["kernel"].startswith("conv."):
            kernels.setdefault(name, step["kernel"])
    return {**times, WHOLE: result["median_ms"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphrun")
    parser.add_argument("model")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--runs", default="200")
    options = parser.parse_args()
    template = output_of(options.graphrun, "inspect", options.model, "--template")
    least: dict[str, dict[str, float]] = defaultdict(dict)
    kernels: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "knobs.conf")
        command = [options.graphrun, "bench", options.model, "--config", str(path), "--threads"]
        command += ["1", "--runs", options.runs, "--profile", "--json"]
        for _ in range(options.rounds):
            for label, knob in KNOBS.items():
                path.write_text(re.sub(r"conv fp32 \d+", f"conv {knob}", template))
                for name, ms in time_layers(command, kernels).items():
                    least[name][label] = min(ms, least[name].get(label, ms))
    labels = list(KNOBS)[1:]
    print(f"{'layer':24} {'exact kernel':18} {'ms':>7}", *(f"{label:>6}" for label in labels))
    for name in [*kernels, WHOLE]:
        times = least[name]
        if len(times) == len(KNOBS):
            gains = (f"{times['exact'] / times[label]:6.2f}" for label in labels)
            print(f"{name[-24:]:24} {kernels.get(name, ''):18} {times['exact']:7.4f}", *gains)


if __name__ == "__main__":
    main()
