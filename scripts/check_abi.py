"""Compares the public headers with the ABI of the last release, and fails on a break.

New functions and enumerators pass, and so do fields past the end of a struct that carries its size.
What is recorded is a library of empty functions that is made from the headers alone, so neither
src/ nor the build options play a part. The layouts are those of 64-bit Linux.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]
RECORD = ROOT / "tests/released/abi.xml"
PORTABLE = [
    "--no-architecture",
    "--no-comp-dir-path",
    "--no-corpus-path",
    "--no-elf-needed",
    "--no-parameter-names",
    "--no-show-locs",
    "--short-locs",
    "--type-id-style",
    "hash",
]


def code_of(headers: list[Path]) -> str:
    text = "".join(header.read_text() for header in headers)
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


def frozen_headers(include: Path) -> list[Path]:
    gathered = (include / "graphrun/graphrun.h").read_text()
    return [include / name for name in re.findall(r"#include <(.*)>", gathered)]


def declarations(code: str) -> list[str]:
    return re.findall(r"^GR_API (.*?)(?:\s*__attribute__[^;]*)?;", code, re.DOTALL | re.MULTILINE)


def stub_source(include: Path) -> str:
    """Constants that no type holds reach the record through a function that takes them."""
    code = code_of(frozen_headers(include))
    nameless = ",".join(re.findall(r"^enum \{(.*?)\}", code, re.DOTALL | re.MULTILINE))
    constants = re.findall(r"(?:^|,)\s*(GR_\w+)", nameless)
    lines = [
        "#include <graphrun/graphrun.h>",
        *(f"{declaration} {{}}" for declaration in declarations(code)),
        "enum constants {" + ", ".join(f"is_{name} = {name}" for name in constants) + "};",
        "enum macros {is_GR_FOREVER = GR_FOREVER};",
        "void take_constants(enum constants constant, enum macros macro) {}",
    ]
    return "\n".join(lines) + "\n"


def describe(include: Path, folder: Path) -> str:
    (folder / "abi.c").write_text(stub_source(include))
    build = ["gcc", "-std=c11", "-g", "-w", "-shared", "-nostdlib", f"-I{include}"]
    subprocess.run([*build, "abi.c", "-o", "abi.so"], cwd=folder, check=True)
    return subprocess.check_output(["abidw", *PORTABLE, "abi.so"], cwd=folder, text=True)


def drop_appended_fields(struct: ElementTree.Element, released: ElementTree.Element) -> None:
    """A field in the padding at the end stays: an older caller's size covers those bytes."""
    first = released.find("data-member/var-decl")
    if first is None or first.get("name") != "size":
        return
    end = released.attrib["size-in-bits"]
    for member in struct.findall("data-member"):
        if int(member.attrib["layout-offset-in-bits"]) >= int(end):
            struct.remove(member)
            struct.set("size-in-bits", end)


def drop_new_enumerators(enum: ElementTree.Element, released: ElementTree.Element) -> None:
    known = {enumerator.get("name") for enumerator in released.findall("enumerator")}
    for enumerator in enum.findall("enumerator"):
        if enumerator.get("name") not in known:
            enum.remove(enumerator)


def without_additions(description: str) -> ElementTree.ElementTree:
    """abidiff's own suppression of appended fields would also hide other changes to the struct."""
    current = ElementTree.fromstring(description)
    record = ElementTree.parse(RECORD)
    for tag, drop in (("class-decl", drop_appended_fields), ("enum-decl", drop_new_enumerators)):
        released = {each.attrib["name"]: each for each in record.iter(tag)}
        for each in current.iter(tag):
            if each.attrib["name"] in released:
                drop(each, released[each.attrib["name"]])
    return ElementTree.ElementTree(current)


def find_breaks(include: Path) -> str:
    """Gives abidiff's report, or nothing. What it calls harmless, a rename, breaks sources."""
    with tempfile.TemporaryDirectory() as folder:
        current = Path(folder, "abi.xml")
        without_additions(describe(include, Path(folder))).write(current)
        options = ["--no-added-syms", "--no-default-suppression", "--harmless"]
        result = subprocess.run(
            ["abidiff", *options, RECORD, current], capture_output=True, text=True, check=False
        )
    return f"The ABI has changed:\n{result.stdout}{result.stderr}" if result.returncode else ""


def compare_exports(headers: list[Path], library: Path) -> str:
    calls = declarations(code_of(headers))
    declared = {re.findall(r"(\w+)\(", call)[0] for call in calls} - {"gr_plugin_main"}
    listing = ["nm", "--dynamic", "--defined-only", "--just-symbols", str(library)]
    exported = set(subprocess.check_output(listing, text=True).split())
    if declared == exported:
        return ""
    return (
        f"Declared, but not exported: {sorted(declared - exported)}\n"
        f"Exported, but not declared: {sorted(exported - declared)}\n"
    )


def compile_alone(headers: list[Path], include: Path) -> None:
    strict = ["-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{include}"]
    for compiler in (["gcc", "-std=c11", "-xc"], ["g++", "-std=c++11", "-xc++"]):
        subprocess.run([*compiler, *strict, *map(str, headers)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="a libgraphrun.so, to check what it exports")
    parser.add_argument("--record", action="store_true", help="then record the additions")
    arguments = parser.parse_args()
    include = ROOT / "include"
    headers = sorted(include.glob("graphrun/*.h"))
    compile_alone(headers, include)
    if complaints := find_breaks(include) + compare_exports(headers, arguments.library):
        sys.exit(complaints)
    if arguments.record:
        with tempfile.TemporaryDirectory() as folder:
            RECORD.write_text(describe(include, Path(folder)))


if __name__ == "__main__":
    main()
