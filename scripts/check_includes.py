"""Checks that includes follow the layout table in docs/architecture.md.

A file may include its own folder and what its row lists. A row may list only what is above it, so
there can be no cycle. A row covers its subfolders, unless they have rows of their own.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
TABLE = "docs/architecture.md"
CHECKED_FOLDERS = ("include", "src", "apps")
SEARCH_PATH = ("include", "src", "apps/common", "apps/graphrun")
PUBLIC = "include/graphrun/"
ROW = re.compile(r"^\| `(\S+/)` \|.*\|([^|]*)\|$", re.MULTILINE)
INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)[">]')

# From each folder to the folders and headers that it may include, by their paths from the top.
Layout = dict[str, set[str]]


def folder_of(path: str, layout: Layout) -> str | None:
    return max((folder for folder in layout if path.startswith(folder)), key=len, default=None)


def read_layout() -> Layout:
    layout: Layout = {}
    for folder, cell in ROW.findall((TOP / TABLE).read_text()):
        allowed = {PUBLIC, *layout} if "all above" in cell else {PUBLIC}
        for name in re.findall(r"`(.+?)`", cell):
            path = name if name.startswith("apps/") else f"src/{name}"
            if not (TOP / path).exists() or not folder_of(path, layout):
                sys.exit(f"{TABLE}: the row of {folder} lists {name}, which is in no row above it")
            allowed.add(path)
        layout[folder] = allowed
    return layout


def includes_of(file: Path) -> Iterator[tuple[int, str]]:
    """Gives line numbers and headers, but not the system's headers nor generated ones."""
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            places = (TOP / folder / match[1] for folder in (file.parent, *SEARCH_PATH))
            if header := next((place for place in places if place.is_file()), None):
                yield number, os.path.relpath(header, TOP)


def faults_in(file: Path, layout: Layout) -> Iterator[str]:
    path = str(file.relative_to(TOP))
    folder = folder_of(path, layout)
    if not folder:
        yield f"{path}: its folder has no row in {TABLE}"
        return
    for number, header in includes_of(file):
        if not {header, folder_of(header, layout)} & {folder, *layout[folder]}:
            yield f"{path}:{number}: {TABLE} does not let {folder} include {header}"


def main() -> None:
    layout = read_layout()
    files = sorted(file for folder in CHECKED_FOLDERS for file in (TOP / folder).rglob("*.[ch]"))
    if faults := [fault for file in files for fault in faults_in(file, layout)]:
        sys.exit("\n".join(faults))
    print(f"The includes of {len(files)} files follow the {len(layout)} rows of the layout")


if __name__ == "__main__":
    main()
