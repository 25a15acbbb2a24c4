"""The meaning of a name: a symbol of some kind, a constant, a size, or something defined."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import cast

from matcalc import limits
from matcalc.errors import LimitError
from matcalc.expr import build
from matcalc.expr.nodes import Expr, Signature
from matcalc.expr.properties import Property
from matcalc.expr.sizes import Shape, Size, fixed_size
from matcalc.notation.meaning import signals
from matcalc.notation.meaning.attempt import Attempt, Costs, SlightDoubt, reads
from matcalc.notation.meaning.drafts import ONE, Dim, Draft, Position, stated
from matcalc.notation.meaning.strain import SELDOM_COEFFICIENTS
from matcalc.notation.printing import show_name
from matcalc.parsing.calls import SCALAR_FUNCTIONS
from matcalc.parsing.scope import Convention, Declaration, Form, Kind
from matcalc.parsing.scripts import SCALAR_LETTERS, is_word
from matcalc.parsing.syntax import Syntax
from matcalc.parsing.written_sizes import read_size

UNDECLARED = Declaration()

# What it costs to read a symbol as each kind. Shapes overrule these priors.
_SCALAR: Costs = {"scalar": 0, "vector": 1, "matrix": 3}
_COEFFICIENT: Costs = {"vector": 0, "scalar": 0.9, "row": 3.5, "matrix": 4}
_VECTOR: Costs = {"vector": 0, "scalar": 1.1, "row": 3.5, "matrix": 4}
_BOLD_VECTOR: Costs = {"vector": 0, "matrix": 2.5, "scalar": 3, "row": 3.5}
_WORD: Costs = {"vector": 0, "scalar": 1, "matrix": 1.5}
_MATRIX: Costs = {"matrix": 0, "scalar": 2.5, "vector": 3.3}
_QUANTITY: Costs = {**_MATRIX, "scalar": 1.5}  # a power P or a mass M, with no sure sign of arrays
_BOLD_MATRIX: Costs = {"matrix": 0, "vector": 2, "scalar": 4}
_CAPITALS: dict[str, Costs] = {
    "N": {"matrix": 0, "scalar": 1, "vector": 3.3},
    "Y": {"matrix": 0, "vector": 1.5, "scalar": 3},
}
_USUALLY_VECTORS = frozenset(["u", "v", "w", "x", "y", "z", "theta", "beta", "mu"])


def priors(attempt: Attempt, name: str) -> Costs:
    stem, survey = name.partition("_")[0], attempt.survey
    if name in survey.entries and _are_entries_scalars(attempt):
        return _SCALAR
    if name in survey.bold:
        return _BOLD_MATRIX if stem[0].isupper() else _BOLD_VECTOR
    if stem in attempt.scope.numbers:
        return _SCALAR
    if stem[0].isupper():
        may_be_quantity = attempt.scope.calculus and not (survey.has_arrays or "I" in survey.names)
        is_quantity = may_be_quantity and stem not in SELDOM_COEFFICIENTS
        return _CAPITALS.get(stem, _QUANTITY if is_quantity else _MATRIX)
    is_variable = name in attempt.variables
    if stem in SCALAR_LETTERS or name in survey.times or stem in ("eps", "lr", "lam", "reg"):
        return _SCALAR
    has_entries = name in survey.bases and f"{name}_0" not in survey.names
    if not survey.is_linear_algebra and not has_entries:
        wants_vector = is_variable and attempt.prefers_vector_variable
        return {"vector": 0, "scalar": 1.9} if wants_vector else _SCALAR
    if is_word(stem):
        return _WORD
    costs = _VECTOR if stem in _USUALLY_VECTORS else _COEFFICIENT
    return {**costs, "scalar": costs["scalar"] + 0.25} if is_variable else costs


def _are_entries_scalars(attempt: Attempt) -> bool:
    """Capitals in brackets are blocks, unless all are numbers, as in det [A B; B C] = AC − B²."""
    if all(attempt.scope.is_number(x) for x in attempt.survey.entries if x[0].isupper()):
        return True
    return attempt.choose("[entries]", {"blocks": 0, "scalars": 1.5}) == "scalars"


def sides(form: Form, kind: str) -> tuple[Dim, Dim]:
    rows = ONE if kind in ("scalar", "row") else stated(form.rows)
    if kind in ("scalar", "vector"):
        return rows, ONE
    return rows, rows if form.square and form.cols is None else stated(form.cols)


def symbol(
    attempt: Attempt,
    key: str,
    name: str,
    kind: Kind | None = None,
    over: Sequence[Dim] = (),
    declaration: Declaration | None = None,
) -> Draft:
    """The symbol filed under `key`, made at its first use."""
    declaration = declaration or attempt.scope.declarations.get(key, UNDECLARED)
    chosen: str | None = declaration.form.kind or kind
    if not chosen:  # the costs count only the first time, but entries bring a choice of their own
        is_known = key in attempt.chosen and name not in attempt.survey.entries
        chosen = attempt.choose(key, _SCALAR if is_known else priors(attempt, name))
    if key not in attempt.symbols:
        rows, cols = sides(declaration.form, chosen)
        known = declaration.properties
        if declaration.may_be_turned and attempt.follows(Convention.SAMPLES_ARE_COLUMNS):
            known = known - {Property.ONE_HOT} | {Property.ONE_HOT_COLUMNS}
        parts = (name, known, rows, cols, *over)
        attempt.symbols[key] = attempt.draft(rows, cols, make_symbol, *parts)
    return attempt.symbols[key]


def make_symbol(
    name: str, properties: frozenset[Property], rows: Size, cols: Size, *over: Size
) -> Expr:
    return build.symbol(name, Shape(rows, cols), properties, over)


def size_named(attempt: Attempt, text: str) -> Size:
    """The size that a subscript or limit such as `n`, `3` or `mn` stands for."""
    if text.isdecimal():
        return fixed_size(text)
    sizes = attempt.scope.sizes
    if text not in sizes and text.isalpha() and set(text) <= sizes:
        return Size(1, tuple(sorted(text)))
    is_compound = "+" in text or "-" in text or text[0].isdigit()
    named = read_size(text) if is_compound else Size(1, (text,))
    attempt.survey.sizes.update(named.names if is_compound else ())
    return named


def is_size(attempt: Attempt, name: str) -> bool:
    is_named = name in attempt.scope.sizes or name in attempt.survey.sizes
    if not is_named or name in attempt.variables or name in attempt.survey.bold:
        return False
    return attempt.scope.declarations.get(name, UNDECLARED).form.kind in (None, "scalar")


def is_present(attempt: Attempt, name: str) -> bool:
    """Whether the name stands for something on its own, with no script."""
    is_written = name in attempt.survey.names or name in attempt.survey.parameters
    return (
        is_written
        or name in attempt.variables
        or name in attempt.bindings
        or attempt.scope.knows(name)
    )


def is_array(attempt: Attempt, name: str) -> bool:
    """Whether it is known to be a vector or a matrix."""
    scope = attempt.scope
    kind = scope.declarations.get(name, UNDECLARED).form.kind or scope.settled.get(name)
    return kind not in (None, "scalar")


def named(attempt: Attempt, name: str) -> Draft:
    scope, survey = attempt.scope, attempt.survey
    if name in attempt.bindings:
        return attempt.bindings[name]
    if name in scope.definitions:
        return defined(attempt, name)
    if name in attempt.bound:
        raise attempt.refusal(f"the index {name} is used as a number")
    before = signals.undotted(name) if "dot" in name else ""
    if before and signals.follows_from_others(scope, attempt.survey, before):
        return attempt.read(Syntax("rate", None, (node_of(before),), 0, 0))
    may_depend = scope.functions or scope.depends or survey.differentiated or survey.signals
    if may_depend and (arguments := _implied_arguments(attempt, name)):
        return dependent(attempt, name, arguments)
    if name not in scope.declarations and name not in attempt.variables:
        if name == "pi":
            return attempt.scalar(lambda: build.PI)
        if name == "I" and name not in scope.numbers:
            side = Dim()
            attempt.constants.append((side, False))
            return attempt.draft(side, side, build.identity, side)
        if name == "e" and (scope.analysis or _is_arithmetic(attempt)):
            return attempt.scalar(build.apply, "exp", build.ONE)
        if name == "e" and not attempt.survey.is_linear_algebra:
            attempt.doubts.append("e may be Euler's number")
        if name == "d" and attempt.survey.differentials:
            attempt.doubts.append("this d may be the sign of a differential")
        if name == "K" and re.search("⊗|otimes|kron|vec", attempt.text):
            attempt.doubts.append("K may be the commutation matrix, which is written K_{m,n}")
    if is_size(attempt, name):
        return _size_as_number(attempt, name)
    state = before and (signals.undotted(before) or before)
    if state and not scope.knows(name) and state not in scope.definitions:  # ẋ is of x's kind
        form = scope.declarations.get(state, UNDECLARED).form
        kind = form.kind or cast("Kind", attempt.choose(state, priors(attempt, name)))
        return symbol(attempt, name, name, kind, declaration=Declaration(form))
    return symbol(attempt, name, name)


def _is_arithmetic(attempt: Attempt) -> bool:
    return attempt.scope.calculus and attempt.survey.names.keys() <= {"e", "pi"}


def node_of(name: str) -> Syntax:
    return Syntax("name", signals.written_as(name), (), 0, 0)


def _size_as_number(attempt: Attempt, name: str) -> Draft:
    """A symbol may share its letter with a size, as D does in X: N×D."""
    if attempt.choose(f"#{name}", {"size": 0, "symbol": 1.5}) == "symbol":
        return symbol(attempt, name, name)
    attempt.counted.add(name)
    return attempt.scalar(build.size_value, Size(1, (name,)))


def defined(
    attempt: Attempt,
    key: str,
    values: Mapping[str, Draft] | None = None,
    indices: Mapping[str, Position] | None = None,
) -> Draft:
    """A definition's body, with its parameters and indices bound if they are given."""
    if values or indices:
        with attempt.binding(values or {}, indices or {}):
            return defined(attempt, key)
    if key in attempt.expanded:
        draft, consulted = attempt.expanded[key]
        attempt.trail += consulted
        return draft
    if attempt.expanding.count(key) > bool(attempt.scope.definitions[key].parameters):
        message = f"{show_name(key.partition('_·')[0])} is defined in terms of itself"
        raise attempt.refusal(message, is_final=True)
    if len(attempt.drafts) > limits.FORMULA_LENGTH:
        raise LimitError("the definitions expand to a formula that is too large")
    start = len(attempt.trail)
    attempt.expanding.append(key)
    draft = attempt.read_whole(attempt.scope.definitions[key].body)
    attempt.expanding.pop()
    if not draft.is_scalar and key in ("f", "J", "L", "E", "ell"):
        attempt.penalize(1.5)  # objectives go by these letters
    if attempt.scope.definitions[key].body.survey.warnings:
        attempt.doubts.append(f"the definition of {show_name(key)} can be read in two ways")
    form = attempt.scope.declarations.get(key, UNDECLARED).form
    # In a text, a matrix of numbers is an example of the n×n matrix that was spoken of before.
    is_example = attempt.scope.calculus and not attempt.scope.definitions[key].body.survey.names
    if form.kind is not None and not (is_example and form.rows and form.rows.names):
        declared = Draft(*sides(form, form.kind), build.zero, (), None)
        message = f"{show_name(key)} is declared as {{}}, but defined as {{}}"
        attempt.equate_shapes(declared, draft, message)
    attempt.expanded[key] = draft, list(dict.fromkeys(attempt.trail[start:]))
    attempt.used_definitions.setdefault(key, draft)
    return draft


