"""Seeded mutants of true claims, and what the prover, the refuter and exact trials say of them.

python -m prover.mutation COUNT [TOPIC ...]     # from tests/; prints the counts
"""

import argparse
import contextlib
import functools
import sys
import time
from collections import Counter
from fractions import Fraction
from random import Random

from flint import fmpq
from prover import moments
from prover.corpus import cases
from random_formulas import RandomFormulas

from matcalc.calculus.derive import gradient
from matcalc.checker.api import plan
from matcalc.documents.reading import read_text
from matcalc.errors import MatcalcError
from matcalc.expr import build, nodes, ranges, spectra
from matcalc.expr.conditions import Relation
from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.properties import Property, contradiction, essential
from matcalc.expr.sizes import UNIT
from matcalc.expr.traverse import substitute, symbols_in, walk, with_args
from matcalc.judge.judging import judge_literally
from matcalc.notation.printing import show_relation
from matcalc.numeric import matrices
from matcalc.numeric.draws import Style
from matcalc.numeric.precision import working_precision
from matcalc.numeric.refute import Agreed, Refuted, refute
from matcalc.numeric.sampling import Sampler
from matcalc.prover.scheduler import prove
from matcalc.simplify import tidy

# More trials than the refuter makes, from other seeds.
STYLES = [
    Style(grain, sign, scale, low_rank)
    for grain in ("generic", "whole", "tiny")
    for sign in (0, 1, -1)
    for scale in (fmpq(1), fmpq(1, 8), fmpq(5))
    for low_rank in (False, True)
]
# The topics whose false claims take longest to give up on are drawn less often.
WEIGHTS = {"inequalities": 1, "inverses": 2, "determinants": 3, "pseudo-inverses and rank": 3}
WEIGHTS |= {"spectra": 2}
ANY, PROBABILITY = "any", "probability"  # other topics are headings of theorems.txt
SLOW_SECONDS = 2
OTHER_SIGNS = {"=": "≥≤", "≤": "<≥=", "≥": ">≤=", "<": ">", ">": "<", "⪰": "≻=", "≻": "=", "≠": "<"}
SQUARE_PROPERTIES = [Property.SYMMETRIC, Property.SKEW, Property.INVERTIBLE, Property.TRIANGULAR]
SQUARE_PROPERTIES += [Property.POSITIVE_SEMIDEFINITE, Property.IDEMPOTENT, Property.ORTHOGONAL]


@functools.cache
def theorems(topic):
    found = [case for case in cases("theorems.txt") if topic in (ANY, case.topic)]
    return [case.read() for case in found], [WEIGHTS.get(case.topic, 8) for case in found]


def true_claim(rng, topic):
    """A theorem, or a random formula or gradient against its tidied form."""
    if topic != ANY or rng.random() < 0.7:
        return rng.choices(*theorems(topic))[0]
    formulas = RandomFormulas(rng.getrandbits(32))
    formula = formulas.scalar(2)
    variable = formulas.variable_of(formula)
    formula = gradient(formula, variable) if variable and rng.random() < 0.6 else formulas.any(2)
    return Relation(formula, "=", tidy(formula)), ()


def edits(rng, x, parts):
    """Slips that could be made at one node. Those of the wrong shape are dropped by the caller."""
    args = list(x.args)
    shuffled = rng.sample(args, len(args))
    yield lambda: build.transpose(x)
    yield lambda: rng.choice([part for part in parts if part.shape == x.shape])
    yield lambda: build.mul(build.number(rng.choice([-1, -1, 2, Fraction(1, 2)])), x)
    yield lambda: build.apply(rng.choice(["abs", "abs", "relu"]), x)
    yield lambda: build.sqrt(build.power(x, build.TWO))
    if isinstance(x, nodes.Number):
        steps = [1, -1, Fraction(1, 2), Fraction(1, 10**12)]
        yield from [lambda: build.number(x.value + rng.choice(steps))] * 3
    if args and not isinstance(x, nodes.Member):
        yield lambda: rng.choice(args)
    if len(args) > 1:
        yield from [lambda: with_args(x, shuffled)] * 3
    if isinstance(x, (nodes.Add, nodes.Mul, nodes.MatMul)):
        yield lambda: with_args(
            x, [arg for at, arg in enumerate(args) if at != args.index(shuffled[0])]
        )
        yield lambda: rng.choice([build.add, build.mul, build.matmul])(*args)
    if len(args) == 1 and isinstance(args[0], (nodes.Add, nodes.Mul, nodes.MatMul)):
        spread = lambda: with_args(args[0], [with_args(x, [part]) for part in args[0].args])  # noqa: E731
        yield from [spread] * 3
    if isinstance(x, nodes.Apply):
        yield from [lambda: build.apply(rng.choice(list(FUNCTIONS)), x.arg)] * 2
    if isinstance(x, (nodes.Inverse, nodes.PseudoInverse, nodes.Transpose)):
        yield lambda: rng.choice([build.inverse, build.pseudo_inverse, build.transpose])(x.arg)
        yield lambda: build.pseudo_inverse(x.arg)
    if isinstance(x, (nodes.Trace, nodes.Det, nodes.Rank, nodes.Norm, nodes.Total)):
        yield lambda: rng.choice([build.trace, build.det, build.rank, build.total])(x.arg)
    if isinstance(x, nodes.Spectral) and len(args) == 1:
        names = [*spectra.OF_EIGENVALUES, *spectra.OF_ANY_SHAPE, spectra.EXPM, spectra.LOGM]
        yield from [lambda: spectra.spectral(rng.choice(names), *args)] * 4
    if isinstance(x, nodes.Entry):
        yield lambda: build.entry(x.arg, x.col, x.row)
        yield lambda: build.entry(x.arg, x.row, x.row)
    if ranges.is_window(x):
        first = ranges.first_row(x)
        for start in (first.plus(UNIT), first.minus(UNIT)):
            yield from [lambda start=start: ranges.window(start, *x.shape)] * 2
    if ranges.is_indicator(x):
        yield from [lambda: ranges.indicator(*args, rng.choice("=≠<≤>≥"), build.ZERO)] * 4
    if isinstance(x, nodes.SizeValue):
        yield lambda: build.size_value(rng.choice(rng.choice(parts).shape))


