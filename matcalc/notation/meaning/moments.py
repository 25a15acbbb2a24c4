"""The meaning of E, Var, Cov and ∫: their shapes, what in them is random, and what is known of it.

The formulas themselves are made by `measures`, once the sizes are known.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from matcalc.expr import build
from matcalc.expr.properties import Property
from matcalc.notation.meaning import integrals, opaque, strain, symbols
from matcalc.notation.meaning.arithmetic import constant
from matcalc.notation.meaning.attempt import Attempt, reads
from matcalc.notation.meaning.drafts import ONE, Dim, Draft, Position
from matcalc.notation.meaning.gathering import unused_letter
from matcalc.notation.printing import show_name
from matcalc.parsing.laws import Law, Stated
from matcalc.parsing.names import parts
from matcalc.parsing.opaque import term_in
from matcalc.parsing.scope import indexed
from matcalc.parsing.syntax import Moment, Opaque, Syntax, Written

UNDESCRIBED = Law(is_random=True)
# Opaque terms that may be random whatever their letters are. Others are so if a letter is.
_ALWAYS_RANDOM = frozenset(
    {"a probability", "an indicator", "an estimate", "an increment", "an optimal point"}
    | {"an expectation", "a variance", "a covariance", "a marked symbol or function"}
)


class Source(NamedTuple):
    """A random symbol inside a moment."""

    symbol: Draft
    law: Law
    subject: Draft  # what the law speaks of: the symbol, or its typical member or entry
    stated: list[tuple[Stated, Draft | None, Draft | None]]  # with the other symbol and the value


@reads("moment")
def _moment(attempt: Attempt, node: Syntax) -> Draft:
    moment: Moment = node.value
    inside = node.parts[0].bare
    is_nested = moment == Moment("E") and inside.kind == "moment" and inside.value.name == "E"
    if is_nested and inside.value.held and not inside.value.below:  # the law of total expectation
        return attempt.read(Syntax("moment", moment, inside.parts, *node.span))
    if moment.is_integral:
        if node.parts[1:] and (analysis := attempt.scope.analysis):
            return integrals.worked(attempt, analysis.integral, moment.over[0], node)
        if inside.kind == "moment" and (inner := inside.value).is_integral:  # one sum over pairs
            both = Moment("∫", inner.over + moment.over, inner.below + moment.below)
            both = both._replace(mentions=inner.mentions + moment.mentions)
            return _moment(attempt, Syntax("moment", both, inside.parts[:1], *node.span))
        node = Syntax("moment", moment, node.parts[:1], *node.span)
    moment = _in_force(attempt, moment)
    if attempt.scope.guess.is_guessed and not moment.is_integral:
        attempt.doubts.append("the text does not say which symbols are random")
    operands = [attempt.read(_with_estimates_opaque(attempt, part)) for part in node.parts]
    laws = _laws_in(attempt, moment, operands)
    others = [key for key in _leaves(attempt, moment, operands) if key not in laws]
    is_certain = all(_is_said_constant(attempt, key) for key in others)
    if not laws and not is_certain and not moment.is_integral:
        hint = "say what is random, as in `x: n random`"
        raise attempt.refusal(f"nothing under this {moment.name} is random", hint)
    if attempt.survey.variables and (moment.measure or any(x.unread for x in laws.values())):
        raise attempt.refusal("this distribution may depend on the variable")
    if others and not moment.is_integral and any(law.subject is None for law in laws.values()):
        random, fixed = (_listed(attempt, keys) for keys in (laws, others))
        attempt.warnings.append(f"{random} is read as random, and {fixed} as constant")
    sources = [_source(attempt, moment, key, laws) for key in laws]
    if moment.name in ("E", "∫"):
        return attempt.like(operands[0], _made, attempt, moment, sources, *operands)
    for at, x in enumerate(operands):
        if x.is_matrix:
            raise attempt.mismatch(f"{moment.name} needs a number or a vector, not a matrix")
        if x.is_row:
            strain.require_natural_argument(attempt, x, moment.name)
            operands[at] = attempt.transposed(x)
    left, right = operands[0], operands[-1]
    return attempt.draft(left.rows, right.rows, _made, attempt, moment, sources, left, right)


def _listed(attempt: Attempt, keys: Iterable[str]) -> str:
    return ", ".join(sorted(show_name(attempt.symbols[key].parts[0]) for key in keys))


def _made(*parts: Any) -> Any:
    from matcalc.notation.meaning.measures import lowered

    return lowered(*parts)


def _in_force(attempt: Attempt, moment: Moment) -> Moment:
    """To be given a constant is no condition."""
    varying = {*attempt.bindings, *attempt.bound, "i", "j"} & set(moment.mentions)
    if varying or not set(moment.over).isdisjoint([*attempt.bindings, *attempt.scope.definitions]):
        raise attempt.refusal("this distribution varies with its place")
    return moment._replace(given="", held=()) if is_idle(attempt, moment.held) else moment


def is_idle(attempt: Attempt, held: Sequence[str]) -> bool:
    return bool(held) and not any(
        name in attempt.scope.definitions or law_of(attempt, name, name) for name in held
    )


def _with_estimates_opaque(attempt: Attempt, node: Syntax) -> Syntax:
    """An estimate f̂(x) is random although x is not, and so must be a symbol of its own."""
    head = node.parts[0].value if node.kind == "call" else None
    if head and parts(head.base).marks and head.name not in attempt.scope.definitions:
        term = term_in(attempt.text[node.start : node.end], attempt.scope.stems, "an estimate")
        return Syntax("opaque", term, (), *node.span)
    if node.kind == "moment" or all(one.kind != "call" for one in node.walk()):
        return node
    inner = tuple(_with_estimates_opaque(attempt, part) for part in node.parts)
    return Syntax(node.kind, node.value, inner, *node.span)


# What is random


def _leaves(attempt: Attempt, moment: Moment, operands: list[Draft]) -> Iterator[str]:
    """The keys of the symbols, except those that an inner moment has already averaged over."""
    keys = {id(draft): key for key, draft in attempt.symbols.items()}
    pending, seen = list(operands), set()
    while pending:
        if id(draft := pending.pop()) in seen:
            continue
        seen.add(id(draft))
        if id(draft) in keys:
            yield keys[id(draft)]
        elif draft.make is _made and draft.parts[1].measure not in ("", moment.measure):
            raise attempt.refusal("one distribution inside another is not handled")
        elif draft.make is not _made or draft.parts[1].over or moment.over:
            pending += (part for part in draft.parts if isinstance(part, Draft))


def _laws_in(attempt: Attempt, moment: Moment, operands: list[Draft]) -> dict[str, Law]:
    laws = {}
    for key in _leaves(attempt, moment, operands):
        name = attempt.symbols[key].parts[0]
        if term := attempt.opaque.get(name):
            if _may_vary(attempt, moment, term):
                laws[key] = (
                    UNDESCRIBED if term.what == "an estimate" else _unread(f"is {term.what}")
                )
        elif moment.is_integral:
            laws |= {key: UNDESCRIBED} if name in moment.over else {}
        elif name not in moment.held and (not moment.over or name in moment.over):
            law = law_of(attempt, key, name) or (UNDESCRIBED if moment.over else None)
            laws |= {key: law} if law else {}
    return laws


def _may_vary(attempt: Attempt, moment: Moment, term: Opaque) -> bool:
    stems = opaque.reached(attempt, term.names)
    if not stems.isdisjoint(one.partition("_")[0] for one in moment.over):
        return True
    if moment.is_integral:
        return False
    if term.what in _ALWAYS_RANDOM or term.what.startswith("the undefined"):
        return True
    laws = (key for key, one in attempt.scope.declarations.items() if one.law)
    return not stems.isdisjoint(
        key.partition("_")[0] for key in (*laws, *attempt.scope.guess.random)
    )


def _unread(words: str) -> Law:
    return Law(is_random=True, unread=words)


def _is_said_constant(attempt: Attempt, key: str) -> bool:
    law = attempt.scope.declarations.get(key, symbols.UNDECLARED).law
    stem, marks, _ = parts(attempt.symbols[key].parts[0])
    is_shown = "_".join((stem, *marks)) in attempt.scope.guess.constant
    return is_shown or (law is not None and law.is_random is False)


def _declared_law(attempt: Attempt, key: str, name: str) -> tuple[str, Law] | None:
    """With the key under which it is filed. What is said of each xᵢ is said of the vector x."""
    whole = attempt.symbols.get(name)
    keys = [key.removesuffix(" together")]
    if numbered := _as_numbered_member(attempt, name):
        return name, numbered
    if key == name and whole and not whole.is_scalar:
        keys.append(indexed(name, 1 + whole.is_matrix))
    found = (attempt.scope.declarations.get(one, symbols.UNDECLARED).law for one in keys)
    laws = [(one, law) for one, law in zip(keys, found, strict=True) if law]
    if len(laws) < 2:
        return next(iter(laws), None)
    # The moments of one, the whole or its entries, are used, with the rest that is said of both.
    (filed, main), (_, other) = sorted(laws, key=lambda pair: not pair[1].stated)
    unread = "is described both whole and in parts" if other.stated else other.unread
    rest = replace(other, subject=main.subject, stated=(), unread=unread, replaces=False)
    return filed, main.followed_by(rest)


def _as_numbered_member(attempt: Attempt, name: str) -> Law | None:
    """X₁ and X₂ have the law of every Xᵢ, in a formula that has no other members."""
    base, _, number = name.rpartition("_")
    declarations, names = attempt.scope.declarations, attempt.survey.names
    law = declarations.get(indexed(base, 1), symbols.UNDECLARED).law
    if not (law and number.isdecimal()) or declarations.get(name, symbols.UNDECLARED).law:
        return None
    members = frozenset(one for one in names if one.rpartition("_")[0] == base)
    is_indexed = any(value.survey.bases for value in law.values)
    if is_indexed or base in names or not all(one[-1].isdecimal() for one in members):
        return None
    return replace(
        law,
        subject=Written(base, (number,)),
        parts=None,
        is_identical=False,
        independent_of=(members - {name},) if law.parts == "independent" else (),
        uncorrelated_with=members if law.parts else frozenset(),
        unread=law.unread or "has the law of another symbol",
    )


def law_of(attempt: Attempt, key: str, name: str) -> Law | None:
    """None for a constant."""
    scope, (stem, marks, _) = attempt.scope, parts(name)
    guessed = attempt.survey.averaged if not scope.calculus else scope.guess.random
    base = "_".join((stem, *marks))
    is_guessed = base in guessed
    if declared := _declared_law(attempt, key, name):
        law = declared[1]
        if law.is_random is not None or is_guessed:
            return law if law.is_random is not False else None
    laws = {other: one.law for other, one in scope.declarations.items() if one.law}
    if any(name in value.survey.names for law in laws.values() for value in law.values):
        return None  # a parameter
    for other, law in laws.items():
        if any(one.other and one.other.name == name for one in law.stated):
            return UNDESCRIBED
        # Beside a random xᵢ or xₜ, the symbols x₁, xₜ₊₁, x̄ and X are seldom constants.
        theirs = parts(other)
        is_kin = theirs.stem == stem and set(theirs.marks) <= set(marks)
        is_kin |= "·" in other and name == theirs.stem.upper()
        is_own = (key in scope.declarations or base in scope.guess.constant) and not is_guessed
        if is_kin and law.is_random and scope.calculus and not is_own:
            return (
                _unread("may be related to another random symbol")
                if law.is_described
                else UNDESCRIBED
            )
    return UNDESCRIBED if is_guessed else None


# What is known of it


def _source(attempt: Attempt, moment: Moment, key: str, laws: dict[str, Law]) -> Source:
    symbol, law = attempt.symbols[key], laws[key]
    declared = _declared_law(attempt, key, symbol.parts[0])
    if declared is None or law.subject is None or moment.is_integral:
        return Source(symbol, law, symbol, [])
    letters = [one for one in law.subject.scripts if one.isalpha()] if "·" in declared[0] else []
    letters = letters[-declared[0].count("·") :]
    indices = {letter: Position(unused_letter(attempt, letter), Dim()) for letter in letters}
    present = {attempt.symbols[one].parts[0] for one in laws}
    if f"E{key}" in attempt.expanding:
        raise attempt.refusal("this moment is stated in terms of itself")
    attempt.expanding.append(f"E{key}")
    with attempt.binding({}, indices):
        subject = _read_name(attempt, law.subject) if letters else symbol
        stated = [
            _read_stated(attempt, one, subject)
            for one in law.stated
            if not moment.below and _applies(attempt, one, moment)
            if one.other is None or one.other.name in present
        ]
    attempt.expanding.pop()
    for one, _, value in stated:
        is_diagonal = law.parts and one.kind == "covariance" and not one.other and not letters
        if is_diagonal and value and value.make is symbols.make_symbol and value.is_matrix:
            require(value, Property.DIAGONAL)
    return Source(symbol, law, subject, stated)


def _applies(attempt: Attempt, stated: Stated, moment: Moment) -> bool:
    if stated.given == moment.given:
        return True
    return not moment.given and is_idle(attempt, stated.held)


def _read_name(attempt: Attempt, written: Written) -> Draft:
    return attempt.read(Syntax("name", written, (), 0, 0))


def _read_stated(
    attempt: Attempt, stated: Stated, subject: Draft
) -> tuple[Stated, Draft | None, Draft | None]:
    if stated.value is None:
        return stated, None, None
    other = _read_name(attempt, stated.other) if stated.other else subject
    value = attempt.read_whole(stated.value)
    if stated.kind == "mean":
        if value.is_scalar and constant(stated.value.tree) is None and not subject.is_scalar:
            attempt.penalize(2)
        value = attempt.filled(value, subject)
        attempt.equate_shapes(subject, value, "a random {} cannot have a mean that is {}")
        return stated, None, value
    if subject.is_matrix and value.is_scalar and stated.kind == "covariance" and not stated.other:
        return stated, other, attempt.filled(value, subject)  # of each entry
    if subject.cols is not ONE or other.cols is not ONE:
        raise attempt.mismatch("only a number or a column has a covariance")
    wanted = Draft(subject.rows, other.rows, build.zero, (), None)
    if constant(stated.value.tree) == 0:
        value = attempt.filled(value, wanted)
    elif stated.other is None:
        value = as_covariance(attempt, value, subject, Property.POSITIVE_SEMIDEFINITE)
    elif wanted.is_row and value.is_column:
        value = attempt.transposed(value)
    attempt.equate_shapes(wanted, value, "this moment is {}, but is said to be {}")
    return stated, other, value


def as_covariance(attempt: Attempt, value: Draft, of: Draft, definite: Property) -> Draft:
    """A symbol is definite by being one. For a vector, a number σ² stands for σ²I."""
    first = value.parts[0] if value.parts else None
    is_member = isinstance(first, Draft) and first.make is symbols.make_symbol and first.parts[4:]
    symbol = value.parts[0] if is_member else value  # a family has its ranges after its shape
    if symbol.make is symbols.make_symbol:
        is_strict = definite is Property.POSITIVE_DEFINITE
        sign = Property.POSITIVE if is_strict else Property.NONNEGATIVE
        require(symbol, sign if value.is_scalar else definite)
    if value.is_scalar and not of.is_scalar:
        attempt.penalize(1)
        unit = attempt.draft(of.rows, of.rows, build.identity, of.rows)
        return attempt.like(unit, build.mul, value, unit)
    return value


def require(symbol: Draft, known: Property) -> None:
    name, stated, *sizes = symbol.parts
    symbol.parts = (name, stated | {known}, *sizes)
