"""Compile and run the examples in Markdown pages, and check their links, names and paths.

The blocks of a page run in order, in a folder of their own that looks like the top of the source
tree after a build, and holds the classifier under the names in SAMPLES. The words after a block's
opening fence decide what happens to it:

    c             Statements, with any static definitions. They run in tests/docs/context.c
    json          Loaded by the program that reads its format
    sh            Run by bash, which stops at the first failure
    console       Lines that start with "$ " are run, and the others must match their output.
                  "..." stands for any lines, and a last word "..." for the rest of a line
    text          Neither a command nor a file: a message, or a sample of output
    ANY FILE      Saved under that name, which a later command on the page must use
    ANY skip: WHY Not run, and listed with the reason. A shell block's syntax is still checked
"""

import argparse
import functools
import json
import math
import os
import random
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import textwrap
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TOP = Path(__file__).resolve().parents[1]
CLASSIFIER = TOP / "examples/classifier"
SAMPLES = {
    "model.onnx": CLASSIFIER / "model.onnx",
    "input.npy": CLASSIFIER / "samples/sneaker.npy",
    "labels.txt": CLASSIFIER / "labels.txt",
}
SIDE = 28
C_FLAGS = "-std=c11 -Wall -Wextra -Werror -Wno-missing-field-initializers"
SECONDS_FOR_A_BLOCK = 120

# By a key at the top of a JSON file, the command that loads it.
LOADERS = {
    "graphrun": "graphrun bench block.json --runs 1",
    "tasks": "schedbench simulate block.json --policy heft",
    "machine": "schedbench simulate --shape chain --machine block.json --policy heft",
    "graphrun_costs": "graphrun inspect model.onnx --costs block.json",
}

FENCED = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PUBLIC_NAME = re.compile(r"\b(?:gr|GR)_\w+")
SOURCE_PATH = re.compile(r"`(?:python3? )?((?:apps|bench|examples|scripts|src|tests)/[\w./-]+)[` ]")
C_DEFINITION = re.compile(r"^#include.*\n|^static .*;\n|^static (?s:.*?)^};?\n", re.MULTILINE)


class ExampleError(Exception):
    pass


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    note: str
    code: str


def line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def blocks_of(text: str) -> Iterator[Block]:
    for match in FENCED.finditer(text):
        language, _, note = match[1].partition(" ")
        yield Block(line_of(match), language, note, match[2])


