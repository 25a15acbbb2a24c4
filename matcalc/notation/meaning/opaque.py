"""The meaning of a term that is not understood: a symbol that is named by the term's own text.

A step that holds for every value of the symbol holds for the term. That needs equal texts to have
equal values, so the symbol carries the indices in the term, and never stands under a derivative by
something that the term may depend on. There, the whole derivative is opaque instead.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from matcalc.errors import MatcalcError
from matcalc.expr import build
from matcalc.notation.meaning import indexing, integrals, symbols
from matcalc.notation.meaning.attempt import (
    IN_CLAIM,
    RULES,
    Attempt,
    Costs,
    Mismatch,
    SlightDoubt,
    reads,
)
from matcalc.notation.meaning.drafts import Dim, Draft
from matcalc.notation.printing import show_name
from matcalc.parsing.names import ACCENTS, GREEK
from matcalc.parsing.opaque import term_in
from matcalc.parsing.parser import parse_in
from matcalc.parsing.scope import Declaration, Form, Survey
from matcalc.parsing.syntax import Opaque, Running, Syntax

# The kinds of node whose text is a term by itself, and what to call them.
_DELIMITED = {
    "name": "a symbol whose meaning is not followed",
    "entry": "an entry",
    "function": "a function's value",
    "call": "a function's value",
    "norm": "a norm",
    "spectral": "a function's value",
    "series extreme": "an extreme value",
    "power": "a power",
    "transpose": "a conjugate transpose or a marked symbol",
    "moment": "an expectation",
    "normal density": "a probability",
    "matrix": "a block matrix",
    "cases": "a formula with cases",
    "at": "a value at a point",
    "series": "a sum or product",
    "series product": "a sum or product",
    "derivative": "a derivative of something that is not understood",
    "differential": "a derivative of something that is not understood",
}
_MOMENTS = {"E": "an expectation", "Cov": "a covariance", "∫": "an integral"}
_MOMENTS |= dict.fromkeys(("Var", "var"), "a variance")
_FAR_FETCHED = 2  # the cost of a guess
_DEEPEST_BODY = 6  # of opaque terms in one another, since each is parsed anew with all inside it
VARIES = "a term that is not understood may vary here"
_NUMBERS = frozenset(
    {"a probability", "an indicator", "a norm", "a factorial"}
    | {"an extreme value", "an inner product", "an entry", "an estimate"}
)
# These depend only on what is written in them. A probability has parameters that may go unsaid.
_SELF_CONTAINED = (_NUMBERS - {"a probability"}) | {
    *(
        "an expectation",
        "a variance",
        "a covariance",
        "an increment",
    ),
    *("a power", "a block matrix", "a sum or product", "an integral", "a limit"),
    "an infinite series",
}


def _read_or_wrap(attempt: Attempt, node: Syntax) -> Draft:
    """The node's meaning; or, if that is refused, the opaque term that its text is."""
    mark = attempt.checkpoint()
    try:
        draft = RULES[node.kind](attempt, node)
        if attempt.opaque and _is_derivative(node):
            _require_constant_terms(attempt, node)
    except Mismatch as refusal:
        is_filled_in = attempt.survey.has_dots and bool(
            attempt.bound
        )  # its text is not its meaning
        if not refusal.is_out_of_scope or is_filled_in or _is_refused_derivative(refusal, node):
            raise
        attempt.roll_back(mark)
        consulted = attempt.trail[attempt.since :]
        if any(attempt.offered[key][attempt.chosen[key]] > _FAR_FETCHED for key in consulted):
            raise  # or a slip of shapes could hide in a part that an odd guess puts out of scope
        return _as_symbol(attempt, _term(attempt, node))
    return draft


IN_CLAIM.update(dict.fromkeys(_DELIMITED, _read_or_wrap))


def _is_derivative(node: Syntax) -> bool:
    return node.kind in ("derivative", "differential") or (node.kind == "call" and bool(node.value))


def _is_refused_derivative(refusal: Mismatch, node: Syntax) -> bool:
    """That a ∇ does not name its variable is worth telling."""
    return _is_derivative(node) and refusal.where[1] is node and refusal.message != VARIES


