"""Print "N passed, N failed" for Meson's testlog.json. Meson counts programs; this counts cases."""

import json
import re
import sys
from pathlib import Path


def main() -> None:
    passed = failed = 0
    for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        program = json.loads(line)
        output = program.get("stdout", "")
        passed += output.count("[       OK ]")
        if program["result"] == "OK" and "[ RUN      ]" not in output:
            passed += 1  # not a cmocka program
        elif program["result"] not in ("OK", "SKIP"):
            # A program that crashed or timed out has no tally, and counts once.
            tally = re.search(r"\[  FAILED  \] (\d+) test", output + program.get("stderr", ""))
            failed += int(tally[1]) if tally else 1
    print(f"{passed} passed, {failed} failed")


if __name__ == "__main__":
    main()
