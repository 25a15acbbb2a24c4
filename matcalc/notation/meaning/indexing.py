"""The meaning of scripts. Is xᵢ an entry of x, a sample, a row of X, or just a name?"""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

from matcalc.expr import build
from matcalc.expr.sizes import UNIT, Shape, Size
from matcalc.notation.meaning import families, gathering, places, symbols
from matcalc.notation.meaning.attempt import Attempt, Costs, Mismatch, reads
from matcalc.notation.meaning.drafts import ONE, Dim, Draft, Position, stated
from matcalc.notation.meaning.places import Place
from matcalc.notation.meaning.symbols import is_present
from matcalc.notation.printing import show_name
from matcalc.parsing.limits import size_in_label
from matcalc.parsing.names import is_letter
from matcalc.parsing.scope import Convention, Kind, indexed
from matcalc.parsing.scripts import SCALAR_LETTERS
from matcalc.parsing.syntax import Syntax, Written

_SAMPLE_LETTERS = frozenset("x z a h u v mu phi x_hat x_tilde".split())
_INDEX_LETTERS = frozenset("ijklmnpqrs")


@reads("name")
def _name(attempt: Attempt, node: Syntax) -> Draft:
    written: Written = node.value
    if not written.scripts:
        name = symbols.spelled(attempt, node) if attempt.survey.bold else written.base
        has_indices = attempt.bound or attempt.survey.loose or attempt.survey.indices
        if has_indices and is_counter(attempt, name):
            return _as_number(attempt, name)
        if name in attempt.survey.sequences or name in attempt.survey.sets:
            message = f"{name} is a sequence or a set here, and cannot stand alone"
            raise attempt.refusal(message, is_final=True)
        whole = gathering.of_defined_entries(attempt, name) if attempt.scope.definitions else None
        return whole or symbols.named(attempt, name)
    if special := _special_matrix(attempt, written):
        return special
    if part := _power(attempt, node) or _slice(attempt, written) or _later_term(attempt, written):
        return part
    base, labels = split(attempt, written)
    if labels:
        return _indexed(attempt, base, labels, written)
    positions = _fixed_positions(attempt, written)
    if positions and attempt.choose(f"{base}?", {"entry": 0, "name": 0.5}) == "entry":
        return _fixed_entry(attempt, written.base, positions)
    return symbols.named(attempt, symbols.spelled(attempt, node))


def is_counter(attempt: Attempt, name: str, in_limit: bool = False) -> bool:
    """Whether a letter that stands alone is an index, used as a number."""
    survey = attempt.survey
    if name in attempt.bindings:
        return False
    if name in attempt.bound:
        return not (in_limit and attempt.bound[name].dim is ONE)
    if survey.loose and name in places.inner_letters(attempt):
        return not in_limit
    if name == "i" and name in survey.loose and attempt.scope.calculus and not in_limit:
        return not attempt.scope.knows(name)  # as in xᵢ = a + ih
    if name not in survey.indices or name in survey.sizes or attempt.scope.knows(name):
        return False
    return name in survey.counters or any(name in one.scripts for one in survey.variables)


def _as_number(attempt: Attempt, letter: str) -> Draft:
    index = position(attempt, letter)
    is_open = not isinstance(index, Place) and index.dim.root().size is None
    if is_open and letter not in "ijklmnt" and letter not in attempt.survey.counters:
        # The x of Σₓ x p(x) runs over values, which need not be 1, 2, 3, …
        raise attempt.refusal(f"the index {letter} is used as a number, but has no stated range")
    return places.as_number(attempt, index)