def prose_of(text: str) -> str:
    """The page with its blocks blanked, so that lines keep their numbers."""
    return FENCED.sub(lambda match: "\n" * match[0].count("\n"), text)


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them."""
    seen: Counter[str] = Counter()
    anchors = set()
    for title in re.findall(r"^#+ (.*)", prose_of(page.read_text("utf-8")), re.MULTILINE):
        anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        anchors.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return anchors


@functools.cache
def public_names() -> set[str]:
    headers = (TOP / "include/graphrun").glob("*.h")
    return {name for header in headers for name in PUBLIC_NAME.findall(header.read_text("utf-8"))}


def prose_faults(page: Path, prose: str) -> Iterator[tuple[int, str]]:
    for link in re.finditer(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / link[1] if link[1] else page
        if not target.exists():
            yield line_of(link), f"there is no {link[1]}"
        elif link[2] and link[2] not in anchors_of(target):
            yield line_of(link), f"{target.name} has no heading for #{link[2]}"
    for name in PUBLIC_NAME.finditer(prose):
        if name[0] not in public_names():
            yield line_of(name), f"no public header has {name[0]}"
    for path in SOURCE_PATH.finditer(prose):
        if not (TOP / path[1]).exists():
            yield line_of(path), f"there is no {path[1]}"
    for stray in re.finditer(r"(?<=\n\n) {4,}\S|^ *```", prose, re.MULTILINE):
        yield line_of(stray), "a block needs two fences at the margin, or it cannot be checked"


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def write_noise_png(path: Path, side: int) -> None:
    noise = random.Random(1)
    rows = b"".join(b"\0" + noise.randbytes(3 * side) for _ in range(side))
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    body = png_chunk(b"IDAT", zlib.compress(rows)) + png_chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + body)


def write_npy(path: Path, element: str, shape: tuple[int, ...], data: bytes) -> None:
    header = repr({"descr": element, "fortran_order": False, "shape": shape}).ljust(117) + "\n"
    path.write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data)


def write_inputs(folder: Path) -> None:
    """photo.png, matrix.npy, and x.npy with its classes in y.npy."""
    write_noise_png(folder / "photo.png", 2 * SIDE)
    names = SAMPLES["labels.txt"].read_text("utf-8").splitlines()
    files = sorted((CLASSIFIER / "samples").glob("*.npy")) * 8
    images = [file.read_bytes()[-4 * SIDE * SIDE :] for file in files]
    write_npy(folder / "matrix.npy", "<f4", (SIDE, SIDE), images[0])
    write_npy(folder / "x.npy", "<f4", (len(files), SIDE, SIDE), b"".join(images))
    write_npy(folder / "y.npy", "|u1", (len(files),), bytes(names.index(f.stem) for f in files))


def same_word(expected: str, actual: str) -> bool:
    """Floats differ in their last digits from one processor to another."""
    try:
        return math.isclose(float(expected), float(actual), rel_tol=1e-4)
    except ValueError:
        return expected == actual


def same_line(expected: list[str], actual: list[str]) -> bool:
    if expected[-1] == "...":
        expected, actual = expected[:-1], actual[: len(expected) - 1]
    return len(expected) == len(actual) and all(map(same_word, expected, actual))


def same_lines(expected: list[list[str]], actual: list[list[str]]) -> bool:
    if not expected:
        return not actual
    if expected[0] == ["..."]:
        return any(same_lines(expected[1:], actual[at:]) for at in range(len(actual) + 1))
    return (
        bool(actual) and same_line(expected[0], actual[0]) and same_lines(expected[1:], actual[1:])
    )


def words_of(text: str) -> list[list[str]]:
    return [line.split() for line in text.splitlines() if line.strip()]


class Workspace:
    def __init__(self, folder: Path, build: Path) -> None:
        self.folder = folder
        for name in ("bench", "examples", "tests"):
            (folder / name).symlink_to(TOP / name)
        (folder / "build").mkdir()
        (folder / "build/release").symlink_to(build)
        for name, source in SAMPLES.items():
            shutil.copy(source, folder / name)
        write_inputs(folder)
        # Meson's own file for the build tree would show the internal headers too.
        (folder / "graphrun.pc").write_text(
            "Name: graphrun\nDescription: the build tree\nVersion: 0\n"
            f"Cflags: -I{TOP}/include {C_FLAGS}\nLibs: -L{build}/src -lgraphrun\n",
            "utf-8",
        )
        self.environment = os.environ | {
            "PATH": f"{build}/apps/graphrun:{build}/apps/schedbench:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": str(folder),
            "LD_LIBRARY_PATH": str(build / "src"),
            "XDG_CACHE_HOME": str(build / "cache"),
        }

    def bash(self, script: str, *options: str) -> str:
        bash = ["bash", "-euo", "pipefail", *options, "-c", script]
        done = subprocess.run(
            ["timeout", str(SECONDS_FOR_A_BLOCK), *bash],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
        if done.returncode != 0:
            raise ExampleError(f"exit status {done.returncode}\n{done.stderr}")
        return done.stdout

    def save(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, "utf-8")

    def run_c(self, code: str) -> None:
        definitions = "".join(C_DEFINITION.findall(code))
        statements = C_DEFINITION.sub("", code)
        self.save(
            "block.c",
            f'#include "context.h"\n{definitions}void example(void)\n{{\n{statements}}}\n',
        )
        self.bash(
            "cc -Itests/docs block.c tests/docs/context.c -o block "
            "$(pkg-config --cflags --libs graphrun)\n./block"
        )

    def load_json(self, code: str) -> None:
        try:
            keys = [key for key in json.loads(code) if key in LOADERS]
        except ValueError as error:
            raise ExampleError(f"not JSON: {error}") from error
        if not keys:
            raise ExampleError(f"a whole file has one of the keys {', '.join(LOADERS)}")
        self.save("block.json", code)
        self.bash(LOADERS[keys[0]])

    def replay(self, code: str) -> None:
        commands = re.compile(r"^\$ ((?:.*\\\n)*.*\n)", re.MULTILINE)
        actual = self.bash("".join(commands.findall(code)))
        if not same_lines(words_of(commands.sub("", code)), words_of(actual)):
            raise ExampleError(f"the output is now\n{actual}")


def is_command(block: Block) -> bool:
    return block.language in ("sh", "console") and not block.note


def check_block(block: Block, later: list[Block], workspace: Workspace) -> str:
    """Returns what was done with it."""
    if re.fullmatch(r"skip: \S.*", block.note):
        if block.language == "sh":
            workspace.bash(block.code, "-n")
        return "skipped"
    if block.note:
        if not any(is_command(other) and block.note in other.code.split() for other in later):
            raise ExampleError(f"no later command uses the file '{block.note}'")
        workspace.save(block.note, block.code)
    elif block.language == "c":
        workspace.run_c(block.code)
    elif block.language == "json":
        workspace.load_json(block.code)
    elif block.language == "sh":
        workspace.bash(block.code)
    elif block.language == "console":
        workspace.replay(block.code)
    elif block.language == "text":
        return "plain text"
    else:
        raise ExampleError(f"nothing checks a block in the language '{block.language}'")
    return "passed"


def check_page(page: Path, build: Path) -> Counter[str]:
    text = page.read_text("utf-8")
    faults = list(prose_faults(page, prose_of(text)))
    blocks = list(blocks_of(text))
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder), build)
        for index, block in enumerate(blocks):
            try:
                tally[check_block(block, blocks[index + 1 :], workspace)] += 1
            except ExampleError as error:
                faults.append((block.line, str(error)))
            if block.note.startswith("skip:"):
                print(f"{page}:{block.line}: {block.note}")
    for line, fault in faults:
        print(f"{page}:{line}: FAIL: {textwrap.indent(fault, '    ').strip()}")
    tally["failed"] = len(faults)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pages", type=Path, nargs="+")
    parser.add_argument("--build", type=Path, default=TOP / "build/release", help="Meson's folder")
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    for page in arguments.pages:
        tally.update(check_page(page, arguments.build.resolve()))
    print(", ".join(f"{count} {outcome}" for outcome, count in sorted(tally.items())))
    sys.exit(1 if tally["failed"] else 0)


if __name__ == "__main__":
    main()