def _term(attempt: Attempt, node: Syntax) -> Opaque:
    def written(part: Syntax) -> str:
        return attempt.text[part.start : part.end]

    text = written(node)
    if node.kind == "norm":  # without a power that stands between the bars and the subscript
        text = f"‖{written(node.parts[0])}‖" + "".join(f"_{written(x)}" for x in node.parts[1:])
    what = _MOMENTS[node.value.name] if node.kind == "moment" else _DELIMITED[node.kind]
    term = term_in(text, attempt.scope.stems, what)
    return (
        term._replace(body=written(node.parts[0]))
        if node.kind in ("series", "power", "transpose", "moment")
        else term
    )


@reads("at")
def _at(attempt: Attempt, node: Syntax) -> Draft:
    body, *values = node.parts
    inside, names = reached(attempt, _names_in(body)), node.value
    if isinstance(names, Running):
        running = [x for x in names if x not in {*attempt.bindings, *attempt.outside}]
        names = running if len(inside - {"e", "pi"}) > 1 else names
        if len(names) != 1:
            raise attempt.refusal("it is not clear which letter runs between these limits")
        if (analysis := attempt.scope.analysis) and _stem(names[0]) in inside:
            return integrals.worked(attempt, analysis.difference, names[0], node)
    if inside.isdisjoint(map(_stem, names)) or any(x in attempt.scope.definitions for x in names):
        raise attempt.refusal(VARIES)
    constants = {*map(_stem, (*names, *attempt.scope.definitions)), "e", "pi"}
    if others := sorted(inside - constants):
        attempt.doubts.append(SlightDoubt(f"{show_name(others[0])} may have a value there too"))
    ends = []
    for at in range(0, len(values), len(names)):
        with attempt.binding(dict(zip(names, map(attempt.read, values[at:]), strict=False)), {}):
            ends.append(attempt.read(body))
    if len(ends) == 1:
        return ends[0]
    attempt.equate_shapes(ends[0], ends[1], "cannot subtract {} and {}")
    return attempt.like(ends[0], build.sub, *ends)


@reads("opaque")
def _opaque(attempt: Attempt, node: Syntax) -> Draft:
    return _as_symbol(attempt, node.value)


def _as_symbol(attempt: Attempt, term: Opaque) -> Draft:
    inside = reached(attempt, term.names)
    for name, value in attempt.bindings.items():
        is_itself = value.make is symbols.make_symbol and value.parts[0] == name
        if _stem(name) in inside and not is_itself:
            raise attempt.refusal(VARIES)
    indices = {*attempt.bound, *attempt.survey.indices, "i", "j"} - attempt.survey.sizes
    letters = [name for name in term.names if name in indices or name in attempt.bound]
    letters += sorted(one for one in attempt.bound if one in inside and one not in letters)
    letters = [one for one in letters if not _is_only_accented(attempt, term, one)]
    if len(letters) > 2:
        raise attempt.refusal(f"{term.what} with more than two indices is not handled")
    # E[xᵢ] and E[xⱼ] are members of one family, which goes by the text that was met first.
    places = {GREEK.get(letter, letter): at for at, letter in enumerate(letters)}
    pattern = (*(places.get(piece, piece) for piece in term.pieces), len(letters))
    name = attempt.opaque_names.setdefault(pattern, term.text)
    attempt.opaque.setdefault(name, term)
    kind = attempt.choose(name, _priors(attempt, term))
    key = f"{name} {len(letters)}" if letters else name
    over = [Dim() for _ in letters]
    if kind == "scalar" and letters:  # scalars with indices are the entries of one array
        holder = Declaration(Form("vector" if len(letters) == 1 else "matrix"))
        return indexing.pick(
            attempt, symbols.symbol(attempt, key, name, declaration=holder), letters
        )
    family = symbols.symbol(attempt, key, name, over=over, declaration=Declaration(Form(kind)))  # type: ignore[arg-type]
    if not letters:
        return family
    positions = [
        indexing.along(attempt, letter, side, family)
        for letter, side in zip(letters, family.parts[4:], strict=True)
    ]
    return attempt.like(family, lambda whole, *at: build.member(whole, at), family, *positions)