# Functions


def _implied_arguments(attempt: Attempt, name: str) -> list[Draft]:
    """F alone stands for F(z), if F is declared a function, or if ∂F/∂z is written."""
    scope, survey = attempt.scope, attempt.survey
    is_function = name in scope.functions
    if name in survey.signals and name not in scope.depends:
        return [named(attempt, signals.TIME)]
    if not (is_function or survey.differentiated or scope.depends):
        return []
    if f"∂{name}" in attempt.expanding:
        return []
    by = [variable_name(node) for owner, node in survey.differentiated if owner == name]
    by = [variable for variable in by if variable != name]
    inner = [owner for owner, _ in survey.differentiated if owner in by]
    variables: Sequence[str | None]
    if name in scope.depends:
        variables = scope.depends[name]
        made_of = (scope.definitions[x].body.survey for x in variables if x in scope.definitions)
        if not by and any(name in one.names for one in made_of):
            return []  # after a change of variables, each is a function of the other
    elif by:
        variables = [(inner or by)[0] or scope.variable]
    elif is_function:
        others = [variable_name(node) for _, node in survey.differentiated]
        variables = [next(filter(None, [*others, *attempt.variables, scope.variable]), None)]
    else:
        return []
    if not all(variables):
        raise attempt.refusal(f"it is not said what {show_name(name)} is a function of")
    attempt.expanding.append(f"∂{name}")
    arguments = [x for variable in variables for x in _as_arguments(attempt, variable or "")]
    attempt.expanding.pop()
    return arguments


