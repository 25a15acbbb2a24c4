"""Reading one formula with its `let`: the entrance for deriving, classifying and minimizing."""

from __future__ import annotations

import contextlib
import itertools
import operator
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from matcalc.errors import MatcalcError, Span
from matcalc.expr import facts, nodes
from matcalc.expr.conditions import Relation, domain_conditions
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.traverse import free_indices, symbols_in
from matcalc.notation import distributions, forms, repairs, statements
from matcalc.notation.meaning import families, symbols
from matcalc.notation.meaning.attempt import Attempt, Misfit
from matcalc.notation.meaning.derivatives import usual_variable
from matcalc.notation.meaning.drafts import Draft
from matcalc.notation.meaning.inference import Reading, infer, survey_of
from matcalc.notation.printing import show_name
from matcalc.notation.random_scalars import declare_scalars
from matcalc.parsing.lexer import is_numpy, tokenize
from matcalc.parsing.names import GREEK, as_keyword, from_keyword
from matcalc.parsing.parser import parse_in
from matcalc.parsing.scope import Declaration, Parsed, Scope, Statement, Survey
from matcalc.parsing.syntax import Syntax, Written
from matcalc.parsing.vocabulary import RELATIONS

_WHERE = re.compile(r",?\s+where\s+")
_EQUATION = re.compile(
    r"\\(?:begin|end)\{(?:equation|displaymath|align|aligned|gather)\*?\}|\\(?:label|tag)\{[^{}]*\}"
    r"|&(?=\s*=)"
)
_RAISED_VARIABLE = re.compile(r"(?P<name>.+?)(?:(?P<square>\^\{?2\}?|²)|\^[{(]?-1[})]?|⁻¹)\s*")
_ENCLOSED = re.compile(r"\s*[(\[](.*)[)\]]\s*")
_RUN_TOGETHER = re.compile("[A-Z].")
_NAME = operator.attrgetter("name")
_NOT_SCALAR = 3.2  # dearer than reading small letters as scalars, cheaper than reading Ax so
_LONGEST_REPAIRED = 500  # characters
_NATURAL = 1.6  # the cost of reading one small letter otherwise


@dataclass
class Formula:
    text: str
    expr: Expr
    variables: tuple[Expr, ...]
    symbols: tuple[Symbol, ...]
    definitions: dict[str, Expr]
    hypotheses: tuple[Relation, ...]
    warnings: list[str]
    functions: tuple[nodes.Signature, ...] = ()
    spellings: dict[str, str] | None = None
    stated: tuple[str, ...] = ()  # the definitions and hypotheses, as they were written
    originals: dict[str, Any] | None = None  # SymPy's own symbols by name, if it came from there

    @cached_property
    def keywords(self) -> dict[Symbol, str]:
        """A family xᵢ that shares its letter with a plain x is `x_all`."""
        keywords: dict[Symbol, str] = {}
        for symbol in sorted(self.symbols, key=lambda one: (bool(one.over), not one.is_scalar)):
            spelled = (self.spellings or {}).get(symbol.name, symbol.name)
            word = as_keyword(spelled if spelled.isalnum() else re.sub(r"\W", "_", spelled))
            keywords[symbol] = f"{word}_all" if word in keywords.values() else word
        return {symbol: keywords[symbol] for symbol in self.symbols}

    @cached_property
    def declarations(self) -> list[str]:
        ordered = sorted(self.symbols, key=lambda one: (one.is_scalar, one.is_vector))
        return [*map(forms.describe_function, self.functions), *map(forms.describe, ordered)]

    @property
    def let(self) -> str:
        return "; ".join([*self.declarations, *self.stated])


