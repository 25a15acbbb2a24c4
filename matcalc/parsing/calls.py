"""Parsing names and functions: is f(x) a call or a product, and how far does `log` reach?"""

from __future__ import annotations

import itertools
import re
from typing import TYPE_CHECKING

from matcalc.parsing import operators, scripts, spectra
from matcalc.parsing.cursor import CLOSERS
from matcalc.parsing.scope import Convention, indexed
from matcalc.parsing.syntax import Syntax, Written

if TYPE_CHECKING:
    from matcalc.parsing.parser import Parser

LINEAR_ALGEBRA = frozenset(
    "tr det logdet inv pinv rank diag sum mean vec kron hadamard dot inner outer norm"
    " softmax logsumexp var std prod len einsum ravel transpose solve eye ones zeros"
    " reshape matrix_power expm logm sqrtm cond eigenvalues eigenvectors svdvals".split()
)
_OBJECTIVE_LETTERS = frozenset({"f", "J", "L", "E", "ell", "RSS"})
FUNCTION_LETTERS = frozenset({"f", "g", "h", "phi", "psi", "ell"})
SCALAR_FUNCTIONS = FUNCTION_LETTERS | _OBJECTIVE_LETTERS | {"Gamma"}

# As arguments of a function that the text defines, x₁, …, xₙ are the vector x.
ENTRIES = re.compile(
    r"(?<=[(,;| ])(\\?[A-Za-z]+)(_\{?1\}?,\s*(?:\1_\{?2\}?,\s*)?"
    r"(?:\\[lc]?dots|\.\.\.|…)\s*,\s*\1_\{?[nmNd]\}?)"
)


def symbol(parser: Parser) -> Syntax:
    start, first = parser.token.start, parser.at
    is_partial = parser.peek().kind == "'" and _drops_primes_of_partial(parser)
    written = scripts.written_name(parser)
    if is_partial:
        written = written._replace(scripts=tuple(sorted(written.scripts)))
    if parser.token.kind in CLOSERS and (special := _before_bracket(parser, written, start, first)):
        return special
    if parser.scope.functions and (partial := operators.subscript_partial(parser, written, start)):
        return partial
    if parser.token.kind not in ("^", "'", "("):
        return parser.name(written, start)
    if parser.token.kind == "^":
        _put_argument_first(parser, written, first)
    primes = 0
    while parser.peek(primes).kind == "'":
        primes += 1
    if parser.peek(primes).kind != "(" or not _is_function(parser, written, first, primes):
        return parser.name(written, start)
    parser.survey.applied.add(written.name)
    if _is_of_time(parser, parser.at + primes):
        parser.survey.signals.add(re.sub("_d?dot(?![a-z])", "", written.name))
    if written.base == "sigma" and not parser.scope.knows(written.name):
        head = Syntax("name", written, (), start, parser.end)
    else:
        had_capitals = parser.survey.has_capitals
        head = parser.name(written, start)
        is_signal = written.name in parser.survey.signals and written.base not in SCALAR_FUNCTIONS
        if parser.scope.calculus and not is_signal:  # the capital of L(θ) is no sign of a matrix
            parser.survey.has_capitals = had_capitals
    parser.jump(parser.at + primes)
    if parser.dots and written.name in parser.scope.definitions:
        end = parser.matching(parser.at)
        runs = [
            x.span(2)
            for x in ENTRIES.finditer(parser.text, parser.token.start, parser.tokens[end].end)
        ]
        inside = parser.tokens[parser.at : end]
        parser.tokens[parser.at : end] = [
            x for x in inside if not any(a <= x.start < b for a, b in runs)
        ]
    arguments = parser.enclosed(parser.take(), ")")
    if len(arguments) > 1:  # L((w, b), α) has three
        arguments = [one for x in arguments for one in (x.parts if _is_tuple(x) else (x,))]
    return parser.node("call", primes, (head, *arguments), start)


def _before_bracket(parser: Parser, written: Written, start: int, first: int) -> Syntax | None:
    """What a name and its bracket are, if they are neither a call nor a product."""
    if _is_expectation(parser, written, first):
        raise parser.error("expectations are not handled", parser.tokens[first])
    if spectral := spectra.value(parser, written, start):
        return spectral
    kinds = [token.kind for token in parser.tokens[parser.at : parser.at + 3]]
    if kinds == ["(", ":", ")"]:
        stacked = parser.name(written, start)  # MATLAB's X(:)
        parser.jump(parser.at + 3)
        return parser.node("function", "vec", (stacked,), start)
    is_bracketed = kinds == ["[", "name", "]"] or (
        kinds == ["[", "number", "]"] and not parser.numpy
    )
    if is_bracketed and not parser.token.spaced:
        raise parser.error("indices in square brackets are not read", hint="write x_1 or x_i")
    if kinds == ["(", "number", ")"] and _may_be_entry(parser, written, first):
        hint = "write x_1 for an entry, x*1 for a product, or declare a function"
        message = f"{parser.text[start : parser.peek(2).end]} may be an entry or a function's value"
        raise parser.error(message, parser.tokens[first], hint)
    return None


