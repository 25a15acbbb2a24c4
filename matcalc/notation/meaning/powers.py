"""The meaning of what is raised: powers, exponentials, transposes and pseudo-inverses."""

from __future__ import annotations

from matcalc.expr import build
from matcalc.expr.nodes import Expr, Rational
from matcalc.notation.meaning import spectra, strain, symbols
from matcalc.notation.meaning.arithmetic import (
    complex_numbers,
    constant,
    entrywise,
    inverse,
    multiply,
)
from matcalc.notation.meaning.attempt import Attempt, SlightDoubt, reads
from matcalc.notation.meaning.drafts import ONE, Dim, Draft
from matcalc.parsing.scope import Convention
from matcalc.parsing.syntax import Syntax


@reads("power")
def _power(attempt: Attempt, node: Syntax) -> Draft:
    base_node, exponent_node = node.parts
    value = constant(exponent_node)
    if _is_euler(attempt, base_node, value):
        exponent = attempt.read(exponent_node)
        if exponent.is_matrix:
            return spectra.exponential(attempt, exponent, exponent_node)
        return applied(attempt, "exp", exponent)
    base = attempt.read(base_node)
    if not base.is_scalar and _is_transposing_letter(attempt, exponent_node) and node.value == "^":
        if repr(exponent_node.bare) == "H":
            raise complex_numbers(attempt, "H")
        return attempt.transposed(base)
    if value == -1:
        strain.require_natural_inverse(attempt, base)
    if value == 2 and base.make is weighted_norm:
        return base.parts[0]  # type: ignore[no-any-return]
    exponent = attempt.read(exponent_node)
    if node.value == ".^":
        if not exponent.is_scalar and exponent_node.bare.kind == "name":
            attempt.penalize(1.5)
        return entrywise(attempt, build.power, [base, exponent])
    if not exponent.is_scalar:
        if not base.is_scalar or constant(base_node) is None:
            raise attempt.mismatch("an exponent must be a scalar, not {}", exponent)
        attempt.penalize(1.5)
    if base.is_matrix and not (value != -1 and _is_entrywise_function(base_node)):
        if value is None or value.denominator != 1:
            return spectra.power(attempt, base, exponent, node)
        return _matrix_power(attempt, base, value)
    if not base.is_scalar:
        if value == 2 and not base.is_matrix and attempt.follows(Convention.SQUARE_IS_NORM):
            return attempt.scalar(build.power, attempt.scalar(build.norm, base), exponent)
        if value == -1 and not base.is_matrix:
            raise attempt.mismatch("{} has no inverse", base, hint="entry by entry, write 1 ./ v")
        attempt.penalize(2)
        attempt.warnings.append("the power of a vector is read entry by entry")
    return entrywise(attempt, build.power, [base, exponent])


def weighted_norm(square: Expr) -> Expr:
    return build.sqrt(square)


def _is_entrywise_function(node: Syntax) -> bool:
    return node.kind == "function" and node.value in ("tanh", "sigmoid", "relu", "abs")


def _matrix_power(attempt: Attempt, base: Draft, value: Rational) -> Draft:
    hint = "for the power of each entry, write X.^2"
    if value == -1:
        return inverse(attempt, base)
    attempt.require_square(base, "a power", hint)
    return attempt.like(base, build.matrix_power, base, int(value))


def _is_euler(attempt: Attempt, base: Syntax, exponent: Rational | None) -> bool:
    base = base.bare
    if base.kind != "name" or base.value.name != "e":
        return False
    is_symbol = "e" in attempt.symbols or "e" in attempt.variables or attempt.scope.knows("e")
    return not (is_symbol and exponent is not None)


def _is_transposing_letter(attempt: Attempt, exponent: Syntax) -> bool:
    """Aᵗ, and the conjugate transpose A^H."""
    letter = repr(exponent.bare)
    is_symbol = attempt.scope.knows(letter) or letter in attempt.variables
    return letter == "H" or (letter == "t" and not is_symbol)


def applied(attempt: Attempt, name: str, x: Draft) -> Draft:
    if x.is_matrix and name in ("exp", "log", "sqrt", "sin", "cos"):
        attempt.scalar(_doubt_if_square, attempt, x, name)
    if name == "sqrt":
        return attempt.like(x, build.sqrt, x)
    return attempt.like(x, build.apply, name, x)