def _as_arguments(attempt: Attempt, variable: str) -> list[Draft]:
    """Where only θⱼ is written, and never θ, a function of θ is a function of θⱼ."""
    survey = attempt.survey
    parts = dict.fromkeys(one for one in survey.variables if one.base == variable and one.scripts)
    if not parts or is_present(attempt, variable):
        return [named(attempt, variable)]
    return [attempt.read(Syntax("name", written, (), 0, 0)) for written in parts]


def variable_name(node: Syntax) -> str:
    node = node.parts[0].bare if node.kind == "transpose" else node
    if node.kind != "name":
        return ""
    is_entry = bool(node.value.scripts) and node.value.scripts[-1] in ("i", "j", "k")
    return cast("str", node.value.base if is_entry else node.value.name)


def dependent(attempt: Attempt, name: str, arguments: list[Draft]) -> Draft:
    """A symbol that varies with others keeps its kind: K stays a matrix, and stays symmetric."""
    is_matrix_letter = name[0].isupper() and name[0] not in "EFJL"
    is_matrix_letter &= not attempt.scope.is_number(name)
    costs = _MATRIX if is_matrix_letter and all(x.is_scalar for x in arguments) else None
    stated = attempt.scope.declarations.get(name, UNDECLARED).properties
    if name in attempt.survey.signals and name.partition("_")[0] not in (*SCALAR_FUNCTIONS, "F"):
        costs = priors(attempt, name)
        if stated - {Property.SYMMETRIC}:
            attempt.doubts.append(f"what is said of {show_name(name)} was not used")
    value = unspecified(attempt, name, arguments, costs)
    if Property.SYMMETRIC not in stated or not value.is_matrix:
        return value
    return attempt.like(value, build.add, value, attempt.transposed(value))