def read(
    source: Any,
    wrt: Any = None,
    let: str = "",
    *,
    expect: Literal["scalar", "any"] = "any",
    variables: Literal["none", "one", "all"] = "none",
) -> Formula:
    """Without `wrt`, `variables` asks for none, the one sensible choice, or all plain scalars."""
    if not (isinstance(source, str) and isinstance(wrt, str | None)):
        from matcalc.notation import objects

        wrt = None if wrt is None else objects.variable_names(wrt)
        if not isinstance(source, str):
            return objects.read_object(source, wrt, let, expect, variables)
    text, scope = _with_scope(source, let)
    wrt, renamed = _reparametrized(scope, text, wrt) if wrt and not wrt.isalpha() else (wrt, [])
    names = _variables_named(wrt) if wrt is not None else []
    text, parameters = _without_head(text) if "=" in text else (text, ())
    known = [name.partition("_")[0] for name in (*map(_NAME, names), *parameters)]
    parsed = parse_in(scope, text, known=known)
    if parsed.survey.has_moments:
        declare_scalars(scope, [parsed], parsed.survey.averaged)
    if wrt is None and variables != "none":
        guessed = parameters or _guess_variables(scope, parsed, expect, variables)
        names = [name for one in guessed for name in _variables_named(show_name(one, "ascii"))]
    for written in names:
        scope.definitions.pop(written.name, None)
    try:
        reading = _read_in(scope, parsed, names, expect)
        if expect == "scalar" and not reading.exprs[0].is_scalar:
            _read_in(scope, parsed, names, expect, ceiling=_NATURAL)  # a slip may be the cause
    except Misfit as misfit:
        if misfit.text == text and misfit.span:
            ways = _ways_out(scope, parsed, misfit.span, names, known, expect)
            misfit.hint = "; ".join(ways) or misfit.hint
        raise
    if reading.exprs[0].has(nodes.Spectral) and (confined := _symmetric_by_domain(reading, names)):
        for at in confined:
            statements.declare(scope, names[at], forms.read_declaration("symmetric"))
        reading = _read_in(scope, parsed, names, expect)
    expr, *rest = reading.exprs
    formula = _formula(scope, parsed, reading, rest[: len(names)], rest[len(names) :])
    formula.warnings += renamed
    if reading.rival:
        _refuse_tie(parsed, reading)
    if expect == "scalar" and not expr.is_scalar:
        kind = "vector" if expr.is_vector else "matrix"
        raise MatcalcError(
            f"this formula is a {kind} ({expr.shape}), not a scalar",
            hint=f"the derivative of a {kind} is a Jacobian: use `jacobian`. "
            f"It was read with {', '.join(formula.declarations)}",
            text=text,
            span=parsed.tree.span,
        )
    if not reading.survey.names.keys() >= set(map(_NAME, names)):
        _refuse_absent(formula, names, reading.survey)
    if any(map(_RUN_TOGETHER.match, parsed.survey.names)):
        _refuse_run_together(scope, parsed, names)
    return formula


def _symmetric_by_domain(reading: Reading, names: list[Written]) -> list[int]:
    """The places of the variables that can only move among symmetric matrices, as in logm(X)."""
    needed = domain_conditions(reading.exprs[0])
    definite = {one.subject for one in needed if one.requirement.endswith("definite")}
    variables = enumerate(reading.exprs[1 : 1 + len(names)])
    return [at for at, x in variables if x in definite and not facts.is_symmetric(x)]


def read_relation(text: str, let: str = "") -> tuple[Relation, tuple[Relation, ...]]:
    """One relation without derivative signs, and the hypotheses of the `let`."""
    text, scope = _with_scope(text, let)
    numpy = is_numpy(text)
    signs = statements.outermost(tokenize(text, scope.stems, numpy), RELATIONS)
    if len(signs) != 1 or signs[0].kind not in statements.TESTABLE:
        raise MatcalcError("give one equation or inequality", text=text, span=(0, len(text)))
    left, right = (
        parse_in(scope, text[a:b], numpy=numpy) for a, b in statements.between(text, signs)
    )
    every = [Statement(left, signs[0].kind, right), *scope.hypotheses]
    survey = survey_of(scope, [side for one in every for side in (one.left, one.right)])
    exprs = infer(scope, survey, lambda attempt: statements.read_all(attempt, every)).exprs
    claim, *hypotheses = statements.relations(every, exprs)
    return claim, tuple(hypotheses)


