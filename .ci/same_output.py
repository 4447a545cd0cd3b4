"""Check that two builds answer alike, byte for byte.

    same_output.py [--any-separator] BINARY BINARY [DIR ...]

Both run `prove` and verify the fixtures, then run each case in each DIR's cases.jsonl.
With --any-separator, a backslash in a JSON string counts as a slash, as it does in a Windows path.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

FIXTURES = Path(__file__).parent.parent / "fixtures"
FIXTURE_CASES = [
    ["prove", "--format", "json"],
    ["verify", "trace/conformant.jsonl"],
    ["verify", "trace/failing.jsonl"],
    ["verify", "stream/conformant.jsonl"],
    ["verify", "archive", "--custody-key", "archive.pem"],
]
AS_JSON = ["--format", "json", "--max-findings", "all"]

Answer = tuple[int, bytes]


def answers(binary: Path, source: Path, cases: list[list[str]]) -> list[Answer]:
    """The exit code and output of each case, in a copy of the folder: some cases write files."""
    found = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(source, Path(scratch, "cases"))
        folder.chmod(0o755)
        for args in cases:
            run = subprocess.run(
                [str(binary), *args, *(AS_JSON if args[0] == "verify" else [])],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=300,
                check=False,
            )
            found.append((run.returncode, run.stdout))
    return found


def commands(case: dict[str, Any]) -> list[list[str]]:
    """A case's command, after those that write the checkpoints which it reads."""
    before = [step["args"] for step in case.get("before", []) if "save" not in step]
    return [*before, case["args"]]


def with_slashes(answer: Answer) -> Answer:
    return answer[0], answer[1].replace(b"\\\\", b"/")


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--any-separator", action="store_true")
    parser.add_argument("binaries", type=Path, nargs=2)
    parser.add_argument("folders", type=Path, nargs="*")
    given = parser.parse_args()
    binaries = [binary.resolve() for binary in given.binaries]
    suites = {FIXTURES: FIXTURE_CASES}
    for folder in given.folders:
        lines = (folder / "cases.jsonl").read_bytes().splitlines()
        suites[folder] = [args for line in lines for args in commands(json.loads(line))]

    passed = failed = 0
    for folder, cases in suites.items():
        first, second = (answers(binary, folder, cases) for binary in binaries)
        for args, one, other in zip(cases, first, second, strict=True):
            # Two builds that both refuse a fixture would agree and show nothing.
            refused = folder == FIXTURES and one[0] not in (0, 1)
            alike = (
                with_slashes(one) == with_slashes(other) if given.any_separator else one == other
            )
            if alike and not refused:
                passed += 1
            else:
                failed += 1
                print(f"{folder.name}: {' '.join(args)}: {'refused' if refused else 'differs'}")
    print(f"same_output: {passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