def unspecified(
    attempt: Attempt, name: str, arguments: list[Draft], priors: Costs | None = None
) -> Draft:
    """A function of which only the shapes are known, applied to its arguments."""
    declarations = attempt.scope.declarations
    declaration = declarations.get(name) or declarations.get(f"{name}()", UNDECLARED)
    if declaration.parameters is None:
        if not attempt.scope.calculus:
            hint = f"declare it with `{name}: R^n -> R` or define it with `{name}(x) = …`"
            if len(name) == 2:
                hint += f"; for a product, write {name[0]} {name[1]} (…)"
            raise attempt.refusal(f"unknown function {show_name(name)}", hint + _nearest(name))
        _question_own_meaning(attempt, name, arguments)
        if name not in attempt.scope.depends:
            attempt.undefined.append(name)
    is_scalar_name = name.partition("_")[0] in SCALAR_FUNCTIONS
    is_plain = attempt.scope.calculus and not attempt.survey.is_linear_algebra
    is_plain &= name.partition("_")[0] not in SELDOM_COEFFICIENTS or len(arguments) > 1
    is_scalar_valued = is_scalar_name or is_word(name) or is_plain or attempt.scope.is_number(name)
    costs = _SCALAR if is_scalar_valued else {"vector": 0, "scalar": 0.9, "matrix": 1}
    if (
        not is_scalar_valued
        and name[0].isupper()
        and attempt.survey.has_arrays
        and not arguments[1:]
    ):
        costs = {"matrix": 0, "vector": 0.3, "scalar": 0.9}
    if not is_scalar_name and all(x.is_matrix for x in arguments):
        costs = {"matrix": 0, "vector": 1, "scalar": 1.5}  # as a scalar, it would commute with all
    kind = declaration.form.kind or attempt.choose(f"{name}()", priors or costs)
    if name not in attempt.functions:
        forms = declaration.parameters
        shapes = [sides(form, form.kind or "vector") for form in forms or ()]
        shapes = shapes or [(x.rows, x.cols) for x in arguments]
        rows, cols = sides(declaration.form, kind)
        dims = [dim for pair in ((rows, cols), *shapes) for dim in pair]
        attempt.functions[name] = attempt.draft(rows, cols, _make_signature, name, *dims)
    signature = attempt.functions[name]
    dims = list(signature.parts[3:])
    if len(dims) != 2 * len(arguments):
        raise attempt.refusal(f"{show_name(name)} takes {len(dims) // 2} arguments")
    if signature.is_scalar and dims == [ONE, ONE]:
        return attempt.like(arguments[0], _make_call, signature, *arguments)
    for rows, cols, x in zip(dims[::2], dims[1::2], arguments, strict=True):
        wanted = Draft(rows, cols, build.zero, (), None)
        attempt.equate_shapes(wanted, x, f"{show_name(name)} takes {{}}, but is given {{}}")
    return attempt.like(signature, _make_call, signature, *arguments)


