"""One step, `left sign right`, with all that is known at that place; and reading it."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from matcalc.calculus.derive import carried_out, derivatives_in
from matcalc.calculus.integrals import Analysis
from matcalc.errors import MatcalcError
from matcalc.expr import build
from matcalc.expr.conditions import Relation
from matcalc.expr.nodes import Derivative, Expr
from matcalc.notation import statements
from matcalc.notation.meaning.attempt import Attempt, Misfit
from matcalc.notation.meaning.axes import with_axes
from matcalc.notation.meaning.drafts import Draft
from matcalc.notation.meaning.inference import Reading, infer, survey_of
from matcalc.parsing.lexer import is_numpy, tokenize
from matcalc.parsing.parser import parse_in
from matcalc.parsing.scope import Convention, Definition, Parsed, Scope, Statement, Survey, indexed

_EFFORT = 60  # readings to try of one step
STRAIN = 2.4  # a reading this much dearer than those of its sides alone is not believed
_SELDOM_SCALARS = frozenset("u v w x y z theta beta".split())
MATRIX_LETTERS = frozenset("A B M Q U W X Sigma Phi".split())


@dataclass(frozen=True)
class Step:
    left: str
    sign: str
    right: str
    scope: Scope = field(repr=False)
    conventions: frozenset[Convention] = frozenset()
    premises: tuple[Statement, ...] = field(default=(), repr=False)  # equations it may follow from
    given: tuple[Statement, ...] = field(default=(), repr=False)  # hypotheses besides the scope's
    mask: str = ""  # δᵢⱼ or 1 − δᵢⱼ, where the step is claimed for i = j or for i ≠ j only
    unknowns: frozenset[str] = frozenset()  # that the premises are solved for, beside the variable

    @property
    def text(self) -> str:
        return f"{self.left} {self.sign} {self.right}"

    @functools.cached_property
    def is_numpy(self) -> bool:
        return is_numpy(self.left) or is_numpy(self.right)

    def parse(self, side: str) -> Parsed:
        key = (side, self.conventions, self.is_numpy)
        if key not in self.scope.parsed:
            self.scope.parsed[key] = parse_in(self.scope, *key)
        return self.scope.parsed[key]

    def statement(self) -> Statement:
        return Statement(self.parse(self.left), self.sign, self.parse(self.right))

    def obstacle(self, side: str) -> MatcalcError | None:
        """Why the side cannot be parsed, if it cannot."""
        try:
            self.parse(side)
        except MatcalcError as error:
            return error
        return None

    def with_definition(self, key: str, definition: Definition) -> Step:
        scope = self.scope.copy()
        scope.define(key, definition)
        return replace(self, scope=scope)

    def without_definitions(self, keys: Iterable[str]) -> Step:
        scope = self.scope.copy()
        for key in keys:
            scope.definitions.pop(key, None)
        return replace(self, scope=scope)

    def without_meanings(self, names: set[str]) -> Step:
        """With these names undefined and of any kind, though what was declared of them stands."""
        scope, stems = self.scope.copy(), {name.partition("_")[0] for name in names}
        for table in (scope.definitions, scope.habits, scope.settled):
            for key in [key for key in table if key.partition("_")[0] in stems]:
                del table[key]
        return replace(self, scope=scope)

    def between(self, left: str, right: str) -> Step:
        return replace(self, left=left, sign="=", right=right)

    def following_from(self, premise: Statement) -> Step:
        return replace(self, premises=(premise,))

    def under(self, *conventions: Convention) -> Step:
        """The same step with each of these conventions switched."""
        return replace(self, conventions=self.conventions.symmetric_difference(conventions))


@dataclass
class Read:
    """A step as formulas."""

    step: Step
    statement: Statement
    relation: Relation
    hypotheses: list[Relation]
    premises: list[Relation]
    reading: Reading
    derivatives: dict[Derivative, Expr]  # that were carried out, for `differences.confirms`


def read_step(step: Step, effort: int = _EFFORT) -> Read:
    """Raises `Misfit` if the shapes cannot fit, and another `MatcalcError` if it is unreadable."""
    statement = step.statement()
    scope = step.scope
    hypotheses = [*_bearing_on(scope, [statement, *step.premises, *step.given]), *step.given]
    try:
        return _read_together(step, statement, hypotheses, effort)
    except MatcalcError:
        if not hypotheses:
            raise
    read = _read_together(step, statement, [], effort)
    read.reading.doubts.append("an earlier hypothesis could not be applied to it")
    return read


def _read_together(
    step: Step, statement: Statement, hypotheses: list[Statement], effort: int
) -> Read:
    mask = [Statement(step.parse(step.mask), "=", step.parse("0"))] if step.mask else []
    every = [statement, *hypotheses, *step.premises, *mask]
    survey = survey_of(step.scope, [side for one in every for side in (one.left, one.right)])

    def plan(attempt: Attempt) -> list[Draft]:
        return statements.read_all(attempt, every)

    reading = _inferred(step, survey, plan, effort)
    derivatives, reading = derivatives_in(*reading.exprs), _carried_out(reading)
    relation, *given = statements.relations(every, reading.exprs)
    if mask:
        factor, (left, sign, right) = given.pop().left, relation
        relation = Relation(build.mul(factor, left), sign, build.mul(factor, right))
    count = len(hypotheses)
    known = [*given[:count], *(Relation(x, ">", build.ZERO) for x, _ in reading.needs)]
    return Read(step, statement, relation, known, given[count:], reading, derivatives)


def _inferred(
    step: Step, survey: Survey, plan: Callable[[Attempt], list[Draft]], effort: int
) -> Reading:
    """With all its integrals and limits worked out, or else with none."""
    if survey.has_analysis and step.scope.may_analyse:
        with contextlib.suppress(MatcalcError):
            scope = replace(step.scope, analysis=Analysis())
            return infer(scope, survey, plan, step.conventions, effort=effort)
    return infer(step.scope, survey, plan, step.conventions, effort=effort)


def _carried_out(reading: Reading) -> Reading:
    if not reading.differentiated:
        return reading
    return replace(
        reading,
        exprs=list(map(carried_out, reading.exprs)),
        definitions={name: carried_out(x) for name, x in reading.definitions.items()},
        differentiated=list(map(carried_out, reading.differentiated)),
    )


def _bearing_on(scope: Scope, start: list[Statement]) -> list[Statement]:
    """The hypotheses that share a symbol with the statements, directly or through one another."""
    if not scope.hypotheses:
        return []
    names = set().union(*(names_in(scope, one.left, one.right) for one in start))
    pending = [(one, names_in(scope, one.left, one.right)) for one in scope.hypotheses]
    found: list[Statement] = []
    while reached := [pair for pair in pending if pair[1] & names]:
        pending = [pair for pair in pending if not pair[1] & names]
        found += [one for one, _ in reached]
        names.update(*(own for _, own in reached))
    return found


def names_in(scope: Scope, *sides: Parsed) -> set[str]:
    """Every name that the formulas rest on, through their definitions too, without scripts."""
    survey = survey_of(scope, sides)
    return ({*survey.names, *survey.bases} | survey.sizes) - {"I"}


def free_names(step: Step, *sides: str) -> set[str]:
    """The undefined symbols and functions that these sides rest on, as far as they can be read."""
    names: set[str] = set()
    for text in sides:
        with contextlib.suppress(MatcalcError):
            side = step.parse(text)
            names |= _free_names(with_axes(step.scope, side.survey), side, set(), {})
    return names - {"I", "e", "pi"} - step.scope.sizes


def _free_names(
    scope: Scope, side: Parsed, expanding: set[str], known: dict[str, set[str]]
) -> set[str]:
    """An indexed xᵢ counts as x, and a function's parameters not at all where it is applied."""
    names: set[str] = set()
    applied = {id(node.parts[0]) for node in side.tree.walk() if node.kind == "call"}
    for node in side.tree.free():
        if node.kind == "opaque":
            names.add(node.value.text)
        if node.kind != "name" or node.value.base == "I":
            continue
        written = node.value
        keys: tuple[str, ...] = (
            written.name,
            statements.key_of(written)[0],
            indexed(written.base, len(written.scripts)),
        )
        is_entry = bool(written.scripts) and set(written.scripts) <= set("ijk")  # pᵢ of p = Ax
        keys += (written.base,) if id(node) in applied or is_entry else ()
        key = next((key for key in keys if key in scope.definitions and key not in expanding), None)
        if key is not None:
            definition = scope.definitions[key]
            if key not in known:
                known[key] = _free_names(scope, definition.body, expanding | {key}, known)
            inside = known[key]
            names |= inside - set(definition.parameters) if id(node) in applied else inside
        elif not (id(node) in applied and written.name == "sigma"):
            is_indexed = not side.survey.indices.union("ij").isdisjoint(written.scripts)
            names.add(written.base if is_indexed else written.name)
    return names


