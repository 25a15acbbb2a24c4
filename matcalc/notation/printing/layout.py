"""What to write for each kind of node, and where brackets go. Every style shares these choices."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal

from matcalc import limits
from matcalc.errors import LimitError
from matcalc.expr import build, nodes
from matcalc.expr.definitions import definition_of
from matcalc.expr.layers import Axis, layer_of
from matcalc.expr.nodes import Expr, Number
from matcalc.expr.sizes import SCALAR, UNIT, Size
from matcalc.expr.traverse import walk
from matcalc.notation.printing import arithmetic, ranges, sizing, spectra
from matcalc.notation.printing.habits import Habits
from matcalc.notation.printing.pieces import (
    ATOM,
    ENTRYWISE,
    LOWERED,
    PRODUCT,
    QUOTIENT,
    RAISED,
    SUMMATION,
    Piece,
    Writer,
)
from matcalc.notation.printing.style import Style
from matcalc.parsing import names as naming

Layout = Literal["numerator", "denominator"]

_CALLED = {
    nodes.Trace: "tr",
    nodes.Det: "det",
    nodes.Rank: "rank",
    nodes.DiagonalMatrix: "diag",
    nodes.DiagonalOf: "diag",
    nodes.Total: "sum",
    nodes.Largest: "max",
    nodes.Softmax: "softmax",
    nodes.LogSumExp: "logsumexp",
}


class Printer(Writer):
    """Prints one formula, each shared part once."""

    def __init__(
        self,
        root: Expr,
        style: Style,
        names: Mapping[Expr, str],
        layout: Layout,
        declared: Collection[str],
        sized: bool,
        habits: Habits,
    ) -> None:
        self.style, self.names, self._habits = style, names, habits
        self._root, self._layout, self._declared, self._sized = root, layout, declared, sized
        self._pieces: dict[Expr, Piece] = {}
        self._taken: set[str] | None = None
        self._in_need_of_size: set[Expr] | None = None

    def whole(self) -> str:
        root = self._root
        try:
            return _RULES[type(root)](self, root)[0]
        except RecursionError:
            # From the leaves up, no part has to wait for a deep one.
            for node in walk(root)[:-1]:
                self.piece(node)
            return _RULES[type(root)](self, root)[0]

    def piece(self, node: Expr) -> Piece:
        piece = self._pieces.get(node)
        if piece is None:
            name = self.names.get(node)
            piece = self._name(name) if name else _RULES[type(node)](self, node)
            if len(piece[0]) > limits.PRINTED_LENGTH:
                raise LimitError(
                    f"written out, this formula has over {limits.PRINTED_LENGTH:,} characters"
                )
            self._pieces[node] = piece
        return piece

    def taken(self) -> set[str]:
        """The names that mean something of the user's, and so cannot mean anything built in."""
        if self._taken is None:
            taken = {*self._declared, *self.names.values()}
            for node in walk(self._root):
                if type(node) is nodes.Symbol or type(node) is nodes.SizeValue:
                    taken.add(node.name)
                elif type(node) is nodes.Call:
                    taken.add(node.function.name)
            self._taken = taken
        return self._taken

    # Leaves

    def _name(self, name: str) -> Piece:
        if "_" not in name:
            return self.style.name(name), ATOM
        marks = naming.parts(name).marks
        is_raised = self.style.is_stacked and ("star" in marks or "prime" in marks)
        return self.style.name(name), RAISED if is_raised else LOWERED

    def _symbol(self, node: nodes.Symbol | nodes.SizeValue) -> Piece:
        return self._name(node.name)

    def _pi(self, node: Expr) -> Piece:
        if "pi" in self.taken():
            return self.call("acos", build.MINUS_ONE)
        return self._name("pi")

    def _needs_size(self, node: Expr) -> bool:
        if self._in_need_of_size is None:
            self._in_need_of_size = sizing.in_need_of_size(self._root, self._sized)
        return node in self._in_need_of_size

    def _of_sizes(self, function: str, *sizes: Size) -> Piece:
        return self.call(function, *map(build.size_value, sizes))

    def _lowered(self, base: str, *sizes: Size) -> Piece | None:
        """Iₙ and the like, if each size is a single name or number."""
        if any(size.names and not size.name for size in sizes):
            return None
        if any("_" in name for size in sizes for name in size.names):
            return None
        has_numbers = not all(size.names for size in sizes)
        return self.style.subscript(base, [*map(str, sizes)], commas=has_numbers), LOWERED

    def _zero(self, node: Expr) -> Piece:
        if self._needs_size(node):
            return self._of_sizes("zeros", *node.shape)
        return self.style.number("0"), ATOM

    def _ones(self, node: Expr) -> Piece:
        style, (rows, cols) = self.style, node.shape
        ones: Piece | None = (style.glyph("𝟏"), ATOM)
        if UNIT not in node.shape and (self._needs_size(node) or not style.has_symbols):
            ones = None
        elif self._needs_size(node):
            length = node.shape.entries
            ones = self._lowered(style.glyph("𝟏"), length) if style.has_symbols else None
        if ones is None or cols == UNIT:
            return ones or self._of_sizes("ones", rows, cols)
        row = style.mark(ones[0], "ᵀ")
        return (row, RAISED) if rows == UNIT else (self.join([ones[0], row]), PRODUCT)

    def _identity(self, node: Expr) -> Piece:
        size = node.shape.rows
        if "I" in self.taken():
            return self._of_sizes("eye", size)
        if not self._needs_size(node):
            return self._name("I")
        return self._lowered(self.style.name("I"), size) or self._of_sizes("eye", size)

    def _commutation(self, node: nodes.Commutation) -> Piece:
        is_free = self.style.has_symbols and "K" not in self.taken()
        lowered = self._lowered(self.style.name("K"), *node.of) if is_free else None
        return lowered or self._of_sizes("commutation", *node.of)

    # Functions

    def _called(self, node: nodes.Unary) -> Piece:
        return self.call(_CALLED[type(node)], node.arg)

    def _layer(self, node: nodes.Named, operation: str, axis: Axis) -> Piece:
        if operation not in ("softmax", "logsumexp"):
            return self.piece(definition_of(node))
        style = self.style
        keyword = style.function("axis") + style.glyph("=") + style.number(str(axis.number))
        return style.call(style.function(operation), [self.piece(node.args[0])[0], keyword]), ATOM

    def _named(self, node: nodes.Named) -> Piece:
        if layer := layer_of(node):
            return self._layer(node, *layer)
        return ranges.operation(self, node) or self.call(node.name, *node.args)

    def _derivative(self, node: nodes.Derivative) -> Piece:
        """For messages only: results have their derivatives carried out."""
        style, sign = self.style, self.style.glyph("∂")
        above, below = (sign + self.operand(x, ATOM) for x in (node.function, node.variable))
        text = style.fraction(above, below)
        for parameter, value in node.point.items():
            given = style.operator("=").join(self.piece(x)[0] for x in (parameter, value))
            text = style.bracket(text + style.words(" at ") + given)
        return text, ENTRYWISE

    def _apply(self, node: nodes.Apply) -> Piece:
        name, arg, style = node.name, node.arg, self.style
        if name == "log" and self.kind(arg) is nodes.Det:
            # \log\det(X)^2 would be the logarithm of a square.
            return self.call("logdet", arg.args[0])[0], RAISED if style.is_stacked else ATOM
        if name == "sigmoid" and style.has_symbols and "sigma" not in self.taken():
            return style.call(style.name("sigma"), [self.piece(arg)[0]]), ATOM
        # Around a matrix, bars would mean its determinant.
        if name == "abs" and UNIT in arg.shape and (bars := style.bars(self.piece(arg)[0], False)):
            return bars, ATOM
        return self.call(name, arg)

    def _norm(self, node: nodes.Norm) -> Piece:
        arg, order, style = node.arg, node.order, self.style
        is_matrix = UNIT not in arg.shape
        if is_matrix and order is not build.TWO:
            arg = build.vec(arg)  # as ‖X‖₁ would be an operator norm
        bars = style.bars(self.piece(arg)[0], double=True)
        if order is build.TWO:
            if bars and style.is_stacked and is_matrix:
                return style.subscript(bars, ["F"]), LOWERED
            return (bars, ATOM) if bars else self.call("norm", arg)
        index = order.name if isinstance(order, nodes.Symbol) else str(order.data)
        is_simple = self.kind(order) in (Number, nodes.Symbol) and index.isalnum() and index != "F"
        if bars and is_simple:
            return style.subscript(bars, [index]), LOWERED
        return self.call("norm", arg, order)

    def _reshape(self, node: nodes.Reshape) -> Piece:
        if node.shape.cols == UNIT:
            return self.call("vec", node.arg)
        if node.shape.rows == UNIT:
            return self.style.mark(self.call("vec", node.arg)[0], "ᵀ"), RAISED
        return self.call("reshape", node.arg, *map(build.size_value, node.shape))

    def _explicit(self, node: nodes.Explicit | nodes.Block) -> Piece:
        def entry(part: Expr) -> str:
            text, level = self.piece(part)
            return self.style.bracket(text) if level == SUMMATION else text

        if len(node.rows) == 1 and isinstance(node, nodes.Explicit) and not self.style.is_stacked:
            # A plain list, [a, b], would be read as a vector and so as a column.
            return self.style.mark(self.style.matrix([[entry(x)] for x in node.args]), "ᵀ"), RAISED
        return self.style.matrix([[entry(part) for part in row] for row in node.rows]), ATOM

    # Linear algebra

    def _marked(self, base: Expr, mark: str) -> Piece:
        if mark != "ᵀ" and not self.style.has_symbols:
            return self.style.mark(self.piece(base)[0], mark), RAISED if mark == "⁻ᵀ" else ATOM
        return self.style.mark(self.operand(base, LOWERED), mark), RAISED

    def _transpose(self, node: nodes.Transpose) -> Piece:
        arg = node.arg
        if self.kind(arg) is nodes.Inverse:
            return self._marked(arg.args[0], "⁻ᵀ")
        if self._layout == "denominator" and self._is_jacobian_at_symbol(arg):
            return self._partial(arg)
        is_ascii_symbol = not self.style.has_symbols and isinstance(arg, nodes.Symbol)
        if is_ascii_symbol and f"{arg.data.name}_prime" in self.taken():
            return self.call("transpose", arg)
        return self._marked(arg, "ᵀ")

    def _inverse(self, node: nodes.Inverse) -> Piece:
        if self.kind(node.arg) is nodes.Transpose:
            return self._marked(node.arg.args[0], "⁻ᵀ")
        return self._marked(node.arg, "⁻¹")

    def _pseudo_inverse(self, node: nodes.PseudoInverse) -> Piece:
        return self._marked(node.arg, "⁺")

    def _matmul(self, node: Expr) -> Piece:
        if node.has(nodes.Named) and (part := ranges.sliced(self, node)):
            return part
        factors: list[Piece] = []
        for factor, run in itertools.groupby(node.args):
            count = len(list(run))
            if self.kind(factor) is nodes.Ones:
                factors += [(self.piece(factor)[0], RAISED)] * count  # A𝟏𝟏ᵀ needs no brackets
            elif not 1 < count <= limits.MATRIX_POWER:
                factors += [self.piece(factor)] * count
            elif self.kind(factor) is nodes.Inverse:
                factors.append(self.power(factor.args[0], build.number(-count)))
            else:
                factors.append(self.power(factor, build.number(count)))
        if len(factors) == 1:
            return factors[0]
        *leading, last = factors
        texts = [self.enclosed(factor, RAISED) for factor in leading]
        if last[1] == SUMMATION:
            return self.join([*texts, last[0]]), SUMMATION
        return self.join([*texts, self.enclosed(last, RAISED)]), PRODUCT

    def _kron(self, node: Expr) -> Piece:
        if not self.style.has_symbols:
            return self.call("kron", *node.args)
        # ⊗ is associative, so a chain of them needs no brackets.
        operands = (
            self.piece(arg)[0] if self.kind(arg) is nodes.Kron else self.operand(arg, RAISED)
            for arg in node.args
        )
        return self.style.operator("⊗").join(operands), ENTRYWISE

    # Indices

    def _entry(self, node: nodes.Entry) -> Piece:
        arg, style = node.arg, self.style
        indices = [index.name for index in node.data if index]
        if self.kind(arg) is nodes.Positions:
            return self._name(indices[0])
        if value := spectra.one_value(self, node):
            return value
        if not node.col and (part := ranges.sliced(self, arg, node.row)):
            return part
        if self.kind(arg) is nodes.Identity:
            letter = "delta" if len(indices) == 2 else "e"
            if letter not in self.taken() and not any(name.isdigit() for name in indices):
                text = style.subscript(style.name(letter), indices)
                return (text, LOWERED) if node.col else (style.mark(text, "ᵀ"), RAISED)
            base = self._of_sizes("eye", arg.shape.rows)[0]
        elif UNIT in arg.shape:
            return self._indexed(arg, indices)
        else:
            base = self.operand(arg, ATOM)
        return style.subscript(base, [index.name if index else ":" for index in node.data]), LOWERED

    def _member(self, node: nodes.Member) -> Piece:
        return self._indexed(node.family, [index.name for index in node.indices])

    def _indexed(self, owner: Expr, indices: list[str]) -> Piece:
        style, base = self.style, self.operand(owner, ATOM)
        is_raised = isinstance(owner, nodes.Symbol) and owner.name in self._habits.raised
        if is_raised and indices in (["i"], ["j"]):
            return style.raised_index(base, indices[0]), RAISED
        return style.subscript(base, indices), LOWERED

    def _sum(self, node: nodes.Sum) -> Piece:
        if member := ranges.shifted_member(self, node):
            return member
        body = self.piece(node.arg)
        text = body[0] if body[1] == SUMMATION else self.enclosed(body, QUOTIENT)
        has_limit = (self._habits.limits and self.style.is_stacked) or not sizing.shows_range(node)
        limit = self.exponent(build.size_value(node.index.size)) if has_limit else ""
        is_taken = "Sigma" in self.taken()
        return self.style.summation(node.index.name, limit, text, is_taken), SUMMATION

    # Unspecified functions

    def _is_jacobian_at_symbol(self, node: Expr) -> bool:
        if not isinstance(node, nodes.Call) or node in self.names or len(node.args) != 1:
            return False
        is_jacobian = len(node.partials) == 1 and node.function.result != SCALAR
        return is_jacobian and type(node.args[0]) is nodes.Symbol and node.args[0].is_vector

    def _partial(self, jacobian: Any) -> Piece:
        sign = self.style.glyph("∂")
        above = sign + self.style.name(jacobian.function.name)
        below = sign + self.piece(jacobian.args[0])[0]
        return self.style.fraction(above, below), RAISED if self.style.is_stacked else ENTRYWISE

    def _call(self, node: nodes.Call) -> Piece:
        style, function, order = self.style, node.function, len(node.partials)
        head = style.name(function.name)
        if self._is_jacobian_at_symbol(node):
            partial = self._partial(node)
            if self._layout == "numerator":
                return partial
            return style.mark(self.enclosed(partial, LOWERED), "ᵀ"), RAISED
        if order and function.parameters == (SCALAR,):
            head += style.glyph("′") * order
        elif order in (1, 2) and len(node.args) == 1 and function.result == SCALAR:
            nabla = style.glyph("∇")
            if order == 2:
                nabla = style.power(nabla.strip(), style.number("2")) + " " * nabla.endswith(" ")
            head = nabla + head
        elif order == 1 and len(node.args) == 1 and function.name.isalpha():
            head = style.subscript(style.name("J"), [function.name])
        elif order:
            positions = [str(position + 1) for position in node.partials]
            head = style.subscript(style.name("D"), positions, commas=True) + " " + head
        return style.call(head, [self.piece(arg)[0] for arg in node.args]), ATOM


