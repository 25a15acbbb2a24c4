"""Small changes to a formula's text, each with the kind of slip that it would mend.

Edits are made on the text, so a repaired line stays in its writer's own notation.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterator
from fractions import Fraction
from typing import NamedTuple, cast

from matcalc.errors import Span
from matcalc.judge.diagnosis.writers_notation import WritersNotation
from matcalc.notation.meaning.arithmetic import constant
from matcalc.parsing.scope import Parsed
from matcalc.parsing.syntax import Syntax
from matcalc.reports.records import Cause

_ATOMS = ("name", "group", "function", "call", "norm", "bars", "number", "matrix", "inner", "ones")
_MAY_BE_ARRAYS = (
    "name",
    "function",
    "call",
    "power",
    "derivative",
    "differential",
    "pseudoinverse",
)
_KEEP_NUMBERS = frozenset(
    "number group sum negative product binary fraction power function bars".split()
)
_RAISED_T = re.compile(r"\^\s*(\{\s*(T|\\top)\s*\}|T|\\top)|ᵀ|(?<=\))\s*(T|\\top)(?=\s*\})")
_SIZING = re.compile(r"\\(?:left|[bB]igg?l?)\s*$")
LACKS_TRANSPOSE = "{} lacks a transpose"
WRONG_INDEX = "the index of {} is wrong"
_WRONG_POWER = "the power of {} is wrong"
_MISPLACED_POWER = "in {} the power is on the wrong side of the bracket"
_WRONG_ORDER = "the factors of {} are in the wrong order"


class Edit(NamedTuple):
    cause: Cause
    span: Span
    replacement: str
    says: str  # a teacher's words, with {} for the part at fault
    neater: str | None = None  # a replacement to prefer, if it works as well

    def applied_to(self, text: str) -> str:
        changed = text[: self.span[0]] + self.replacement + text[self.span[1] :]
        return re.sub(r"^\s*\+\s*|(?<= ) +| +(?=[)}])", "", changed).strip()

    def in_words(self, text: str) -> str:
        part = text[self.span[0] : self.span[1]].strip("+*· ") or "this"
        part = re.sub(r"^([-−]) +", r"\1", part)
        if len(part) < 40:
            return self.says.replace("{}", part)
        says = re.sub(r"the (term|factor|number) \{\}", r"the marked \1", self.says)
        return says.replace("{}", "the marked part")


def unsigned(term: Syntax) -> Syntax:
    return term.parts[0] if term.kind == "negative" else term


class Editor:
    def __init__(
        self, side: Parsed, notation: WritersNotation, numbers: Collection[str] = ()
    ) -> None:
        """`numbers` are the symbols that are scalars, which have no transpose and no order."""
        self.numbers_named = numbers
        self.text = side.text
        self.tree = _with_sized_brackets(side.tree, side.text)
        self.notation = notation
        self.nodes = list(_editable(self.tree))
        self.products = [factors for factors in map(factors_of, self.nodes) if len(factors) > 1]

    def is_number(self, node: Syntax) -> bool:
        return all(
            part.value.name in self.numbers_named
            if part.kind == "name"
            else part.kind in _KEEP_NUMBERS
            for part in node.walk()
        )

    def source(self, node: Syntax) -> str:
        return self.text[node.start : node.end]

    def atom(self, node: Syntax) -> str:
        return self.source(node) if node.kind in _ATOMS else f"({self.source(node)})"

    def base(self, node: Syntax) -> str:
        """Ready to be raised. TeX takes no second superscript, as in a^{[1]}^2."""
        text = self.atom(node)
        return f"({text})" if node.kind == "name" and "^" in text else text

    def factor(self, node: Syntax) -> str:
        return f"({self.source(node)})" if node.kind in ("sum", "negative") else self.source(node)

    def of_kind(self, *kinds: str) -> list[Syntax]:
        return [node for node in self.nodes if node.kind in kinds]

    def outer_terms(self) -> tuple[Syntax, ...]:
        return self.tree.parts if self.tree.kind == "sum" else (self.tree,)

    def terms(self) -> list[Syntax]:
        """The terms of every sum, at any depth."""
        return [term for node in self.of_kind("sum") for term in node.parts]

    def twins(self) -> list[Span]:
        """The brackets that stand twice in one product, as in (u − v)ᵀ(u − v)."""
        spans = []
        for factors in self.products:
            plain = [one.parts[0] if one.kind == "transpose" else one for one in factors]
            written = list(map(repr, plain))
            if len(plain) == 2 and plain != factors:
                spans += [x.span for x in plain if x.kind == "group" and written.count(repr(x)) > 1]
        return spans

    def factor_texts(self) -> list[str]:
        texts = [self.source(one) for factors in self.products for one in factors]
        return [text for text in texts if len(text) < 30]

    def joined(self, pieces: list[str], factors: list[Syntax]) -> str:
        """With whatever stood between the last two factors."""
        glue = self.text[factors[-2].end : factors[-1].start]
        joined = pieces[0]
        for piece in pieces[1:]:
            would_merge = (
                not glue and piece[:1].isalnum() and re.search(r"\\[A-Za-z]+$|\D\d+$", joined)
            )
            joined += (" " if would_merge else glue) + piece
        return joined

    def signs(self) -> Iterator[Edit]:
        minus, says = self.notation.minus, "the sign of {} is wrong"
        if self.tree.kind not in ("sum", "negative"):
            yield Edit("sign", self.tree.span, minus + self.text, says)
        leading = {id(node.parts[0]) for node in self.of_kind("sum")}
        following = {id(term) for term in self.terms()} - leading
        leading |= {id(x) for node in self.of_kind("matrix") for x in node.parts if x.kind != "sum"}
        leading |= {id(x) for node in self.of_kind("cases") for x in node.parts[::2]}
        for node in self.nodes:
            if node.kind == "negative":
                gap = " " * (self.text[node.start + 1] == " ")
                plus = f"+{gap}" if id(node) in following else ""
                yield Edit("sign", node.span, plus + self.source(node.parts[0]), says)
            elif id(node) in leading:
                yield Edit("sign", node.span, minus + self.source(node), says)
            elif id(node) in following:
                at = self.text.rfind("+", 0, node.start)
                yield Edit("sign", (at, node.end), minus + self.text[at + 1 : node.end], says)
        for node in self.of_kind("sum"):
            yield Edit("sign", node.span, f"{minus}({self.source(node)})", says)
        for node in filter(_is_exponential, self.nodes):
            exponent = node.parts[1]
            yield Edit("sign", exponent.span, f"{{{minus}{self.factor(exponent.bare)}}}", says)

    def transposes(self) -> Iterator[Edit]:
        bases = {id(node.parts[0]) for node in self.of_kind("transpose", "power")}
        for node in self.nodes:
            if node.kind == "transpose":
                plain = self.turned(node) + (" " if self.notation.style == "latex" else "")
                yield Edit("transpose", node.span, plain, "{} should not be transposed")
            elif (
                id(node) not in bases
                and not self.is_number(node)
                and (_may_be_array(node) or node is self.tree)
            ):
                turned = self.base(node) + self.notation.transpose
                yield Edit("transpose", node.span, turned, LACKS_TRANSPOSE)
            if node.kind in ("name", "entry") and (swapped := _indices_swapped(self.source(node))):
                yield Edit("transpose", node.span, swapped, "the indices of {} are swapped")
        for factors in self.products:
            if all(map(self.is_number, factors)):
                continue
            numbers = [self.source(one) for one in factors if constant(one) is not None]
            turned_each = [self.turned(one) for one in reversed(factors) if constant(one) is None]
            span, written = (factors[0].start, factors[-1].end), numbers + turned_each
            yield Edit("transpose", span, self.joined(written, factors), "{} should be transposed")

    def turned(self, node: Syntax) -> str:
        if node.kind != "transpose":
            return self.base(node) + self.notation.transpose
        inner = node.parts[0]
        if inner.end < node.end:
            return self.source(inner)
        if inner.kind == "power":  # X⁻ᵀ
            return self.source(inner.parts[0]) + self.notation.raised(-1)
        return _RAISED_T.sub("", self.source(node))  # it stands inside the name, as in x^T_i

    def orders(self) -> Iterator[Edit]:
        for product in self.products:
            factors = list(itertools.dropwhile(lambda one: constant(one) is not None, product))
            if len(factors) > 8 or sum(not self.is_number(one) for one in factors) < 2:
                continue
            texts, span = list(map(self.source, factors)), (factors[0].start, factors[-1].end)
            orders = [texts[::-1]]
            for old, moved in enumerate(texts):
                rest = texts[:old] + texts[old + 1 :]
                orders += [[*rest[:new], moved, *rest[new:]] for new in range(len(texts))]
            for at in range(len(texts) - 2):  # T⁻¹AT for TAT⁻¹
                orders.append([*texts[:at], *texts[at : at + 3][::-1], *texts[at + 3 :]])
            # Where the first factor is a weight, as in wᵢxᵢᵀxᵢ, it is best left in front.
            weight_first = self.joined([texts[0], *texts[:0:-1]], factors)
            for order in orders:
                neater = weight_first if len(order) > 2 and order is orders[0] else None
                yield Edit("order", span, self.joined(order, factors), _WRONG_ORDER, neater)
            if len(factors) == 2:
                written = self.joined([self.turned(factors[1]), texts[0]], factors).strip()
                yield Edit("order", span, written, f"{{}} should be {written}")
        for node in self.of_kind("binary", "function"):
            if node.value in ("⊗", "kron") and len(node.parts) == 2:
                swapped = self.joined(
                    [self.source(part) for part in node.parts[::-1]], [*node.parts]
                )
                span = node.parts[0].start, node.parts[1].end
                yield Edit("order", span, swapped, _WRONG_ORDER)

    def powers(self, sizes: Collection[str] = ()) -> Iterator[Edit]:
        raised = self.notation.raised
        bases = {id(node.parts[0]) for node in self.of_kind("power", "transpose")}
        for node in self.nodes:
            if node.kind == "power" and (exponent := constant(node.parts[1])) is not None:
                yield from self.other_exponents(node, exponent)
            elif node.kind == "power":
                yield from self.shifted_exponents(node)
            elif node.kind == "transpose" and node.end > node.parts[0].end:
                inverse = self.source(node.parts[0]) + raised(-1)
                yield Edit("power", node.span, inverse, "{} should be inverted, not transposed")
                yield Edit(
                    "power",
                    node.span,
                    f"({inverse}){self.notation.transpose}",
                    "{} lacks an inverse",
                )
            elif node.kind == "fraction":
                top, bottom = (self.source(part.bare) for part in node.parts)
                yield Edit("power", node.span, rf"\frac{{{bottom}}}{{{top}}}", "{} is upside down")
                says = "the denominator of {} lacks its square"
                squared = self.base(node.parts[1].bare) + "^2"
                yield Edit("power", node.span, rf"\frac{{{top}}}{{{squared}}}", says)
            for size in sorted(sizes)[:3] if node.kind == "number" and node.value > 1 else ():
                yield Edit("power", node.span, f"{self.source(node)}^{size} ", _WRONG_POWER)
            is_operand = node.kind in _ATOMS or node.kind == "product" or node is self.tree
            if is_operand and id(node) not in bases and node.kind != "number":
                yield Edit("power", node.span, self.base(node) + raised(2), "{} lacks its square")
                yield Edit(
                    "power", node.span, self.base(node) + raised(-1), "{} should be inverted"
                )
                for size in sorted(sizes) if node.kind == "name" else ():
                    yield Edit("power", node.span, f"{self.source(node)}^{size} ", _WRONG_POWER)
                if node.kind in ("norm", "bars"):
                    yield Edit("power", node.span, self.base(node) + raised(3), _WRONG_POWER)
        for first, second in (pair for run in self.products for pair in itertools.pairwise(run)):
            if "transpose" in (first.kind, second.kind):  # XᵀX for (XᵀX)⁻¹
                inverse = f"({self.text[first.start : second.end]}){raised(-1)}"
                yield Edit("power", (first.start, second.end), inverse, "{} should be inverted")
        for number, operand in (factors for factors in self.products if len(factors) == 2):
            if number.kind == "number" and number.value in (2, 3, 4):  # 2λ for λ²
                power = self.base(operand) + raised(int(number.value))
                yield Edit("power", (number.start, operand.end), power, f"{{}} should be {power}")

    def shifted_exponents(self, node: Syntax) -> Iterator[Edit]:
        """Aᵏ⁺¹ for Aᵏ, and the other way round."""
        exponent = node.parts[1].bare
        if exponent.kind == "name":
            others = [self.source(exponent) + step for step in ("+1", f"{self.notation.minus}1")]
        elif exponent.kind == "sum" and constant(exponent.parts[-1]) in (1, -1):
            plain = self.text[exponent.start : exponent.parts[-2].end]
            turned = "+1" if constant(exponent.parts[-1]) == -1 else f"{self.notation.minus}1"
            others = [plain, plain + turned]
        else:
            return
        form = "^{{{}}}" if self.notation.style == "latex" else "^({})"
        for other in others:
            power = self.source(node.parts[0]) + form.format(other)
            yield Edit(
                "power",
                node.span,
                power,
                "the power of {} is off by one"
                if other == others[0] or exponent.kind == "name"
                else _WRONG_POWER,
            )

    def root(self) -> Iterator[Edit]:
        root = rf"\sqrt{{{self.text}}}" if self.notation.style == "latex" else f"sqrt({self.text})"
        yield Edit("power", self.tree.span, root, "{} lacks a square root")

    def other_exponents(self, node: Syntax, exponent: Fraction | int) -> Iterator[Edit]:
        base = self.source(node.parts[0])
        sign = ".^" if ".^" in self.text[node.parts[0].end : node.end] else "^"
        others = [Fraction(1), exponent + 1, exponent - 1, -exponent, 2 * exponent, exponent + 2]
        for other in dict.fromkeys(others):
            is_plain = sign == "^" and other.denominator == 1
            mark = (
                ""
                if other == 1
                else self.notation.raised(int(other))
                if is_plain
                else f"^{{{other}}}"
                if sign == "^" and self.notation.style == "latex"
                else f"{sign}({other})"
            )
            if other not in (0, exponent):
                yield Edit("power", node.span, base + mark, _WRONG_POWER)

    def numbers(self, elsewhere: Collection[Fraction] = ()) -> Iterator[Edit]:
        """Those near by, and then those that it may have been copied from."""
        for node in self.of_kind("number"):
            near = (node.value * 2, node.value + 1, node.value - 1, Fraction(node.value, 2))
            for other in (*near, *(elsewhere if node.value not in elsewhere else ())):
                if other > 0 and other.denominator == 1:
                    yield Edit("factor", node.span, str(other), "the number {} is wrong")

    def misplaced_powers(self) -> Iterator[Edit]:
        """(x − y²) for (x − y)², and the other way round."""
        for node in self.of_kind("power"):
            base, mark = node.parts[0], self.text[node.parts[0].end : node.end]
            if base.kind == "group" and base.bare.kind == "sum":
                end = base.bare.end
                moved = self.text[base.start : end] + mark + self.text[end : base.end]
                yield Edit("power", node.span, moved, _MISPLACED_POWER)
            for group in self.of_kind("group"):
                if group.bare.kind == "sum" and group.bare.end == node.end:
                    moved = self.text[group.start : base.end] + self.text[node.end : group.end]
                    yield Edit("power", group.span, moved + mark, _MISPLACED_POWER)

    def multiples(self, sizes: Collection[str]) -> Iterator[Edit]:
        """For terms in which the claim is not linear, as inside an inverse."""
        for body in map(unsigned, [*self.terms(), self.tree]):
            for factor in ("2", *sorted(sizes)[:3]):
                if self.source(body)[0].isdigit():
                    continue  # its number is changed instead
                multiple = factor + self.notation.times + self.factor(body)
                yield Edit("factor", body.span, multiple, f"{{}} lacks a factor of {factor}")
            first, *rest = factors_of(body)
            if rest and constant(first) is not None:
                yield Edit(
                    "factor", (first.start, rest[0].start), "", "the factor {} does not belong"
                )

    def removals(self) -> Iterator[Edit]:
        runs = [("term", list(node.parts)) for node in self.of_kind("sum")]
        for what, parts in [*runs, *(("factor", factors) for factors in self.products)]:
            says = f"the {what} {{}} does not belong"
            yield Edit("term", (parts[0].start, parts[1].start), "", says)
            for before, part in itertools.pairwise(parts):
                yield Edit("term", (before.end, part.end), "", says)

    def insertions(self, texts: list[str]) -> Iterator[Edit]:
        for factors in self.products:
            for pair, text in itertools.product(
                itertools.pairwise(factors), list(dict.fromkeys(texts))[:8]
            ):
                written = self.joined([self.source(pair[0]), text, self.source(pair[1])], [*pair])
                says = f"a factor {text} is missing in {{}}"
                yield Edit("term", (pair[0].start, pair[1].end), written, says)

        for factors, text in itertools.product(self.products, list(dict.fromkeys(texts))[:8]):
            span, says = (factors[0].start, factors[-1].end), f"a factor {text} is missing in {{}}"
            whole = self.text[span[0] : span[1]]
            for order in ([text, whole], [whole, text]):
                yield Edit("term", span, self.joined(order, factors), says)

    def each_occurrence(self) -> Iterator[Edit]:
        """One slip that is made throughout, such as Ω for Ω⁻¹."""
        inverse, transpose = self.notation.raised(-1), self.notation.transpose
        outer = {id(node.parts[0]): node for node in self.of_kind("power", "transpose")}
        places: dict[str, list[Syntax]] = {}
        for name in self.of_kind("name"):
            whole = outer.get(id(name), name)
            places.setdefault(self.source(whole), []).append(whole)
        for written, found in places.items():
            first, is_plain = found[0], found[0].kind == "name"
            others = {"power": written + inverse}
            others |= {} if self.is_number(first) else {"transpose": written + transpose}
            if not is_plain:
                others = {first.kind: self.source(first.parts[0]) + " " * written.startswith("\\")}
            for cause, other in others.items() if len(found) > 1 else ():
                gaps = (self.text[a.end : b.start] for a, b in itertools.pairwise(found))
                replacement = other + "".join(gap + other for gap in gaps)
                says = f"each {written} should be {other.strip()}"
                yield Edit(cast("Cause", cause), (first.start, found[-1].end), replacement, says)

    def brackets(self) -> Iterator[Edit]:
        """A + Aᵀx for (A + Aᵀ)x, and Xᵀh − y for Xᵀ(h − y)."""
        spans = []
        for node in self.of_kind("sum"):
            for before, after in itertools.combinations(node.parts[:5], 2):
                first, second = factors_of(unsigned(before)), factors_of(unsigned(after))
                spans += [(first[0].start, factor.end) for factor in second[:-1]]
                spans += [(factor.start, after.end) for factor in first[1:]]
        for node in self.of_kind("binary"):
            left, right = map(factors_of, node.parts)
            spans += [(node.start, factor.end) for factor in right[:-1]]
            spans += [(factor.start, node.end) for factor in left[1:]]
        for start, end in spans:
            yield Edit("factor", (start, end), f"({self.text[start:end]})", "{} lacks its brackets")

    def other_products(self) -> Iterator[Edit]:
        """A matrix product where the entrywise one belongs."""
        sign = {"latex": r" \odot ", "unicode": " ⊙ "}.get(self.notation.style, " .* ")
        sign = " * " if self.notation.is_numpy else sign
        for factors in self.products:
            for before, after in itertools.pairwise(factors):
                yield Edit(
                    "other", (before.end, after.start), sign, "the product should be entrywise"
                )

    def other_symbols(self, spellings: list[str]) -> Iterator[Edit]:
        for node, spelling in itertools.product(self.of_kind("name"), spellings):
            gap = " " if spelling.startswith("\\") else ""
            yield Edit("other", node.span, spelling + gap, "{} is the wrong symbol")
        for node in self.of_kind("binary"):
            if node.value in ("·", "*", "×"):
                span = node.parts[0].end, node.parts[1].start
                yield Edit("other", span, " + ", "this multiplies where it should add")

    def other_indices(self, scripts: list[str]) -> Iterator[Edit]:
        for node in reversed(self.of_kind("name")):
            written = self.source(node)
            start = re.search(r"[_^]|$", written).start()  # type: ignore[union-attr]
            for old, new in itertools.product(node.value.scripts, scripts):
                before, found, after = written[start:].rpartition(old)
                is_alike = old.isdigit() == new.isdigit() and (len(new) == 1 or "{" in before)
                if found and is_alike and not re.search(r"\\[a-z]*$", before):
                    yield Edit(
                        "other", node.span, written[:start] + before + new + after, WRONG_INDEX
                    )

    def absolute_values(self) -> Iterator[Edit]:
        for node in self.of_kind("name"):
            name = self.source(node)
            written = f"abs({name})" if self.notation.style == "ascii" else f"|{name}|"
            yield Edit("sign", node.span, written, "{} lacks its absolute value")


def start_with_sizing(text: str, start: int) -> int:
    """The parser passes over the \\left of a bracket, but an edit must not part the two."""
    sizing = _SIZING.search(text, max(start - 12, 0), start)
    return sizing.start() if sizing else start


def _with_sized_brackets(node: Syntax, text: str) -> Syntax:
    if not re.search(r"\\(left|[bB]ig)", text):
        return node
    parts = tuple(_with_sized_brackets(part, text) for part in node.parts)
    return Syntax(node.kind, node.value, parts, start_with_sizing(text, node.start), node.end)


def _is_exponential(node: Syntax) -> bool:
    return node.kind == "power" and repr(node.parts[0]) == "e"


def _editable(tree: Syntax) -> Iterator[Syntax]:
    """Every node but those under a derivative sign, in short exponents and in limits of sums."""
    pending = [tree]
    while pending:
        node = pending.pop()
        yield node
        if node.kind == "call" or _is_exponential(node):
            pending += reversed(node.parts[1:])
        elif node.kind in ("series", "series product", "norm", "power"):
            exponent = node.parts[-1].bare
            pending += [exponent] * (node.kind == "power" and exponent.kind == "sum")
            pending.append(node.parts[0])
        elif node.kind not in ("derivative", "differential"):
            pending += reversed(node.parts)


def _may_be_array(node: Syntax) -> bool:
    return node.kind in _MAY_BE_ARRAYS or (node.kind == "group" and node.value != "{")


def factors_of(node: Syntax) -> list[Syntax]:
    if node.kind == "product":
        return list(node.parts)
    factors: list[Syntax] = []
    while node.kind == "binary" and node.value in ("*", "@", "·"):
        factors.insert(0, node.parts[1])
        node = node.parts[0]
    return [node, *factors]


def _indices_swapped(written: str) -> str | None:
    swapped = re.sub(r"([ijkl])(,?\s*)([ijkl])(\}?)$|([ᵢⱼₖₗ])([ᵢⱼₖₗ])$", r"\3\2\1\4\6\5", written)
    return swapped if swapped != written else None