def _power(attempt: Attempt, node: Syntax) -> Draft | None:
    """Under a sum over k, rᵏ is a power if r is a number there, and xᵏ may be a sample."""
    written: Written = node.value
    if not written.may_be_power:
        return None
    base = Written(written.base, written.scripts[1:], written.bold)
    runs = [run for run in attempt.survey.runs if run.base == base.base and run.last]
    is_likely = base.name in (*SCALAR_LETTERS, *"qr") or any(
        run.first == Size(0) or is_present(attempt, base.name) for run in runs
    )
    if not is_likely or attempt.choose(f"{base.name}^", {"power": 0, "index": 2.5}) == "index":
        return None
    parts = (Syntax("name", one, (), *node.span) for one in (base, Written(written.scripts[0])))
    power = Syntax("power", "^", tuple(parts), *node.span)
    if not (x := attempt.read(power.parts[0])).is_scalar and not x.is_matrix:
        raise attempt.mismatch("{} has no powers", x)
    return attempt.read(power)


def _slice(attempt: Attempt, written: Written) -> Draft | None:
    """x_{2:n} and A_{1:k,:}, where x and A are about."""
    base, labels = written.base, written.scripts
    is_identity = base == "I" and not attempt.scope.knows(base) and labels[1:] == (":",)
    if not (is_identity or (any(map(_is_slice, labels)) and is_present(attempt, base))):
        return None
    if is_identity:
        return of_identity(attempt, labels)
    return pick(attempt, symbols.named(attempt, base), labels)


def _is_slice(label: str) -> bool:
    ends = label.split(":")
    return len(ends) == 2 and all(map(size_in_label, ends))


def _later_term(attempt: Attempt, written: Written) -> Draft | None:
    """mₖ₊₁, where mₖ is defined by a sum up to k."""
    key = families.sequence_of(attempt.scope, written)
    if key is None or key in attempt.expanding:
        return None
    label, letter = written.scripts[0], key.rpartition("_")[2]
    if label == letter and letter not in attempt.bound:
        return None
    place = places.fixed(Size(int(label))) if label.isdigit() else position(attempt, label)
    return symbols.defined(attempt, key, indices={letter: place})


def _is_index(attempt: Attempt, label: str, written: Written) -> bool:
    if label in attempt.bound or label in attempt.survey.indices or label in ("i", "j", ":"):
        return True
    if any(word in attempt.bound for word in re.split(r"[-+|]", label)):
        return True
    if not is_letter(label) or symbols.is_size(attempt, label):
        return False
    scope, count = attempt.scope, len(written.scripts)
    if label not in _INDEX_LETTERS:  # the f of W_f is a label, unless W has a stated range
        return bool(scope.declarations.get(indexed(written.base, count), symbols.UNDECLARED).over)
    is_pair = count == 2 and set(written.scripts) <= _INDEX_LETTERS
    is_family = families.is_family(scope, attempt.survey, written.base, count)
    return is_pair or is_family or (label == "k" and bool(attempt.survey.indices))


def split(attempt: Attempt, written: Written) -> tuple[str, tuple[str, ...]]:
    """The name with the scripts that belong to it, and the scripts that are indices."""
    name, scripts = written.name, written.scripts
    is_known = attempt.scope.knows(name) and attempt.bound.keys().isdisjoint(scripts)
    if len(scripts) == 1 and (written.base, 2) in attempt.survey.runs_by_slot:
        scripts = tuple(scripts[0]) if re.fullmatch(r"\d\d", scripts[0]) else scripts  # a₁₁
    apart = written if scripts is written.scripts else written._replace(scripts=scripts)
    placed = [places.is_place(attempt, apart, slot) for slot in range(len(scripts))]
    if any(placed) and name in attempt.scope.definitions:
        attempt.doubts.append(f"{show_name(name)} is defined, and may also be a term of a sum")
    if (
        is_known and (name in attempt.scope.definitions or not any(placed))
    ) or name in attempt.bindings:
        return name, ()
    if not any(placed):
        scripts = written.scripts
    elif attempt.choose(f"{name} among others", {"member": 0, "name": 2}) == "name":
        scripts, placed = written.scripts, []
    if len(scripts) == 1 and set(scripts[0]) <= attempt.bound.keys():
        scripts = tuple(scripts[0])  # T_{abc} under sums over a, b and c
    if len(scripts) == 1:
        is_index = any(placed[:1]) or _is_index(attempt, scripts[0], written)
        return (written.base, scripts) if is_index else (f"{written.base}_{scripts[0]}", ())
    flags = [_is_index(attempt, label, written) for label in scripts]
    flags = [any(pair) for pair in itertools.zip_longest(flags, placed[: len(flags)])]
    if any(flags) and len(scripts) == 2:
        # The 1 of aᵢ₁ is a position; that of W⁽¹⁾ᵢ is part of the name.
        flags[0] = flags[0] or (scripts[0].isdigit() and scripts[0] != "0" and not written.raised)
        flags[1] = flags[1] or (scripts[1].isdigit() and scripts[1] != "0")
    kept = [label for label, flag in zip(scripts, flags, strict=True) if not flag]
    labels = tuple(label for label, flag in zip(scripts, flags, strict=True) if flag)
    return "_".join((written.base, *kept)), labels


