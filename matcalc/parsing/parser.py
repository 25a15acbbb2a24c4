"""Tokens to a syntax tree, by recursive descent.

From loosest to tightest: + and −; the written operators (* · @ / ⊙ ⊘ ⊗), from left to right;
juxtaposition; powers, transposes and subscripts.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from fractions import Fraction

from matcalc import limits
from matcalc.errors import LimitError, MatcalcError
from matcalc.parsing import (
    arrays,
    calls,
    conditions,
    dots,
    evaluation,
    labels,
    mending,
    moments,
    opaque,
    operators,
    scripts,
    series,
)
from matcalc.parsing.cursor import CLOSERS, Cursor, require_shallow, too_deep
from matcalc.parsing.lexer import Token, is_numpy, tokenize
from matcalc.parsing.scope import Convention, Parsed, Scope, Survey
from matcalc.parsing.syntax import Syntax, Written, as_function, is_weighted_sum

_FONT = re.compile(r"\\(math[a-z]+|bm|boldsymbol|pmb|textbf)\s*$")
_GUESSES = (
    (
        re.compile(r"\d[\s{]*(?:\\[a-z]+\{)?(?:[mck]m|[km][gsNJW]|k?Hz|[kMG]?Pa|[kM]?eV)\}*$"),
        "it may end in a unit",
    ),
    (
        re.compile(r"\d\s+(?:m(?:\^[23]|/s)|units?|\\mathrm\{[a-z/^\d]{2,}\})$"),
        "it may end in a unit",
    ),
    (re.compile(r"\\%"), "its % may be a unit, and not a factor"),
    (re.compile(r"\\p\{"), r"\p is not defined, and is read as brackets"),
    (
        re.compile(r"(?<![A-Za-z])C_\{?(?:n|N|[3-9]|\d\d)[^{}]{0,3}?\}?\^"),
        "C may be a binomial coefficient",
    ),
)
_REPEATING = re.compile(r"\d+\.(\d*)\((\d{1,9})\)", re.ASCII)
_BINARY = frozenset({"*", "·", "×", "@", "/", "\\", "⊙", "⊘", "⊗", ".", ":"})
_NESTING = frozenset("/\\⊘⊗:")  # each puts the whole before it one level down
_STARTS_FACTOR = frozenset(
    {"name", "number", "function", "accent", "ones", "frac", "√", "∑", "∏", "∂", "∇", "∇²", "∞"}
    | {*CLOSERS, "|", "‖", "unknown"}
)


def parse(text: str) -> Syntax:
    return parse_in(Scope(), text).tree


def parse_in(
    scope: Scope,
    text: str,
    conventions: Collection[Convention] = (),
    numpy: bool | None = None,
    known: Collection[str] = (),
) -> Parsed:
    """The scope says which names are functions; `known` adds stems that are single names."""
    numpy = is_numpy(text) if numpy is None else numpy
    tokens = tokenize(text, {*scope.stems, *known} if known else scope.stems, numpy)
    require_shallow(text, tokens)
    mended = mending.mend_brackets(text, tokens) if scope.calculus else None
    if scope.calculus and "+" in text:
        mending.sign_dots(tokens)
    if not scope.calculus and "_{" in text:
        labels.mark(tokens)
    parser = Parser(text, tokens, scope, conventions, numpy)
    if scope.calculus:
        parser.survey.doubts += (doubt for form, doubt in _GUESSES if form.search(text))
    if mended:
        parser.survey.mended.append(mended)
        parser.survey.warnings.append(mended)
    try:
        tree = parser.expression()
    except RecursionError:  # some brackets cost more of the stack than others
        raise parser.too_deep() from None
    if parser.token.kind != "stop":
        raise parser.unexpected()
    if parser.dots and (left_over := [node for node in tree.walk() if node.kind == "dots"]):
        raise parser.unfilled(left_over[0].span)
    return Parsed(tree, text, parser.survey)


_SIGHT = 2_000_000  # tokens passed over, to tell what the signs of one formula mean
_NORMS = {"f": "fro", "fro": "fro", "frob": "fro", "*": "nuc", "nuc": "nuc", "op": "op"}


class Parser(Cursor):
    def __init__(
        self,
        text: str,
        tokens: list[Token],
        scope: Scope,
        conventions: Collection[Convention],
        numpy: bool,
    ) -> None:
        super().__init__(text, tokens, _SIGHT)
        self.scope = scope
        self.conventions = conventions
        self.numpy = numpy
        self.survey = Survey()
        self.dots = 0
        for token in tokens:
            if token.value in ("log", "exp", "e"):
                self.survey.has_logarithms = True
            elif token.kind == "…":
                self.dots += 1
        self.depth = 0
        self.open_bar = ""  # the bar that would close the innermost |…| or ‖…‖
        self.spaces_separate = False  # inside [1 2; 3 4]
        self.in_entries = False
        self.constructs = 0
        self.count(self.dots)
        self.bound: list[str] = []  # the indices of the enclosing sums

    def node(self, kind: str, value: object, parts: tuple[Syntax, ...], start: int) -> Syntax:
        return Syntax(kind, value, parts, start, self.tokens[self.at - 1].end)

    def follows(self, convention: Convention) -> bool:
        self.survey.mattered.add(convention)
        return convention in self.conventions

    def too_deep(self) -> LimitError:
        return too_deep(self.text, self.token)

    def count(self, constructs: int = 1) -> None:
        """Each of these looks over the whole formula again."""
        self.constructs += constructs
        if self.constructs > limits.CONSTRUCTS:
            what = "expectations, integrals, dots and cases"
            raise LimitError(f"a formula is limited to {limits.CONSTRUCTS} {what}")

    # Sums and products

    def expression(self) -> Syntax:
        start, first = self.token.start, self.at
        terms = [self.signed_term()]
        while (self.token.kind == "|" and self.is_at_evaluation()) or (
            self.token.kind in ("+", "-") and not self.begins_entry()
        ):
            if self.token.kind == "|":
                terms = evaluation.before_bar(self, terms, first)
            else:
                terms.append(self.signed_term())
        terms = dots.summed(self, terms) if self.dots else terms
        may_be_opaque = self.dots > 0 and self.scope.calculus and self.at > first + 1
        if may_be_opaque and any(node.kind == "dots" for term in terms for node in term.walk()):
            return opaque.with_dots(self, first)
        whole = terms[0] if len(terms) == 1 else self.node("sum", self.numpy, tuple(terms), start)
        if self.accept("over"):
            return self.node("fraction", None, (whole, self.signed_term()), start)
        return whole

    def is_at_evaluation(self) -> bool:
        is_bar = self.token.kind == "|" != self.open_bar and self.scope.calculus
        return is_bar and self.peek().kind in ("_", "^")

    def begins_entry(self) -> bool:
        return self.spaces_separate and self.token.spaced and not self.peek().spaced

    def signed_term(self) -> Syntax:
        start = self.token.start
        is_negative = self.token.kind in ("+", "-") and self.signs()
        term = self.product()
        divisions = 0
        while self.token.kind in _BINARY:
            divisions += self.token.kind in _NESTING
            if divisions > limits.NESTING:
                raise self.too_deep()
            term = self.binary(term)
        return self.node("negative", None, (term,), start) if is_negative else term

    def signs(self) -> bool:
        is_negative = False
        while self.token.kind in ("+", "-"):
            is_negative ^= self.take().kind == "-"
        return is_negative

    def binary(self, left: Syntax) -> Syntax:
        sign = self.take().kind
        if sign == ".":
            if self.token.kind == "function":
                return self.product(calls.method(self, left))
            sign = "·"
        if sign in ("@", "⊙", "⊘", "⊗", "\\", ":"):
            self.survey.has_arrays = True
        elif self.numpy and sign in ("*", "/"):
            sign = f"np{sign}"
        start = self.token.start
        is_negative = self.signs()
        right = self.denominator(left) if sign == "/" else self.product()
        if is_negative:
            right = self.node("negative", None, (right,), start)
        whole = self.node("binary", sign, (left, right), left.start)
        self.survey.has_arrays |= is_weighted_sum(whole)
        return self.product(whole) if sign == "/" else whole

    def denominator(self, numerator: Syntax) -> Syntax:
        """x/2σ² and 1/xᵀx divide by the product, but 1/2 xᵀx and 1/n‖x‖² do not."""
        first = self.factor()
        if not self.starts_factor():
            return first
        mark = self.at
        factors = [first]
        while self.starts_factor() and not self.token.spaced and self.token.kind != "∑":
            factors.append(self.factor())
        if len(factors) == 1:
            is_wide = False
        elif first.kind == "transpose":
            is_wide = True
        elif first.kind == "number" != numerator.kind:
            is_wide = all(
                (one.parts or (one,))[0].kind == "name" and one.kind != "transpose"
                for one in factors[1:]
            )
        elif numerator.kind == "number":
            is_wide = all(map(_is_scalar_letter, factors[1:]))
        else:
            is_wide = all(map(_is_scalar_letter, factors[1:])) or factors[1].kind == first.kind
        if self.follows(Convention.OTHER_DENOMINATOR):
            self.jump(mark)
            return first if is_wide else self.product(first)
        if not is_wide:
            self.jump(mark)
        whole = self.node("product", None, tuple(factors), first.start) if is_wide else first
        if len(factors) > 1:
            written = self.text[whole.start : whole.end]
            self.survey.warnings.append(f"the denominator after / is read as {written}")
        return whole

    def starts_factor(self) -> bool:
        token = self.token
        if token.kind == "…":
            return not self.spaces_separate
        if token.kind not in _STARTS_FACTOR or token.kind == self.open_bar:
            return False
        if token.kind == "|" and self.is_at_evaluation():
            return False
        if token.kind == "‖" and self.open_bar == "|" and self.text[token.start] == "|":
            # In |a||b| the two bars close one factor and open the next.
            halves = [Token("|", None, at, at + 1) for at in (token.start, token.start + 1)]
            self.tokens[self.at : self.at + 1] = halves
            self.jump(self.at)
            return False
        return not (self.spaces_separate and token.spaced)

    def product(self, first: Syntax | None = None) -> Syntax:
        first = first or self.factor()
        if not self.starts_factor():
            return first
        factors = [first]
        while self.starts_factor():
            factors.append(self.factor())
        written = "".join("1" if x.kind == "number" else x.kind[0] for x in factors)
        if "11" in written or (written == "1n1" and repr(factors[1]) == "x"):
            self.survey.doubts.append("numbers stand side by side, as in 10 500 or 3 x 4")
        kind = "sum" if self.is_mixed_number(factors) else "product"
        return self.node(kind, None, tuple(factors), first.start)

    def is_mixed_number(self, factors: list[Syntax]) -> bool:
        """4½ is a sum where it is a whole side, and more often a product within one."""
        if not self.scope.calculus or [one.kind for one in factors] != ["number", "fraction"]:
            return False
        numbers = [one.bare.value for one in (factors[0], *factors[1].parts)]
        if not all(isinstance(one, int) and one for one in numbers) or numbers[1] >= numbers[2]:
            return False
        is_side = self.token.kind == "stop" and not self.text[: factors[0].start].strip("- ")
        return is_side != self.follows(Convention.MIXED_NUMBERS)

    # Factors

    def factor(self) -> Syntax:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self.too_deep()
        node = conditions.piecewise(self) or (
            self.factor_of_claim()
            if self.scope.calculus
            else scripts.postfixes(self, moments.term(self) or self.primary())
        )
        if self.token.kind == "label":
            node = scripts.postfixes(self, labels.picked(self, node))
        self.depth -= 1
        return node

    def factor_of_claim(self) -> Syntax:
        """One that is not understood is an opaque term, if its extent is plain."""
        first, bound = self.at, len(self.bound)
        state = self.depth, self.open_bar, self.spaces_separate
        try:
            node = scripts.postfixes(
                self, moments.term_of_claim(self) or opaque.foreseen(self) or self.primary()
            )
        except MatcalcError as error:
            self.depth, self.open_bar, self.spaces_separate = state
            del self.bound[bound:]
            is_placed = error.span is not None and not isinstance(error, LimitError)
            term = opaque.instead(self, first, error.span[0]) if error.span and is_placed else None
            if term is None:
                raise
            node = scripts.postfixes(self, term)
        if self.dots and any(part.kind == "dots" for part in node.parts):
            return opaque.with_dots(self, first)
        if self.token.spelling == r"\%" and node.kind == "number":
            hundred = Syntax("number", 100, (), self.token.start, self.take().end)
            return self.node("fraction", None, (node, hundred), node.start)
        digits = _REPEATING.match(self.text, node.start) if node.kind == "number" else None
        if digits and self.peek(2).kind == ")" and self.follows(Convention.REPEATING_DECIMAL):
            self.jump(self.at + 3)
            rest = Fraction(int(digits[2]), 10 ** len(digits[1]) * (10 ** len(digits[2]) - 1))
            return self.node("number", node.value + rest, (), node.start)
        if self.token.spelling == "!":
            return scripts.postfixes(self, opaque.factorial(self, first))
        return node

    def primary(self) -> Syntax:
        token = self.token
        kind = token.kind
        if kind == "name" or kind == "accent":
            return operators.spelled_with_letters(self) or self.symbol()
        if kind == "number":
            self.take()
            return Syntax("number", token.value, (), token.start, token.end)
        if kind == "{" and scripts.is_braced_name(self):
            return self.symbol()
        if kind == "{" and self.peek().kind == "function" and self.peek(2).kind == "}":
            del self.tokens[self.at + 2], self.tokens[self.at]  # {\rm tr}(X)
            self.jump(self.at)
            return dots.in_arguments(self, calls.function(self))
        if kind == "{" and self.are_braces_invisible():
            del self.tokens[self.matching(self.at)], self.tokens[self.at]
            self.jump(self.at)
            return self.primary()
        if kind == "…":
            self.take()
            return self.node("dots", None, (), token.start)
        if kind == "text":
            return self.node("text", self.take().value, (), token.start)
        if kind in ("(", "{", "\\{"):
            return self.bracket()
        if kind == "function":
            return arrays.with_blocks_on_diagonal(dots.in_arguments(self, calls.function(self)))
        if kind in ("|", "‖"):
            return self.bars()
        if kind == "frac":
            rate = operators.derivative_fraction(self)
            return evaluation.at_arguments(self, rate) if rate else self.fraction()
        if kind == "[":
            node = arrays.square_brackets(self)
            return (evaluation.has_limits(self, node) and evaluation.at_scripts(self, node)) or node
        if kind == "begin":
            return arrays.environment(self)
        if kind == "∑" and series.is_sigma_matrix(self):
            self.tokens[self.at].kind, token.value = "name", "Sigma"
            return calls.symbol(self)
        if kind in ("∑", "∏", "∂", "∇", "∇²"):
            return operators.prefix_operator(self)
        if kind == "√":
            return self.root()
        if kind == "⟨":
            return self.inner_product()
        if kind == "ones":
            return self.ones(self.take().start)
        if kind in ("∞", ":"):
            self.take()
            return self.node("infinity" if kind == "∞" else "all", None, (), token.start)
        raise self.unexpected()

    def are_braces_invisible(self) -> bool:
        """`\\mathbf{ab}^T` is abᵀ. Other braces are taken as brackets, though they do not show."""
        kinds = [self.tokens[at].kind for at in self.level(self.at + 1)]
        if len(kinds) < 2 or kinds[0] in ("+", "-") or "over" in kinds:
            return False
        if self.tokens[self.matching(self.at)].kind != "}":
            return False
        is_font = _FONT.search(self.text, max(0, self.token.start - 15), self.token.start)
        is_sum = "+" in kinds or "-" in kinds
        has_script = self.after(self.at).kind in ("^", "'", "_")
        if not (is_sum or has_script):
            return False
        return bool(is_font and not is_sum) != self.follows(Convention.OTHER_BRACES)

    def enclosed(self, opener: Token, closer: str, bar: str = "") -> list[Syntax]:
        """The comma-separated items up to the closing bracket."""
        outside = self.open_bar, self.spaces_separate
        self.open_bar, self.spaces_separate = bar, False
        items = [] if self.token.kind == closer == ")" else [self.item()]
        while self.token.kind in (",", ";"):
            self.take()
            items.append(self.item())
        self.open_bar, self.spaces_separate = outside
        self.close(opener, closer)
        return items

    def item(self) -> Syntax:
        is_keyword = self.numpy or self.token.value in ("axis", "dim")
        if self.token.kind == "name" and is_keyword and self.peek().kind == "=":
            keyword = self.take()
            self.take()
            return self.node(
                "keyword",
                "axis" if keyword.value == "dim" else keyword.value,
                (self.expression(),),
                keyword.start,
            )
        return self.expression()

    def bracket(self) -> Syntax:
        opener = self.take()
        items = self.enclosed(opener, CLOSERS[opener.kind])
        if len(items) == 1:
            return self.node("group", opener.kind, (items[0],), opener.start)
        if opener.kind != "(" or not items:
            raise self.error("these brackets should hold one formula", opener)
        return arrays.from_list(self, items, opener)

    def argument(self) -> Syntax:
        """As TeX takes it: a group in braces, or one token."""
        token = self.token
        if token.kind == "name":
            self.take()
            return self.name(Written(token.value, bold=token.bold), token.start)
        if token.kind == "accent":
            return self.name(scripts.accented(self), token.start)
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self.too_deep()
        node = self.bracket() if token.kind == "{" else self.primary()
        self.depth -= 1
        return node

    symbol = calls.symbol

    def ones(self, start: int) -> Syntax:
        self.survey.has_arrays = True
        sizes = scripts.subscripts(self) if self.token.kind == "_" else ()
        self.survey.sizes.update(size for size in sizes if size.isalpha())
        scripts.note_sizes(self, sizes)
        return self.node("ones", sizes, (), start)

    def fraction(self) -> Syntax:
        start = self.take().start
        return self.node("fraction", None, (self.argument(), self.argument()), start)

    def root(self) -> Syntax:
        start = self.take().start
        if self.token.kind == "[" and self.text[start] == "\\":
            degree = self.enclosed(self.take(), "]")[0]
            one = Syntax("number", 1, (), *degree.span)
            exponent = Syntax("fraction", None, (one, degree), *degree.span)
            return self.node("power", ".^", (self.argument(), exponent), start)
        radicand = self.symbol() if self.token.kind == "name" else self.argument()
        return self.node("function", "sqrt", (radicand,), start)

    def bars(self) -> Syntax:
        opener = self.take()
        inside = self.enclosed(opener, opener.kind, bar=opener.kind)
        if len(inside) != 1:
            raise self.error("bars should hold one formula", opener)
        return self.measured(inside[0], opener)

    def measured(self, operand: Syntax, opener: Token) -> Syntax:
        """Its absolute value or norm, with the scripts that follow."""
        past_power = self.matching(self.at + 1) + 1 - self.at if self.token.kind == "^" else 0
        has_order = self.peek(past_power).kind == "_"
        if opener.kind == "|" and not has_order:
            return self.node("bars", None, (operand,), opener.start)
        if has_order and operand.kind == "number" and operand.value not in (0, 1):
            raise self.error("the order of this norm may stand in its bars", opener)
        if self.token.kind == "number" and self.token.value == 2 and not self.token.spaced:
            raise self.error("this 2 may be a square or a subscript", hint="write ^2 or _2")
        self.survey.has_arrays = True
        exponent = self.argument() if has_order and self.accept("^") else None
        order = (self.order(),) if self.accept("_") else ()
        norm = self.redefined(self.node("norm", None, (operand, *order), opener.start))
        return self.node("power", "^", (norm, exponent), opener.start) if exponent else norm

    def order(self) -> Syntax:
        """The subscript of a norm, in which F stands for Frobenius and is no symbol."""
        tokens = self.tokens[self.at : self.matching(self.at) + 1]
        letters = "".join(str(token.value) for token in tokens if token.kind == "name")
        is_star = [token.kind for token in tokens if token.kind not in "{}"] == ["*"]
        name = _NORMS.get("*" if is_star else letters.lower())
        if name and len(tokens) <= 6 and tokens[-1].kind != "stop":
            self.jump(self.at + len(tokens))
            self.survey.names_its_norms = True
            return self.node("name", Written(name), (), tokens[0].start)
        return self.argument()

    def inner_product(self) -> Syntax:
        opener = self.take()
        items = self.enclosed(opener, "⟩")
        if len(items) < 2:
            raise self.error("an inner product takes two arguments", opener)
        if len(items) > 2 or arrays.has_evident_scalar(items):
            return arrays.in_angle_brackets(self, items, opener)
        self.survey.has_arrays = True
        weight = (self.order(),) if self.accept("_") else ()
        return self.redefined(self.node("inner", None, (*items, *weight), opener.start))

    def redefined(self, node: Syntax) -> Syntax:
        """A norm or inner product that the text has defined for itself is a call of that."""
        written, arguments = as_function(node)
        if written.name not in self.scope.definitions:
            return node
        return self.node("call", 0, (self.name(written, node.start), *arguments), node.start)

    def name(self, written: Written, start: int) -> Syntax:
        survey = self.survey
        name = written.name
        survey.names[name] = None
        (survey.bold if written.bold else survey.plain).add(name)
        if written.scripts:
            survey.bases.add(written.base)
        if self.in_entries and not written.bold:
            survey.entries.add(name)
        else:
            survey.has_arrays |= written.bold
            survey.has_capitals |= name[0].isupper() and not self.scope.is_number(name)
        return Syntax("name", written, (), start, self.tokens[self.at - 1].end)


def _is_scalar_letter(node: Syntax) -> bool:
    base = node.parts[0] if node.kind == "power" else node
    return base.kind == "name" and base.value.base in scripts.SCALAR_LETTERS