def _is_tuple(node: Syntax) -> bool:
    is_list = node.kind == "matrix" and node.value.opener == "("
    return is_list and all(part.kind == "name" for part in node.parts)


def _is_of_time(parser: Parser, opener: int) -> bool:
    """No factor is written as (t)."""
    spelled = [token.value or token.kind for token in parser.tokens[opener : opener + 3]]
    return spelled == ["(", "t", ")"] and parser.scope.calculus


def _drops_primes_of_partial(parser: Parser) -> bool:
    """Many courses write f″_xy for f_xy, with a prime for each variable."""
    name, first = parser.token.value, parser.at + 1
    if parser.token.kind != "name" or not (
        name in FUNCTION_LETTERS or name in parser.scope.functions
    ):
        return False
    primes = len(list(itertools.takewhile(lambda one: one.kind == "'", parser.tokens[first:])))
    if not primes or parser.tokens[first + primes].kind != "_":
        return False
    below = parser.tokens[first + primes + 1 : parser.matching(first + primes + 1) + 1]
    letters = [token.value for token in below if token.kind == "name"]
    is_partial = len(letters) == primes and set(letters) <= set("xyzuvw")
    if is_partial:
        del parser.tokens[first : first + primes]
    return is_partial


def _may_be_entry(parser: Parser, written: Written, first: int) -> bool:
    """x(1) is a product only if x is evidently a number, as in a line of the product rule."""
    scope = parser.scope
    if _is_function(parser, written, first, 0) or written.name in scope.sizes:
        return False
    if declaration := scope.declarations.get(written.name):
        return declaration.form.kind != "scalar"
    return not scope.calculus or not (scope.knows(written.name) or _is_used_alone(parser, first))


def _put_argument_first(parser: Parser, written: Written, first: int) -> None:
    """f²(x) is f(x)², as with sin²(x); and so xᵀ(t) is x(t)ᵀ, and B⁻¹(t) is B(t)⁻¹."""
    tokens, functions = parser.tokens, parser.scope.functions
    opener = parser.matching(parser.at + 1) + 1
    if parser.peek(opener - parser.at).kind != "(":
        return
    end = parser.matching(opener) + 1
    script = [token.kind for token in tokens[parser.at + 1 : opener] if token.kind not in "{}"]
    is_declared = bool({written.name, indexed(written.base, len(written.scripts))} & functions)
    is_letter = written.base in FUNCTION_LETTERS and any(
        token.value == written.base and following.kind == "("
        for token, following in itertools.pairwise(tokens)
    )
    is_lone = parser.scope.calculus and scripts.is_one_name(parser, opener - parser.at)
    is_letter |= written.base in ("f", "g") and is_lone
    is_argument = _is_of_time(parser, opener) or (
        is_lone
        and _is_argument(parser, opener, end)
        and not (parser.scope.knows(written.name) or _is_used_alone(parser, first))
    )
    if script == ["-", "number"]:
        is_matrix = written.base[0].isupper() and written.base not in (
            *SCALAR_FUNCTIONS,
            "F",
            "Phi",
        )
        if (is_declared or is_letter) and not (is_matrix and _is_of_time(parser, opener)):
            raise parser.error("inverse functions are not handled")
        is_moved = is_argument and is_matrix
    elif script == ["number"]:
        is_moved = is_declared or is_letter or is_argument
    else:
        is_argument |= is_lone and (is_declared or is_letter)
        is_moved = is_argument and len(script) == 1 and scripts.is_transpose(parser, parser.token)
    is_exponential = written.name == "e" and not (script == ["name"] or _is_of_time(parser, opener))
    if is_moved and end < len(tokens) and written.name != "t" and not is_exponential:
        tokens[opener - 1].end = tokens[end - 1].end
        tokens[parser.at : end] = tokens[opener:end] + tokens[parser.at : opener]
        parser.jump(parser.at)


def _is_argument(parser: Parser, opener: int, end: int) -> bool:
    """The (q) of M⁻¹(q)B(q). Nor does anyone put one letter of a longer product in brackets."""
    tokens = parser.tokens
    if parser.peek(end - parser.at).kind in ("name", "accent", "(", "["):
        return True
    spelled = [token.value or token.kind for token in tokens]
    return any(
        spelled[at : at + end - opener] == spelled[opener:end]
        and tokens[at - 1].kind == "name"
        and tokens[at - 2].kind != "^"
        for at in range(1, len(tokens))
    )