def free_letters(attempt: Attempt, node: Syntax) -> list[str]:
    """The index letters in the node that no Σ binds."""
    parts = list(node.walk())
    summed = {letter for part in parts if part.kind.startswith("series") for letter in part.value}
    labels = [one for part in parts if part.kind == "name" for one in split(attempt, part.value)[1]]
    return [
        label
        for label in dict.fromkeys(labels)
        if label.isalpha() and label not in summed and label not in attempt.bound
    ]


def _special_matrix(attempt: Attempt, written: Written) -> Draft | None:
    """Iₙ, and the commutation matrix K_{m,n}."""
    base, scripts = written.base, written.scripts
    if base not in "IK" or attempt.scope.knows(base) or attempt.scope.knows(written.name):
        return None
    if any(label in attempt.bound or label in ("i", "j", ":") for label in scripts):
        return None
    if base == "I" and len(set(scripts)) == 1 and base not in attempt.scope.numbers:
        attempt.survey.sizes.add(scripts[0])
        side = stated(symbols.size_named(attempt, scripts[0]))
        return attempt.draft(side, side, build.identity, side)
    if base == "K" and len(scripts) == 2:
        sizes = [symbols.size_named(attempt, label) for label in scripts]
        if all(name in attempt.scope.sizes for size in sizes for name in size.names):
            side = stated(sizes[0].times(sizes[1]))
            return attempt.draft(side, side, build.commutation, Shape(*sizes))
    return None


def _fixed_positions(attempt: Attempt, written: Written) -> tuple[str, ...]:
    """x₁ and A₁₂ may be entries, if x and A are about and x₁ is not a symbol of its own."""
    scripts = written.scripts
    is_own = attempt.scope.knows(written.name) or written.name in attempt.bindings
    is_own |= attempt.scope.is_ingredient(written)
    if is_own or written.raised or not is_present(attempt, written.base):
        return ()
    if not all(label.isdigit() and len(label) < 5 for label in scripts):
        return ()
    if written.base[0].isupper():
        scripts = tuple(scripts[0]) if len(scripts) == 1 else scripts
        return scripts if len(scripts) == 2 and "0" not in scripts else ()
    counts_from_zero = f"{written.base}_0" in attempt.survey.names
    return scripts if len(scripts) == 1 and not (counts_from_zero or written.bold) else ()


def _fixed_entry(attempt: Attempt, base: str, labels: tuple[str, ...]) -> Draft:
    whole = symbols.named(attempt, base)
    if whole.is_scalar or whole.is_matrix != (len(labels) == 2):
        raise attempt.mismatch("{} has no such entry", whole)
    if base not in attempt.survey.names:
        attempt.fixed_lengths += zip((whole.rows, whole.cols), map(int, labels), strict=False)
    return pick(attempt, whole, labels)


# Indices


