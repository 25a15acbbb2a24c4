"""Statements: splitting text at relation signs, and taking `let` strings into a scope."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from matcalc.errors import MatcalcError, Span
from matcalc.expr import build
from matcalc.expr.conditions import Relation
from matcalc.expr.nodes import Expr
from matcalc.expr.properties import Property
from matcalc.notation import distributions, forms
from matcalc.notation.meaning import arithmetic, densities, integrals, strain
from matcalc.notation.meaning.attempt import Attempt, Mismatch
from matcalc.notation.meaning.drafts import Draft
from matcalc.parsing.calls import ENTRIES
from matcalc.parsing.cursor import CLOSERS, CLOSING
from matcalc.parsing.lexer import Token, is_numpy, stem_of, tokenize
from matcalc.parsing.parser import parse_in
from matcalc.parsing.scope import Declaration, Definition, Parsed, Scope, Statement, indexed
from matcalc.parsing.syntax import Syntax, Written, as_density
from matcalc.parsing.vocabulary import RELATIONS

TESTABLE = frozenset({"=", "≠", "≤", "<", "≥", ">", "⪰", "≻", "⪯", "≺"})

_AGAINST_ZERO = {
    ">": Property.POSITIVE,
    "≥": Property.NONNEGATIVE,
    "<": Property.NEGATIVE,
    "≻": Property.POSITIVE_DEFINITE,
    "⪰": Property.POSITIVE_SEMIDEFINITE,
    "≺": Property.NEGATIVE_DEFINITE,
    "⪯": Property.NEGATIVE_SEMIDEFINITE,
}
MIRRORED = dict(zip("≤<≥>⪰≻⪯≺", "≥>≤<⪯≺⪰≻", strict=True))


_LONGEST_NAME = 1_000  # characters, with all its fonts and scripts


def outermost(tokens: list[Token], kinds: Collection[str]) -> list[Token]:
    """The tokens of these kinds that stand outside all brackets."""
    # A bracket that is never closed hides nothing, so one typo costs one side.
    found: list[Token] = []
    openers: list[int] = []
    for token in tokens:
        if token.kind in CLOSERS:
            openers.append(len(found))
        elif token.kind in CLOSING and openers:
            del found[openers.pop() :]
        elif token.kind in kinds:
            found.append(token)
    return found


def between(text: str, signs: list[Token]) -> list[Span]:
    """The stretches of text before, between and after the signs, without their outer spaces."""
    edges = [0, *(edge for sign in signs for edge in (sign.start, sign.end)), len(text)]
    spans = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        piece = text[start:end]
        start += len(piece) - len(piece.lstrip())
        spans.append((start, max(start, end - (len(piece) - len(piece.rstrip())))))
    return spans


# Relations as formulas


def read_sides(attempt: Attempt, statement: Statement) -> list[Draft]:
    """Both sides, with one shape. A plain number takes the shape of the other side."""
    statement = integrals.prepared(attempt, statement) if attempt.scope.analysis else statement
    left, right = attempt.read_whole(statement.left), attempt.read_whole(statement.right)
    attempt.where = statement.right.text, statement.right.tree
    if left.is_scalar != right.is_scalar:
        side = statement.left if left.is_scalar else statement.right
        value = arithmetic.constant(side.tree)
        model = right if left.is_scalar else left
        if value and statement.sign == "=":
            attempt.penalize(2)
            attempt.doubts.append("an array is set equal to a number")
        if value is not None:
            left, right = attempt.filled(left, model), attempt.filled(right, model)
    try:
        attempt.equate_shapes(left, right, "the left side is {}, but the right side is {}")
    except Mismatch as mismatch:
        if not (left.is_scalar or right.is_scalar):
            strain.spare_matrices(attempt, mismatch, (statement.left.tree, statement.right.tree))
        raise
    if statement.sign in "⪰≻⪯≺":
        attempt.require_square(left, statement.sign)
    elif statement.sign not in "=≠" and left.is_matrix:
        attempt.doubts.append(f"{statement.sign} between matrices may speak of definiteness")
    return densities.up_to_constants(attempt, statement, [left, right])


def read_all(attempt: Attempt, every: list[Statement]) -> list[Draft]:
    return [side for one in every for side in read_sides(attempt, one)]


def relations(every: list[Statement], sides: list[Expr]) -> list[Relation]:
    """The statements as relations, from the formulas that `read_all` led to."""
    return list(map(_relation, sides[::2], [one.sign for one in every], sides[1::2]))


def _relation(left: Expr, sign: str, right: Expr) -> Relation:
    if sign in "⪯≺":
        left, sign, right = right, MIRRORED[sign], left
    return Relation(left, sign, build.filled(right, left.shape))  # type: ignore[arg-type]


# Filling a scope


def key_of(written: Written, ranges: int = 0) -> tuple[str, tuple[str, ...]]:
    """Where a declared or defined name is filed, and its index letters: xᵢ speaks of every i.

    So does any letter whose range is stated. For the rest, see `families.with_families`.
    """
    if not written.scripts:
        return written.base, ()
    letters = tuple(label for label in written.scripts if label in ("i", "j"))
    if len(written.scripts) == 2 and set(written.scripts) <= set("ijklmn"):
        letters = written.scripts
    if ranges > len(letters):
        letters = tuple(one for one in written.scripts if one.isalpha())[-ranges:]
    kept = [label for label in written.scripts if label not in letters]
    return indexed("_".join([written.base, *kept]), len(letters)), letters


def name_in(text: str, whole_words: bool = True, primes: bool = True) -> Written | None:
    """The symbol that the text is, if it is just one. Any word is a name here."""
    text = text.strip()
    if stem := stem_of(text):
        return Written(stem)
    if len(text) > _LONGEST_NAME:
        return None
    is_word = whole_words and re.fullmatch(r"[A-Za-z]{2,}\d*(_\w*)?", text)
    known = [re.split(r"[\d_]", text)[0]] if is_word else []
    if known and tokenize(known[0])[0].kind == "function":
        return None
    try:
        tree = parse_in(Scope(), text, known=known, numpy=bool(is_word)).tree
    except MatcalcError:
        return None
    if tree.kind == "transpose" and tree.value in "'*" and tree.parts[0].kind == "name":
        inner = tree.parts[0].value
        mark = "prime" if tree.value == "'" else "star"
        is_marked = mark == "star" or primes or "′" in text
        return Written(f"{inner.base}_{mark}", inner.scripts) if is_marked else None
    return tree.value if tree.kind == "name" else None


def head_in(
    text: str, whole_words: bool = True, primes: bool = False
) -> tuple[Written, tuple[str, ...]] | None:
    """The left side of a definition: a name, or a function with its parameters."""
    if written := name_in(text, whole_words, primes):
        return written, ()
    plain = re.sub(r"\\(left|right|[bB]igg?[lr]?)(?![A-Za-z])", "", text)
    plain = re.sub(r"^\s*\\mathrm\{([^{}]*\))\}\s*$", r"\1", plain)
    plain = ENTRIES.sub(r"\1", plain)
    plain = re.sub(r"(?<=\()\(([^()]+,[^()]+)\)(?=\s*,)", r"\1", plain)  # L((w, b), α)
    match = re.fullmatch(r"\s*(.+?)\(((?:[^()]|\(\w\))+)\)\s*", plain, re.DOTALL)
    written = name_in(match[1]) if match and not match[1].endswith("'") else None
    if match is None or written is None or written.name in ("Var", "Cov", "cov"):
        return None
    if written.base in ("lambda", "sigma") and written.scripts and _is_spectral(written, match[2]):
        return None
    if written.name == "N" and re.search(r"(\||\\mid|;).*,", match[2]):
        return None  # the normal density
    parameters = [name_in(part, whole_words) for part in re.split(r"[,;|]|\\mid", match[2])]
    if not all(parameters):
        # ℓ(μ, σ²) names what it depends on, but not in a way that can be substituted for.
        bases = [name_in(re.sub(r"\^\{?2\}?\s*$|²", "", part)) for part in match[2].split(",")]
        is_variance = bases == [Written("sigma")] and written.name not in ("E", "V")
        return (written, ()) if all(bases) and (len(bases) > 1 or is_variance) else None
    named = [parameter for parameter in parameters if parameter]
    if bar := re.search(r"\||\\mid", match[2]):
        written = as_density(written, named, match[2][: bar.start()].count(",") + 1)
    return written, tuple(parameter.name for parameter in named)


def _is_spectral(written: Written, inside: str) -> bool:
    """λ_max(A) and σᵢ(A) have a meaning already, but σ₁(Z) may be the activation of a layer."""
    matrix = name_in(inside)
    is_layer = written.base == "sigma" and written.scripts[0].isdigit()
    return matrix is not None and matrix.base[0].isupper() and not is_layer


def plus_head(text: str, body: Parsed) -> Written | None:
    """`P^+ = (I − KH)P` names an update, but `X^+ = (XᵀX)⁻¹Xᵀ` speaks of the pseudo-inverse."""
    marked = re.fullmatch(r"(.+?)(?:\^\s*(?:\+|\{\s*\+\s*\})|⁺)(_.+)?", text.strip())
    written = name_in(marked[1] + (marked[2] or "")) if marked else None
    if written is None or set(body.survey.names) <= {written.name, "I"}:
        return None
    return written._replace(scripts=("plus", *written.scripts), raised=True)


def is_general(scope: Scope, written: Written, parameters: tuple[str, ...]) -> bool:
    """Aᵢᵢ = 1, k(x, x) = 1 and f(x₁) = 0 speak of some places only, and so define nothing."""
    letters = key_of(written)[1]
    is_entry = any(scope.knows(name.rpartition("_")[0]) for name in parameters)
    whole = scope.declarations.get(written.base)
    if whole and whole.form.kind == "vector" and "".join(written.scripts).isdigit():
        return scope.calculus  # in a text, x₁ is as often the next iterate
    is_repeated = len({*letters, *parameters}) < len(letters) + len(parameters)
    return not (is_repeated or (is_entry and written.name in scope.declarations))


def declare(scope: Scope, written: Written, new: Declaration) -> None:
    """Adds to what is known of the name. A new shape replaces an old one that it contradicts."""
    key, _ = key_of(written, len(new.over))
    old = scope.declarations.get(key)
    law = new.law and replace(new.law, subject=written)
    if old and old.law:
        law = old.law.followed_by(law) if law else old.law
    if old is not None and new.parameters is None:
        is_silent = new.form.kind is None or (new.form.kind == old.form.kind and not new.form.rows)
        if is_silent or old.form.kind in (None, new.form.kind):
            form = (
                old.form._replace(square=old.form.square or new.form.square)
                if is_silent
                else new.form
            )
            is_open = old.may_be_turned or new.may_be_turned
            both = replace(old, form=form, over=new.over or old.over, may_be_turned=is_open)
            new = forms.merged(both, new.properties)
    scope.declare(key, new if law is new.law else replace(new, law=law))


def suppose(scope: Scope, statement: Statement) -> None:
    """Takes a hypothesis; as a property where it is one, since every pass can use those."""
    found = _property_in(scope, statement)
    if found is None:
        scope.hypotheses.append(statement)
        return
    written, stated = found
    if stated is Property.POSITIVE and written.base[0].isupper() and written.bold:
        stated = Property.POSITIVE_DEFINITE
    declare(scope, written, forms.merged(Declaration(), [stated]))


def is_property(scope: Scope, statement: Statement) -> bool:
    return _property_in(scope, statement) is not None


def _property_in(scope: Scope, statement: Statement) -> tuple[Written, Property] | None:
    left, sign, right = statement.left.tree.bare, statement.sign, statement.right.tree.bare
    found = _as_property(left, sign, right) or _as_property(right, MIRRORED.get(sign, sign), left)
    return found if found and key_of(found[0])[0] not in scope.definitions else None


def _as_property(left: Syntax, sign: str, right: Syntax) -> tuple[Written, Property] | None:
    if left.kind == "name" and sign in _AGAINST_ZERO and arithmetic.constant(right) == 0:
        return left.value, _AGAINST_ZERO[sign]
    names = [node.value for node in left.walk() if node.kind == "name"]
    if sign != "=" or not names:
        return None
    x, is_matrix = names[0].name, names[0].base[0].isupper()
    pattern = re.sub(r"transpose:\S+", "T", repr(left)).replace("binary:*", "product")
    other = re.sub(r"^I_\w+$", "I", repr(right))
    patterns = {
        (f"(T {x})", x): Property.SYMMETRIC,
        (f"(T {x})", f"(negative {x})"): Property.SKEW,
        (f"(product (T {x}) {x})", "I" if is_matrix else "1"): Property.ORTHONORMAL_COLUMNS,
        (f"(product {x} (T {x}))", "I"): Property.ORTHONORMAL_ROWS,
    }
    return (names[0], patterns[pattern, other]) if (pattern, other) in patterns else None


def define(
    scope: Scope, head: str, written: Written, parameters: tuple[str, ...], body: Parsed
) -> None:
    key, letters = key_of(written)
    scope.define(key, Definition(body, parameters, letters, head))
    # Σ = diag(σ₁, …, σᵣ) says nothing new where σᵢ is Σᵢᵢ, and would go round in a circle.
    for family, entry in list(scope.definitions.items()):
        whole = entry.body.tree.value.base if entry.body.tree.kind == "name" else ""
        listed = scope.definitions.get(whole) if entry.indices else None
        survey = listed.body.survey if listed else None
        if survey and survey.has_dots and family.partition("_")[0] in survey.bases:
            del scope.definitions[whole]


def take_let(scope: Scope, text: str) -> None:
    """Takes declarations, definitions and hypotheses, separated by `;` or lines."""
    relations = []
    for start, end in items(text):
        try:
            if not _take_declarations(scope, text[start:end]):
                relations.append((start, end))
        except MatcalcError as error:
            error.text, error.span = text, (start, end)
            raise
    # A definition may use a name that is defined after it.
    heads = [_defined_in(scope, re.split(r":?=", text[start:end])[0]) for start, end in relations]
    for head in filter(None, heads):
        scope.stems.update(name.partition("_")[0] for name in (head[0].base, *head[1]))
        if head[1] and head[0].name not in scope.declarations:
            scope.functions.add(head[0].name)
    for start, end in relations:
        _take_relation(scope, text[start:end])


def _defined_in(scope: Scope, left: str) -> tuple[Written, tuple[str, ...]] | None:
    """`loss = …` defines a name, but `Ax = b` is a hypothesis."""
    if re.match(r"\s*E\(", left) and any(one.law for one in scope.declarations.values()):
        return None
    is_word = re.match(r"\s*(?:[A-Za-z][a-z]{2,}|[A-Z]{3}\()", left) is not None
    return head_in(left, whole_words=is_word or left.strip() in scope.stems)


def items(text: str) -> Iterator[Span]:
    depth = start = 0
    for mark in _ITEM_MARK.finditer(text):
        if mark[0] and mark[0] in "[({":
            depth += 1
        elif mark[0] and mark[0] in "])}":
            depth = max(0, depth - 1)
        elif depth == 0 or not mark[0]:
            item = text[start : mark.start()]
            if item.strip() and not item.lstrip().startswith(("#", "%")):
                yield start + len(item) - len(item.lstrip()), start + len(item.rstrip())
            start = mark.end()


COMMA = re.compile(r",(?![^{]*\})")
_ITEM_MARK = re.compile(r"[][(){}]|(?<!\\);|\n|\Z")
_IS_RELATION = re.compile(r"[=<>≤≥≠⪰≻⪯≺]|\\(le|ge|ne|succ|prec)")
_IS_DECLARED = re.compile(r":(?!=)|∈|\\in(?![A-Za-z])|\s(?:in|is|are)\s")


def _take_declarations(scope: Scope, item: str) -> bool:
    """`x, y: n` or `X: m×n, θ: n`, as readings are printed; also `A symmetric`."""
    drawn = distributions.TILDE.search(item)
    if drawn and not _IS_DECLARED.search(item[: drawn.start()]):
        item = re.sub(r"(?=[|~∼]|\\sim)", ": ", item, count=1)
    pieces = _IS_DECLARED.split(item)
    if _IS_RELATION.search(pieces[0]):
        return False
    if len(pieces) == 1:
        pieces = re.split(r"(?<!,)\s+", item, maxsplit=1)
    if len(pieces) == 1:
        hint = "write declarations such as `A: n×n symmetric; x: n`, or a definition with ="
        raise MatcalcError("cannot read this as a declaration", hint=hint)
    names = COMMA.split(pieces[0])
    for at, piece in enumerate(pieces[1:], start=2):
        parts = COMMA.split(piece)
        following: list[str] = []
        while at < len(pieces) and len(parts) > 1 and not (following and _is_property(parts[-1])):
            following.insert(0, parts.pop())
        declaration = forms.read_declaration(",".join(parts))
        listed = [_declared_name(name) for name in names]
        for written in listed:
            _refuse_second_shape(scope, written, declaration)
            law = declaration.law
            if law and len(listed) > 1 and not re.search("entries|components", piece):
                law = distributions.among(law, written, listed)
            declare(scope, written, replace(declaration, law=law) if law else declaration)
        names = following
    return True


def _declared_name(text: str) -> Written:
    written = name_in(text)
    if written is None:
        raise MatcalcError(f"{text.strip()!r} is not the name of a symbol")
    return written


def _is_property(text: str) -> bool:
    return (
        len(text.strip()) > 2 and name_in(text, whole_words=False) is None
    ) or text.strip() in tuple(Property)


def _refuse_second_shape(scope: Scope, written: Written, new: Declaration) -> None:
    old = scope.declarations.get(key_of(written, len(new.over))[0])
    if (
        old
        and not scope.calculus
        and old.form.rows
        and new.form.rows
        and old.form[:3] != new.form[:3]
    ):
        raise MatcalcError("this symbol already has another shape")


def _take_relation(scope: Scope, item: str) -> None:
    numpy = is_numpy(item)
    signs = outermost(tokenize(item, scope.stems, numpy), RELATIONS)
    texts = [item[start:end] for start, end in between(item, signs)]
    kinds = ["=" if sign.kind == ":=" else sign.kind for sign in signs]
    if not kinds or not set(kinds) <= TESTABLE:
        raise MatcalcError(
            "cannot use this as a definition or hypothesis", text=item, span=(0, len(item))
        )
    listed = COMMA.split(texts[0])
    if len(listed) > 1 and len(kinds) == 1 and "=" not in kinds and all(map(name_in, listed)):
        for name in listed:  # `a, b > 0` says the same of each
            _take_relation(scope, f"{name.strip()} {item[signs[0].start :]}")
        return
    head = _defined_in(scope, texts[0]) if kinds == ["="] else None
    if head is None and kinds == ["="] and re.search("[+⁺]", texts[0]):
        label = plus_head(texts[0], parse_in(scope, texts[1], numpy=numpy))
        head = label and (label, ())
    if head is not None:
        body = parse_in(scope, texts[1], numpy=numpy)
        is_new = key_of(head[0])[0] not in scope.definitions and head[0].name != "I"
        is_new &= is_general(scope, *head)
        if head[1] and head[0].name in body.survey.names and head[0].name not in scope.declarations:
            raise MatcalcError(
                "this function is defined in terms of itself", text=item, span=(0, len(item))
            )
        if is_new and head[0].name not in (*body.survey.names, *scope.sizes):
            define(scope, texts[0], *head, body)
            return
    if not scope.knows("e") and "=" not in kinds:  # as a bound, e is Euler's number
        texts = ["exp(1)" if text == "e" else text for text in texts]
    sides = [parse_in(scope, text, numpy=numpy) for text in texts]
    for left, kind, right in zip(sides, kinds, sides[1:], strict=False):
        statement = Statement(left, kind, right)
        if stated := distributions.stated_moment(scope, statement):
            declare(scope, stated[0], Declaration(law=stated[1]))
        else:
            suppose(scope, statement)