def with_one_slip(rng, side, parts):
    """One occurrence of a node is changed, not all of them."""
    inner = [at for at, arg in enumerate(side.args) if not getattr(arg, "over", ())]
    if inner and rng.random() < 0.75:
        at = rng.choice(inner)
        args = list(side.args)
        args[at] = with_one_slip(rng, args[at], parts)
        return with_args(side, args)
    changed = rng.choice(list(edits(rng, side, parts)))()
    return changed if changed.shape == side.shape else side


def with_other_properties(rng, relations):
    sides = [side for left, _, right in relations for side in (left, right)]
    symbols = symbols_in(*sides)
    if not symbols:
        return relations
    symbol = rng.choice([x for x in symbols if x.properties] or symbols)
    kept = [one for one in sorted(symbol.properties) if one not in essential(symbol.properties)]
    kept = [one for one in kept if rng.random() < 0.6]
    if not kept and symbol.is_square and not symbol.is_scalar and rng.random() < 0.5:
        kept = [rng.choice(SQUARE_PROPERTIES)]
    if symbol.is_scalar and not symbol.properties:
        kept = [rng.choice([Property.NONNEGATIVE, Property.NEGATIVE])]
    other = build.symbol(symbol.name, symbol.shape, kept, symbol.over)
    change = {} if contradiction(other.properties) else {symbol: other}
    return [Relation(substitute(a, change), s, substitute(b, change)) for a, s, b in relations]


def mutated(rng, relations):
    relations = list(relations)
    kind = rng.random()
    if kind < 0.15:
        return with_other_properties(rng, relations)
    if kind < 0.3 and len(relations) > 1:
        del relations[rng.randrange(1, len(relations))]
        return relations
    at = rng.randrange(len(relations)) if rng.random() < 0.3 else 0
    left, sign, right = relations[at]
    parts = [part for part in walk(left, right) if not getattr(part, "over", ())]
    if kind > (0.97 if sign == "=" else 0.8):
        sign = rng.choice(OTHER_SIGNS[sign])
    elif rng.random() < 0.5:
        left = with_one_slip(rng, left, parts)
    else:
        right = with_one_slip(rng, right, parts)
    relations[at] = Relation(left, sign, right)
    return relations


def mutant_of_moments(rng):
    """A slip in a side, or a fact that is weakened or left out."""
    while True:
        original = rng.choice(moments.theorems())
        (left, sign, right), facts = original.relation, list(original.facts)
        with contextlib.suppress(MatcalcError):
            for _ in range(rng.choice([1, 1, 1, 2])):
                parts = walk(left, right)
                if facts and rng.random() < 0.2:
                    facts += moments.WEAKER.get(facts.pop(rng.randrange(len(facts))), ())
                elif rng.random() < 0.05:
                    sign = rng.choice(OTHER_SIGNS[sign])
                elif rng.random() < 0.5:
                    left = with_one_slip(rng, left, parts)
                else:
                    right = with_one_slip(rng, right, parts)
            claim = original._replace(relation=Relation(left, sign, right), facts=tuple(facts))
            if claim != original and left is not right:
                return claim


def mutant(seed, topic):
    rng = Random(seed)
    if topic == PROBABILITY:
        return mutant_of_moments(rng)
    while True:
        try:
            claim, hypotheses = true_claim(rng, topic)
            original = relations = [claim, *hypotheses]
            for _ in range(rng.choice([1, 1, 1, 2, 3])):
                relations = mutated(rng, relations)
        except MatcalcError:
            continue
        if relations != original and relations[0].left is not relations[0].right:
            return relations[0], tuple(relations[1:])


