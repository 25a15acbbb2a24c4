"""Parsing what is attached to a symbol or bracket: accents, subscripts, powers and transposes."""

from __future__ import annotations

import contextlib
import re
from typing import TYPE_CHECKING

from matcalc.errors import MatcalcError
from matcalc.parsing import slices
from matcalc.parsing.cursor import Cursor
from matcalc.parsing.lexer import Token
from matcalc.parsing.limits import size_in_label
from matcalc.parsing.names import GREEK, MARKS
from matcalc.parsing.scope import Convention
from matcalc.parsing.syntax import Syntax, Written
from matcalc.parsing.written_sizes import read_size

if TYPE_CHECKING:
    from matcalc.parsing.parser import Parser

SCALAR_LETTERS = frozenset("lambda alpha gamma eta sigma epsilon tau rho kappa pi n m t k".split())
_STEP = re.compile(r"[01]|[kt](?:[-+][12])?")
_ATTACHED = frozenset({"^", "_", "'", "mark"})
_POSTFIX = frozenset({"^", "_", "'", ".T", ".^", "**", "⊤", "†", "["})


def is_word(base: str) -> bool:
    stem = base.partition("_")[0]
    return len(stem) > 1 and stem not in GREEK


def is_braced_name(parser: Parser) -> bool:
    """`{x}` and `{\\hat x}` are the names themselves, so scripts after them still attach."""
    if parser.peek().kind != "accent" and parser.peek(2).kind not in ("}", "_"):
        return False
    end = parser.matching(parser.at)
    lowered = next((at for at in parser.level(parser.at + 1) if parser.tokens[at].kind == "_"), 0)
    if lowered and parser.matching(lowered + 1) + 1 == end:
        end = lowered  # \vec{r_0}
    inside = parser.tokens[parser.at : end]
    kinds = [token.kind for token in inside if token.kind not in ("{", "}", "accent")]
    return kinds == ["name"]


def is_one_name(parser: Parser, ahead: int) -> bool:
    """Whether the bracket that opens `ahead` tokens on holds a symbol and nothing else."""
    kinds = [parser.tokens[at].kind for at in parser.level(parser.at + ahead + 1)]
    while len(kinds) > 2 and kinds[-2] in ("_", "^") and kinds[-1] != "⊤":
        del kinds[-2:]
    return len([kind for kind in kinds if kind not in ("accent", "mark")]) == 1


def accented(parser: Parser) -> Written:
    """A letter with its accents, and with any scripts that stand under the accent too."""
    token = parser.take()
    if token.kind == "name":
        return Written(token.value, (), token.bold)
    if token.kind == "{":
        opener = parser.at - 1
        inside = written_name(parser) if parser.token.kind != "}" else None
        end = _script_tokens(parser)[1] if parser.token.kind == "^" else len(parser.tokens)
        is_mean = parser.tokens[opener - 1].value == "bar"  # that of the squares is no square
        if inside and not is_mean and end < len(parser.tokens) and parser.tokens[end].kind == "}":
            parser.tokens[end - 1].end = parser.tokens.pop(end).end  # \hat{σ^2} is \hat σ^2
        elif inside is None or not parser.accept("}"):
            raise parser.error("an accent can stand only over one symbol", token)
        return inside
    if token.kind != "accent":
        raise parser.error("an accent can stand only over a letter", token)
    inside = accented(parser)
    return inside._replace(base=f"{inside.base}_{token.value}")