@functools.lru_cache(maxsize=512)
def written_names(text: str) -> tuple[str, ...]:
    """The names in a text, even if it cannot be parsed."""
    try:
        return tuple(parse_in(Scope(), text).survey.names)
    except MatcalcError:
        pass
    try:
        return tuple(token.value for token in tokenize(text) if token.kind == "name")
    except MatcalcError:
        return ()


def same_text(first: str, second: str) -> bool:
    """Whether they differ only in their spaces."""
    return "".join(first.split()) == "".join(second.split())


def is_ill_shaped(step: Step, side: str) -> bool:
    """Whether the side has only declared symbols, and cannot be multiplied out at their sizes."""
    body = step.parse(side)
    if not all(name == "I" or name in step.scope.declarations for name in body.survey.names):
        return False
    error = misfit_in(step, side)
    # X − μ is how everyone takes the mean from each row.
    sums = [node.span for node in body.tree.walk() if node.kind == "sum"]
    return error is not None and error.span not in sums


def is_clear(step: Step, side: str) -> bool:
    """Whether the side can be read, with no opaque term and no unknown function in it."""
    try:
        reading = read_alone(step, step.parse(side))
    except MatcalcError:
        return False
    return not (reading.opaque or reading.undefined)


def misfit_in(step: Step, side: str) -> Misfit | None:
    try:
        read_alone(step, step.parse(side))
    except Misfit as error:
        return error
    except MatcalcError:
        pass
    return None


