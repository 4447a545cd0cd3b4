"""Check that two builds answer alike, byte for byte.

    same_output.py BINARY BINARY [DIR ...]

Both run `prove` and verify the fixtures, then run each case in each DIR's cases.jsonl.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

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


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    binaries = [Path(name).resolve() for name in sys.argv[1:3]]
    suites = {FIXTURES: FIXTURE_CASES}
    for folder in map(Path, sys.argv[3:]):
        lines = (folder / "cases.jsonl").read_bytes().splitlines()
        suites[folder] = [json.loads(line)["args"] for line in lines]

    passed = failed = 0
    for folder, cases in suites.items():
        first, second = (answers(binary, folder, cases) for binary in binaries)
        for args, one, other in zip(cases, first, second, strict=True):
            # Two builds that both refuse a fixture would agree and show nothing.
            refused = folder == FIXTURES and one[0] not in (0, 1)
            if one == other and not refused:
                passed += 1
            else:
                failed += 1
                print(f"{folder.name}: {' '.join(args)}: {'refused' if refused else 'differs'}")
    print(f"same_output: {passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