def written_name(parser: Parser) -> Written:
    """Takes a name with its scripts. A power in between, as in x²ᵢ, is moved after them."""
    if parser.bound:
        _part_from_sequence(parser)
    written = accented(parser)
    stem = written.base.partition("_")[0]
    is_square = f"{stem}²" in parser.scope.stems  # R² is one name, where R alone is none
    while parser.token.kind in _ATTACHED and (is_square or not _is_plain_operation(parser)):
        token = parser.token
        if is_square and token.kind == "^" and _labels(_script_tokens(parser)[0]) == ("2",):
            subscripts(parser)
            written = written._replace(base=written.base.replace(stem, f"{stem}²", 1))
        elif token.kind == "mark":
            written = _marked(written, parser.take().value)
        elif token.kind == "_":
            for label in subscripts(parser):
                is_mark = label in MARKS
                written = _marked(written, label) if is_mark else _scripted(written, label)
            if token.value == "joined":
                parser.survey.spellings[written.name] = written.name.replace("_", "", 1)
        elif token.kind == "'":
            if _prime_is_name(parser, written):
                parser.take()
                written = _marked(written, "prime")
            elif not _move_subscript_first(parser):
                break
        elif (labelled := _superscript_label(parser, written)) is not None:
            written = labelled
        elif not _move_subscript_first(parser):
            break
    if parser.bound or parser.survey.sequences:
        written = _with_bracketed_index(parser, written)
    for label in written.scripts:  # the k of x_{1:k}
        parser.survey.sizes.update(re.findall("[A-Za-z]", label) if ":" in label else ())
    if written.base == "I" and not (parser.scope.knows("I") or parser.scope.knows(written.name)):
        spelled = "".join(written.scripts)
        is_multiple = re.fullmatch("[2-9][a-hk-zA-Z]", spelled) and spelled[1] not in parser.bound
        if is_multiple and parser.text[: parser.tokens[parser.at - 1].end].rstrip("}").endswith(
            spelled
        ):
            written = written._replace(scripts=(spelled,))  # I_{2n}, which is no entry of I
        note_sizes(parser, written.scripts)
    if written.scripts:
        parser.survey.loose.update(set(written.scripts) - set(parser.bound))
    return written


def _is_plain_operation(parser: Parser) -> bool:
    """Whether a ^2 or ^T comes next, which is no part of the name unless a subscript follows."""
    if parser.token.kind != "^" or parser.scope.iterates or "T" in parser.bound:
        return False
    script = parser.peek()
    is_operation = script.kind in ("number", "⊤") or (script.kind, script.value) == ("name", "T")
    return is_operation and parser.peek(2).kind != "_"


def _part_from_sequence(parser: Parser) -> None:
    """Under a sum over k, Hu(k) is H times u(k), and no function called Hu."""
    word = parser.token
    if word.kind != "name" or len(word.value) != 2 or not is_word(word.value):
        return
    is_indexed = parser.peek().kind == "(" and parser.peek(2).value in parser.bound
    if is_indexed and word.value not in parser.scope.stems and word.end - word.start == 2:
        parser.tokens[parser.at : parser.at + 1] = [
            Token("name", letter, word.start + at, word.start + at + 1, word.spaced and not at)
            for at, letter in enumerate(word.value)
        ]
        parser.jump(parser.at)


def note_sizes(parser: Parser, labels: tuple[str, ...]) -> None:
    """The m and n of I_{m+n} are sizes wherever else the formula has them."""
    for label in labels:
        with contextlib.suppress(MatcalcError):
            names = set(read_size(label).names) if re.search(r"[-+]|^\d", label) else set()
            parser.survey.sizes |= names - {"i", "j", *parser.bound}


def _with_bracketed_index(parser: Parser, written: Written) -> Written:
    """x(k), x(k + 1) and x(0) are xₖ, xₖ₊₁ and x₀, where x(k) stands under a sum over k."""
    tokens, base = parser.tokens, written.base
    if parser.token.kind not in ("(", "[") or base in (*"fgh", "sigma", *parser.bound):
        return written
    if base in parser.scope.functions or base in parser.scope.sizes:
        return written
    end = parser.matching(parser.at)
    label = "".join(_labels(tokens[parser.at + 1 : end]) or ("?",)) if end - parser.at < 5 else "?"
    is_index = label in parser.bound and label in "ijklmnt"
    is_place = base in parser.survey.sequences and size_in_label(label) is not None
    is_shifted = label[:1] in parser.bound and size_in_label(label) and _is_sequence(parser, base)
    if not (is_index or is_place or is_shifted) or any(
        x.kind in ",_" for x in tokens[parser.at : end]
    ):
        return written
    parser.survey.sequences.add(base)
    parser.jump(end + 1)
    return _scripted(written, label)