def position(attempt: Attempt, label: str) -> Position:
    if label not in attempt.bound and (place := places.place_named(attempt, label)):
        return place
    if label.isdigit():
        return Position(label, Dim())
    attempt.carried.add(label)
    if label in attempt.bound:
        return attempt.bound[label]
    if label not in attempt.free:
        if not label.isalpha():
            raise attempt.refusal(f"cannot read the index {label}")
        attempt.free[label] = Position(label, Dim())
    return attempt.free[label]


def along(attempt: Attempt, label: str, side: Dim, whole: Draft) -> Position | None:
    if label == ":":
        return None
    index = position(attempt, label)
    if isinstance(index, Place) and (index.first != UNIT or index.dim is ONE):
        raise attempt.refusal(f"cannot follow {label} over a part of its range here")
    ruler = Draft(index.dim, ONE, build.zero, (), None)
    message = f"{label} runs over the entries of a {{}} vector, so it cannot index {{}} here"
    try:
        attempt.equate(index.dim, side, message, ruler, whole)
    except Mismatch as mismatch:
        mismatch.doubts.append(places.LOOSE_LIMITS)
        raise
    return index


def pick(attempt: Attempt, x: Draft, labels: Sequence[str]) -> Draft:
    """One label picks an entry of a vector, or a row of a matrix; two pick from a matrix."""
    if x.is_scalar or len(labels) > 1 + x.is_matrix:
        raise attempt.mismatch(f"{{}} does not have {len(labels)} indices", x)
    if len(labels) == 1:
        labels = (":", labels[0]) if x.is_row else (labels[0], ":")
    rest = list(labels)
    for axis, label in enumerate(labels):
        place = _sliced(attempt, label) if ":" in label else position(attempt, label)
        if isinstance(place, Place):
            x, rest[axis] = places.part_at(attempt, x, axis, place, ":" in label), ":"
    row, col = along(attempt, rest[0], x.rows, x), along(attempt, rest[1], x.cols, x)
    return attempt.draft(ONE if row else x.rows, ONE if col else x.cols, build.entry, x, row, col)


def _sliced(attempt: Attempt, label: str) -> Place | None:
    ends = [size_in_label(end) for end in label.split(":")]
    if label == ":":
        return None
    if len(ends) != 2 or not (ends[0] and ends[1]) or ends[0].factor < 1:
        raise attempt.refusal(f"cannot read the slice {label}")
    names = {*ends[0].names, *ends[1].names}
    count = ends[1].minus(ends[0]).plus(UNIT)
    if names & {"i", "j", *attempt.bound} or all(factor <= 0 for factor, _ in count.monomials):
        raise attempt.refusal(f"cannot read the slice {label}")
    return Place("i", ends[0], ends[1])


def of_identity(attempt: Attempt, labels: Sequence[str]) -> Draft:
    side = Dim()
    return pick(attempt, attempt.draft(side, side, build.identity, side), labels)


@reads("entry")
def _entry(attempt: Attempt, node: Syntax) -> Draft:
    operand, labels = node.parts[0], node.value
    if operand.kind == "number" and operand.value in (0, 1):
        dims = [stated(symbols.size_named(attempt, text)) for text in labels[:2]]
        ones = attempt.ones(dims[0], dims[1] if len(dims) > 1 else ONE)
        return attempt.like(ones, build.mul, attempt.read(operand), ones)
    x = attempt.read(operand)
    if x.is_matrix and len(labels) == 1 and labels[0].isdigit():
        labels = tuple(labels[0])
    if any(label.strip("0") == "" for label in labels):
        raise attempt.refusal("entries are counted from 1")
    return pick(attempt, x, labels)


