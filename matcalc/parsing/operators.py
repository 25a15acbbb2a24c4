"""Parsing the operators that differentiate what follows them: ∇, ∂/∂x and the differential d."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

from matcalc.errors import MatcalcError
from matcalc.parsing import scripts
from matcalc.parsing.cursor import CLOSING
from matcalc.parsing.lexer import Token
from matcalc.parsing.scope import Convention
from matcalc.parsing.series import series, sigma_is_sum
from matcalc.parsing.syntax import Rows, Syntax, Written

if TYPE_CHECKING:
    from matcalc.parsing.parser import Parser

_DERIVATIVE_SIGNS = ("∂", "∇", "∇²")


def prefix_operator(parser: Parser) -> Syntax:
    kind = parser.token.kind
    if kind == "∂":
        slash = _derivative_slash(parser)
        if slash is not None:
            return _leibniz(parser, slash)
        if parser.peek().kind != "_":
            raise parser.error("this ∂ has no denominator")
    return _nabla(parser) if kind in _DERIVATIVE_SIGNS else series(parser)


def spelled_with_letters(parser: Parser) -> Syntax | None:
    """df/dx, dX, H(f), J_F(x), D_1 F(x), and the letter Σ as a sum."""
    letter = parser.token.value
    if letter == "d":
        slash = _derivative_slash(parser)
        if slash is not None:
            return _leibniz(parser, slash)
        return _differential(parser) if starts_differential(parser) else None
    if letter in ("Sigma", "Pi") and sigma_is_sum(parser):
        parser.token.kind = "∏" if letter == "Pi" else parser.token.kind
        return series(parser)
    if letter == "H" or (letter in ("J", "D") and parser.scope.functions):
        return _named_derivative(parser)
    return None


# Derivatives


def _is_d(token: Token) -> bool:
    return token.kind == "∂" or (token.kind == "name" and token.value == "d")


def _names_variable(parser: Parser, at: int) -> bool:
    sign, kind = parser.tokens[at], parser.peek(at + 1 - parser.at).kind
    is_raised = (sign.kind, kind) == ("∂", "^")  # as in ∂²f/∂²x
    return is_raised or (_is_d(sign) and kind in ("name", "accent", "{", "(", "function"))


def _derivative_slash(parser: Parser) -> int | None:
    """The position of the / in ∂f/∂x or df/dx, if that is what begins here."""
    if parser.token.kind != "∂" and parser.scope.knows("d"):
        return None
    tokens, at = parser.tokens, parser.at + 1
    while tokens[at].kind not in ("/", "+", "-", ",", "stop", *CLOSING):
        at = min(parser.matching(at) + 1, len(tokens) - 1)
    if tokens[at].kind != "/":
        return None
    return at if _names_variable(parser, at + 1 + (tokens[at + 1].kind == "(")) else None


def _leibniz(parser: Parser, slash: int) -> Syntax:
    start = parser.token.start
    order = _order(parser)
    body = None
    if parser.at != slash:
        parser.tokens[slash].kind = "stop"
        try:
            body = parser.signed_term()
        finally:
            parser.tokens[slash].kind = "/"
        parser.jump(slash)
    parser.take()
    opener = parser.token
    is_bracketed = parser.accept("(")
    variables = _variables(parser, order)
    if is_bracketed:
        parser.close(opener, ")")
    return _derivative(parser, "∂", body, variables, start)


def derivative_fraction(parser: Parser) -> Syntax | None:
    if parser.peek().kind == "∂" and parser.peek(2).kind == "{":
        denominator = parser.at + 2
    elif parser.peek().kind == "{" and _is_d(parser.peek(2)):
        denominator = parser.matching(parser.at + 1) + 1
    else:
        return None
    if denominator + 2 >= len(parser.tokens) or not _names_variable(parser, denominator + 1):
        is_mendable = (
            parser.peek(2).kind == "∂" and parser.peek(denominator - parser.at).kind == "{"
        )
        if not is_mendable or parser.peek(3).kind == "_":
            return None
        _insert_missing_sign(parser, denominator + 1)
    start = parser.take().start
    opener = parser.token
    is_braced = parser.accept("{")
    order = _order(parser)
    body = parser.enclosed(opener, "}")[0] if is_braced and not parser.accept("}") else None
    opener = parser.take()
    mark = parser.at + 1
    variables = _variables(parser, order)
    if order == 1 and parser.starts_factor() and not _is_d(parser.token):
        parser.jump(mark)  # by a whole formula, as in ∂(wᵀx) without the brackets
        variables = [parser.product()]
    parser.close(opener, "}")
    return _derivative(parser, "∂", body, variables, start)


def _insert_missing_sign(parser: Parser, at: int) -> None:
    place = parser.tokens[at].start
    parser.tokens.insert(at, Token("∂", None, place, place))
    parser.jump(parser.at)
    parser.survey.warnings.append("the denominator of a derivative lacks a ∂, which was supplied")


def _order(parser: Parser) -> int:
    sign = parser.take()
    if not parser.accept("^"):
        return 2 if sign.kind == "∇²" else 1
    return _small_number(parser)


def _small_number(parser: Parser) -> int:
    token = parser.token
    order = parser.argument().bare
    if order.kind != "number" or order.value not in (1, 2, 3, 4):
        raise parser.error("the order of a derivative must be a number up to 4", token)
    return int(order.value)


def _variables(parser: Parser, order: int) -> list[Syntax]:
    """∂x∂y, ∂x², ∂x∂xᵀ: one node for each order."""
    variables: list[Syntax] = []
    while len(variables) < order and _is_d(parser.token):
        parser.take()
        if parser.accept("^"):
            _small_number(parser)
        start = parser.token.start
        is_name = parser.token.kind in ("name", "accent")
        variable = parser.name(scripts.written_name(parser), start) if is_name else parser.primary()
        variable = scripts.postfixes(parser, variable).bare
        is_repeated = order > 1 + _is_d(parser.token) and variable.kind == "power"  # not ∂σ²∂μ
        if is_repeated and variable.parts[1].bare.kind == "number":
            variables += [variable.parts[0].bare] * min(int(variable.parts[1].bare.value), order)
        else:
            variables.append(variable)
        if (
            len(variables) < order
            and parser.token.kind in ("name", "accent")
            and not _is_d(parser.token)
        ):
            _insert_missing_sign(parser, parser.at)
    if not variables:
        raise parser.unexpected()
    return variables + variables[-1:] * (order - len(variables))


def _nabla(parser: Parser) -> Syntax:
    sign = parser.token
    order = _order(parser)
    variable = Syntax("all", None, (), sign.start, sign.end)
    if parser.accept("_"):
        inside = parser.level(parser.at + 1) if parser.token.kind == "{" else []
        if sign.kind != "∂" and any(parser.tokens[at].kind == "," for at in inside):
            return _by_several(parser, order, sign)
        variable = _subscript_variable(parser)
        order = _small_number(parser) if parser.accept("^") else order
    if parser.token.kind in ("·", "×"):
        return _of_field(parser, sign)
    return _derivative(
        parser, "∂" if sign.kind == "∂" else "∇", None, [variable] * order, sign.start
    )


def _of_field(parser: Parser, sign: Token) -> Syntax:
    """The divergence or curl of a field that is written out in x, y and z."""
    is_curl = parser.take().kind == "×"
    field = parser.factor()
    head = field.bare.parts[0] if field.bare.kind == "call" else field.bare
    definition = parser.scope.definitions.get(head.value.name) if head.kind == "name" else None
    written = definition.body.tree if definition else field
    names = {name.removesuffix("_hat") for name in written.names()}
    lists = [node for node in written.walk() if node.kind == "matrix"]
    size = len(lists[0].parts) if lists else 3 if "k" in names else 2 if "j" in names else 0
    is_cartesian = names <= {*"xyzijkabce", "pi"} and not names.isdisjoint("xyz")
    is_at_point = head is not field.bare and [*map(repr, field.bare.parts[1:])] != [*"xyz"[:size]]
    if not is_cartesian or is_at_point or size not in ((3,) if is_curl else (2, 3)):
        raise parser.error("divergence and curl need a field in x, y and z", sign)
    body = parser.node("group", "(", (field,), sign.start)

    def rate(entry: int, by: int) -> Syntax:
        variable = parser.name(Written("xyz"[by % 3]), sign.start)
        whole = _derivative(parser, "∂", body, [variable], sign.start)
        return parser.node("entry", (str(entry % 3 + 1),), (whole,), sign.start)

    def turn(axis: int) -> Syntax:
        back = parser.node("negative", None, (rate(axis + 1, axis + 2),), sign.start)
        return parser.node("sum", None, (rate(axis + 2, axis + 1), back), sign.start)

    if is_curl:
        return parser.node("matrix", Rows(3, True, "("), tuple(map(turn, range(3))), sign.start)
    return parser.node("sum", None, tuple(rate(at, at) for at in range(size)), sign.start)


def _by_several(parser: Parser, order: int, sign: Token) -> Syntax:
    """∇_{x, y} f stacks the two gradients, and ∇²_{x, y} f is the matrix of second derivatives."""
    variables = [item.bare for item in parser.enclosed(parser.take(), "}")]
    order = _small_number(parser) if parser.accept("^") else order
    if order > 2:
        raise parser.error("a derivative by several variables must be of order 1 or 2", sign)
    body = _operand(parser, [])
    cells = tuple(
        _derivative(parser, "∇" if order == 1 else "∂", body, list(by), sign.start)
        for by in itertools.product(variables, repeat=order)
    )
    return parser.node("matrix", Rows(len(cells) // len(variables), False), cells, sign.start)


def _subscript_variable(parser: Parser) -> Syntax:
    token = parser.token
    is_plain = token.kind == "name" and "\\" not in parser.text
    if is_plain and parser.peek().kind in ("_", "mark"):
        return parser.name(scripts.written_name(parser), token.start)
    return parser.argument().bare


def _derivative(
    parser: Parser, sign: str, body: Syntax | None, variables: list[Syntax], start: int
) -> Syntax:
    is_whole_side = sign == "∂" and start == parser.tokens[0].start
    body = body or _operand(parser, variables if is_whole_side else [])
    if body.bare.kind == "name":
        parser.survey.differentiated += [(body.bare.value.name, by) for by in variables]
    for variable in variables:
        if variable.kind == "name":
            parser.survey.variables.append(variable.value)
            parser.survey.indices.update(set(variable.value.scripts) & set("ijkl"))
    return parser.node("derivative", sign, (body, *variables), start)


def _varies_further(parser: Parser, variables: list[Syntax]) -> bool:
    """Whether a variable is in the rest of the term, and no other derivative in the formula."""
    rest = parser.tokens[parser.at :]
    if any(token.kind in _DERIVATIVE_SIGNS or _is_d(token) for token in rest):
        return False
    ends = (at for at in parser.level(parser.at) if parser.tokens[at].kind in ("+", "-"))
    term = parser.tokens[parser.at : next(ends, len(parser.tokens))]
    stems = {node.value.base for one in variables for node in one.walk() if node.kind == "name"}
    return any(token.kind == "name" and token.value in stems for token in term)


def _operand(parser: Parser, leading: list[Syntax]) -> Syntax:
    """∇f(x)ᵀv differentiates f alone; ∇ xᵀAx and ∂/∂x f(x)ᵀg(x) the whole product.

    `leading` are the variables of a ∂/∂x that begins the formula.
    """
    if parser.token.kind in ("name", "accent") and not starts_differential(parser):
        mark = parser.at
        try:
            first = parser.primary()
        except MatcalcError:  # as a factor, it may yet be an opaque term
            parser.jump(mark)
            first = parser.factor()
        head = first.parts[0] if first.kind == "call" else first
        is_function = first.kind == "call" or (
            first.kind == "name" and parser.scope.knows(head.value.name)
            and (head.value.name in parser.scope.functions or head.value.base in "fJLE")
        )  # fmt: skip
        if first.kind in ("name", "call") and _is_over_itself(parser, mark):
            return first
        goes_on = parser.starts_factor() or parser.token.kind in ("*", "·", "/", "+", "-")
        if is_function and leading and _varies_further(parser, leading):
            is_function = parser.follows(Convention.NARROW_DERIVATIVE)
        if is_function and not (goes_on and parser.follows(Convention.WIDE_REACH)):
            is_power = parser.token.kind == "^" and not scripts.is_transpose(parser, parser.token)
            if not is_power:
                return first
        parser.jump(mark)
    if parser.token.kind != "-":
        mark = parser.at
        first = parser.factor()
        goes_on = parser.starts_factor() or parser.token.kind in ("*", "·", "/", "⊙", "@")
        if goes_on and (_is_operator_next(parser) or _stops_after(parser, first)):
            return first
        if not goes_on and parser.token.kind not in ("+", "-"):
            return first
        parser.jump(mark)
    terms = [parser.signed_term()]
    while parser.token.kind in ("+", "-") and parser.follows(Convention.WIDE_REACH):
        terms.append(parser.signed_term())
    return terms[0] if len(terms) == 1 else parser.node("sum", None, tuple(terms), terms[0].start)


def _is_over_itself(parser: Parser, start: int) -> bool:
    """In ∇s/s², nobody differentiates the quotient."""
    return parser.token.kind == "/" and parser.peek().value == parser.tokens[start].value


def _stops_after(parser: Parser, first: Syntax) -> bool:
    """Only a rule being applied leaves factors outside. Or ∇ xᵀAx = Ax would pass."""
    signs = [token for token in parser.tokens if token.kind in "∇∂" or _is_d(token)]
    is_closed = first.kind in ("group", "function", "call", "norm", "bars")
    has_several = len(signs) > (1 if signs and signs[0].kind == "∇" else 2) and any(
        parser.tokens[at].kind in "+-" for at in parser.level(0)[1:]
    )
    is_set_apart = parser.token.kind in ("·", "*", "⊙")
    if (is_closed and is_set_apart) or (
        has_several and (is_closed or is_set_apart or first.kind == "name")
    ):
        return parser.follows(Convention.NARROW_REACH)
    return (is_closed or has_several) and parser.follows(Convention.NARROW_DERIVATIVE)


def _is_operator_next(parser: Parser) -> bool:
    return parser.token.kind in _DERIVATIVE_SIGNS or starts_differential(parser)


def subscript_partial(parser: Parser, written: Written, start: int) -> Syntax | None:
    """f_xy, or fxy as it is typed, where f is defined as a function of x and y."""
    if written.base not in parser.scope.functions:
        return None
    definition = parser.scope.definitions.get(written.base)
    parameters = definition.parameters if definition else ()
    is_bare = not written.scripts and parser.scope.calculus and set("xy") <= set(parameters)
    while is_bare and parser.token.value in parameters and not parser.token.spaced:
        written = written._replace(scripts=(*written.scripts, parser.take().value))
    if not written.scripts:
        return None
    letters = [
        one for label in written.scripts for one in ([label] if label in parameters else label)
    ]
    numbered = [one for one in parameters if one.replace("_", "") == "".join(written.scripts)]
    letters = numbered or letters  # L_λ₁
    if parser.scope.knows(written.name) or written.raised or not set(letters) <= set(parameters):
        return None
    body = head = parser.name(Written(written.base), start)
    variables = [parser.name(Written(letter), start) for letter in letters]
    if parser.token.kind == "(" and len(parameters) > 1:
        body = parser.node("call", 0, (head, *parser.enclosed(parser.take(), ")")), start)
        variables = [Syntax("number", parameters.index(one) + 1, (), *head.span) for one in letters]
    elif len(parameters) == 1:
        return None  # h_θ(x) and L_w are more often names
    return parser.node("derivative", "∂", (body, *variables), start)


def _named_derivative(parser: Parser) -> Syntax | None:
    letter, functions = parser.token, parser.scope.functions
    if parser.scope.knows(letter.value):
        return None
    is_whole_side = (
        parser.at == 0 and parser.tokens[parser.matching(1) :][1:2] == parser.tokens[-1:]
    )
    is_hessian = is_whole_side and Convention.H_IS_HESSIAN in parser.conventions
    is_hessian = is_hessian and len(parser.level(2)) > 1
    if (
        letter.value == "H"
        and parser.peek().kind == "("
        and (is_hessian or parser.peek(2).value in functions)
    ):
        parser.take()
        opener = parser.take()
        body = parser.enclosed(opener, ")")[0]
        every = Syntax("all", None, (), *body.span)
        return parser.node("derivative", "∇", (body, every, every), letter.start)
    if parser.peek().kind != "_" or not functions:
        return None
    mark = parser.at
    parser.take()
    labels = scripts.subscripts(parser)
    name = "_".join(labels)
    if letter.value in "HJ" and name in functions:
        head = body = parser.name(Written(name), letter.start)
        if parser.token.kind == "(":
            body = parser.node("call", 0, (head, *parser.enclosed(parser.take(), ")")), head.start)
        positions = [Syntax("all", None, (), *head.span)] * (2 if letter.value == "H" else 1)
    elif letter.value == "D" and all(map(str.isdigit, labels)) and parser.token.value in functions:
        body = parser.symbol()
        positions = [Syntax("number", int(label), (), *body.span) for label in labels]
    elif (
        letter.value == "D" and name in parser.scope.definitions and parser.token.value in functions
    ):
        return _directional(parser, parser.name(Written(name), letter.start), letter.start)
    else:
        parser.jump(mark)
        return None
    return parser.node("derivative", "∂", (body, *positions), letter.start)


def _directional(parser: Parser, direction: Syntax, start: int) -> Syntax:
    """D_u f is ⟨∇f, u⟩. Some books scale u to length 1 first."""
    body = parser.symbol()
    slopes = parser.node("derivative", "∇", (body, Syntax("all", None, (), *body.span)), start)
    rate = parser.node("inner", None, (slopes, direction), start)
    if not parser.follows(Convention.UNIT_DIRECTION):
        return rate
    return parser.node(
        "fraction", None, (rate, parser.node("norm", None, (direction,), start)), start
    )


# Differentials


def starts_differential(parser: Parser) -> bool:
    """In a claim, dX and d(…) are differentials unless d is a symbol there."""
    if parser.token.value != "d" or not parser.scope.calculus:
        return False
    following = parser.peek()
    is_upright = parser.token.end - parser.token.start > 1 and not parser.token.bold
    declared = parser.scope.declarations.get("d")
    is_vector = declared is not None and declared.form.kind == "vector"  # so dX is no product
    if parser.token.bold or (parser.scope.knows("d") and not (is_vector or is_upright)):
        return False
    if is_upright and following.kind == "_":
        return True
    if following.kind not in (
        "name",
        "accent",
        "(",
        "{",
        "[",
        "function",
        "‖",
        "|",
        "⟨",
        "∑",
        "frac",
    ):
        return False
    if following.kind == "(" and any(
        parser.tokens[at].kind == "," for at in parser.level(parser.at + 2)
    ):
        return False  # the distance d(x, y)
    if is_upright:
        return True
    is_symbol_elsewhere = not is_vector and any(
        token.value == "d"
        and after.kind in ("stop", "+", "-", "'", "^", "*", ".T", ")", "&", "end")
        and before.kind not in ("^", "_")
        for before, token, after in zip(
            parser.tokens[-1:] + parser.tokens, parser.tokens, parser.tokens[1:], strict=False
        )
    )
    if is_vector and following.kind == "name" and following.value[0].islower():
        return not following.spaced and parser.peek(2).kind not in ("^", "'")
    is_apart = following.spaced and following.kind == "name" and "\\" not in parser.text
    return not (is_symbol_elsewhere or is_apart)


def _differential(parser: Parser) -> Syntax:
    is_leading = parser.at == 0 or parser.tokens[parser.at - 1].kind == "("
    start = parser.take().start
    if parser.token.kind == "_":
        parser.survey.differentials["_".join(scripts.subscripts(parser))] = None
    is_bracketed = parser.token.kind in ("(", "[")
    is_one_term = not any(parser.tokens[at].kind in "+-" for at in parser.level(parser.at))
    # dXᵀ is (dX)ᵀ, and dX⁻¹ is d(X⁻¹); either way the operand is the whole factor.
    operand = parser.factor()
    may_reach = is_leading and is_one_term and not is_bracketed and parser.starts_factor()
    if may_reach and parser.follows(Convention.WIDE_DIFFERENTIAL):
        operand = parser.product(operand)
    plain = operand.parts[0] if operand.kind == "transpose" else operand
    if plain.bare.kind == "name":
        parser.survey.differentials[plain.bare.value.name] = None
    else:
        parser.survey.varied.append(operand.names())
    return parser.node("differential", None, (operand,), start)