def _is_expectation(parser: Parser, written: Written, first: int) -> bool:
    if written.base != "E" or parser.scope.knows("E"):
        return False
    if parser.token.kind != "(":
        return parser.token.kind in ("[", "\\{")
    is_matrix = (
        not parser.scope.calculus
        or _is_used_alone(parser, first)
        or (parser.token.spaced and "\\" not in parser.text)
    )
    return not (is_matrix or scripts.is_one_name(parser, 0))


def _is_function(parser: Parser, written: Written, first: int, primes: int) -> bool:
    """Whether a name before a bracket is applied to it, as in f(x), or multiplies it."""
    name, scope = written.name, parser.scope
    if name in scope.functions or indexed(written.base, len(written.scripts)) in scope.functions:
        return True
    if _is_of_time(parser, parser.at + primes) and name not in ("t", "pi", *scope.sizes):
        return True
    inside = [parser.tokens[at].kind for at in parser.level(parser.at + primes + 1)]
    if written.scripts and written.base in scope.functions and not scope.knows(name):
        is_usual = written.base in (*FUNCTION_LETTERS, "p", "q", "sigma") or name[0].isupper()
        if is_usual or primes or "," in inside or {"+", "-"}.isdisjoint(inside[1:]):
            return True
        parser.survey.doubts.append("a letter before a sum may be a function, and no factor")
        return False  # as in ρ_c(1 − r), beside ρ(r)
    after = parser.peek(parser.matching(parser.at + primes) - parser.at + 1)
    if "," in inside or ";" in inside:
        return after.kind not in ("^", "'") and name != "lambda"  # as in ∇f = λ(2x, 2y)
    is_one_name = inside[:1] in (["name"], ["accent"], ["{"]) and scripts.is_one_name(
        parser, primes
    )
    declared = scope.declarations.get(name)
    if primes and declared and declared.form.kind == "scalar" and name in FUNCTION_LETTERS:
        return is_one_name
    if name in scope.definitions:
        return is_one_name and (name in scope.depends or written.base in _OBJECTIVE_LETTERS)
    if indexed(written.base, len(written.scripts)) in scope.definitions:
        return False
    is_entry = bool(written.scripts) and written.base in scope.declarations
    if name in scope.declarations or name in scope.sizes or is_entry:
        return False
    if primes and is_one_name and scope.calculus and name != "x" and not written.bold:
        return True  # y′(t), since no transpose needs those brackets
    if _is_used_alone(parser, first):
        return False
    if name in ("sigma", "Gamma"):
        return True
    if primes:
        is_no_transpose = scope.primes_are_names or (
            Convention.PRIMES_DIFFERENTIATE in parser.conventions
        )
        return written.base in FUNCTION_LETTERS and (is_one_name or is_no_transpose)
    is_raised_twice = "^" in inside and after.kind == "^"
    if is_one_name and is_raised_twice and (written.scripts or name in scripts.SCALAR_LETTERS):
        return written.base in FUNCTION_LETTERS  # the brackets of αᵢ(x⁽ⁱ⁾)ᵀ are for the ᵀ
    return is_one_name or written.base in FUNCTION_LETTERS or scripts.is_word(written.base)


def _is_used_alone(parser: Parser, first: int) -> bool:
    """Whether the same letter also stands somewhere with no bracket after it."""
    stem = parser.tokens[first].value
    parser.look(len(parser.tokens))
    for at, token in enumerate(parser.tokens):
        if token.value == stem and token.kind == "name" and at != first:
            following = at + 1
            while parser.tokens[following].kind == "'":
                following += 1
            raised = parser.matching(following + 1) + 1 - parser.at
            if parser.tokens[following].kind == "^" and parser.peek(raised).kind == "(":
                following = parser.at + raised if scripts.is_one_name(parser, raised) else following
            before = parser.tokens[at - 1]
            is_differentiated = before.kind in ("∂", "∇", "_")
            after = [
                one for one in parser.tokens[following : following + 3] if one.kind not in "{}"
            ]
            is_over = parser.tokens[following].kind in ("/", "}") and "d" in (
                x.value for x in after
            )
            is_differentiated |= before.value == "d" and is_over  # as in dx/dt
            if parser.tokens[following].kind not in ("(", "_") and not is_differentiated:
                return True
    return False