def _with_scope(source: str, let: str) -> tuple[str, Scope]:
    if not isinstance(source, str) or not isinstance(let, str):
        raise MatcalcError("a formula and its `let` are given as text")
    text, *clause = _WHERE.split(source, maxsplit=1) if "where" in source else [source]
    scope = Scope()
    if let or clause:
        statements.take_let(scope, "\n".join([let, *clause]))
    text = text.strip().lstrip("\ufeff")
    text = _EQUATION.sub(" ", text).strip() if "\\" in text else text
    if text.startswith(("$", "\\(", "\\[")):
        text = re.sub(r"^(?:\$+|\\[(\[])(.*?)(?:\$+|\\[)\]])$", r"\1", text, flags=re.DOTALL)
    return text.rstrip(" .;,"), scope


def _without_head(text: str) -> tuple[str, tuple[str, ...]]:
    """`f(x, y) = …` names its variables, and is the formula on its right."""
    left, _, right = text.partition("=")
    head = statements.head_in(left.rstrip(":"))
    return (right.strip(), head[1]) if head else (text, ())


def _reparametrized(scope: Scope, text: str, wrt: str) -> tuple[str, list[str]]:
    """A variance σ² or a precision Σ⁻¹ that is a variable gets a letter of its own."""
    pieces, notes = wrt.split(","), []
    for at, piece in enumerate(pieces):
        raised = _RAISED_VARIABLE.fullmatch(piece)
        old = statements.name_in(raised["name"]) if raised else None
        if raised is None or old is None:
            continue
        taken = {*scope.stems, *(token.value for token in tokenize(f"{text} {wrt}"))}
        letters = ("v", "tau", "v_0") if raised["square"] else ("Lambda", "Omega", "Lambda_0")
        pieces[at] = new = next((one for one in letters if one not in taken), letters[-1])
        variance = forms.read_declaration("scalar positive")
        scope.declare(
            new, variance if raised["square"] else scope.declarations.get(old.name, Declaration())
        )
        if not raised["square"] and _is_covariance(old, parse_in(scope, text)):
            scope.declare(new, forms.read_declaration("positive definite"))
        body = parse_in(scope, f"sqrt({new})" if raised["square"] else f"{new}^-1")
        statements.define(scope, show_name(old.name), old, (), body)
        notes.append(f"{show_name(new)} stands for {piece.strip()}")
    return ",".join(pieces), notes


def _is_covariance(name: Written, parsed: Parsed) -> bool:
    densities = (node for node in parsed.tree.walk() if node.kind == "normal density")
    spreads = (density.parts[2].bare for density in densities)
    return any(one.kind == "name" and one.value.name == name.name for one in spreads)


def _variables_named(wrt: str) -> list[Written]:
    if not isinstance(wrt, str):
        raise MatcalcError("`wrt` is a name, or names separated by commas")
    wrt = enclosed[1] if (enclosed := _ENCLOSED.fullmatch(wrt)) else wrt
    names = []
    for piece in statements.COMMA.split(wrt):
        written = statements.name_in(piece)
        if written is None:
            hint = "give a name, or names separated by commas"
            raise MatcalcError(f"cannot differentiate by {piece.strip()!r}", hint=hint)
        names.append(written)
    if names[1:] and len({written.name for written in names}) < len(names):
        raise MatcalcError("a variable is named twice")
    return names


