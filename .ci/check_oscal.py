"""Check `verify --format oscal` against NIST's schema, and against the JSON result.

check_oscal.py BINARY SHARED
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import regex
from jsonschema import Draft7Validator, ValidationError, validators

FIXTURES = Path(__file__).parent.parent / "fixtures"
SCHEMA = "schemas/oscal_complete_schema-1.1.2.json"
ODD_NAME = " <b>*\u00e9\n#1:.jsonl "

# The reason that each run must end with, and its arguments.
CASES = [
    ("conforms", ["trace/conformant.jsonl"]),
    ("violated", ["trace/failing.jsonl", "--checkpoint-out", "failed"]),
    ("violated", ["trace/failing.jsonl", "trace/failing.jsonl", "--max-findings", "0"]),
    ("earlier_findings", ["trace/conformant.jsonl", "--checkpoint", "failed"]),
    ("empty", ["empty.jsonl"]),
    ("conforms", ["stream/conformant.jsonl"]),
    ("violated", ["stream/conformant.jsonl", "--publish-failures", "1"]),
    ("undecided", ["slice.jsonl"]),
    ("violated", [ODD_NAME]),
    ("conforms", ["archive", "--custody-key", "archive.pem"]),
    ("undecided", ["archive", "--custody-key", "archive.pem", "--period", "2026-Q4"]),
    (
        "undecided",
        ["archive", "--custody-key", "archive.pem", "--period", "2026-10-01..9999-12-31"],
    ),
    ("violated", ["stream/failing.jsonl"]),
    ("violated", ["unsigned", "--custody-key", "archive.pem"]),
]


def pattern(_validator: Any, wanted: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
    r"""The schema's patterns use \p{L}, which `re` lacks."""
    if isinstance(value, str) and not regex.search(wanted, value):
        yield ValidationError(f"{value!r} does not match {wanted}")


def prepare(folder: Path) -> None:
    """Add the logs that are made from the fixtures."""
    lines = (folder / "stream/conformant.jsonl").read_text().splitlines(keepends=True)
    (folder / "empty.jsonl").write_text("")
    (folder / "slice.jsonl").write_text("".join(lines[11:]))
    odd_ids = (json.dumps(json.loads(lines[1]) | {"chain_id": odd}) for odd in ["", " ", ODD_NAME])
    (folder / ODD_NAME).write_text(lines[0] + "\n".join(odd_ids))
    shutil.copytree(folder / "archive", folder / "unsigned")
    min((folder / "unsigned").rglob("*.attestation.json")).unlink()


def verify(binary: Path, folder: Path, args: list[str], form: str) -> Any:
    run = subprocess.run(
        [str(binary), "verify", *args, "--format", form],
        cwd=folder,
        env=os.environ | {"SOURCE_DATE_EPOCH": "1800000000"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        timeout=60,
        check=False,
    )
    return json.loads(run.stdout)


def disagreements(document: Any, fields: Any) -> Iterator[str]:
    """How a valid document differs from the `developer_fields` of the same run."""
    (result,) = document["assessment-results"]["results"]
    targets = [finding["target"] for finding in result["findings"]]
    satisfied = [each["target-id"] for each in targets if each["status"]["state"] == "satisfied"]
    if [each["target-id"] for each in targets] != list(fields["rules"]):
        yield "there is not one finding a rule"
    if (len(satisfied) == len(targets)) != fields["is_valid"]:
        yield "all rules must be satisfied exactly when the run is verified"
    if any(fields["rules"][rule] or not fields["checked"] for rule in satisfied):
        yield "a rule is satisfied that has a finding, or was not checked"
    observed = [each["uuid"] for each in result.get("observations", [])]
    related = [
        each["observation-uuid"]
        for finding in result["findings"]
        for each in finding.get("related-observations", [])
    ]
    if len(set(observed)) != len(fields["findings"]) or sorted(observed) != sorted(related):
        yield "each listed finding must be one observation, which one finding cites"
    risks = result.get("risks", [])
    if sum(int(prop(risk, "incidents")) for risk in risks) != fields["incidents"]:
        yield "the risks must count every incident once"
    cited = [
        each["risk-uuid"]
        for finding in result["findings"]
        for each in finding.get("related-risks", [])
    ]
    if sorted(cited) != sorted(risk["uuid"] for risk in risks):
        yield "each risk must be cited by one finding"
    if any(risk["related-observations"][0]["observation-uuid"] not in observed for risk in risks):
        yield "each risk must cite an observation"


def prop(owner: Any, name: str) -> Any:
    return next(each["value"] for each in owner["props"] if each["name"] == name)


def loose_ends(document: Any) -> Iterator[str]:
    """What NIST's metaschema and compliance-trestle demand, and the JSON schema does not."""
    results = document["assessment-results"]
    links = [results["import-ap"], *results["results"][0]["links"]]
    resources = results["back-matter"]["resources"]
    if sorted(link["href"] for link in links) != sorted(f"#{each['uuid']}" for each in resources):
        yield "each resource must be referenced once"
    objectives = results["local-definitions"]["objectives-and-methods"]
    if any("ns" not in part for objective in objectives for part in objective["parts"]):
        yield "a part in NIST's namespace needs a method-id"


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    binary = Path(sys.argv[1]).resolve()
    schema = json.loads(Path(sys.argv[2], SCHEMA).read_bytes())
    extend: Any = validators.extend  # Its stub has no types.
    validator = extend(Draft7Validator, {"pattern": pattern})(schema)

    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(FIXTURES, Path(scratch, "fixtures"))
        prepare(folder)
        for reason, args in CASES:
            document = verify(binary, folder, args, "oscal")
            fields = verify(binary, folder, args, "json")["developer_fields"]
            faults = [error.message[-300:] for error in validator.iter_errors(document)]
            faults = faults or [*disagreements(document, fields), *loose_ends(document)]
            if fields["constraint_id"] != f"evidence.{reason}":
                faults.append(f"the run ends with {fields['constraint_id']}")
            failed += bool(faults)
            for fault in faults:
                print(f"{args}: {fault}")
    print(f"check_oscal: {len(CASES) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