def is_certainly_false(sign, left, right):
    gap = right - left if sign in "≤<" else left - right
    values = matrices.entries(gap)
    if sign in "⪰≻":
        values = matrices.minor_sums(matrices.symmetric_part(gap))
    if sign == "=":
        return any(value != 0 for value in values)
    if sign == "≠":
        return all(value == 0 for value in values)
    return any(value <= 0 if sign in "<>≻" else value < 0 for value in values)


def failures(claim, hypotheses, seed):
    """For each trial that shows the claim false, whether it is clear of the jumps of sign."""
    sampler = Sampler([claim.left, claim.right], hypotheses, seed=seed + 1)
    steps = [
        x.arg for x in walk(claim.left, claim.right) if getattr(x, "data", 0) in ("sign", "step")
    ]
    with working_precision(sampler.bits):
        for at in sampler.points(STYLES if sampler.can_vary else STYLES[:1]):
            try:
                pairs = at.side_by_side(claim.left, claim.right)
                if any(is_certainly_false(claim.sign, *pair) for pair in pairs):
                    values = [value for step in steps for value in at.values(step)]
                    yield all(x != 0 for value in values for x in matrices.entries(value))
            except matrices.NoValue:
                continue


def verdict_on_moments(claim, seed):
    """The claim goes through the reader, and tables of outcomes judge what comes of it."""
    finding = judge_literally(plan(read_text(claim.text), claim.let)[-1].step)
    if finding.read is None:
        return "not read"
    proof = finding.status == "proved" or prove(finding.read.relation, finding.read.hypotheses)
    if finding.status == "refuted" and proof:
        return "PROVED THOUGH REFUTED"
    if finding.status == "undecided" and not proof:
        return "undecided"
    if finding.status == "refuted":
        is_decisive = claim.relation.sign == "=" and moments.shows_any_slip(claim)
        is_true = is_decisive and all(
            moments.is_false(claim, seed + more, slack=1e-14) is False for more in range(3)
        )
        return "REFUTED THOUGH TRUE" if is_true else "false, and refuted"
    if any(moments.is_false(claim, seed + more) for more in range(3)):
        return "PROVED THOUGH FALSE" if proof else "AGREED THOUGH FALSE"
    return "still true, and proved" if proof else "agreed, not proved"


def verdicts(seed, topic=ANY):
    """What became of one mutant. A name in capitals is a fault.

    The checker never asks for a proof of what it has refuted, but the prover must be sound alone.
    """
    if topic == PROBABILITY:
        return verdict_on_moments(mutant(seed, topic), seed)
    claim, hypotheses = mutant(seed, topic)
    outcome, proof = refute(claim, hypotheses), prove(claim, hypotheses)
    if not proof and not isinstance(outcome, Refuted):
        outcome = refute(claim, hypotheses, thoroughly=True)
    if isinstance(outcome, Refuted):
        return "PROVED THOUGH REFUTED" if proof else "false, and refuted"
    if not proof and not isinstance(outcome, Agreed):
        return "undecided"
    found = list(failures(claim, hypotheses, seed))
    if proof:
        return "PROVED THOUGH FALSE" if found else "still true, and proved"
    return "AGREED THOUGH FALSE" if any(found) else "agreed, not proved"


def describe(seed, topic=ANY):
    if topic == PROBABILITY:
        claim = mutant(seed, topic)
        return f"{claim.text}; {claim.let}"
    claim, hypotheses = mutant(seed, topic)
    sides = [side for left, _, right in (claim, *hypotheses) for side in (left, right)]
    declared = [
        f"{x.name}: {x.shape} {' '.join(essential(x.properties))}" for x in symbols_in(*sides)
    ]
    return "; ".join([*map(show_relation, (claim, *hypotheses)), *declared])


def main():
    parser = argparse.ArgumentParser("python -m prover.mutation", description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("topics", nargs="*", default=[ANY], help="they take turns")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    args = parser.parse_args()
    counts, judged = Counter(), {}
    for seed in range(args.first, args.first + args.count):
        topic = args.topics[seed % len(args.topics)]
        drawn = mutant(seed, topic)
        if drawn not in judged:
            start = time.process_time()
            verdict = judged[drawn] = verdicts(seed, topic)
            if (seconds := time.process_time() - start) > SLOW_SECONDS:
                print(f"{seconds:.0f} s (seed {seed}): {describe(seed, topic)}", file=sys.stderr)
            if verdict.isupper():
                print(f"{verdict} (seed {seed}): {describe(seed, topic)}", flush=True)
        counts[judged[drawn]] += 1
        if counts.total() % 5_000 == 0:
            print(f"so far: {dict(counts)}, {len(judged)} distinct", file=sys.stderr)
    distinct = Counter(judged.values())
    for verdict, found in counts.most_common():
        print(f"{found:8} ({distinct[verdict]} distinct) {verdict}")
    return any(map(str.isupper, counts))


if __name__ == "__main__":
    sys.exit(main())