def _is_only_accented(attempt: Attempt, term: Opaque, letter: str) -> bool:
    """Under a sum over f, the estimate f̂ is not the index."""
    before = [one for one, piece in pairwise(("", *term.pieces)) if piece == letter]
    is_defined = any(_stem(key) == letter for key in attempt.scope.definitions)
    return bool(before) and not is_defined and all(x.strip("\\ ") in ACCENTS for x in before)


def _stem(name: str) -> str:
    return name.partition("_")[0]


def reached(attempt: Attempt, names: Iterable[str]) -> set[str]:
    """The stems of the names, and of all that they are defined by or said to depend on."""
    scope = attempt.scope
    rests_on: dict[str, list[str]] = {}
    for key, definition in scope.definitions.items():
        rests_on.setdefault(_stem(key), []).extend(definition.letters)
    for owner, node in attempt.survey.differentiated:
        rests_on.setdefault(_stem(owner), []).extend(_names_in(node))
    for owner, others in [
        *scope.depends.items(),
        *((x, (X,)) for x, (X, _) in scope.parts.items()),
    ]:
        rests_on.setdefault(_stem(owner), []).extend(map(_stem, others))
    found, pending = set(), list(names)
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += rests_on.get(name, ())
    return found


def _names_in(node: Syntax) -> list[str]:
    return [_stem(part.value.base) for part in node.walk() if part.kind == "name"]


def _require_constant_terms(attempt: Attempt, node: Syntax) -> None:
    by = node.parts[1:] if node.kind == "derivative" else ()
    variables = {name.lower() for part in by for name in _names_in(part)}  # xᵢ may be a row of X
    own = {part.bare.value.text for part in by if part.bare.kind == "opaque"}
    is_named = bool(by) and all(_names_in(part) or part.bare.kind == "opaque" for part in by)
    for key in attempt.trail[attempt.since :]:
        term = attempt.opaque.get(key)
        if term is None or key in own:
            continue
        inside = reached(attempt, term.names)
        may_vary = variables & {name.lower() for name in inside} or inside & attempt.scope.functions
        if may_vary or own or not is_named or term.what not in _SELF_CONTAINED:
            raise attempt.refusal(VARIES)


def _priors(attempt: Attempt, term: Opaque) -> Costs:
    """A scalar commutes with everything, so it is a cheap guess only where it is a likely one."""
    if term.what in _NUMBERS:
        return {"scalar": 0, "vector": 3, "row": 3.5, "matrix": 3.5}
    known = attempt.survey.opaque_kinds
    if term.text not in known:
        known[term.text] = _likely_kind(attempt, term)
    costs = {"scalar": 1.5, "vector": 1, "row": 2, "matrix": 1.2}
    return {**costs, known[term.text]: 0}


def _likely_kind(attempt: Attempt, term: Opaque) -> str:
    if term.what == "a block matrix":
        return "matrix"
    kind = _kind_of(attempt, term.body) if term.body and term.what != "an optimal point" else None
    if kind is None:
        has_capitals = any(name[0].isupper() for name in term.names)
        is_array = attempt.survey.is_linear_algebra
        return "matrix" if has_capitals and is_array else "vector" if is_array else "scalar"
    return "matrix" if term.what in ("a variance", "a covariance") and kind != "scalar" else kind


def _kind_of(attempt: Attempt, text: str) -> str | None:
    """The kind that the text has by itself, if it can be read."""
    from matcalc.notation.meaning.inference import infer, survey_of

    if attempt.survey.opaque_depth >= _DEEPEST_BODY:
        return None
    scope = replace(attempt.scope, habits={**attempt.scope.habits, **attempt.chosen})
    try:
        parsed = parse_in(scope, text)
        survey: Survey = survey_of(scope, [parsed])
        survey.has_arrays |= attempt.survey.is_linear_algebra
        survey.indices |= attempt.survey.indices
        survey.opaque_kinds = attempt.survey.opaque_kinds
        survey.opaque_depth = attempt.survey.opaque_depth + 1
        x = infer(scope, survey, lambda inner: [inner.read_whole(parsed)], effort=8).exprs[0]
    except MatcalcError:
        return None
    if x.is_scalar or x.is_vector:
        return "scalar" if x.is_scalar else "vector"
    return "row" if build.transpose(x).is_vector else "matrix"
