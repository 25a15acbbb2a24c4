"""The meaning of +, products and quotients, given their operands' shapes."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from matcalc.expr import build
from matcalc.expr.nodes import Rational
from matcalc.expr.operations import named
from matcalc.expr.sizes import Size
from matcalc.notation.meaning import strain
from matcalc.notation.meaning.attempt import Attempt, GraveDoubt, Mismatch, SlightDoubt, reads
from matcalc.notation.meaning.drafts import ONE, Draft, stated, times, unify
from matcalc.parsing.scope import Convention
from matcalc.parsing.syntax import Syntax, is_weighted_sum

COLUMN_OR_ROW = {"column": 0, "row": 0.2}  # what it costs to read the list [a, b] as each
_CANNOT_MULTIPLY = "cannot multiply {} by {}"

_MAY_BE_ARGUMENT = "a lone symbol in brackets may be the argument of a function"
_DENSITY_LETTERS = frozenset("pqP")


def constant(node: Syntax) -> Rational | None:
    """The value of a plain number, such as −1 or 3/2."""
    node = node.bare
    if node.kind == "number":
        value: Rational = node.value
        return value
    is_quotient = node.kind == "fraction" or (node.kind == "binary" and node.value in ("/", "np/"))
    if not (is_quotient or node.kind == "negative"):
        return None
    values = [constant(part) for part in node.parts]
    first, last = values[0], values[-1]
    if first is None or last is None:
        return None
    return -first if not is_quotient else Fraction(first, last) if last else None


@reads("number")
def _number(attempt: Attempt, node: Syntax) -> Draft:
    return attempt.scalar(build.number, node.value)


@reads("group")
def _group(attempt: Attempt, node: Syntax) -> Draft:
    return attempt.read(node.parts[0])


@reads("infinity", "all", "keyword", "text")
def _misplaced(attempt: Attempt, node: Syntax) -> Draft:
    raise attempt.refusal("this has no value here")


@reads("negative")
def _negative(attempt: Attempt, node: Syntax) -> Draft:
    x = attempt.read(node.parts[0])
    return attempt.like(x, build.neg, x)


# Entry by entry


def _is_ones(node: Syntax) -> bool:
    return node.kind == "ones" or (node.kind == "negative" and node.parts[0].kind == "ones")


def _operands(attempt: Attempt, nodes: tuple[Syntax, ...]) -> list[Draft]:
    """Beside a matrix or a row, 𝟏 takes its shape."""
    drafts = list(map(attempt.read, nodes))
    for at, node in enumerate(nodes):
        if _is_ones(node) and any(draft.cols is not ONE for draft in drafts):
            drafts[at] = attempt.scalar(build.number, 1 if node.kind == "ones" else -1)
    return drafts


def broadcast(attempt: Attempt, drafts: list[Draft]) -> list[Draft]:
    """NumPy's rule: a 1-D vector runs along the rows of a matrix, and sides of 1 are repeated."""
    arrays = [x for x in drafts if not x.is_scalar]
    if not any(x.cols is not ONE or x.is_2d for x in arrays):
        return drafts
    drafts = [attempt.transposed(x) if x.is_column and not x.is_2d else x for x in drafts]
    rows = next((x.rows for x in drafts if x.rows is not ONE), ONE)
    cols = next((x.cols for x in drafts if x.cols is not ONE), ONE)
    for at, x in enumerate(drafts):
        if x.is_row and rows is not ONE:
            drafts[at] = attempt.draft(rows, x.cols, build.matmul, attempt.ones(rows, ONE), x)
        elif x.is_column and cols is not ONE:
            drafts[at] = attempt.draft(x.rows, cols, build.matmul, x, attempt.ones(ONE, cols))
        if drafts[at] is not x and not x.is_2d:
            attempt.penalize(1)
    return drafts


def common_shape(attempt: Attempt, drafts: list[Draft], message: str) -> Draft:
    """The first array among them, whose shape the other arrays must have."""
    model = drafts[0]
    for x in drafts[1:]:
        if model.is_scalar:
            model = x
        elif not x.is_scalar:
            is_turned = (x.is_row and model.is_column) or (x.is_column and model.is_row)
            hint = "one is a row and the other a column: transpose one" if is_turned else ""
            attempt.equate_shapes(model, x, message, hint)
    return model


