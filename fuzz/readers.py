"""Coverage-guided fuzzing of one reader. Every distinct fault is printed, and the run goes on."""

import argparse
import importlib
import os
import random
import sys
import tempfile
import time
from pathlib import Path

import atheris

from fuzz.faults import fault_of, shrunk

_GUIDING = {
    "formula": ["matcalc.notation"],
    "declaration": ["matcalc.notation"],
    "document": ["matcalc.documents", "matcalc.checker", "matcalc.judge"],
}


def _text(data: bytes) -> str:
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return data.decode("utf-8", "replace")


def _data(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def main() -> None:
    parser = argparse.ArgumentParser("python -m fuzz.readers", description=__doc__)
    parser.add_argument("reader", choices=_GUIDING)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--corpus", type=Path, help="a folder that keeps inputs between runs")
    args = parser.parse_args()

    with atheris.instrument_imports(include=_GUIDING[args.reader], enable_loader_override=False):
        targets = importlib.import_module("fuzz.targets")
    run, seeds = targets.TARGETS[args.reader].run, targets.seeds(args.reader)
    corpus = args.corpus or Path(tempfile.mkdtemp(prefix="matcalc-fuzz-"))
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(_data(seed))

    found: set[str] = set()
    inputs, end = 0, time.monotonic() + args.seconds

    def try_one(data: bytes) -> None:
        nonlocal inputs
        inputs += 1
        text = _text(data)
        fault = fault_of(lambda: run(text))
        if fault and fault not in found:
            found.add(fault)
            if not fault.startswith("Hang"):
                text = shrunk(text, lambda shorter: fault_of(lambda: run(shorter)) == fault)
            print(f"{fault}: {text!r}", flush=True)
        if time.monotonic() > end:
            print(f"{inputs:,} inputs, {len(found)} kinds of fault", flush=True)
            os._exit(bool(found))  # libFuzzer never returns

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        chance = random.Random(seed)
        if chance.random() < 0.15:
            return atheris.Mutate(data, most)
        return _data(targets.mutated(_text(data), seeds, chance))[:most]

    options = ["-max_len=1000", "-timeout=120", f"-artifact_prefix={corpus}/"]
    atheris.Setup([sys.argv[0], str(corpus), *options], try_one, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