def _is_sequence(parser: Parser, base: str) -> bool:
    spelled = [token.value or token.kind for token in parser.tokens]
    plain = [
        [base, *brackets[:1], k, brackets[1]] for k in parser.bound for brackets in ("()", "[]")
    ]
    return any(spelled[at : at + 4] in plain for at in range(len(spelled)))


def _marked(written: Written, mark: str) -> Written:
    return Written(f"{written.base}_{mark}", *written[1:])


def _scripted(written: Written, label: str) -> Written:
    return written._replace(scripts=(*written.scripts, label))


def _prime_is_name(parser: Parser, written: Written) -> bool:
    if parser.scope.knows("_".join((written.base, "prime", *written.scripts))):
        return True
    if not parser.scope.calculus or written.name in parser.scope.functions:
        return False
    if written.base.endswith("_prime") and not parser.survey.is_linear_algebra:
        return True  # x″ beside x′
    if Convention.PRIMES_DIFFERENTIATE in parser.conventions or parser.peek().kind == "*":
        return False
    if parser.peek().kind in ("(", "'") and written.base in ("f", "g", "h", "sigma", "phi"):
        return False
    # If x′ could be another symbol here, ∇ x′x = x′ would pass.
    is_differentiated = any(token.kind in "∇∂" or token.value == "d" for token in parser.tokens)
    if is_differentiated and not parser.scope.primes_are_names:
        return False
    return parser.scope.primes_are_names != parser.follows(Convention.OTHER_PRIMES)


def _move_subscript_first(parser: Parser) -> bool:
    """x²ᵢ is xᵢ², and x′ᵢ is xᵢ′."""
    tokens, start = parser.tokens, parser.at
    middle = parser.matching(start + 1) + 1 if tokens[start].kind == "^" else start
    while middle < len(tokens) and tokens[middle].kind == "'" == tokens[start].kind:
        middle += 1
    if middle + 1 >= len(tokens) or tokens[middle].kind != "_":
        return False
    end = parser.matching(middle + 1) + 1
    if end >= len(tokens):
        return False
    if tokens[start].kind == "^" and _is_scripted_exponent(tokens, start, end):
        opening, closing = tokens[start + 1].start, tokens[end - 1].end
        tokens.insert(end, Token("}", None, closing, closing))
        tokens.insert(start + 1, Token("{", None, opening, opening))
        return False
    last = tokens[end - 1].end
    tokens[start:end] = tokens[middle:end] + tokens[start:middle]
    for token in tokens[start:end]:
        token.end = last
    parser.jump(start)
    return True


def _is_scripted_exponent(tokens: list[Token], start: int, end: int) -> bool:
    """λ^x_i is λ to the power xᵢ, where xᵢ is written elsewhere and λᵢ is not."""
    spelled = [token.value or token.kind for token in tokens]
    script, width = spelled[start + 2 : end], end - start - 1
    others = [spelled[at : at + width] for at in range(len(spelled)) if at != start + 1]
    is_letter = tokens[start + 1].kind == "name" and not _is_transpose_mark(tokens[start + 1])
    is_known = [spelled[start + 1], *script] in others
    return is_letter and is_known and [spelled[start - 1], *script] not in others


def _script_tokens(parser: Parser) -> tuple[list[Token], int]:
    """The tokens of the script whose ^ or _ comes next, without braces, and where it ends."""
    last = parser.matching(parser.at + 1)
    tokens = parser.tokens[parser.at + 1 : last + 1]
    if len(tokens) == 1 and tokens[0].kind not in ("{", "}"):
        return tokens, last + 1
    return [token for token in tokens if token.kind not in ("{", "}")], last + 1


