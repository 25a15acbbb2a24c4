"""Choosing the reading: the well-typed one of lowest cost, by a best-first search over choices."""

from __future__ import annotations

import heapq
import importlib
import itertools
import operator
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from matcalc import limits
from matcalc.budget import EFFORT, READING
from matcalc.errors import LimitError, MatcalcError
from matcalc.expr.conditions import Condition
from matcalc.expr.nodes import Expr, Signature, Symbol
from matcalc.notation.meaning import axes, blocks, families, means, places, signals, slices
from matcalc.notation.meaning.attempt import Attempt, Costs, Misfit, Mismatch
from matcalc.notation.meaning.drafts import Draft
from matcalc.notation.printing import show_name
from matcalc.parsing.scope import Convention, Parsed, Scope, Survey, indexed

if TYPE_CHECKING:
    from matcalc.calculus.integrals import Analysis
    from matcalc.notation.meaning.measures import Chance

# These register the rules that `Attempt.read` follows.
_RULES = (
    "arithmetic blocks builtins densities derivatives indexing labels moments opaque powers sums"
    " spectra"
)
for _module in _RULES.split():
    importlib.import_module(f"matcalc.notation.meaning.{_module}")

_VALUE = operator.attrgetter("value")
_CAREFUL_ATTEMPTS = 25  # after these, follow whichever attempt got furthest
_NODES_PER_READING = 600  # on average; so a long formula gets fewer readings


@dataclass
class Reading:
    exprs: list[Expr]
    symbols: list[Symbol]
    functions: list[Signature]
    definitions: dict[str, Expr]
    inferred_sizes: list[str]
    choices: dict[str, str]
    offered: dict[str, Costs]  # what each option of each choice would have cost
    cost: float
    rival: dict[str, str]  # the choices in which an equally cheap reading differs
    warnings: list[str]
    undefined: list[str]  # functions of which nothing is said
    opaque: dict[str, str]  # the symbols that stand for terms not understood, and what those are
    doubts: list[str]  # reasons why this may not be what the writer meant
    mattered: set[Convention]
    differentiated: list[Expr]
    survey: Survey
    chance: Chance | None
    analysis: Analysis | None  # if its integrals and limits were worked out

    @property
    def needs(self) -> list[Condition]:
        """The signs that were taken for granted in that."""
        needs = dict.fromkeys(self.analysis.needs if self.analysis else ())
        return [one for one in needs if not one.is_known]


def survey_of(scope: Scope, parsed: Iterable[Parsed]) -> Survey:
    """The surveys of the formulas, and of the definitions that they lead to."""
    surveys = [one.survey for one in parsed]
    whole = _with_definitions(scope, surveys)
    if (refiled := families.with_families(scope, whole)) is not scope:
        whole = _with_definitions(refiled, surveys)
    if whole.has_moments and (stated := _stated_moments(scope, whole)):
        whole = _with_definitions(refiled, [*stated, *surveys])
    if scope.definitions:
        families.note_later_terms(scope, whole)
    families.note_indices_of(whole.variables, scope, whole)
    return whole


def _stated_moments(scope: Scope, survey: Survey) -> list[Survey]:
    """The μ and Σ of x ∼ N(μ, Σ) are part of any formula that has a moment of x."""
    laws = (one.law for one in scope.declarations.values() if one.law and one.law.subject)
    present = {*survey.names, *survey.bases}
    return [
        value.survey
        for law in laws
        if law.subject and (law.subject.name in present or law.subject.base in present)
        for value in law.values
    ]


