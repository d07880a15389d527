"""Take measurements in alternating rounds, and print them as Markdown."""

import argparse
import os
import platform
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import TypeVar

Key = TypeVar("Key")
Result = TypeVar("Result")


def alternate(turns: Mapping[Key, Callable[[], Result]], rounds: int) -> dict[Key, list[Result]]:
    """Return what each turn gave in each round."""
    order = list(turns)
    results: dict[Key, list[Result]] = {key: [] for key in order}
    for _ in range(rounds):
        for key in order:
            results[key].append(turns[key]())
        order.reverse()  # so that a drift in the machine's speed favours nobody
    return results


def divide(dividends: list[float], divisors: list[float]) -> list[float]:
    """Return the ratio within each round."""
    return [dividend / divisor for dividend, divisor in zip(dividends, divisors, strict=True)]


def ratio_text(ratios: list[float]) -> str:
    return f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(cells: list[str]) -> None:
    print_row(cells)
    print_row(["---"] + ["---:"] * (len(cells) - 1))


def cpu_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def print_machine(versions: list[str]) -> None:
    print(f"\n{cpu_name()}, {os.cpu_count()} logical CPUs; {', '.join(versions)}.")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)
