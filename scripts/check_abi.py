"""Compares the public headers with the ABI of the last release, and fails on a break.

New functions and enumerators pass, and so do fields past the end of a struct that carries its size.
What is recorded is a library of empty functions that is made from the headers alone, so neither
src/ nor the build options play a part. The layouts are those of 64-bit Linux.

A second record has what abidiff cannot see: the constants, the sizes of structs on ARMv7, and a
digest of each header that may change along with its version number.
"""

import argparse
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]
RECORD = ROOT / "tests/released/abi.xml"
FACTS = ROOT / "tests/released/abi.json"
VERSIONED = {"backend.h": "GR_BACKEND_VERSION", "policy.h": "GR_POLICY_VERSION"}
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
    functions = declarations(code_of(frozen_headers(include)))
    return "#include <graphrun/graphrun.h>\n" + "".join(f"{each} {{}}\n" for each in functions)


def describe(include: Path) -> str:
    build = ["gcc", "-std=c11", "-g", "-w", "-shared", "-nostdlib", f"-I{include}"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "abi.c").write_text(stub_source(include))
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


def compare_types(description: str) -> str:
    """Gives abidiff's report, or nothing. What it calls harmless, a rename, breaks sources."""
    with tempfile.TemporaryDirectory() as folder:
        current = Path(folder, "abi.xml")
        without_additions(description).write(current)
        options = ["--no-added-syms", "--no-default-suppression", "--harmless"]
        result = subprocess.run(
            ["abidiff", *options, RECORD, current], capture_output=True, text=True, check=False
        )
    return f"The ABI has changed:\n{result.stdout}{result.stderr}" if result.returncode else ""


def evaluate_on_armv7(include: Path, expressions: list[str]) -> dict[str, int]:
    """Reads the values from the compiler's output, so it needs no library and no emulator."""
    numbers = ", ".join(f"({each}) < 0, {each}" for each in expressions)
    source = f"#include <graphrun/graphrun.h>\nlong long numbers[] = {{{numbers}}};\n"
    clang = ["clang", "--target=armv7-linux-gnueabihf", "-ffreestanding", "-w", f"-I{include}"]
    output = subprocess.check_output(
        [*clang, "-S", "-emit-llvm", "-xc", "-", "-o", "-"], input=source, text=True
    )
    found = [int(number) for number in re.findall(r"i64 (-?\d+)", output)]
    return {
        expression: bits if is_negative else bits % 2**64
        for expression, is_negative, bits in zip(expressions, found[::2], found[1::2], strict=True)
    }


def fields_of_sized_structs(description: str) -> dict[str, list[str]]:
    structs = {
        struct.attrib["name"]: [field.attrib["name"] for field in struct.iter("var-decl")]
        for struct in ElementTree.fromstring(description).iter("class-decl")
    }
    return {name: fields for name, fields in sorted(structs.items()) if fields[:1] == ["size"]}


def version_and_digest(include: Path, header: str) -> dict[str, Any]:
    code = code_of([include / "graphrun" / header])
    return {
        "version": int(re.findall(rf"#define {VERSIONED[header]} (\d+)", code)[0]),
        "digest": hashlib.sha256("".join(code.split()).encode()).hexdigest(),
    }


def constants_of(include: Path) -> dict[str, int]:
    names = set(re.findall(r"\bGR_\w+\b(?!\()", code_of(frozen_headers(include))))
    return evaluate_on_armv7(include, sorted(names - {"GR_API"}))


def compare_constants(include: Path, released: dict[str, int]) -> str:
    """abidiff overlooks a change to an enumerator whose value another one has."""
    current = constants_of(include)
    return "".join(
        f"{name} was {value}, and is {current.get(name, 'gone')}\n"
        for name, value in released.items()
        if current.get(name) != value
    )


def compare_padding(include: Path, description: str, sizes: dict[str, int]) -> str:
    """With 4-byte pointers, other structs end in padding than with 8-byte ones."""
    released = fields_of_sized_structs(RECORD.read_text())
    ends = {
        f"offsetof({struct}, {field})": sizes[f"sizeof({struct})"]
        for struct, fields in fields_of_sized_structs(description).items()
        for field in fields
        if field not in released.get(struct, fields)
    }
    return "".join(
        f"On ARMv7, {field} is {offset}: inside the {ends[field]} bytes of the released struct\n"
        for field, offset in evaluate_on_armv7(include, list(ends)).items()
        if offset < ends[field]
    )


def compare_versions(include: Path, released: dict[str, dict[str, Any]]) -> str:
    complaints = ""
    for header, old in released.items():
        new = version_and_digest(include, header)
        if new != old and new["version"] <= old["version"]:
            complaints += f"{header} has changed, so {VERSIONED[header]} must rise\n"
    return complaints


def find_breaks(include: Path) -> str:
    description = describe(include)
    facts = json.loads(FACTS.read_text())
    return (
        compare_types(description)
        + compare_constants(include, facts["constants"])
        + compare_padding(include, description, facts["armv7"])
        + compare_versions(include, facts["versioned"])
    )


def write_records(include: Path) -> None:
    description = describe(include)
    sizes = [f"sizeof({struct})" for struct in fields_of_sized_structs(description)]
    facts = {
        "constants": constants_of(include),
        "armv7": evaluate_on_armv7(include, sizes),
        "versioned": {header: version_and_digest(include, header) for header in VERSIONED},
    }
    RECORD.write_text(description)
    FACTS.write_text(json.dumps(facts, indent=2) + "\n")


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
    parser.add_argument("library", type=Path, nargs="?", help="a libgraphrun.so, for its exports")
    parser.add_argument("--record", action="store_true", help="then record the additions")
    parser.add_argument("--rewrite", action="store_true", help="first record all, even breaks")
    arguments = parser.parse_args()
    include = ROOT / "include"
    headers = sorted(include.glob("graphrun/*.h"))
    compile_alone(headers, include)
    if arguments.rewrite:
        write_records(include)
    complaints = find_breaks(include)
    if arguments.library:
        complaints += compare_exports(headers, arguments.library)
    if complaints:
        sys.exit(complaints)
    if arguments.record:
        write_records(include)


if __name__ == "__main__":
    main()