def _doubt_if_square(attempt: Attempt, x: Expr, name: str) -> None:
    if x.is_square:
        attempt.doubts.append(
            SlightDoubt(f"{name} of a square matrix may mean the matrix function")
        )


@reads("transpose")
def _transpose(attempt: Attempt, node: Syntax) -> Draft:
    operand = node.parts[0]
    if operand.kind == "number" and operand.value == 11 and operand.end - operand.start == 2:
        column = attempt.read(Syntax("ones", (), (), *operand.span))
        return multiply(attempt, [column, attempt.transposed(column)])
    if operand.kind == "number" and operand.value == 1:
        attempt.constants.append((length := Dim(), True))
        return attempt.ones(ONE, length)
    if attempt.scope.calculus and operand.kind == "matrix" and operand.value.is_list:
        attempt.choose(f"[{id(operand)}", {"row": 0, "column": 0.4})  # (1, 2)ᵀ is a column
    x = attempt.read(operand)
    is_of_formula = attempt.scope.calculus and operand.bare.kind in ("product", "matrix")
    if node.value == "*" and attempt.trail[attempt.since :] and not is_of_formula:
        refusal = complex_numbers(attempt, "*")  # only what is declared is known to be real
        refusal.is_out_of_scope = True  # the star of W^* may also mark an optimum
        raise refusal
    if node.value == "T" and not x.has_arrays and _is_raised_to_t(attempt, operand):
        return _power_t(attempt, operand, x)
    if node.value == "np" and x.is_column and not x.is_2d:
        return x
    if x.is_scalar:
        strain.require_effect(attempt, x, "a transpose")
        if node.value == "T" and not x.has_arrays and not attempt.scope.calculus:
            hint = "for a power, declare `T: scalar`; a scalar needs no transpose"
            raise attempt.mismatch("^T of a scalar may be a power or a transpose", hint=hint)
        attempt.penalize(3 if operand.kind == "name" else 0.6)
        if node.value == "'":
            attempt.doubts.append("the prime after a scalar may mean a derivative")
    result = attempt.transposed(x)
    result.is_2d = node.value == "np" and x.is_row
    return result


def _is_raised_to_t(attempt: Attempt, base: Syntax) -> bool:
    """Whether the ^T of a scalar is a power: in (1 + r)^T, or where T is known as a number."""
    terms = base.bare.parts if base.bare.kind == "sum" else (base,)
    declared = attempt.scope.declarations.get("T", symbols.UNDECLARED).form.kind
    if any(map(constant, terms)) or declared == "scalar" or "T" in attempt.variables:
        return True
    consulted = attempt.trail[attempt.since :]
    is_natural = not any(attempt.offered[key][attempt.chosen[key]] for key in consulted)
    return is_natural and (symbols.is_present(attempt, "T") or symbols.is_size(attempt, "T"))


def _power_t(attempt: Attempt, base: Syntax, x: Draft) -> Draft:
    is_new = not (
        "T" in attempt.survey.names or attempt.scope.knows("T") or symbols.is_size(attempt, "T")
    )
    exponent = (
        symbols.symbol(attempt, "T", "T", "scalar") if is_new else symbols.named(attempt, "T")
    )
    if not exponent.is_scalar:
        raise attempt.mismatch("an exponent must be a scalar, not {}", exponent)
    if attempt.scope.calculus:
        attempt.doubts.append("^T is read as a power")
    if _is_euler(attempt, base, None):
        return applied(attempt, "exp", exponent)
    return attempt.scalar(build.power, x, exponent)


@reads("pseudoinverse")
def _pseudoinverse(attempt: Attempt, node: Syntax) -> Draft:
    x = attempt.read(node.parts[0])
    if node.value == "†" and not x.is_matrix:
        raise complex_numbers(attempt, "†")
    return pseudo_inverse(attempt, x)


def pseudo_inverse(attempt: Attempt, x: Draft) -> Draft:
    if not x.is_matrix:
        attempt.doubts.append("the ⁺ may be part of a name, or mean the positive part")
    return attempt.draft(x.cols, x.rows, build.pseudo_inverse, x)