@reads("sum")
def _sum(attempt: Attempt, node: Syntax) -> Draft:
    terms = _operands(attempt, node.parts)
    if node.value:
        terms = broadcast(attempt, terms)
    elif attempt.scope.calculus:
        terms = _with_repeated_bias(attempt, node, terms)
    model = common_shape(attempt, terms, "cannot add {} and {}")
    if not model.is_scalar:
        strain.require_natural_sum(attempt, node.parts, model)
        terms = [
            _spread(attempt, term, part, model) if term.is_scalar else term
            for term, part in zip(terms, node.parts, strict=True)
        ]
    return attempt.like(model, build.add, *terms)


def _with_repeated_bias(attempt: Attempt, node: Syntax, terms: list[Draft]) -> list[Draft]:
    """Notes on networks write WX + b for WX + b𝟏ᵀ."""
    last, bias, model = node.parts[-1], terms[-1], terms[0]
    if not (model.is_matrix and bias.is_column and last.kind == "name" and last.value.base == "b"):
        return terms
    attempt.penalize(3)
    attempt.doubts.append(SlightDoubt("a vector is added to a matrix"))
    ones = attempt.ones(ONE, model.cols)
    return [*terms[:-1], attempt.draft(bias.rows, model.cols, build.matmul, bias, ones)]


def _spread(attempt: Attempt, term: Draft, node: Syntax, model: Draft) -> Draft:
    if constant(node) is None and not _is_ones(node):
        strain.require_natural_spread(attempt, node, term, model)
        attempt.penalize(2)
    if model.is_matrix and attempt.follows(Convention.ONE_IS_IDENTITY):
        attempt.require_square(model, "adding a multiple of I")
        return attempt.like(model, build.mul, term, attempt.like(model, build.identity, model.rows))
    return attempt.filled(term, model)


def entrywise(attempt: Attempt, make: Any, operands: list[Draft], numpy: bool = False) -> Draft:
    operands = broadcast(attempt, operands) if numpy else operands
    model = common_shape(attempt, operands, "entry by entry, {} and {} do not match")
    return attempt.like(model, make, *operands)


# Products


def multiply(attempt: Attempt, factors: list[Draft]) -> Draft:
    """The matrix product, in which a row followed by a column may stand anywhere as a scalar."""
    scalars: list[Draft] = []
    inner: list[Draft] = []
    chains: list[list[Draft]] = []
    for x in factors:
        if x.is_scalar:
            scalars.append(x)
            continue
        if not chains or (x.is_row and chains[-1][-1].cols is not ONE):
            chains.append([x])
            continue
        chain = chains[-1]
        _join(attempt, chain, x)
        if chain[0].rows is ONE and x.cols is ONE:
            inner.append(attempt.scalar(build.matmul, *chains.pop()))
    scalars += inner
    while len(chains) > 1:
        _join(attempt, chains[-2], chains[-1][0])
    if not chains:
        return scalars[0] if len(scalars) == 1 else attempt.scalar(build.mul, *scalars)
    chain = chains[0]
    return attempt.draft(chain[0].rows, chain[-1].cols, build.matmul, *scalars, *chain)


def _join(attempt: Attempt, chain: list[Draft], x: Draft) -> None:
    if chain[-1].cols is not x.rows and not unify(chain[-1].cols, x.rows):
        so_far = Draft(chain[0].rows, chain[-1].cols, build.matmul, (), None)
        hint = "write uᵀv for the dot product, or u ⊙ v (u .* v) for the entrywise one"
        hint = hint if so_far.is_column and x.is_column else ""
        attempt.equate(chain[-1].cols, x.rows, _CANNOT_MULTIPLY, so_far, x, hint=hint)
    chain.append(x)


def _is_applied(node: Syntax) -> bool:
    return any(part.kind in ("function", "call") for part in node.walk())