def _labels(tokens: list[Token]) -> tuple[str, ...] | None:
    """`ij` and `i,j` are two labels; `t+1`, `new` and `12` are one each."""
    spelled = []
    # The brackets of 2(n + 1) and n − (k + 1) matter, unlike those of x_{(k+1)}.
    kinds = "".join(token.kind if token.kind in "()+-" else "·" for token in tokens)
    keeps_brackets = re.search(r"[·)-]\(·+[-+]|[-+]·+\)[·(]", kinds)
    for token in tokens:
        if keeps_brackets and token.kind in "()":
            spelled.append(token.kind)
        elif token.kind in ("name", "number", "function"):
            spelled.append(str(token.value))
        elif token.kind == "∞":
            spelled.append("inf")
        elif token.kind in ("+", "-", ",", ":", "|", "×", "*", "'", "·"):
            spelled.append(":" if token.kind == "·" else token.kind)
        elif token.kind not in ("(", ")", "[", "]", "_", "accent"):
            return None
    if not spelled:
        return None
    if spelled == ["*"]:
        return ("star",)
    is_indices = all(len(label) == 1 and label not in "+-|,×*'" for label in spelled)
    if is_indices and (len(spelled) < 3 or set(spelled) <= set("ijklmn:")):
        return tuple(spelled)
    return tuple(label for label in "".join(spelled).replace("×", ",").split(",") if label)


def subscripts(parser: Parser) -> tuple[str, ...]:
    sign = parser.token
    tokens, end = _script_tokens(parser)
    labels = _labels(tokens)
    if not labels or end >= len(parser.tokens):
        raise parser.error("cannot read this subscript", sign)
    parser.jump(end)
    return labels


def _superscript_label(parser: Parser, written: Written) -> Written | None:
    """x⁽ⁱ⁾, W^{[2]}, w* and xⁱ under Σᵢ name something; other superscripts are operations."""
    tokens, end = _script_tokens(parser)
    if end >= len(parser.tokens) or not tokens:
        return None
    kinds = [token.kind for token in tokens]
    if kinds == ["*"]:
        marked, is_name = _marked(written, "star"), written.base[0].islower()
        is_name |= "star" in parser.text[tokens[0].start : tokens[0].end]  # \star is no adjoint
        is_name &= not (parser.scope.stars_are_adjoints and _may_be_adjoint(parser, written, end))
        if parser.scope.knows(marked.name) or is_name != parser.follows(Convention.OTHER_PRIMES):
            parser.jump(end)
            return marked
        return None
    labels = None
    closer = next((at for at, kind in enumerate(kinds) if kind in (")", "]")), 0)
    rest = tokens[closer + 1 :]
    # e^{(k)} is the error at step k; e^(k) and e^{(a+b)} are exponentials.
    is_exponential = written.base == "e" and not (
        closer == 2 and parser.peek().kind == "{" and str(tokens[1].value) in "0123456789ijkln"
    )
    if kinds[0] in ("(", "[") and closer and not is_exponential and len(rest) < 2:
        labels = _labels(tokens[:closer])
        is_braced = parser.peek().kind == "{"
        if labels and not (is_braced or labels[0] in (*parser.bound, "i", "j")):
            return None
        is_arithmetic = closer > 2 and set(kinds[1:closer]) <= {"number", "+", "-"}  # x^{(2−1)}
        if "-" in kinds[:2] or is_arithmetic or (rest and not _is_transpose_mark(rest[0])):
            return None
        if labels and rest:
            end = _leaving_transpose(parser, end)
    elif written.base in parser.scope.iterates and _STEP.fullmatch("".join(_labels(tokens) or "?")):
        labels = ("".join(_labels(tokens) or ()),)
    elif kinds[-2:] == [",", "*"]:
        labels, written = _labels(tokens[:-2]), _marked(written, "star")
    elif kinds == ["name"] and (tokens[0].value in parser.bound or is_word(tokens[0].value)):
        labels = (tokens[0].value,)
        written = written._replace(may_be_power=tokens[0].value in parser.bound)
    elif len(kinds) > 2 and set(kinds) == {"name"} and written.base != "e":
        is_one_case = len({token.value.islower() for token in tokens}) == 1  # ridge, OLS
        labels = _labels(tokens) if is_one_case else None
    elif kinds[0] == "-" and len(tokens) == 2 and _is_transpose_mark(tokens[1]):
        # P^{-T} is the transpose of P^-, if that is a name in use.
        name = written._replace(scripts=("minus", *written.scripts)).name
        if parser.peek().kind == "{" and (parser.scope.knows(name) or name in parser.scope.habits):
            labels, end = ("minus",), _leaving_transpose(parser, end)
    elif kinds == ["-"] and not _is_signed_exponent(parser, written):
        labels = ("minus",)
    elif kinds == ["+"] and _is_known_with_plus(parser, written, end):
        labels = ("plus",)
    if not labels:
        return None
    parser.jump(end)
    return written._replace(scripts=labels + written.scripts, raised=True)