_RULES: dict[type[Expr], Callable[[Any, Any], Piece]] = {
    nodes.Number: arithmetic.number,
    nodes.Add: arithmetic.add,
    nodes.Mul: arithmetic.mul,
    nodes.Power: arithmetic.power,
    nodes.Symbol: Printer._symbol,
    nodes.SizeValue: Printer._symbol,
    nodes.Pi: Printer._pi,
    nodes.Zero: Printer._zero,
    nodes.Ones: Printer._ones,
    nodes.Positions: lambda self, node: self._of_sizes("positions", node.shape.rows),
    nodes.Identity: Printer._identity,
    nodes.Commutation: Printer._commutation,
    nodes.Apply: Printer._apply,
    nodes.MatMul: Printer._matmul,
    nodes.Transpose: Printer._transpose,
    nodes.Inverse: Printer._inverse,
    nodes.PseudoInverse: Printer._pseudo_inverse,
    nodes.Kron: Printer._kron,
    nodes.Reshape: Printer._reshape,
    nodes.Explicit: Printer._explicit,
    nodes.Block: Printer._explicit,
    nodes.Norm: Printer._norm,
    nodes.Entry: Printer._entry,
    nodes.Member: Printer._member,
    nodes.Sum: Printer._sum,
    nodes.Call: Printer._call,
    nodes.Named: Printer._named,
    nodes.Spectral: spectra.operation,
    nodes.Derivative: Printer._derivative,
    **dict.fromkeys(_CALLED, Printer._called),
}