def read_alone(step: Step, side: Parsed, effort: int = _EFFORT) -> Reading:
    survey = survey_of(step.scope, [side])
    return _carried_out(_inferred(step, survey, lambda attempt: [attempt.read_whole(side)], effort))


def read_naturally(step: Step) -> tuple[Read, Reading | None]:
    """The step and its left side alone. Sides that fit only by a strained reading do not fit.

    Otherwise `Ax = xA` and `diag(x) = x` would pass, with x read as a scalar.
    """
    read = read_step(step)
    try:
        left = read_alone(step, read.statement.left)
    except MatcalcError:
        return read, None
    joint = read.reading
    if any(joint.choices.get(name) == "scalar" for name in MATRIX_LETTERS):
        for premise in step.premises:  # Ax = b must not give x = bA⁻¹ by A being a scalar
            alone = Step(premise.left.text, premise.sign, premise.right.text, step.scope)
            natural = read_step(alone).reading.choices
            if any(
                natural.get(name) == "matrix" != joint.choices.get(name) for name in MATRIX_LETTERS
            ):
                insist(step, read.statement, natural)
    seldom = _SELDOM_SCALARS
    if any(not symbol.is_scalar for symbol in joint.symbols):
        seldom |= MATRIX_LETTERS
    for node in read.statement.right.tree.walk():
        if node.kind == "condition":  # in ywᵀx < 1, the y must be a scalar
            seldom -= set(node.names())
    shrunk = left.survey.is_linear_algebra and any(
        joint.choices.get(name) == "scalar" != kind and name in seldom
        for name, kind in left.choices.items()
    )
    if shrunk or joint.cost >= left.cost + STRAIN:
        right = read_alone(step, read.statement.right)
        if shrunk or joint.cost >= left.cost + right.cost + STRAIN:
            insist(step, read.statement, {**right.choices, **left.choices})
    return read, left


def insist(step: Step, statement: Statement, choices: dict[str, str]) -> None:
    """Raises `Misfit` if the sides do not fit with these kinds."""
    scope = replace(step.scope, habits={**step.scope.habits, **choices})
    survey = survey_of(scope, [statement.left, statement.right])
    try:
        infer(
            scope,
            survey,
            lambda attempt: statements.read_sides(attempt, statement),
            step.conventions,
            ceiling=0,
        )
    except Misfit:
        raise
    except MatcalcError:
        return