def _with_definitions(scope: Scope, surveys: list[Survey]) -> Survey:
    whole = Survey()
    pending = list(surveys)
    reached: set[str] = set()
    while pending:
        survey = pending.pop()
        whole.include(survey)
        if not (scope.definitions or scope.declarations or scope.habits):
            continue
        keys = [indexed(base, count) for base in sorted(survey.bases) for count in (0, 1, 2)]
        if scope.definitions:  # p may stand for all the pᵢ
            families_of = (indexed(name, count) for name in survey.names for count in (1, 2))
            keys += filter(scope.definitions.__contains__, families_of)
        if signals.has_rates(whole):
            keys += (f(name) for name in survey.names for f in (signals.dotted, signals.undotted))
        if scope.definitions:
            keys += [key for key, _ in families.later_terms(scope, survey)]
        for key in (*survey.names, *keys):
            declaration = scope.declarations.get(key)
            kind = (declaration and declaration.form.kind) or scope.habits.get(key, "scalar")
            whole.has_arrays |= kind in ("vector", "vectors", "matrix", "row")
            if key in scope.definitions and key not in reached:
                reached.add(key)
                definition = scope.definitions[key]
                whole.parameters.update(definition.parameters)
                pending.append(definition.body.survey)
    return whole


def infer(
    scope: Scope,
    survey: Survey,
    plan: Callable[[Attempt], list[Draft]],
    conventions: Collection[Convention] = (),
    variables: Sequence[str] = (),
    ceiling: float = 1000,
    effort: int = 600,
) -> Reading:
    """`plan` reads the formulas and says how they must fit. Dearer choices than `ceiling` fail."""
    scope = axes.with_axes(families.with_families(scope, survey), survey)
    scope = means.with_means(scope, survey) if scope.calculus else scope
    scope = blocks.with_parts(scope, survey) if survey.blocks or scope.blocks else scope
    try:
        attempt, drafts, cost, rival = _search(
            scope, survey, plan, conventions, variables, ceiling, effort
        )
    except RecursionError:
        raise LimitError(f"formulas are limited to {limits.NESTING} levels of nesting") from None
    inferred = _name_sizes(attempt)
    attempt.finish()
    reading = Reading(
        exprs=list(map(_VALUE, drafts)),
        symbols=list(map(_VALUE, attempt.symbols.values())),
        functions=list(map(_VALUE, attempt.functions.values())),
        definitions={name: draft.value for name, draft in attempt.used_definitions.items()},
        inferred_sizes=inferred,
        choices=attempt.chosen,
        offered=attempt.offered,
        cost=cost,
        rival=rival,
        warnings=list(dict.fromkeys(attempt.warnings)),
        undefined=attempt.undefined,
        opaque={name: term.what for name, term in attempt.opaque.items()},
        doubts=list(dict.fromkeys(attempt.doubts)),
        mattered=attempt.mattered | survey.mattered,
        differentiated=list(map(_VALUE, attempt.differentiated)),
        survey=survey,
        chance=attempt.chance,
        analysis=scope.analysis,
    )
    if attempt.chance is None:  # which goes on using it
        attempt.discard()
    return reading


def _name_sizes(attempt: Attempt) -> list[str]:
    if not (free := attempt.free_sizes()):
        return []
    scope, survey = attempt.scope, attempt.survey
    taken = {*survey.names, *survey.bases, *survey.indices, *attempt.free}
    taken.update(scope.sizes, survey.sizes, scope.stems)
    return attempt.name_sizes(free, taken | slices.size_names(attempt) if attempt.cuts else taken)