def _looks_like_argument(before: Syntax, node: Syntax) -> bool:
    """As the t of A⁻¹(t) does."""
    head = before.parts[0] if before.kind in ("power", "transpose", "derivative") else before
    if not (head.kind == "name" and node.value == "("):
        return False
    return node.bare.kind == "name" or (node.bare.kind == "number" and node.bare.value in (0, 1))


def _with_star_as_transpose(attempt: Attempt, factor: Syntax, product: Syntax) -> Syntax:
    """In a claim, the star of A*A or UΣV* is the adjoint. That of XW* may yet mark an optimum."""
    if factor.kind != "transpose" or factor.value != "*":
        return factor
    operand = factor.parts[0]
    if operand.kind == "name" and not operand.value.base[0].isupper():
        return factor
    if repr(operand) == "W" and "W" not in map(repr, product.parts):
        return factor
    return Syntax("transpose", "⊤", factor.parts, *factor.span)


@reads("product")
def _product(attempt: Attempt, node: Syntax) -> Draft:
    nodes = list(node.parts)
    if attempt.scope.calculus:
        nodes = [_with_star_as_transpose(attempt, part, node) for part in nodes]
    factors = list(map(attempt.read, nodes))
    has_row = False
    for at in range(1, len(factors)):
        before, x = factors[at - 1], factors[at]
        _require_plausible(attempt, (nodes[at - 1], nodes[at]), before, x, has_row)
        has_row |= before.is_row
        if nodes[at].kind == "group" and _looks_like_argument(nodes[at - 1], nodes[at]):
            kind = GraveDoubt if repr(nodes[at - 1]) in _DENSITY_LETTERS else str
            attempt.doubts.append(kind(_MAY_BE_ARGUMENT))
        if x.is_row and nodes[at - 1].kind == "number" and nodes[at - 1].value == 1:
            factors[at - 1] = attempt.read(Syntax("ones", (), (), *nodes[at - 1].span))
        elif x.is_scalar and not before.is_scalar:
            if constant(nodes[at]) in (0, 1) and before.cols is not ONE and at + 1 == len(nodes):
                ones = attempt.ones(before.cols, ONE)
                factors[at] = attempt.like(ones, build.mul, x, ones)
            elif nodes[at].kind == "name" and nodes[at].value.name not in attempt.survey.times:
                attempt.penalize(1.5 if before.cols is not ONE else 0.05)
        elif x.is_column and before.is_column and _is_loosely_entrywise(attempt, nodes, at):
            factors[at - 1 : at + 1] = attempt.scalar(build.number, 1), _loosely(attempt, before, x)
    return multiply(attempt, factors)


def _require_plausible(
    attempt: Attempt, nodes: tuple[Syntax, Syntax], left: Draft, right: Draft, is_closed: bool
) -> None:
    if left.is_scalar == right.is_scalar and not left.is_column:
        return
    first, second = nodes
    while first.kind in ("binary", "product"):
        first = first.parts[-1]
    second = second.parts[0] if second.kind == "product" else second
    if left.is_column and right.rows is not ONE and first.kind == "name":
        name = first.value.name
        is_known = attempt.scope.knows(name) or name in attempt.scope.habits
        if first.value.base.endswith("_star") and not is_known and name not in attempt.variables:
            raise complex_numbers(attempt, "*")
    strain.require_natural_product(attempt, (first, second), left, right, is_closed)


def complex_numbers(attempt: Attempt, mark: str) -> Mismatch:
    message = f"^{mark} is a conjugate transpose, and complex numbers are not handled"
    return attempt.refusal(message, hint="for real numbers, write ^T", is_final=True)


def _is_loosely_entrywise(attempt: Attempt, nodes: list[Syntax], at: int) -> bool:
    """σ(z)(1 − σ(z)) for a vector z. Only a claim is read so: a formula gets a hint instead."""
    return attempt.scope.calculus and any(map(_is_applied, nodes[at - 1 : at + 1]))


def _loosely(attempt: Attempt, left: Draft, right: Draft) -> Draft:
    attempt.penalize(3)
    attempt.warnings.append("two vectors side by side are read as their entrywise product ⊙")
    attempt.doubts.append(SlightDoubt("two vectors stand side by side"))
    return entrywise(attempt, build.mul, [left, right])