def _indexed(attempt: Attempt, base: str, labels: tuple[str, ...], written: Written) -> Draft:
    scope, key = attempt.scope, indexed(base, len(labels))
    if ":" in labels:
        return pick(attempt, symbols.named(attempt, base), labels)
    for count in range(len(labels), 0, -1):
        if (definition := scope.definitions.get(indexed(base, count))) is not None:
            positions = {
                own: position(attempt, label)
                for own, label in zip(definition.indices, labels, strict=False)
            }
            value = symbols.defined(attempt, indexed(base, count), indices=positions)
            return pick(attempt, value, labels[count:]) if labels[count:] else value
    is_part = base in scope.parts and not _is_made_of(attempt, scope.parts[base][0], base)
    if is_part and (len(labels) == 1 or scope.parts[base][1] == "entries"):
        whole, which = symbols.named(attempt, scope.parts[base][0]), scope.parts[base][1]
        # Where Y = [y₁ … yₙ]ᵀ turns out to be a matrix, the yᵢ are its rows or its columns.
        if not (whole.is_matrix and which == "entries" and len(labels) == 1):
            return _part(attempt, whole, which, labels)
    is_identity = base == "I" or (base == "delta" and len(labels) == 2)
    if is_identity and not (scope.knows(base) or scope.knows(key)):
        return of_identity(attempt, labels)
    return _as(attempt, attempt.choose(key, _options(attempt, base, labels, written)), base, labels)


def _capital(attempt: Attempt, base: str) -> str | None:
    """The matrix X that holds the samples xᵢ or the entries xᵢⱼ, if it is about."""
    capital = base[0].upper() + base[1:]
    is_holder = is_present(attempt, capital) and not _is_made_of(attempt, capital, base)
    return capital if capital != base and is_holder else None


def _is_made_of(attempt: Attempt, whole: str, base: str) -> bool:
    """After X = [x₁ᵀ; …; xₙᵀ] the xᵢ come first, and are not looked up in X."""
    definition = attempt.scope.definitions.get(whole)
    return definition is not None and base in definition.body.survey.bases


def _options(attempt: Attempt, base: str, labels: tuple[str, ...], written: Written) -> Costs:
    scope, survey = attempt.scope, attempt.survey
    is_upper, is_about = base[0].isupper(), is_present(attempt, base)
    kind = scope.declarations.get(indexed(base, len(labels)), symbols.UNDECLARED).form.kind
    is_linked = _capital(attempt, base) is not None and scope.calculus
    costs: dict[str, float]
    if len(labels) > 1:
        has_members = written.raised or scope.knows(indexed(base, 1)) or base in scope.parts
        has_members |= not is_upper and any(
            f"{base}_{one}" in survey.names for one in (*"ijn", *survey.indices)
        )
        costs = {"entry": 0.2, "entry of member": 0 if has_members else 1, "vectors": 2}
        if _capital(attempt, base) and len(labels) == 2:
            costs["entry of capital"] = 0.1
    elif is_upper and scope.is_number(base) and not survey.is_linear_algebra:
        costs = {"scalars": 0, "vectors": 2, "matrices": 2}
    elif is_upper:
        costs = {"matrices": 0.4, "vectors": 1, "entry": 1.1}
        costs |= {"row as column": 0, "row": 0.1, "column": 0.2, "entry": 0.3} if is_about else {}
    else:
        is_sample = written.bold or (written.raised and base in _SAMPLE_LETTERS)
        costs = {"entry": 1.5, "vectors": 0} if is_sample else {"entry": 0, "vectors": 1}
        costs |= {"scalars": costs["entry"] + 1.2} if is_about else {}
        if base == "e" and not is_about:
            is_all_declared = all(scope.knows(name) or "_" in name for name in survey.names)
            extra = 2 * (is_all_declared and not scope.calculus)
            costs = {"unit vector": 0, "entry": 0.5 + extra, "vectors": 1.5 + extra}
        if is_linked:
            # Samples are rows, but the weights wⱼ by which one differentiates are columns.
            is_variable = any(one.base == base and one.scripts for one in survey.variables)
            costs["row of capital"] = costs["vectors"] - 0.02
            costs["column of capital"] = costs["vectors"] - (0.03 if is_variable else 0.01)
    if kind is None:
        return costs
    fitting = {
        "scalar": ("entry", "scalars", "entry of capital", "entry of member"),
        "matrix": ("matrices",),
    }.get(kind, ("vectors", "row of capital", "column of capital", "row as column", "column"))
    return {option: cost for option, cost in costs.items() if option in fitting} or {fitting[0]: 0}