def _may_be_adjoint(parser: Parser, written: Written, end: int) -> bool:
    """As in u*v and uu*. In Ax* = b, the star may yet mark a solution."""
    if parser.tokens[end].kind == "_":
        end = parser.matching(end + 1) + 1
    names = [token.value for token in parser.tokens[: parser.at] if token.kind == "name"]
    is_outer = len(names) > 1 and names[-2].islower() and names[-2] not in SCALAR_LETTERS
    is_before_factor = any(one.kind in ("name", "accent", "(") for one in parser.tokens[end:][:1])
    return written.base[0].isupper() or is_before_factor or is_outer


def _is_known_with_plus(parser: Parser, written: Written, end: int) -> bool:
    """P⁺ is a name where it has been defined or declared, and else a pseudo-inverse."""
    name = written._replace(scripts=("plus", *written.scripts)).name
    if parser.tokens[end].kind == "_":
        script = parser.tokens[end + 1 : parser.matching(end + 1) + 1]
        name = "_".join((name, *(_labels([one for one in script if one.kind not in "{}"]) or ())))
    return parser.scope.knows(name) or name in parser.scope.habits


def _leaving_transpose(parser: Parser, end: int) -> int:
    """Turns the `T}` that ends a superscript into a transpose of its own, and gives its place."""
    mark, brace = parser.tokens[end - 2 : end]
    parser.tokens[end - 2 : end] = [
        Token("}", None, mark.start, mark.start),  # it stays, since the text may be parsed again
        Token(".T", None, mark.start, brace.end),
    ]
    return end - 1


def _is_signed_exponent(parser: Parser, written: Written) -> bool:
    """A^-1, A^-T and e^-x are typed without braces; the P^- of a Kalman filter is a name."""
    following = parser.peek(2)
    if parser.peek().kind == "{" or (following.spaced and following.kind != "number"):
        return False
    if following.kind == "number" or _is_transpose_mark(following) or written.name == "e":
        return True
    is_tex = "\\" in parser.text or "_{" in parser.text
    is_small_letter = following.kind == "name" and following.value.islower()
    is_plain_scalar = written.base.islower() and not (is_tex or written.scripts)
    return is_plain_scalar and (is_small_letter or following.kind == "(")


def _is_transpose_mark(token: Token) -> bool:
    return token.kind in ("⊤", "'") or (token.kind == "name" and token.value == "T")


def is_transpose(parser: Cursor, token: Token) -> bool:
    if token.kind != "^":
        return token.kind == ".T"
    at = parser.tokens.index(token, parser.at)
    script = parser.tokens[at + 1 : parser.matching(at + 1) + 1]
    return any(map(_is_transpose_mark, script))