def function(parser: Parser) -> Syntax:
    token = parser.take()
    name = token.value
    if name in ("sum", "prod") and (parser.token.kind == "_" or _is_typed_sigma(parser)):
        token.kind = "∏" if name == "prod" else token.kind
        parser.jump(parser.at - 1)
        return operators.prefix_operator(parser)
    if name in LINEAR_ALGEBRA:
        parser.survey.has_arrays = True
    if name == "norm" and parser.token.kind == "{":  # the scripts of \norm{x}_2^2 are the norm's
        return parser.measured(parser.argument().bare, token)
    if name == "ones" and not (parser.token.kind == "(" and not parser.token.spaced):
        return parser.ones(token.start)
    if name in ("max", "min") and parser.token.kind == "_":
        if extreme := spectra.extreme_over_index(parser, name, token.start):
            return extreme
        raise parser.error("this is an optimization problem, which has no formula", token)
    base = (parser.argument(),) if name == "log" and parser.accept("_") else ()
    entry = scripts.subscripts(parser) if name == "softmax" and parser.token.kind == "_" else ()
    exponent = scripts.exponent_of(parser) if parser.accept("^") else None
    primes = 0
    while parser.accept("'"):
        primes += 1
    applied = parser.node("function", name, (*_arguments(parser, name), *base), token.start)
    if entry:
        parser.survey.indices.update(filter(str.isalpha, entry))
        applied = parser.node("entry", entry, (applied,), token.start)
    if name == "slogdet" and _item_number(parser).value == 1:
        return parser.node("function", "logabsdet", applied.parts, token.start)
    if primes:
        head = Syntax("name", Written(name), (), token.start, token.end)
        applied = parser.node("call", primes, (head, *applied.parts), token.start)
    if exponent is None:
        return applied
    if name in ("sin", "cos", "tan") and repr(exponent.bare) == "(negative 1)":
        return parser.node("function", f"a{name}", applied.parts, token.start)
    if exponent.bare.kind != "number":
        raise parser.error("a function can be raised only to a whole number", token)
    return parser.node("power", ".^", (applied, exponent), token.start)


def _is_typed_sigma(parser: Parser) -> bool:
    """In `sum x_i y_i` and `sum (y_i - b)^2`, unlike `sum(y - b)^2`, it takes the whole term."""
    if parser.numpy or not parser.token.spaced:
        return False
    is_bracket = parser.token.kind == "("
    inside = parser.tokens[parser.at : parser.matching(parser.at) if is_bracket else parser.at + 3]
    return any(a.kind == "_" and b.value in ("i", "j") for a, b in itertools.pairwise(inside))


def _arguments(parser: Parser, name: str) -> list[Syntax]:
    """In brackets; or, as in `log det X` and `sin 2x cos y`, the factors that follow."""
    kind = parser.token.kind
    is_list = kind == "{" and any(
        parser.tokens[at].kind == "," for at in parser.along(parser.at + 1)
    )
    if kind in ("(", "\\{") or (kind == "[" and name != "array") or is_list:
        after = parser.after(parser.at) if name == "tr" else None
        if not (after and (after.kind == "'" or scripts.is_transpose(parser, after))):
            return parser.enclosed(parser.take(), CLOSERS[kind])
    if kind == "-":
        return [parser.signed_term()]
    first = parser.factor()
    if parser.starts_factor() and parser.follows(Convention.WIDE_REACH):
        return [parser.product(first)]
    factors = [first]
    is_matrix_function = name in ("tr", "det", "logdet", "rank")
    while parser.starts_factor() and first.kind not in ("function", "call", "bars", "norm"):
        is_plain = parser.token.kind in ("name", "accent")
        if parser.token.kind in ("function", "∑", "∏") or not (is_plain or is_matrix_function):
            break
        if kind == "{" or operators.starts_differential(parser) or _starts_axis(parser):
            break
        is_apart = parser.token.spaced and "\\" not in parser.text and not is_matrix_function
        if parser.follows(Convention.NARROW_REACH) or (is_apart and first.kind != "number"):
            break
        factors.append(parser.factor())
    if len(factors) == 1:
        return factors
    return [parser.node("product", None, tuple(factors), first.start)]


def _starts_axis(parser: Parser) -> bool:
    """The bold i of sin 2y i is outside the sine."""
    letters = (parser.peek(ahead) for ahead in range(3 if parser.token.kind == "accent" else 1))
    name = next((token for token in letters if token.kind == "name"), None)
    return name is not None and name.value in tuple("ijk") and (name.bold or name != parser.token)


def _item_number(parser: Parser) -> Syntax:
    if parser.token.kind != "[":
        raise parser.unexpected()
    return parser.enclosed(parser.take(), "]")[0]


def method(parser: Parser, receiver: Syntax) -> Syntax:
    """`A.inv()`, `x.dot(y)` and `(r ** 2).sum()` call a function on the last factor."""
    if receiver.kind in ("binary", "product"):
        last = method(parser, receiver.parts[-1])
        return parser.node(
            receiver.kind, receiver.value, (*receiver.parts[:-1], last), receiver.start
        )
    name = parser.take().value
    parser.survey.has_arrays = True
    if name == "shape":
        return parser.node("function", "len", (receiver, _item_number(parser)), receiver.start)
    if parser.token.kind != "(":
        raise parser.unexpected()
    parts = (receiver, *parser.enclosed(parser.take(), ")"))
    return scripts.postfixes(parser, parser.node("function", name, parts, receiver.start))