def _search(
    scope: Scope,
    survey: Survey,
    plan: Callable[[Attempt], list[Draft]],
    conventions: Collection[Convention],
    variables: Sequence[str],
    ceiling: float,
    effort: int,
    is_last_resort: bool = False,
) -> tuple[Attempt, list[Draft], float, dict[str, str]]:
    order = itertools.count()
    # Each entry: priority, order of arrival, cost of the choices, the parent's progress, choices.
    queue: list[tuple[tuple[float, ...], int, float, float, dict[str, str]]] = [((), 0, 0, 0, {})]
    seen: set[frozenset[tuple[str, str]]] = set()
    best: tuple[Attempt, list[Draft], float] | None = None
    failure: tuple[Attempt, Mismatch] | None = None
    rival: dict[str, str] = {}
    visited, has_unhandled = 0, False
    for count in range(effort):
        while queue and best and queue[0][2] > best[2] + 1e-9:
            heapq.heappop(queue)
        if not queue or visited > effort * _NODES_PER_READING:
            break
        _, _, cost, _, choices = heapq.heappop(queue)
        attempt = Attempt(scope, survey, choices, conventions, variables)
        attempt.is_last_resort = is_last_resort
        try:
            drafts = plan(attempt)
            if attempt.reaches or attempt.cuts:
                places.settle(attempt)
                slices.settle(attempt)
            attempt.settle()
        except Mismatch as mismatch:
            mismatch.__traceback__ = mismatch.__context__ = None  # they would hold every frame
            has_unhandled |= bool(mismatch.blamed) and not mismatch.drafts
            suspects, progress = mismatch.blamed, float(len(attempt.trail))
            is_natural = cost <= 1.6 and failure and len(attempt.doubts) <= len(failure[0].doubts)
            is_further = failure and (
                failure[1].is_strain
                or progress > len(failure[0].trail)
                or (progress == len(failure[0].trail) and not mismatch.drafts)
            )
            if failure is None or (is_natural and is_further and not mismatch.is_strain):
                failure = attempt, mismatch
        else:
            total = cost + attempt.penalty
            if best is None or total < best[2] - 1e-9:
                best, rival = (attempt, drafts, total), {}
            elif total < best[2] + 1e-9:
                rival = {k: v for k, v in attempt.chosen.items() if best[0].chosen.get(k, v) != v}
            suspects, progress = attempt.suspects, 1e9 - total
        visited += len(attempt.drafts) + len(suspects) * len(choices)
        EFFORT.spend(READING * len(attempt.drafts))
        is_careful = count < _CAREFUL_ATTEMPTS
        if count == _CAREFUL_ATTEMPTS:
            queue = sorted(((-entry[3], entry[2]), *entry[1:]) for entry in queue)
        for key in dict.fromkeys(reversed(suspects)):
            if key in choices:
                continue
            costs = attempt.offered[key]
            for option, price in costs.items():
                dearer = cost + price - costs[attempt.chosen[key]]
                changed = {**choices, key: option}
                if option == attempt.chosen[key] or dearer > (best[2] if best else ceiling) + 1e-9:
                    continue
                if (identity := frozenset(changed.items())) not in seen:
                    seen.add(identity)
                    priority = (dearer,) if is_careful else (-progress, dearer)
                    heapq.heappush(queue, (priority, next(order), dearer, progress, changed))
        if attempt is not (best and best[0]) and attempt is not (failure and failure[0]):
            attempt.discard()
    if best is None and has_unhandled and scope.calculus and not is_last_resort:
        return _search(scope, survey, plan, conventions, variables, ceiling, effort, True)
    if best is None:
        assert failure is not None
        try:
            raise _error(*failure)
        finally:
            failure[0].discard()
    return (*best, rival)


def _error(attempt: Attempt, mismatch: Mismatch) -> MatcalcError:
    attempt.drafts += mismatch.drafts
    _name_sizes(attempt)
    shapes = ["a scalar" if x.is_scalar else str(x.shape) for x in mismatch.drafts]
    text, span = (mismatch.where[0], mismatch.where[1].span) if mismatch.where else ("", None)
    message = mismatch.message
    for shape in shapes:
        message = message.replace("{}", shape, 1)
    if not shapes:
        return MatcalcError(message, hint=mismatch.hint, text=text, span=span)
    guessed = [key for key in dict.fromkeys(mismatch.blamed) if key in attempt.symbols]
    read_as = ", ".join(
        f"{show_name(key.partition('_·')[0])}: {attempt.symbols[key].shape}" for key in guessed[:6]
    )
    hint = mismatch.hint or (read_as and f"read with {read_as}; `let` can declare them otherwise")
    error = Misfit(message, hint=hint, text=text, span=span)
    error.doubts = (*attempt.doubts, *mismatch.doubts)
    error.undefined = tuple(attempt.undefined)
    error.opaque = {name: term.what for name, term in attempt.opaque.items()}
    error.mattered = frozenset(attempt.mattered | attempt.survey.mattered)
    return error
