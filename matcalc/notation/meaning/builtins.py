"""The meaning of the built-in functions, bars, norms and inner products."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from matcalc.expr import build
from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.nodes import Expr, Number
from matcalc.expr.operations import OPERATIONS, named
from matcalc.expr.sizes import Shape, Size, possible, product
from matcalc.expr.spectra import SIGMA_MAX
from matcalc.notation.meaning import (
    arithmetic,
    conditions,
    gathering,
    indexing,
    numpy_idioms,
    powers,
    spectra,
    strain,
    symbols,
)
from matcalc.notation.meaning.arithmetic import constant, entrywise, multiply
from matcalc.notation.meaning.attempt import Attempt, reads
from matcalc.notation.meaning.drafts import ONE, Dim, Draft, stated, times
from matcalc.notation.meaning.numpy_idioms import Options
from matcalc.parsing.lexer import is_numpy
from matcalc.parsing.scope import Convention
from matcalc.parsing.syntax import Rows, Syntax, Written


def _log(x: Expr) -> Expr:
    return build.apply("log", x)


def _factorial(x: Expr) -> Expr:
    if isinstance(x, Number) and x.value in range(100):
        return build.number(math.factorial(int(x.value)))
    return build.apply("exp", build.apply("lgamma", build.add(x, build.ones(x.shape))))


def _reciprocal_of(name: str) -> Callable[[Expr], Expr]:
    return lambda x: build.power(build.apply(name, x), build.MINUS_ONE)


_SHORTHANDS: dict[str, Callable[[Expr], Expr]] = {
    "square": lambda x: build.power(x, build.TWO),
    "array": lambda x: x,
    "factorial": _factorial,
    "cot": lambda x: build.div(build.apply("cos", x), build.apply("sin", x)),
    "sec": _reciprocal_of("cos"),
    "csc": _reciprocal_of("sin"),
    "sech": _reciprocal_of("cosh"),
    "log1p": lambda x: _log(build.add(build.ones(x.shape), x)),
    "log2": lambda x: build.div(_log(x), _log(build.TWO)),
    "log10": lambda x: build.div(_log(x), _log(build.number(10))),
}
_OF_SQUARE: dict[str, tuple[str, Callable[[Expr], Expr]]] = {
    "tr": ("a trace", build.trace),
    "det": ("a determinant", build.det),
    "logdet": ("a determinant", lambda x: _log(build.det(x))),
    "logabsdet": ("a determinant", lambda x: _log(build.apply("abs", build.det(x)))),
}
_IDLE_ON_SCALARS = frozenset({*_OF_SQUARE, "diag", "transpose", "vec", "rank"})
_TAKES_OPTIONS = {
    "sum": ("axis", "keepdims"),
    "mean": ("axis", "keepdims"),
    "norm": ("ord", "axis", "keepdims"),
    "logsumexp": ("axis", "keepdims"),
    "var": ("axis", "keepdims"),
    "std": ("axis", "keepdims"),
    "softmax": ("axis",),
}


@reads("function")
def _function(attempt: Attempt, node: Syntax) -> Draft:
    name = node.value
    nodes = [part for part in node.parts if part.kind != "keyword"]
    options = {part.value: part.parts[0] for part in node.parts if part.kind == "keyword"}
    allowed = _TAKES_OPTIONS.get(name, ())
    if options and set(options) - set(allowed):
        raise attempt.refusal(f"{name} does not take {min(set(options) - set(allowed))}=…")
    if name == "einsum":
        return numpy_idioms.einsum(attempt, nodes)
    is_flattening = name == "reshape" and (-1 in map(constant, nodes[1:]) or is_numpy(attempt.text))
    if nodes and (name == "ravel" or is_flattening):
        sizes = nodes[1].parts if nodes[1:] and nodes[1].kind == "matrix" else nodes[1:]
        return numpy_idioms.reshaped(attempt, attempt.read(nodes[0]), list(sizes))
    if name == "len" and 1 <= len(nodes) <= 2:
        return numpy_idioms.length(attempt, attempt.read(nodes[0]), [*nodes, None][1])
    if "axis" in allowed and name != "norm" and len(nodes) == 2:
        options |= _axis_given_by_position(attempt, nodes.pop())
    if name == "positions" and len(nodes) == 1:
        count = stated(_size(attempt, nodes[0]))
        return attempt.draft(count, ONE, build.positions, count)
    if name in ("eye", "ones", "zeros", "commutation", "reshape"):
        return _from_sizes(attempt, name, nodes)
    if name == "norm" and len(nodes) == 2:
        options["ord"] = nodes.pop()
    if name == "matrix_power" and len(nodes) == 2:
        return attempt.read(Syntax("power", "^", tuple(nodes), *node.span))
    if name == "diag" and len(nodes) == 1 and (entries := _typical_entry(attempt, nodes[0])):
        return attempt.draft(entries.rows, entries.rows, build.diagonal_matrix, entries)
    arguments = [attempt.read(part) for part in nodes]
    if name in OPERATIONS and len(arguments) == len(OPERATIONS[name].parameters):
        return _operation(attempt, name, arguments)
    if len(arguments) == 1 and (result := _of_one(attempt, name, arguments[0], options)):
        return result
    if len(arguments) == 2 and (result := _of_two(attempt, name, *arguments)):
        return result
    if name in ("max", "min") and len(arguments) > 2:
        return functools.reduce(lambda a, b: _extreme(attempt, name, a, b), arguments)
    if name == "diag" and len(arguments) > 1:
        return attempt.read(_diagonal_of_list(node))
    raise attempt.refusal(f"{name} cannot take {len(arguments)} arguments")


def _operation(attempt: Attempt, name: str, arguments: list[Draft]) -> Draft:
    row = OPERATIONS[name]
    unknown: dict[str, Dim] = {}

    def dim(side: Size) -> Dim:
        return unknown.setdefault(side.name, Dim()) if side.name else stated(side)

    for wanted, x in zip(row.parameters, arguments, strict=True):
        for side, found in zip(wanted, (x.rows, x.cols), strict=True):
            attempt.equate(dim(side), found, f"{name} needs the shape {wanted}, not {{}}", x)
    return attempt.draft(dim(row.result.rows), dim(row.result.cols), named, name, *arguments)


def _axis_given_by_position(attempt: Attempt, axis: Syntax) -> Options:
    """MATLAB counts its dimensions from 1, and keeps them."""
    if is_numpy(attempt.text):
        return {"axis": axis}
    dimension = constant(axis)
    if dimension not in (1, 2):
        raise attempt.refusal("the dimension must be 1 or 2")
    keeps = Syntax("name", Written("True"), (), *axis.span)
    return {"axis": Syntax("number", int(dimension) - 1, (), *axis.span), "keepdims": keeps}


def _typical_entry(attempt: Attempt, node: Syntax) -> Draft | None:
    """In diag(1/σᵢ), the vector of all the 1/σᵢ."""
    letters = indexing.free_letters(attempt, node)
    if len(letters) != 1:
        return None
    return gathering.gathered(attempt, letters, lambda: attempt.read(node))


def _diagonal_of_list(node: Syntax) -> Syntax:
    column = Syntax("matrix", Rows(1, is_list=False), node.parts, *node.span)
    return Syntax("function", "diag", (column,), *node.span)


def _of_one(attempt: Attempt, name: str, x: Draft, options: Options) -> Draft | None:
    if name in FUNCTIONS or name == "sqrt":
        return powers.applied(attempt, name, x)
    if name in spectra.FUNCTION_NAMES:
        return spectra.of_matrix(attempt, name, x)
    if name in _SHORTHANDS:
        return attempt.like(x, _SHORTHANDS[name], x)
    if name in ("softmax", "logsumexp"):
        strain.require_several_entries(attempt, x, name)
    elif name in _IDLE_ON_SCALARS:
        strain.require_effect(attempt, x, name)
    if x.is_scalar:
        # The trace of xᵀAx is a standard trick; the norm of a scalar is a sign of a misreading.
        attempt.penalize(0.6 if name in ("tr", "inv", "transpose") else 3)
    if name in ("var", "std") and not is_numpy(attempt.text):
        hint = "write np.var or np.std to divide by n, or spell the formula out"
        raise attempt.refusal(
            f"{name} may divide by n or by n − 1, or be that of a random variable", hint
        )
    if name in _OF_SQUARE:
        what, make = _OF_SQUARE[name]
        attempt.require_square(x, what)
        return attempt.scalar(make, x)
    if name == "softmax" and x.is_matrix and attempt.scope.calculus and not options:
        strain.require_natural_argument(attempt, x, name)
        attempt.penalize(2)
        axis = int(not attempt.follows(Convention.SOFTMAX_OF_COLUMNS))
        options = {"axis": Syntax("number", axis, (), 0, 0)}
    if "axis" in options and x.is_matrix:
        return numpy_idioms.along_axis(attempt, name, x, options)
    if name in ("softmax", "logsumexp") and x.is_matrix:
        raise attempt.mismatch(f"{name} needs a vector, not a matrix", hint="in NumPy, give axis=")
    if name == "norm":
        return _norm(attempt, x, options.get("ord"))
    if name == "diag":
        if x.is_matrix:
            attempt.require_square(x, "a diagonal")
            if attempt.scope.calculus and _keeps_matrix(attempt):
                return attempt.like(x, lambda a: build.diagonal_matrix(build.diagonal_of(a)), x)
            return attempt.draft(x.rows, ONE, build.diagonal_of, x)
        column = attempt.transposed(x) if x.is_row else x
        return attempt.draft(column.rows, column.rows, build.diagonal_matrix, column)
    simple: dict[str, Callable[[], Draft]] = {
        "sum": lambda: attempt.scalar(build.total, x),
        "mean": lambda: attempt.scalar(build.mean, x),
        "max": lambda: attempt.scalar(build.largest, x),
        "min": lambda: attempt.scalar(lambda v: build.neg(build.largest(build.neg(v))), x),
        "var": lambda: attempt.scalar(numpy_idioms.variance, x),
        "std": lambda: attempt.scalar(lambda v: build.sqrt(numpy_idioms.variance(v)), x),
        "prod": lambda: attempt.scalar(lambda v: build.det(build.diagonal_matrix(build.vec(v))), x),
        "solve": lambda: arithmetic.inverse(attempt, x),
        "rank": lambda: attempt.scalar(build.rank, x),
        "logsumexp": lambda: attempt.scalar(build.logsumexp, x),
        "softmax": lambda: attempt.like(x, build.softmax, x),
        "inv": lambda: arithmetic.inverse(attempt, x),
        "pinv": lambda: powers.pseudo_inverse(attempt, x),
        "transpose": lambda: attempt.transposed(x),
        "vec": lambda: attempt.draft(x.entries, ONE, build.vec, x),
    }
    return simple[name]() if name in simple else None


def _keeps_matrix(attempt: Attempt) -> bool:
    """In 2G − diag(G), diag(G) is G with its other entries set to 0."""
    return attempt.choose("diag()", {"vector": 0, "matrix": 0.8}) == "matrix"


def _of_two(attempt: Attempt, name: str, left: Draft, right: Draft) -> Draft | None:
    if name in ("max", "min"):
        return _extreme(attempt, name, left, right)
    rules: dict[str, Callable[[], Draft]] = {
        "kron": lambda: arithmetic.kronecker(attempt, left, right),
        "dot": lambda: arithmetic.dot(attempt, left, right),
        "inner": lambda: arithmetic.inner_product(attempt, left, right),
        "outer": lambda: multiply(attempt, [left, attempt.transposed(right)]),
        "solve": lambda: multiply(attempt, [arithmetic.inverse(attempt, left), right]),
        "logaddexp": lambda: _log_of_sum(attempt, left, right),
        "hadamard": lambda: entrywise(attempt, build.mul, [left, right]),
        "atan2": lambda: _angle(attempt, left, right),
        "power": lambda: entrywise(attempt, build.power, [left, right]),
        "log": lambda: entrywise(attempt, lambda x, b: build.div(_log(x), _log(b)), [left, right]),
    }
    return rules[name]() if name in rules else None


def _log_of_sum(attempt: Attempt, left: Draft, right: Draft) -> Draft:
    model = arithmetic.common_shape(attempt, [left, right], "cannot add {} and {}")
    pair = attempt.filled(left, model), attempt.filled(right, model)
    return attempt.like(
        model, lambda a, b: build.add(a, build.apply("softplus", build.sub(b, a))), *pair
    )


def _angle(attempt: Attempt, y: Draft, x: Draft) -> Draft:
    model = arithmetic.common_shape(attempt, [y, x], "entry by entry, {} and {} do not match")
    return attempt.like(model, angle, attempt.filled(y, model), attempt.filled(x, model))


def angle(y: Expr, x: Expr) -> Expr:
    """atan2(y, x) by its half angle, which holds everywhere but on the cut, where it jumps."""
    radius = build.sqrt(build.add(build.power(x, build.TWO), build.power(y, build.TWO)))
    return build.mul(build.TWO, build.apply("atan", build.div(y, build.add(radius, x))))


def _extreme(attempt: Attempt, name: str, left: Draft, right: Draft) -> Draft:
    model = arithmetic.common_shape(attempt, [left, right], "cannot compare {} with {}")
    pair = attempt.filled(left, model), attempt.filled(right, model)
    return attempt.like(model, _larger if name == "max" else _smaller, *pair)


def _larger(left: Expr, right: Expr) -> Expr:
    if build.is_zero(left):
        left, right = right, left
    return build.add(right, build.apply("relu", build.sub(left, right)))


def _smaller(left: Expr, right: Expr) -> Expr:
    return build.sub(left, build.apply("relu", build.sub(left, right)))


def _from_sizes(attempt: Attempt, name: str, nodes: list[Syntax]) -> Draft:
    array = attempt.read(nodes.pop(0)) if name == "reshape" and nodes else None
    if len(nodes) == 1 and nodes[0].kind == "matrix":
        nodes = list(nodes[0].parts)
    if not 1 <= len(nodes) <= 2 or (name == "commutation" and len(nodes) == 1):
        raise attempt.refusal(f"{name} takes the numbers of rows and columns")
    rows, cols = [*(stated(possible(_size(attempt, node))) for node in nodes), ONE][:2]
    if array is not None:
        attempt.equate(array.entries, times(cols, rows), "cannot reshape {} to that", array)
        return attempt.draft(
            rows, cols, lambda x, *to: build.reshape(x, Shape(*to)), array, rows, cols
        )
    if name == "eye":
        return attempt.draft(rows, rows, build.identity, rows)
    if name == "commutation":
        side: Dim = times(rows, cols)
        return attempt.draft(side, side, lambda *of: build.commutation(Shape(*of)), rows, cols)
    ones = attempt.ones(rows, cols)
    return ones if name == "ones" else attempt.like(ones, lambda x: build.zero(x.shape), ones)


def _size(attempt: Attempt, node: Syntax) -> Size:
    node = node.bare
    if node.kind == "name":
        attempt.survey.sizes.add(node.value.name)
        return symbols.size_named(attempt, node.value.name)
    if node.kind == "number" and isinstance(node.value, int):
        return symbols.size_named(attempt, str(node.value))
    parts = [_size(attempt, part) for part in node.parts]
    if node.kind == "sum":
        return functools.reduce(Size.plus, parts)
    if node.kind == "negative":
        return Size(0).minus(*parts)
    if node.kind == "product" or (node.kind == "binary" and node.value in ("*", "np*", "·")):
        return product(parts)
    raise attempt.refusal("a size is made of whole numbers and names by +, − and products")


# Bars and brackets


@reads("bars")
def _bars(attempt: Attempt, node: Syntax) -> Draft:
    if count := conditions.count_of(attempt, node.parts[0]):
        return count
    x = attempt.read(node.parts[0])
    if x.is_scalar:
        return attempt.like(x, build.apply, "abs", x)
    costs = {"det": 0, "abs": 1} if x.is_matrix else {"abs": 0, "norm": 0.7}
    is_norm = not x.is_matrix and attempt.follows(Convention.BARS_ARE_NORMS)
    meaning = "norm" if is_norm else attempt.choose(f"|{id(node) if x.is_matrix else ''}", costs)
    if meaning == "det":
        attempt.require_square(x, "a determinant", hint="for entries' sizes, write abs(X)")
        return attempt.scalar(build.det, x)
    if meaning == "norm":
        attempt.warnings.append("single bars around a vector are read as its norm")
        return attempt.scalar(build.norm, x)
    return attempt.like(x, build.apply, "abs", x)


@reads("norm")
def _norm_bars(attempt: Attempt, node: Syntax) -> Draft:
    x = attempt.read(node.parts[0])
    if x.is_scalar:
        attempt.penalize(3)
    return _norm(attempt, x, node.parts[1] if len(node.parts) > 1 else None, node.parts[0])


def _norm(
    attempt: Attempt, x: Draft, order_node: Syntax | None, operand: Syntax | None = None
) -> Draft:
    if order_node is not None:
        order_node = order_node.bare
        strain.require_effect(attempt, x, "the subscript of a norm")
    # Numerical analysts leave out the 2. A norm that is differentiated is a sum of squares.
    is_open = order_node is None and x.is_matrix and attempt.scope.calculus
    is_open &= not (attempt.survey.variables or attempt.survey.differentiated)
    if is_open and attempt.follows(Convention.BARE_IS_SPECTRAL):
        return spectra.of_matrix(attempt, SIGMA_MAX, x)
    if order_node is None or repr(order_node) in ("fro", "F"):
        return attempt.scalar(build.norm, x)
    if x.is_matrix:
        return spectra.operator_norm(attempt, x, order_node, operand)
    if repr(order_node) in ("nuc", "op"):
        raise attempt.mismatch("this norm is read only for a matrix")
    if order_node.kind == "infinity":
        return attempt.scalar(lambda v: build.largest(build.apply("abs", v)), x)
    if (value := constant(order_node)) is not None and value <= 0:
        raise attempt.refusal("the order of a norm must be positive")
    order = attempt.read(order_node)
    if order.is_scalar:
        return attempt.scalar(build.norm, x, order)
    if not order.is_matrix:
        raise attempt.mismatch("a norm's subscript is a number or a matrix, not {}", order)
    if not x.is_column:
        raise attempt.mismatch("a weighted norm needs a column, not {}", x)
    square = multiply(attempt, [attempt.transposed(x), order, x])
    return attempt.scalar(powers.weighted_norm, square)


@reads("inner")
def _inner(attempt: Attempt, node: Syntax) -> Draft:
    left, right = attempt.read(node.parts[0]), attempt.read(node.parts[1])
    if len(node.parts) > 2 and repr(node.parts[2]) != "fro":
        right = multiply(attempt, [attempt.read(node.parts[2]), right])
    return arithmetic.inner_product(attempt, left, right)