def _ways_out(
    scope: Scope, parsed: Parsed, span: Span, names: list[Written], known: list[str], expect: str
) -> list[str]:
    """The nearest formula that fits, and the `let` under which this one does."""

    def fitting(text: str, **how: Any) -> Reading | None:
        with contextlib.suppress(MatcalcError):
            reading = _read_in(scope, parse_in(scope, text, known=known), names, expect, **how)
            return reading if expect != "scalar" or reading.exprs[0].is_scalar else None
        return None

    if len(parsed.text) > _LONGEST_REPAIRED:
        return []
    edits = ((fitting(text, ceiling=_NATURAL), text) for text in repairs.near_edits(parsed, span))
    mended = [(reading.cost, text) for reading, text in edits if reading]
    ways = [f"did you mean {min(mended, key=lambda pair: pair[0])[1]}"] if mended else []
    if forced := fitting(parsed.text, is_lenient=True):
        kinds = [
            f"{show_name(key)}: {kind}"
            for key, kind in forced.choices.items()
            if key in forced.survey.names and (kind == "scalar" or forced.offered[key][kind])
        ]
        ways += [f'as written, it fits only with --let "{"; ".join(kinds)}"'] * bool(kinds)
    return ways


def _read_in(
    scope: Scope,
    parsed: Parsed,
    names: list[Written],
    expect: str,
    ceiling: float = 1000,
    is_lenient: bool = False,
) -> Reading:
    survey = parsed.survey  # which is all there is to survey in a first reading without a `let`
    if not names or survey.variables or scope.declarations or scope.definitions or scope.hypotheses:
        sides = [side for one in scope.hypotheses for side in (one.left, one.right)]
        survey = survey_of(scope, [*sides, parsed])
    survey.variables += names
    plain_names = list(map(_NAME, names))
    if "_" in "".join(plain_names):
        survey.indices.update(x for name in names for x in name.scripts if x in "ijkl")
        families.note_indices_of(names, scope, survey)

    def plan(attempt: Attempt) -> list[Draft]:
        attempt.prefers_vector_variable = expect == "any" and len(names) == 1
        attempt.is_lenient = is_lenient
        # In the order given, so that a long chain of definitions costs no depth.
        for key, definition in attempt.scope.definitions.items():
            if key in survey.names and not (definition.parameters or scope.functions):
                symbols.defined(attempt, key)
        attempt.since = 0
        value = attempt.read_whole(parsed)
        if expect == "scalar" and not value.is_scalar:
            attempt.penalize(_NOT_SCALAR)
        by = [attempt.read(Syntax("name", written, (), 0, 0)) for written in names]
        stated = statements.read_all(attempt, scope.hypotheses) if scope.hypotheses else ()
        return [value, *by, *stated]

    return infer(scope, survey, plan, variables=plain_names, ceiling=ceiling)


def _formula(
    scope: Scope, parsed: Parsed, reading: Reading, variables: list[Expr], sides: list[Expr]
) -> Formula:
    expr, symbols, definitions = reading.exprs[0], reading.symbols, {}
    stated = []
    if scope.definitions or scope.hypotheses:
        stated += [f"{one.head} = {one.body.text}" for one in scope.definitions.values()]
        stated += [f"{one.left.text} {one.sign} {one.right.text}" for one in scope.hypotheses]
    if reading.chance:  # what has been averaged over is no argument of the formula
        averaged = set(reading.chance.random) - set(symbols_in(*reading.exprs))
        stated += [forms.describe(one) for one in symbols if one in averaged]
        symbols = [one for one in symbols if one not in averaged]
    for declaration in scope.declarations.values():
        stated += distributions.describe(declaration.law) if declaration.law else ()
    warnings = parsed.survey.warnings + reading.warnings
    if free := free_indices(expr):
        own = {index.name for index in free_indices(*variables)}
        loose = sorted(x.name for x in free if not x.name.isdigit() and x.name not in own)
        warnings += [f"the index {x} is free; to sum over it, write sum_{x}" for x in loose]
    for key, value in reading.definitions.items():
        if (defined := scope.definitions.get(key)) and not (defined.parameters or defined.indices):
            definitions[key] = value
    return Formula(
        text=parsed.text,
        expr=expr,
        variables=tuple(variables),
        symbols=tuple(symbols),
        definitions=definitions,
        hypotheses=tuple(statements.relations(scope.hypotheses, sides)) if sides else (),
        warnings=warnings,
        functions=tuple(reading.functions),
        spellings=reading.survey.spellings,
        stated=tuple(stated),
    )


