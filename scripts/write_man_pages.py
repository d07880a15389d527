"""Write man/*.1 from the --help of the programs in a build folder, or check that they match."""

import argparse
import difflib
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

MAN_FOLDER = Path(__file__).resolve().parent.parent / "man"
PURPOSES = {
    "graphrun": "run neural networks and C functions as one dataflow graph",
    "schedbench": "measure graphrun's scheduler, and simulate its policies",
}
# A flag with its value, or a word; then what is said of it.
ROW = re.compile(r"((?:-\w, )?--\S+(?: [A-Z\[]\S*)?|\S+) +(.*)")


@dataclass
class Help:
    usage: str
    description: list[str]
    lists: dict[str, list[str]]  # by heading
    ending: str

    @property
    def flags(self) -> list[str]:
        return self.lists.get("Flags", [])


def read_help(call: list[str]) -> Help:
    text = subprocess.check_output([*call, "--help"], text=True)
    head, *blocks, ending = (block.splitlines() for block in text.split("\n\n"))
    return Help(
        usage=head[0].removeprefix("Usage: "),
        description=[line for line in head[1:] if not line.startswith(" ")],
        lists={title.rstrip(":"): [row.strip() for row in rows] for title, *rows in blocks},
        ending=" ".join(ending),
    )


def read_commands(program: Path) -> list[Help]:
    overview = read_help([str(program)])
    rows = next(rows for title, rows in overview.lists.items() if "commands" in title.lower())
    named = [read_help([str(program), row.split()[1]]) for row in rows]
    return [overview, *named] if overview.flags else named


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return rf"\&{text}" if text.startswith(".") else text


def split_row(row: str) -> tuple[str, str]:
    match = ROW.fullmatch(row)
    if not match:
        sys.exit(f"cannot read this line of --help: {row}")
    return match[1], match[2]


def definitions(rows: list[str]) -> list[str]:
    return [f".TP\n.B {escape(term)}\n{escape(text)}" for term, text in map(split_row, rows)]


def describe_command(command: Help, shared: list[str]) -> list[str]:
    title = command.usage.removesuffix(" [FLAG]...")
    names = [re.findall(r"--\S+", row)[0] for row in command.flags if row in shared]
    return [
        f'.SS "{escape(title)}"',
        *map(escape, command.description),
        *definitions([row for row in command.flags if row not in shared]),
        ".PP",
        escape(f"It takes these shared flags: {', '.join(names)}."),
        ".PP\n.RS\n.EX",
        *map(escape, command.lists["Examples"]),
        ".EE\n.RE",
    ]


def make_page(program: Path) -> str:
    name = program.name
    commands = read_commands(program)
    uses = Counter(row for command in commands for row in command.flags)
    shared = [row for row, count in uses.items() if count > 1]
    shapes = commands[0].lists.get("Shapes")
    lines = [
        r".\" Made from --help by scripts/write_man_pages.py.",
        f'.TH {name.upper()} 1 "" graphrun "User Commands"',
        ".nh\n.ad l",
        f".SH NAME\n{name} \\- {escape(PURPOSES[name])}",
        ".SH SYNOPSIS",
        "\n.br\n".join(escape(command.usage) for command in commands),
        ".SH COMMANDS",
        *(line for command in commands for line in describe_command(command, shared)),
        ".SH SHARED FLAGS",
        *definitions(shared),
        *([".SH SHAPES", *definitions(shapes)] if shapes else []),
        f".SH EXIT STATUS\n{escape(commands[0].ending)}",
        ".SH SEE ALSO",
        *(f".BR {other} (1)," for other in PURPOSES if other != name),
        "and the manual in the folder docs of the source.",
    ]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="such as build/release")
    parser.add_argument("--check", action="store_true", help="write nothing")
    arguments = parser.parse_args()
    for name in PURPOSES:
        page = make_page(arguments.build.absolute() / "apps" / name / name)
        path = MAN_FOLDER / f"{name}.1"
        if not arguments.check:
            path.write_text(page, encoding="utf-8")
        elif (kept := path.read_text(encoding="utf-8")) != page:
            print(*difflib.unified_diff(kept.splitlines(), page.splitlines()), sep="\n")
            sys.exit(f"{path} is out of date: python3 {sys.argv[0]} {arguments.build}")


if __name__ == "__main__":
    main()
