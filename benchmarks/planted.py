"""How many slips does the checker catch, and how many right lines does it accuse?

    python -m benchmarks.planted FOLDER [--each 4] [--seed 0] [--show]

Each document is checked as it is. Then slips are planted, one at a time, in steps that were proved,
and the document is checked again. A slip counts only if exact arithmetic refutes the step.
The accusations in the untouched text are listed, to be read by eye.
"""

from __future__ import annotations

import argparse
import itertools
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from matcalc.checker.api import decided, plan
from matcalc.checker.lines import Line
from matcalc.documents import files
from matcalc.documents.reading import read_text
from matcalc.errors import MatcalcError
from matcalc.judge.judging import judge

# What a writer might get wrong, as changes to the text. They know nothing of the checker's repairs.
SLIPS = [
    ("sign", r"(?<=[\w)}|\]\s])\+", "-"),
    ("sign", r"(?<![\^{(])-(?!1\})", "+"),
    ("factor", r"(?<![\w^_{.])2(?![\d.])(?=\s*[\\(A-Za-z])", ""),
    ("factor", r"(?<![\w^_{.=(])[13-8](?![\d.]|\\\{)", "9"),
    ("factor", r"(?<=\\frac\{1\}\{)2(?=\})", "4"),
    ("transpose", r"\^(T|\\top|\{T\}|\{\\top\})(?![a-z])|(?<=[A-Z)}])'", " "),
    ("inverse", r"\^\{-1\}", " "),
    ("power", r"\^(2|\{2\})(?!\d)", " "),
]
LOOK_BACK = 40  # lines of the file before a slip that are judged again


class Slip(NamedTuple):
    kind: str
    line: int
    column: int  # of its relation sign
    text: str  # the whole document, with the slip in it


def check(text: str, kind: str, up_to: int | None = None) -> list[Line]:
    """With `up_to`, all is read, but only the lines of that problem near it are judged."""
    entries = plan(read_text(text, kind=kind))
    lines = [entry for entry in entries if isinstance(entry, Line)]
    if up_to is not None:
        near = [line for line in lines if line.link.right.line <= up_to + 1]
        problem = near[-1].context.part.problem.lineage if near else []
        entries = [
            entry
            for entry in entries[: entries.index(near[-1]) + 1 if near else 0]
            if hasattr(entry, "context") and entry.context.part.problem in problem
            if not isinstance(entry, Line) or entry.link.right.line >= up_to - LOOK_BACK
        ]
    list(decided(entries))
    return [line for line in lines if line.claim]


def slip_in(line: Line, rows: list[str], rng: Random) -> Slip | None:
    side, claim = line.link.right, line.claim
    if claim is None or line.proof is None or line.proof.right != side.text:
        return None
    changes = [
        (kind, match, replacement)
        for kind, pattern, replacement in SLIPS
        for match in re.finditer(pattern, side.text)
    ]
    for kind, match, replacement in rng.sample(changes, min(len(changes), 3)):
        place = side.formula.place(side.start + match.start())
        row, start = rows[place.line - 1], place.column - 1
        if not row.startswith(match[0], start):
            continue  # it comes from a macro
        right = side.text[: match.start()] + replacement + side.text[match.end() :]
        if judge(replace(line.proof, right=right), line.fixed).fails:
            edited = list(rows)
            edited[place.line - 1] = row[:start] + replacement + row[start + len(match[0]) :]
            return Slip(kind, claim.line, claim.column, "\n".join(edited))
    return None


def fate(slip: Slip, kind: str) -> tuple[str, str]:
    claims = [line.claim for line in check(slip.text, kind, slip.line) if line.claim]
    own = next((one for one in claims if (one.line, one.column) == slip[1:3]), None)
    if own is None:
        return "missed", "the sign was not found"
    name = {"wrong": "caught", "unchecked": "missed"}.get(own.verdict, "passed")
    return "suspected" if own.suspect else name, f"{own.source}  [{own.reason}] {own.warnings}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--each", type=int, default=4, help="slips for each document")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="list the slips that are not caught")
    args = parser.parse_args()
    found = [one for path in args.paths for one in (path.rglob("*") if path.is_dir() else [path])]
    verdicts, fates = Counter[str](), Counter[str]()
    for path in sorted(filter(Path.is_file, found)):
        try:
            text, kind = files.load(path), files.kind_of(path)
            lines = check(text, kind) if kind != "notebook" else []
        except MatcalcError:
            continue
        for claim in (line.claim for line in lines if line.claim):
            verdicts["suspect" if claim.suspect else claim.verdict] += 1
            if claim.verdict == "wrong" or claim.suspect:
                word = "suspect" if claim.suspect else "wrong"
                print(f"{path.name}:{claim.line}: {word}: {claim.source}  [{claim.reason}]")
        rng = Random(f"{args.seed} {path.name}")
        proved = [line for line in lines if line.claim and line.claim.verdict == "proved"]
        rows = text.split("\n")
        slips = (slip_in(line, rows, rng) for line in rng.sample(proved, len(proved)))
        for slip in itertools.islice(filter(None, slips), args.each):
            name, detail = fate(slip, kind)
            fates[name] += 1
            if args.show and name != "caught":
                print(f"{path.name}:{slip.line}: planted {slip.kind}, {name}: {detail}")
    print("untouched:", ", ".join(f"{count} {name}" for name, count in verdicts.most_common()))
    print(f"planted {fates.total()}:", ", ".join(f"{n} {name}" for name, n in fates.most_common()))


if __name__ == "__main__":
    main()