def _guess_variables(scope: Scope, parsed: Parsed, expect: str, how_many: str) -> list[str]:
    found = symbols_in(_read_in(scope, parsed, [], expect).exprs[0])
    return choose_variables(found, how_many, parsed.text)


def choose_variables(found: list[Symbol], how_many: str, text: str) -> list[str]:
    names = sorted({symbol.name for symbol in found if not symbol.over})
    if not names:
        raise MatcalcError("this formula has no variable", text=text, span=(0, len(text)))
    if all(symbol.is_scalar for symbol in found):
        # Ordinary calculus: x, y, z are the variables, and other letters beside them parameters.
        usual = sorted(
            (name for name in names if name.partition("_")[0] in "xyzw"),
            key=lambda name: ("xyzw".index(name[0]), len(name), name),
        )
        if usual or how_many == "all":
            return usual or names
    if guess := usual_variable(names):
        return [guess]
    choices = ", ".join(map(show_name, names))
    raise MatcalcError("say which symbol is the variable", hint=f"give --wrt, one of: {choices}")


def _refuse_tie(parsed: Parsed, reading: Reading) -> None:
    unsure = [key for key in reading.rival if key.replace("_", "").isalnum()]
    if unsure:
        ways = [
            "; ".join(f"{show_name(key)}: {choices[key]}" for key in unsure)
            for choices in (reading.choices, reading.rival)
        ]
        raise MatcalcError(
            "this formula can be read in two ways",
            hint=f'say which, with --let "{ways[0]}" or --let "{ways[1]}"',
            text=parsed.text,
            span=parsed.tree.span,
        )


def _refuse_run_together(scope: Scope, parsed: Parsed, names: list[Written]) -> None:
    """In NumPy's notation Xw is one name. Taking it for a constant would drop a term by w."""
    variables = [written.name for written in names]
    for word, variable in itertools.product(parsed.survey.names, variables):
        factor = word.removesuffix(variable)
        is_free = not scope.knows(word) and word not in variables
        if is_free and word not in GREEK and factor != word and re.fullmatch("[A-Z]", factor):
            hint = f"write {factor} @ {variable}, or declare {word}"
            raise MatcalcError(f"{word} may be one name, or a product", hint=hint)


def _refuse_absent(formula: Formula, names: list[Written], survey: Survey) -> None:
    """In ordinary calculus, x⁴ is also a function of y; a variable must occur only if alone."""
    families = {symbol.name for symbol in formula.symbols if symbol.over}
    for one in names:
        if one.name in families and one.name not in survey.names:
            name = show_name(one.name)
            hint = f"differentiate by one of them, as in --wrt {show_name(one.name, 'ascii')}_k"
            raise MatcalcError(f"{name} is a whole family of vectors or matrices here", hint=hint)
    used = set(symbols_in(formula.expr))
    missing = [
        one
        for one, variable in zip(names, formula.variables, strict=True)
        if one.name not in survey.names and used.isdisjoint(symbols_in(variable))
    ]
    is_ordinary = all(symbol.is_scalar for symbol in formula.symbols) and missing != names
    if not missing or is_ordinary or formula.functions:
        return
    absent = missing[0]
    others = [symbol.name for symbol in formula.symbols if symbol.name != from_keyword(absent.name)]
    raise MatcalcError(
        f"{show_name(absent.name)} does not occur in the formula",
        hint=f"its symbols are {', '.join(map(show_name, others))}" if others else "",
        text=formula.text,
        span=(0, len(formula.text)),
    )