def _as(attempt: Attempt, option: str, base: str, labels: tuple[str, ...]) -> Draft:
    if option in ("vectors", "matrices"):
        return _member(attempt, base, labels, is_matrix=option == "matrices")
    if option == "unit vector":
        attempt.doubts.append("eᵢ may be something other than a unit vector")
        return of_identity(attempt, (":", labels[0]))
    if option == "entry of member":
        member = _indexed(attempt, base, labels[:1], Written(base, labels[:1], raised=True))
        return pick(attempt, member, labels[1:])
    if option.endswith("of capital"):
        which = {"entry": "entries", "row": "rows", "column": "columns"}[option.split()[0]]
        if which != "entries" and attempt.follows(Convention.SAMPLES_ARE_COLUMNS):
            which = "columns" if which == "rows" else "rows"
        return _part(
            attempt, symbols.named(attempt, _capital(attempt, base) or base), which, labels
        )
    if option == "scalars" or not is_present(attempt, base):
        return pick(attempt, _holder(attempt, base, len(labels)), labels)
    whole = symbols.named(attempt, base)
    if option == "entry":
        return _part(attempt, whole, "entries", labels)
    is_column = option == "column"
    if option != "row" and attempt.follows(Convention.SAMPLES_ARE_COLUMNS):
        is_column = not is_column
    part = _part(attempt, whole, "columns" if is_column else "rows", labels)
    return attempt.transposed(part) if option == "row" else part


def _part(attempt: Attempt, whole: Draft, which: str, labels: tuple[str, ...]) -> Draft:
    """Rows come out as columns, as samples do."""
    if whole.is_matrix != (which != "entries" or len(labels) == 2):
        raise attempt.mismatch(f"{{}} has no such {which}", whole)
    if which == "columns":
        return pick(attempt, whole, (":", labels[0]))
    part = pick(attempt, whole, labels)
    return attempt.transposed(part) if which == "rows" else part


def _holder(attempt: Attempt, base: str, count: int) -> Draft:
    """The vector or matrix of the scalars yᵢ or aᵢⱼ, where it has no name of its own."""
    key = indexed(base, count)
    slot = f"{key} together"
    if slot not in attempt.symbols:
        declaration = attempt.scope.declarations.get(key, symbols.UNDECLARED)
        over = declaration.over or (None,) * count
        rows, cols = stated(over[0]), stated(over[1]) if count > 1 else ONE
        parts = (base, declaration.properties, rows, cols)
        attempt.symbols[slot] = attempt.draft(rows, cols, symbols.make_symbol, *parts)
    return attempt.symbols[slot]


def _member(attempt: Attempt, base: str, labels: tuple[str, ...], is_matrix: bool) -> Draft:
    key = indexed(base, len(labels))
    declared = attempt.scope.declarations.get(key, symbols.UNDECLARED).over
    over = [stated(size) for size in declared or (None,) * len(labels)]
    kind: Kind = "matrix" if is_matrix else "vector"
    # With no plain P in the formula, `P: positive definite` speaks of every Pᵢ.
    plain = attempt.scope.declarations.get(base)
    is_meant = plain and plain.form.kind in (None, kind) and base not in attempt.survey.names
    inherited = plain if is_meant and key not in attempt.scope.declarations else None
    family = symbols.symbol(attempt, key, base, kind, over, inherited)
    return member_of(attempt, family, labels)


def member_of(attempt: Attempt, family: Draft, labels: Sequence[str]) -> Draft:
    indices = []
    for label, side in zip(labels, family.parts[4:], strict=True):
        index = position(attempt, label)
        indices.append(
            index if isinstance(index, Place) else along(attempt, label, side, family) or index
        )
    return places.member_at(attempt, family, indices)
