"""Parsing E, Var, Cov, integrals and the normal density. What fails here may still be opaque."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matcalc.errors import LimitError, MatcalcError
from matcalc.parsing import evaluation, opaque, scripts
from matcalc.parsing.cursor import CLOSERS
from matcalc.parsing.lexer import Token
from matcalc.parsing.scope import Convention, with_own_tables
from matcalc.parsing.syntax import Moment, Syntax, as_density
from matcalc.parsing.vocabulary import RELATIONS

if TYPE_CHECKING:
    from matcalc.parsing.parser import Parser

_SPELLINGS = {
    **dict.fromkeys((r"\E", "𝔼"), "E"),
    **dict.fromkeys(("Var", r"\Var", "𝕍"), "Var"),
    **dict.fromkeys(("Cov", "cov", r"\Cov"), "Cov"),
    **dict.fromkeys((r"\int", "∫"), "∫"),
}
_BRACKETS = ("(", "[", "\\{", "{")
_OPERANDS = ("name", "accent", "‖", "function")
# Below E these name a distribution, and other letters name what is averaged over.
_OF_DISTRIBUTIONS = frozenset("theta phi psi mu lambda pi beta sigma alpha p q P Q D t n".split())


def term(parser: Parser) -> Syntax | None:
    """The moment, integral or density that begins here, if one does."""
    token = parser.token
    if token.kind != "unknown" and token.value not in ("E", "V", "var"):
        return _density(parser) if token.kind == "name" and token.value == "N" else None
    name = _operator_at(parser, parser.at)
    if name == "∫":
        return _integral(parser) if parser.scope.calculus else None
    return _moment(parser, name) if name else None


def term_of_claim(parser: Parser) -> Syntax | None:
    """None also where its inside cannot be parsed: then the whole is left to be opaque."""
    token = parser.token
    is_marked = token.value in ("N", "E", "V", "var") or token.spelling in _SPELLINGS
    if not is_marked and not (token.kind == "name" and _has_condition(parser)):
        return None
    first, tokens, survey = parser.at, list(parser.tokens), with_own_tables(parser.survey)
    state = parser.depth, parser.open_bar, parser.spaces_separate, list(parser.bound)
    try:
        return term(parser) if is_marked else _defined_density(parser)
    except LimitError:
        raise
    except MatcalcError:
        parser.tokens[:], parser.survey = tokens, survey
        parser.depth, parser.open_bar, parser.spaces_separate, parser.bound = state
        parser.jump(first)
        return None


def _operator_at(parser: Parser, at: int) -> str | None:
    token = parser.tokens[at]
    if token.kind == "unknown":
        return _SPELLINGS.get(token.spelling)
    if token.kind == "function" and token.value == "var":
        is_of_data = parser.numpy or not parser.scope.calculus
        return None if is_of_data else "var"
    if token.value == "V" and parser.tokens[at + 1].kind == "[" and not parser.numpy:
        return None if parser.scope.knows("V") or not parser.scope.calculus else "var"
    return "E" if token.kind == "name" and token.value == "E" and _is_e(parser, at) else None


def _is_e(parser: Parser, at: int) -> bool:
    """E is also a matrix, and E(w) an error function."""
    scope, tokens = parser.scope, parser.tokens
    opener = opaque.past_scripts(parser, at + 1)
    if scope.knows("E") or "E" in scope.functions:
        return "E" in scope.functions and tokens[opener].kind == "["
    if scope.e_averages and opener == at + 1 and tokens[opener].kind in _OPERANDS:
        return True
    if tokens[opener].kind == "name" and opener == at + 1:  # EX, of a random X
        return any(
            one.law for name, one in scope.declarations.items() if name == tokens[opener].value
        )
    if tokens[opener].kind == "‖":
        return any(one.law for one in scope.declarations.values())
    if tokens[opener].kind not in _BRACKETS[:3]:
        return False
    if tokens[opener].kind != "(":
        return True
    below = [one for one in tokens[at + 2 : opener] if one.kind in ("name", "number")]
    if len(below) > 1 and "," not in (one.kind for one in tokens[at:opener]):
        return False  # the errors E_in and E_out
    others = [at for at, one in enumerate(tokens) if one.kind == "name" and one.value == "E"]
    if any(tokens[opaque.past_scripts(parser, at + 1)].kind not in _BRACKETS for at in others):
        return False
    inside = [tokens[place] for place in parser.level(opener + 1)]
    if not scope.calculus:
        return any(one.law for one in scope.declarations.values())
    if (tokens[opener].spaced and "\\" not in parser.text) or {",", ";"} & {x.kind for x in inside}:
        return False
    if not scripts.is_one_name(parser, opener - parser.at) or len(others) > 2:
        return True
    is_differentiated = any(one.kind in ("∂", "∇", "∇²") or one.value == "d" for one in tokens)
    return not is_differentiated and inside[0].value not in ("w", "theta", "W")


def _text_of(tokens: list[Token]) -> str:
    return "".join(opaque.term_of(tokens, "", "").pieces) if tokens else ""


def _listed_names(parser: Parser, start: int, end: int) -> tuple[str, ...]:
    """The names in these tokens, if they are nothing but a list of names."""
    mark, names = parser.at, []
    parser.jump(start)
    while parser.at < end and parser.token.kind in ("name", "accent"):
        names.append(scripts.written_name(parser).name)
        if parser.at < end and not (parser.accept(",") or parser.accept(";")):
            break
    is_whole = parser.at == end
    parser.jump(mark)
    return tuple(names) if is_whole else ()


def _moment(parser: Parser, name: str) -> Syntax:
    first, tokens = parser.at, parser.tokens
    parser.count()
    parser.take()
    moment = _with_subscript(parser, Moment(name)) if parser.accept("_") else Moment(name)
    after_head = parser.at
    if parser.token.kind not in _BRACKETS:
        operands = [parser.factor()]
        _require_plain_end(parser, first)
    elif name == "E" and _reaches_past_bracket(parser):
        factors = [parser.factor()]
        while parser.starts_factor() and not _operator_at(parser, parser.at):
            factors.append(parser.factor())
        whole = parser.node("product", None, tuple(factors), factors[0].start)
        operands = factors if len(factors) == 1 else [whole]
    else:
        is_macro = name == "Cov" and parser.token.kind == "{"  # \Cov{X}{Y}
        operands, moment = _in_brackets(parser, moment)
        if is_macro and parser.token.kind == "{":
            operands += parser.enclosed(parser.take(), "}")
    if not 1 <= len(operands) <= 1 + (name == "Cov"):
        raise parser.error(f"{name} cannot take {len(operands)} arguments", tokens[first])
    outside = [*tokens[first + 1 : after_head]]
    mentions = (*moment.mentions, *(one.value for one in outside if one.kind == "name"))
    node = parser.node(
        "moment", moment._replace(mentions=mentions), tuple(operands), tokens[first].start
    )
    parser.survey.has_moments = True
    parser.survey.averaged.update(one.partition("_")[0] for one in moment.over)
    if name != "var":
        parser.survey.averaged.update(x.bare.value.base for x in operands if x.bare.kind == "name")
    return node


def _with_subscript(parser: Parser, moment: Moment) -> Moment:
    tokens, end = parser.tokens, min(parser.matching(parser.at) + 1, len(parser.tokens) - 1)
    is_braced = parser.token.kind == "{"
    start, stop = parser.at + is_braced, end - is_braced
    parser.jump(end)
    drawn = next((at for at in range(start, stop) if tokens[at].spelling in (r"\sim", "∼")), stop)
    is_pair = tokens[start].kind == "(" and drawn < stop
    over = _listed_names(parser, start + is_pair, drawn - is_pair)
    if drawn == stop and over and _OF_DISTRIBUTIONS.isdisjoint(x.partition("_")[0] for x in over):
        return moment._replace(over=over)
    below = _text_of(tokens[start:stop])
    if drawn < stop:
        return moment._replace(over=over, below=below, is_specific=True)
    return moment._replace(below=below, is_specific=not over)


def _require_plain_end(parser: Parser, first: int) -> None:
    """𝔼XY may be 𝔼[XY] or 𝔼[X]Y."""
    if parser.starts_factor() and not _operator_at(parser, parser.at):
        raise parser.error("it is not clear how far this operator reaches", parser.tokens[first])


def _reaches_past_bracket(parser: Parser) -> bool:
    """Statisticians write E(X − μ)² for E[(X − μ)²], but E(X)² for (E[X])²."""
    inside = [parser.tokens[at].kind for at in parser.level(parser.at + 1)]
    following = parser.peek(parser.matching(parser.at) + 1 - parser.at).kind
    if following not in ("^", "'", "(") or not {"+", "-"} & set(inside[1:]) or "|" in inside:
        return False
    if parser.token.kind == "(":
        return not parser.follows(Convention.NARROW_REACH)
    return following == "^" and parser.follows(Convention.WIDE_REACH)


def _in_brackets(parser: Parser, moment: Moment) -> tuple[list[Syntax], Moment]:
    tokens, end = parser.tokens, parser.matching(parser.at)
    bars = [at for at in parser.level(parser.at + 1) if tokens[at].kind == "|"]
    opener = parser.take()
    if len(bars) % 2 == 0 or tokens[end].kind != CLOSERS[opener.kind]:
        return parser.enclosed(opener, CLOSERS[opener.kind]), moment
    if len(bars) > 1:
        raise parser.error("these bars can be paired in several ways", tokens[bars[0]])
    operands = parser.enclosed(opener, "|", bar="|")
    start = parser.at
    held = _listed_names(parser, start, end)
    parser.jump(end + 1)
    return operands, moment._replace(
        given=_text_of(tokens[start:end]),
        held=held,
        is_specific=moment.is_specific or not held,
        mentions=tuple(one.value for one in tokens[start:end] if one.kind == "name"),
    )


def _integral(parser: Parser) -> Syntax:
    """Each sign has its dx at the end, or in a numerator there."""
    first, tokens = parser.at, parser.tokens
    parser.count()
    evaluation.brace_scripts(parser, first + 1)
    start = opaque.past_scripts(parser, first + 1)
    end = _own_differential(parser, start)
    sign = tokens[end]  # the d, which must not be read as a factor
    tokens[end] = place = Token("stop", None, sign.start, sign.start)
    try:
        parser.jump(start)
        body = parser.expression() if start < end else Syntax("number", 1, (), *[sign.start] * 2)
    finally:
        tokens[tokens.index(place)] = sign
    if parser.token is not place:
        raise parser.error("this integral is not understood", tokens[first])
    parser.jump(parser.at + 1)
    variable = scripts.written_name(parser).name
    is_before = start == end and parser.starts_factor()  # as physicists write ∫dx f(x)
    if is_before or "d" in (variable, parser.token.value) or parser.token.kind in ("^", "'"):
        raise parser.error("this integral is not understood", tokens[first])
    below = tokens[first + 1 : start]
    mentions = tuple(one.value for one in below if one.kind == "name")
    moment = Moment("∫", (variable,), f"{_text_of(below)} d{variable}", mentions=mentions)
    limits = evaluation.limits_at(parser, first + 1, variable)
    return parser.node("moment", moment, (body, *limits), tokens[first].start)


def _own_differential(parser: Parser, start: int) -> int:
    """The place of its d, past those of inner integrals. One in a numerator is moved behind."""
    tokens, inner = parser.tokens, 0
    for at in parser.along(start):
        token = tokens[at]
        if token.kind in RELATIONS:
            break
        inner += _SPELLINGS.get(token.spelling) == "∫"
        if token.value == "d" and tokens[at + 1].kind in ("name", "{"):
            if not inner:
                return at
            inner -= 1
        elif token.kind == "frac" and tokens[at + 1].kind == "{" and not inner:
            d = parser.matching(at + 1) - 2
            end = parser.matching(min(d + 3, len(tokens) - 1))
            is_rate = any(one.value == "d" for one in tokens[d + 2 : end])
            is_moved = tokens[d].value == "d" and tokens[d + 1].kind == "name" and not is_rate
            if is_moved and tokens[end].kind != "stop":
                behind = tokens[end].end
                moved = [Token("name", one.value, behind, behind) for one in tokens[d : d + 2]]
                unit = [Token("number", 1, tokens[d].start, tokens[d].start)] * (d == at + 2)
                tokens[d : end + 1] = [*unit, *tokens[d + 2 : end + 1], *moved]
                return end - 1 + len(unit)
    raise parser.error("this integral is not understood", tokens[start - 1])


def _has_condition(parser: Parser) -> bool:
    opener = opaque.past_scripts(parser, parser.at + 1)
    if not parser.scope.functions or parser.tokens[opener].kind != "(":
        return False
    return sum(parser.tokens[at].kind == "|" for at in parser.level(opener + 1)) == 1


def _defined_density(parser: Parser) -> Syntax:
    """p(yᵢ | xᵢ, w) or L(θ | x), where the text has defined it."""
    first = parser.token
    written, opener = scripts.written_name(parser), parser.take()
    arguments = parser.enclosed(opener, "|", bar="|")
    before_bar = len(arguments)
    arguments += parser.enclosed(opener, ")")
    names = [one.value for one in arguments if one.kind == "name"]
    written = as_density(written, names, before_bar)
    if written.name not in parser.scope.functions or len(names) < len(arguments):
        raise parser.error("this function is not defined", first)
    return parser.node("call", 0, (parser.name(written, first.start), *arguments), first.start)


def _density(parser: Parser) -> Syntax | None:
    if parser.peek().kind != "(" or "N" in parser.scope.functions:
        return None
    kinds = [parser.tokens[at].kind for at in parser.level(parser.at + 2)]
    marks = [kind for kind in kinds if kind in ("|", ";", ",")]
    if marks not in (["|", ","], [";", ","]):
        return None
    start, opener = parser.take().start, parser.take()
    point = parser.enclosed(opener, "|", bar="|") if marks[0] == "|" else []
    parser.survey.has_logarithms = True
    return parser.node("normal density", None, (*point, *parser.enclosed(opener, ")")), start)