def postfixes(parser: Parser, node: Syntax) -> Syntax:
    count = 0
    while (kind := parser.token.kind) in _POSTFIX or (kind == "unknown" and _is_factorial(parser)):
        count += 1
        if count > 20:
            raise parser.too_deep()
        if kind == "^":
            node = _superscript(parser, node)
        elif kind == "unknown":
            parser.take()
            node = parser.node("function", "factorial", (node,), node.start)
        elif kind == "_":
            labels = subscripts(parser)
            if labels == ("+",) and node.kind == "group":
                node = parser.node("function", "relu", (node,), node.start)
                continue
            parser.survey.indices.update(label for label in labels if label.isalpha())
            note_sizes(parser, labels if node.kind == "number" else ())
            node = parser.node("entry", labels, (node,), node.start)
        elif kind == "[":
            is_slice = any(parser.tokens[at].kind == ":" for at in parser.level(parser.at + 1))
            if parser.token.spaced or not (parser.numpy or (is_slice and "\\" not in parser.text)):
                break
            node = slices.subscripted(parser, node)
        elif kind in (".^", "**"):
            parser.take()
            parser.survey.has_arrays |= kind == ".^"
            sign = ".^" if kind == ".^" or parser.numpy else "^"
            node = parser.node("power", sign, (node, exponent_of(parser)), node.start)
        elif kind == "'" and _prime_differentiates(parser, node):
            parser.take()
            node = _derivative_by_x(parser, node)
        else:
            parser.take()
            spelling = "np" if kind == ".T" and parser.numpy else kind if kind in "'†" else "⊤"
            node = _operation(
                parser, "pseudoinverse" if kind == "†" else "transpose", spelling, node
            )
    return node


def _is_factorial(parser: Parser) -> bool:
    """Not the double factorial n!!, nor what may be the exclamation in "so x = 0!"."""
    if parser.token.spelling != "!":
        return False
    is_double = "!" in (parser.tokens[parser.at - 1].spelling, parser.peek().spelling)
    return not is_double and not (len(parser.tokens) == 3 and parser.tokens[0].value == 0)


def _prime_differentiates(parser: Parser, operand: Syntax) -> bool:
    defined = parser.scope.definitions.get(operand.value.name) if operand.kind == "name" else None
    is_quantity = defined is not None and not defined.body.survey.is_linear_algebra  # A = x²
    is_quantity |= operand.kind == "derivative"
    if not parser.scope.calculus or (parser.survey.is_linear_algebra and not is_quantity):
        return False
    if repr(operand) in ("x", "t", "z"):
        return False  # the variable itself
    return parser.follows(Convention.PRIMES_DIFFERENTIATE)


def _derivative_by_x(parser: Parser, body: Syntax) -> Syntax:
    letters = body.names()
    definitions = [parser.scope.definitions.get(name) for name in letters]
    parameters = [one.parameters[0] for one in definitions if one and one.parameters]
    behind = {name for one in definitions if one for name in one.body.survey.names} - {"pi", "e"}
    behind -= parser.scope.definitions.keys()
    likely = [*parameters, *(one for one in "xtz" if one in letters or one in behind)]
    name = next(iter(likely or (behind if len(behind) == 1 else "x")))
    variable = parser.name(Written(name), body.end)
    if body.kind == "name" and body.value.name != name:
        parser.survey.differentiated.append((body.value.name, variable))
    return parser.node("derivative", "∂", (body, variable), body.start)


def _operation(parser: Parser, kind: str, spelling: str, operand: Syntax) -> Syntax:
    parser.survey.has_arrays = True
    return parser.node(kind, spelling, (operand,), operand.start)