def dot(attempt: Attempt, left: Draft, right: Draft) -> Draft:
    """NumPy's @, in which a 1-D vector is a row on the left and a column on the right."""
    if left.is_scalar or right.is_scalar:
        strain.require_effect(attempt, left if left.is_scalar else right, "a matrix product")
        attempt.penalize(3)
    if not left.is_column or left.is_2d or right.rows is ONE:
        product = multiply(attempt, [left, right])
        product.is_2d = right.is_2d
        return product
    return attempt.transposed(multiply(attempt, [attempt.transposed(left), right]))


def inner_product(attempt: Attempt, left: Draft, right: Draft) -> Draft:
    """Of two scalars it would be idle, so ⟨2x, 2y⟩ is a vector, as in calculus courses."""
    assert attempt.where is not None
    node = attempt.where[1]
    if node.kind == "inner" and len(node.parts) == 2:
        if left.is_scalar and right.is_scalar:
            attempt.penalize(1)
            pair = stated(Size(2))
            return attempt.draft(pair, ONE, lambda a, b: build.explicit([[a], [b]]), left, right)
        if constant(node.parts[0]) == 0 or constant(node.parts[1]) == 0:
            left, right = attempt.filled(left, right), attempt.filled(right, left)
    attempt.equate_shapes(left, right, "an inner product needs equal shapes, not {} and {}")
    if left.is_scalar:
        attempt.penalize(3)
    return attempt.scalar(build.inner, left, right)


def kronecker(attempt: Attempt, left: Draft, right: Draft) -> Draft:
    rows, cols = times(left.rows, right.rows), times(left.cols, right.cols)
    if left.is_scalar and right.is_scalar:
        strain.require_effect(attempt, left, "⊗")
    if left.is_column and right.is_column and attempt.scope.calculus:
        attempt.doubts.append("⊗ between two vectors may mean their outer product")
    return attempt.draft(rows, cols, build.kron, left, right)


def inverse(attempt: Attempt, x: Draft) -> Draft:
    strain.require_natural_inverse(attempt, x)
    attempt.require_square(x, "an inverse", hint="the pseudo-inverse is pinv(X) or X⁺")
    return attempt.like(x, build.inverse, x)


@reads("binary")
def _binary(attempt: Attempt, node: Syntax) -> Draft:
    # A long chain leans left; read it in a loop, not by recursion.
    spine = [node]
    while spine[-1].parts[0].kind == "binary":
        spine.append(spine[-1].parts[0])
    value = previous = attempt.read(spine[-1].parts[0])
    for link in reversed(spine):
        right = attempt.read(link.parts[1])
        attempt.where = attempt.text, link
        if link.value in ("*", "×") or (link.value == "·" and not right.is_column):
            _require_plausible(
                attempt, (link.parts[0], link.parts[1]), previous, right, value.is_scalar
            )
        value, previous = _combine(attempt, link, value, right), right
    return value