def _question_own_meaning(attempt: Attempt, name: str, arguments: list[Draft]) -> None:
    """Unlike f(x), neither ρ(A) nor Φ(z) stands for an arbitrary function."""
    stem, survey = name.partition("_")[0], attempt.survey
    if survey.differentiated or survey.variables or stem.lower() in "fgh":
        return
    is_operation = stem.islower() and (is_word(stem) or stem in SCALAR_LETTERS)
    if is_operation and all(x.is_matrix for x in arguments):
        raise attempt.refusal(f"{show_name(name)} of a matrix is not read")
    attempt.doubts.append(
        SlightDoubt(f"{show_name(name)} may be a function with a meaning of its own")
    )


def _nearest(name: str) -> str:
    import difflib

    from matcalc.parsing.vocabulary import FUNCTION_WORDS

    close = difflib.get_close_matches(name, FUNCTION_WORDS, n=1, cutoff=0.7)
    return f"; or did you mean {close[0]}?" if close else ""


def _make_signature(name: str, *sizes: Size) -> Signature:
    result, *parameters = map(Shape, sizes[::2], sizes[1::2])
    return Signature(name, tuple(parameters), result)


def _make_call(signature: Signature, *arguments: Expr) -> Expr:
    return build.call(signature, arguments)


def spelled(attempt: Attempt, node: Syntax) -> str:
    """The name of a `name` node, told apart from its bold twin if that convention is in force."""
    name: str = node.value.name
    survey = attempt.survey
    is_twin = name in survey.bold and name in survey.plain and not node.value.bold
    return f"{name}_plain" if is_twin and attempt.follows(Convention.BOLD_IS_APART) else name


@reads("ones")
def _ones(attempt: Attempt, node: Syntax) -> Draft:
    dims = [stated(size_named(attempt, text)) for text in node.value[:2]] or [Dim()]
    attempt.constants.append((dims[0], True))
    return attempt.ones(dims[0], dims[1] if len(dims) > 1 else ONE)