def _superscript(parser: Parser, base: Syntax) -> Syntax:
    tokens, end = _script_tokens(parser)
    if len(tokens) == 1 and tokens[0].kind == "-" and _is_transpose_mark(parser.peek(2)):
        tokens, end = [*tokens, parser.peek(2)], end + 1
    marks = ["⊤" if _is_transpose_mark(x) else x.kind for x in tokens if x.kind not in ("(", ")")]
    if end < len(parser.tokens) and marks != ["number"]:
        if marks in (["⊤"], ["*"], ["+"], ["†"]):
            parser.jump(end)
            kind = "pseudoinverse" if marks[0] in "+†" else "transpose"
            is_plain_t = (
                len(tokens) == 1 == tokens[0].end - tokens[0].start and tokens[0].value == "T"
            )
            is_adjoint = marks == ["*"] and parser.scope.stars_are_adjoints
            spelling = "T" if is_plain_t else "⊤" if is_adjoint else marks[0]
            return _operation(parser, kind, spelling, base)
        is_one = [token.value for token in tokens if token.kind == "number"] == [1]
        is_inverse = is_one and sorted(marks) == ["-", "number", "⊤"]
        if is_inverse and marks[0] == "⊤":  # only a matrix has one: γ^{T−1} is a power
            is_inverse = any(x.kind == "name" and x.value.base[0].isupper() for x in base.walk())
        if marks == ["-", "⊤"] or is_inverse:
            parser.jump(end)
            minus_one = Syntax("number", -1, (), tokens[0].start, tokens[0].end)
            inverse = parser.node("power", "^", (base, minus_one), base.start)
            return _operation(parser, "transpose", "⊤", inverse)
    parser.take()
    sign = "^"
    if marks[:1] == ["⊙"] and parser.token.kind == "{":
        del parser.tokens[parser.at + 1]
        sign = ".^"
    is_bare = parser.token.kind not in ("{", "(")
    exponent = exponent_of(parser)
    if base.kind == "name" and base.value.name == "e":
        _note_times(parser, exponent)
    if is_bare:
        _question_reach(parser, base, exponent)
    return parser.node("power", sign, (base, exponent), base.start)


def _note_times(parser: Parser, exponent: Syntax) -> None:
    """The t and s of e^{A(t + s)} are numbers, but the e^{Ws} of a layer is of a vector."""
    names = set(exponent.names())
    small = {name for name in names if name[0].islower()}
    is_layer = any(name[0] in "WXZ" for name in names)
    if small < names and small <= {"s", *SCALAR_LETTERS} and not is_layer:
        parser.survey.times |= small


def _question_reach(parser: Parser, base: Syntax, exponent: Syntax) -> None:
    """x^1/2 and e^2x are often typed for x^(1/2) and e^(2x)."""
    token = parser.token
    if token.kind == "/" and repr(exponent) == "1":
        raise parser.error("this divides a first power", hint="for a root, write ^(1/2)")
    goes_on = token.kind == "name" and token.value != "e" and not token.spaced  # e^xe^y does not
    if goes_on and repr(base) == "e" and "\\" not in parser.text:
        written = parser.text[exponent.start : exponent.end]
        message = f"the exponent of e may be {written} alone, or the product"
        raise parser.error(message, hint=f"write e^({written}…), or put a space after {written}")


def exponent_of(parser: Parser) -> Syntax:
    start = parser.token.start
    is_negative = parser.signs()
    is_tex = parser.token.kind == "{" or "\\" in parser.text or "_{" in parser.text
    is_name = parser.token.kind == "name"
    exponent = parser.symbol() if is_name and not is_tex else parser.argument()
    # Typed powers group to the right; a transpose after one belongs to the whole.
    if not is_tex and parser.token.kind in ("^", "**") and parser.peek().kind in ("number", "("):
        parser.take()
        exponent = parser.node("power", "^", (exponent, exponent_of(parser)), exponent.start)
    return parser.node("negative", None, (exponent,), start) if is_negative else exponent