def _combine(attempt: Attempt, node: Syntax, left: Draft, right: Draft) -> Draft:
    sign = node.value
    are_arrays = not (left.is_scalar or right.is_scalar)
    if sign in ("*", "·", "×"):
        may_be_entrywise = are_arrays and (sign != "·" or _is_applied(node))
        if may_be_entrywise and attempt.follows(Convention.ENTRYWISE_STAR):
            is_alike = (left.is_column, left.is_row) == (right.is_column, right.is_row)
            if is_alike and (not left.is_matrix or _is_applied(node)):
                return entrywise(attempt, build.mul, [left, right])
        if not are_arrays and is_weighted_sum(node):
            attempt.penalize(1.2)
        if left.is_column and right.is_column:
            if sign == "×":
                return _cross(attempt, node, left, right)
            if sign == "·":
                return dot(attempt, left, right)
        if left.is_row and right.is_row and sign == "·":
            return multiply(attempt, [left, attempt.transposed(right)])
        if right.is_scalar and left.cols is not ONE and node.parts[1].kind == "name":
            attempt.penalize(1.5 if node.parts[1].value.scripts else 0.9)
        return multiply(attempt, [left, right])
    if sign == "/":
        return _quotient(attempt, node, left, right)
    if sign == "@":
        return dot(attempt, left, right)
    if sign == ":":
        if not are_arrays and any(constant(part) is not None for part in node.parts):
            raise attempt.refusal("slices and ranges are not handled")
        return inner_product(attempt, left, right)
    if sign == "⊗":
        return kronecker(attempt, left, right)
    if sign == "\\":
        return multiply(attempt, [inverse(attempt, left), right])
    if sign in ("⊙", "⊘") and not are_arrays:
        if all(constant(part) is None for part in node.parts):
            # A capital that is multiplied entry by entry is hardly a number.
            sides = zip(node.parts, (left, right), strict=True)
            is_capital = any(x.is_scalar and repr(part)[0].isupper() for part, x in sides)
            attempt.penalize(1.5 if is_capital else 0.5)
    elif _is_ones(node.parts[0]) and right.is_matrix:
        left = attempt.scalar(build.number, 1)
    make = build.mul if sign in ("⊙", "np*") else build.div
    return entrywise(attempt, make, [left, right], numpy=sign.startswith("np"))


def _cross(attempt: Attempt, node: Syntax, left: Draft, right: Draft) -> Draft:
    """Notes on networks write × for the entrywise product, so the vectors must be seen in space."""
    space = stated(Size(3))
    names = [part.value for part in node.walk() if part.kind == "name"]
    is_spatial = any(x.rows.root().size == space.size for x in (left, right))
    if not is_spatial and attempt.scope.calculus and _is_applied(node):
        return _loosely(attempt, left, right)
    if not is_spatial and (_is_applied(node) or not all(name.bold for name in names)):
        hint = "write cross(u, v), or u ⊙ v for the entrywise product"
        raise attempt.refusal("× between vectors may be a cross product or entrywise", hint)
    for x in (left, right):
        attempt.equate(x.rows, space, "a cross product needs three entries, not {}", x)
    return attempt.draft(space, ONE, named, "cross", left, right)


@reads("fraction")
def _fraction(attempt: Attempt, node: Syntax) -> Draft:
    return _quotient(attempt, node, attempt.read(node.parts[0]), attempt.read(node.parts[1]))


def _quotient(attempt: Attempt, node: Syntax, top: Draft, bottom: Draft) -> Draft:
    if bottom.is_scalar:
        return attempt.like(top, build.div, top, bottom)
    if top.is_scalar and node.kind == "binary" and node.parts[1].kind == "transpose":
        is_power = node.parts[1].value == "T" and node.parts[1].parts[0].kind == "group"
        failure = attempt.mismatch if is_power else attempt.refusal
        raise failure("this divides by a row", hint="put the denominator in brackets")
    if not bottom.is_matrix or _is_applied(node.parts[1]):
        # x/h and x/√d divide by a number, but 1/(1 + exp(−z)) works entry by entry.
        names = set(node.parts[1].names())
        are_coefficients = all(attempt.offered.get(name, {}).get("scalar", 2) < 1 for name in names)
        is_lone = node.parts[1].bare.kind == "name"
        attempt.penalize(2 * len(names) if is_lone or are_coefficients else 0.5)
        return entrywise(attempt, build.div, [top, bottom])
    attempt.penalize(3)
    attempt.doubts.append(SlightDoubt("it divides by a matrix"))
    attempt.warnings.append("dividing by a matrix is read as multiplying by its inverse")
    factors = [top, inverse(attempt, bottom)]
    return multiply(attempt, factors[:: -1 if attempt.follows(Convention.LEFT_DIVISION) else 1])


@reads("new axis")
def _new_axis(attempt: Attempt, node: Syntax) -> Draft:
    x = attempt.read(node.parts[0])
    if not x.is_column:
        raise attempt.mismatch("a new axis needs a vector, not {}", x)
    result = attempt.like(x, lambda same: same, x) if node.value else attempt.transposed(x)
    result.is_2d = True
    return result
