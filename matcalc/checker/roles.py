"""What a relation sign is doing, judged by its form and by the words before it.

Nothing here asks whether a line holds. So a right line and its twin with one slip get one role.
"""

from __future__ import annotations

import contextlib
import re

from matcalc.checker import random_symbols, results
from matcalc.checker.lines import INDEX_LETTERS, Head, Line, Role, differentiates, is_literal
from matcalc.errors import MatcalcError
from matcalc.judge.steps import names_in, written_names
from matcalc.notation import statements
from matcalc.notation.meaning.arithmetic import constant
from matcalc.parsing.arrays import partitioned
from matcalc.parsing.scope import Parsed, Scope, Statement
from matcalc.parsing.syntax import Written, as_function

_DEFINING_SIGNS = (":=", "≔", "≜", r"\coloneqq", r"\triangleq", r"\defeq")  # ≡ may be a claim
_COUNTERS = frozenset("ijklt")
_COORDINATES = frozenset("xyzt")
_STANDARD_ORDER = re.compile(r"(_\{?\s*([12F∞]|\\infty)\s*\}?|[₁₂])\s*$")
_LOGARITHM = re.compile(
    r"\\?(?:ln|log)\s*(?:\\left)?(?:\((?P<inside>.*?)(?:\\right)?\)$|(?P<after>.+))"
)


def role_of(line: Line, previous: Line | None) -> Role:
    """`previous` opens the chain before this one, if that is in the same part."""
    link, step = line.link, line.step
    if step.sign == "←":
        return Role.UPDATE
    if step.sign in ("≈", "∝"):
        return Role.APPROXIMATION
    if {step.left, step.right} <= INDEX_LETTERS or re.fullmatch(r"\d ?\.\.+ ?\w+", step.right):
        return Role.SIDE_CONDITION
    if line.opens_part and line.context.part.is_case and not link.is_concluded and line.names:
        return Role.HYPOTHESIS
    if random_symbols.states_moment(line):
        return Role.HYPOTHESIS
    is_quoted = link.has_cue("denies") and line.is_first and not link.arrow
    if line.head is not None:
        role = _of_name(line, line.head, previous)
        return Role.QUOTATION if is_quoted and role is not Role.DEFINITION else role
    if is_quoted:
        return Role.QUOTATION
    if link.written_sign in _DEFINING_SIGNS and line.is_first:
        return Role.HYPOTHESIS
    if _explains_an_operator(line):
        return Role.DEFINITION
    if line.statement is not None and _is_hypothesis(line, line.statement):
        return Role.HYPOTHESIS
    return Role.OPENING if line.is_first else Role.STEP


def is_said_to_define(line: Line) -> bool:
    link = line.link
    is_said = link.has_cue("defines", "supposes") and not link.has_cue("cites", "stationary")
    return link.sign.kind == ":=" or (is_said and not link.arrow)


def _explains_an_operator(line: Line) -> bool:
    """As in "write A:B = tr(AᵀB)", whose letters stand for any two arrays."""
    if line.statement is None or not line.is_first or not line.link.has_cue("defines"):
        return False
    left, right = line.statement.left, line.statement.right
    is_general = all(part.kind == "name" for part in left.tree.parts)
    is_product = left.tree.kind == "binary" and left.tree.value == ":"
    return is_product and is_general and left.survey.names.keys() == right.survey.names.keys()


def _is_hypothesis(line: Line, statement: Statement) -> bool:
    link, earlier = line.link, line.earlier
    if line.chain.variable is not None and statement.sign == "=" and line.has_zero_side:
        # In ∇f = … = 0 the gradient is set to zero. A bare ∇f = 0 may be a claim.
        if earlier:
            return constant(statement.right.tree) == 0 and bool(line.names)
        is_asked = link.has_cue("stationary", "supposes", "solves", "defines")
        return bool(line.names) and (is_asked or constant(statement.left.tree) == 0)
    if link.has_cue("solves", "stationary") and _are_two_partials(statement):
        return True
    if line.has_derivative and not line.has_zero_side and statement.sign == "=":
        return False  # a derivative that is worked out can be wrong, even after "if"
    if earlier:
        is_plain = any(side.tree.kind == "name" or is_literal(side.tree) for side in statement[::2])
        is_supposed = earlier[-1].role is Role.HYPOTHESIS or (
            link.has_cue("defines", "supposes")
            and all(side.tree.kind == "name" for side in statement[::2])
        )
        return is_supposed and is_plain and line.chain.variable is None
    has_symbols = bool(line.names) or statement.left.survey.names.keys() & line.step.scope.sizes
    if link.arrow or link.has_cue("goal", "stationary") or not has_symbols:
        return False
    is_bound = statement.sign != "=" and all(
        side.tree.kind == "name" or constant(side.tree) is not None for side in statement[::2]
    )
    is_free = line.context.scope.definitions.keys().isdisjoint(
        {**statement.left.survey.names, **statement.right.survey.names}
    )
    return link.has_cue("supposes") or (
        is_bound and is_free and link.has_cue("worded") and not link.is_concluded
    )


def _are_two_partials(statement: Statement) -> bool:
    """As in ∂f/∂x = ∂f/∂y = 0."""
    left, right = (side.survey.differentiated for side in statement[::2])
    are_derivatives = all(side.tree.kind == "derivative" for side in statement[::2])
    return are_derivatives and left != right and {f for f, _ in left} == {f for f, _ in right}


def _of_name(line: Line, head: Head, previous: Line | None) -> Role:
    context, link, (written, parameters) = line.context, line.link, head
    try:
        right = line.step.parse(line.step.right)
    except MatcalcError:
        is_new = not context.is_defined(written) or is_said_to_define(line)
        return Role.DEFINITION if is_new else Role.RESTATEMENT
    is_counter = written.name in _COUNTERS and constant(right.tree) in (0, 1)
    if (
        is_counter
        and not context.scope.knows(written.name)
        and written.name not in context.unknowns
    ):
        return Role.SIDE_CONDITION
    if partitioned(right.tree) == written.name and not (parameters or context.is_defined(written)):
        return Role.HYPOTHESIS
    if not parameters and _rests_on_itself(line, written, right):
        return Role.UPDATE if _is_update(line, written, right) else Role.OPENING
    other = right.tree.value if right.tree.kind == "name" else written
    if other != written == other._replace(scripts=other.scripts[::-1]):  # Aᵢⱼ = Aⱼᵢ
        return Role.HYPOTHESIS if link.has_cue("worded") and not link.is_concluded else Role.OPENING
    if statements.key_of(written)[1] and _is_for_some_indices(line, right):
        return Role.HYPOTHESIS
    is_passing = link.has_cue("supposes") and not link.is_concluded and _is_plain_value(right)
    if context.is_defined(written):
        if is_passing and not _has_literal_value(context.scope, written):
            return Role.HYPOTHESIS
        is_anew = _is_redefinition(line, head, right, previous)
        return Role.DEFINITION if is_anew else Role.RESTATEMENT
    if results.announced(line, right):
        return Role.RESULT
    if parameters:
        used = names_in(context.scope, right)
        is_of_one_point = _is_plain_value(right) and used.isdisjoint(parameters)
        # rank(X) = n and f(x) = f(−x) define nothing.
        if is_of_one_point or _rests_on_itself(line, written, right):
            return Role.HYPOTHESIS if link.has_cue("supposes") else Role.OPENING
        is_built_in = written.name == "sigma" and not link.has_cue("worded")
        return Role.RESTATEMENT if is_built_in else Role.DEFINITION
    return _of_undefined_name(line, written, right, previous)


def _is_for_some_indices(line: Line, right: Parsed) -> bool:
    """Nobody means aᵢⱼ = 0 of every entry, or eᵢ = 1 before the word "if"."""
    value = constant(right.tree)
    is_passing = value == 0 or (value is not None and not line.link.formula.display)
    is_solved = (
        line.link.is_concluded and line.head and line.head.written.base in line.context.variables
    )
    return is_passing and not (is_solved or line.link.arrow)


def is_of_some_entries(line: Line) -> bool:
    """If aᵢⱼ = 0 were taken to hold of all, anything would follow."""
    is_entry = line.head is not None and len(statements.key_of(line.head.written)[1]) > 1
    return is_entry and line.role is Role.HYPOTHESIS and line.has_zero_side


def _rests_on_itself(line: Line, written: Written, right: Parsed) -> bool:
    """Where X and y are new, X = X₁ + X₂ and y(t) = y₀eᵗ are built from other symbols."""
    context, name = line.context, written.name
    labels = [
        one[len(name) + 1 :] for one in right.survey.names if f"{one}_".startswith(f"{name}_")
    ]
    is_new = is_said_to_define(line) or not (context.scope.knows(name) or line.link.is_concluded)
    is_new &= name not in context.variables and not context.is_defined(written)
    is_built = right.tree.kind != "name" and all(x.kind != "matrix" for x in right.tree.walk())
    is_apart = is_new and is_built and bool(labels) and all(map(str.isdecimal, labels))
    return name in names_in(context.scope, right) and not is_apart


def _of_undefined_name(line: Line, written: Written, right: Parsed, previous: Line | None) -> Role:
    context, link = line.context, line.link
    is_variable = written.name in context.variables
    if line.precedes_equivalence and right.tree.kind == "name":
        return Role.OPENING
    if link.has_cue("or") and previous and previous.role is Role.HYPOTHESIS:
        return Role.HYPOTHESIS
    if is_said_to_define(line):
        # "If u = 0" and "at x = 1" do not hold for the rest of the text.
        is_plain = right.tree.kind == "name" or constant(right.tree) is not None
        is_passing = link.has_cue("supposes") and is_plain
        return Role.HYPOTHESIS if is_variable or is_passing else Role.DEFINITION
    unknowns = set(context.variables)
    if (
        previous
        and previous.role is Role.UPDATE
        and previous.head == line.head
        and link.is_concluded
    ):
        unknowns |= set() if previous.link.has_cue("updates") else {written.name}
    if previous and previous.role in (Role.OPENING, Role.SOLUTION):
        unknowns |= previous.names
    if link.is_concluded or (
        is_literal(right.tree) and previous and previous.role is Role.SOLUTION
    ):
        unknowns |= context.unknowns
    is_numbered = "".join(written.scripts) in ("1", "2", "3", "4", "1,2", "12")
    is_root = is_numbered and link.is_concluded and is_literal(right.tree)
    if is_root and previous and _is_about(previous, written.base):
        return Role.SOLUTION
    if link.has_cue("stationary") or written != results.unmarked(written):
        possible = results.possible_unknowns(line)
        # The ŷ that a loss is written in is about to be defined.
        is_part = written.name in possible and not (link.is_concluded or link.has_cue("stationary"))
        unknowns |= set() if is_part else possible
    is_entry = (
        link.is_concluded and written.scripts in (("i",), ("j",)) and written.base in unknowns
    )
    if is_entry and previous and previous.has_derivative:
        return Role.SOLUTION
    if written.name in unknowns or results.unknown_behind(line, written, unknowns):
        return Role.SOLUTION
    if written.name in context.scope.sizes and _is_plain_value(right):
        return Role.HYPOTHESIS
    # "It has a kink at x = 0" names a place, and gives x no lasting value.
    is_place = written.name in _COORDINATES and constant(right.tree) is not None
    is_in_sentence = link.has_cue("worded") and not link.formula.display
    return Role.HYPOTHESIS if is_place and is_in_sentence else Role.DEFINITION


def _is_about(line: Line, unknown: str) -> bool:
    """An equation in x alone, or its root x₁, which may be followed by x₂."""
    is_root = line.role is Role.SOLUTION and line.head and line.head.written.base == unknown
    return line.names == {unknown} or bool(is_root)


def _is_plain_value(side: Parsed) -> bool:
    return side.tree.kind == "name" or is_literal(side.tree)


def _has_literal_value(scope: Scope, written: Written) -> bool:
    definition = scope.definitions.get(written.name)
    return definition is not None and is_literal(definition.body.tree)


def _is_redefinition(line: Line, head: Head, right: Parsed, previous: Line | None) -> bool:
    scope, link = line.context.scope, line.link
    definition = scope.definitions.get(statements.key_of(head.written)[0])
    if (
        definition
        and head.parameters
        and len(definition.parameters) not in (0, len(head.parameters))
    ):
        return True
    name = head.written.name
    is_next_exercise = name in line.context.exercises and line.context.is_inherited(name)
    if is_next_exercise and line.opens_part and not link.is_concluded:
        return True
    if previous and previous.head == head and previous.link.formula.block == link.formula.block:
        # The word "let" before a block of rows speaks of the first row with this left side.
        return is_literal(right.tree) and previous.link.formula is link.formula
    is_another_example = (
        _is_number(right) and definition is not None and _is_number(definition.body)
    )
    is_said = is_said_to_define(line) and (link.sign.kind == ":=" or not link.has_cue("rewrites"))
    return is_said or (is_another_example and not link.arrow)


def _is_number(side: Parsed) -> bool:
    """A number or an array of numbers, with nothing left to work out."""
    tree = side.tree.bare
    tree = tree.parts[0].bare if tree.kind == "transpose" else tree
    entries = tree.parts if tree.kind == "matrix" else (tree,)
    return all(constant(entry) is not None for entry in entries)


def _is_update(line: Line, written: Written, right: Parsed) -> bool:
    """θ = θ − α∇J. But A = Aᵀ or H = H², with the name inside a product, is a claim."""
    tree = right.tree.bare
    terms = tree.parts if tree.kind == "sum" else ()
    is_stepping = any(term.kind == "name" and term.value.name == written.name for term in terms)
    is_written = written.name in right.survey.names  # and not only in the definition of another
    is_stepping |= bool(terms) and is_written and line.link.has_cue("worded")
    is_stepping |= (
        is_written
        and line.link.has_cue("worded")
        and (tree.kind == "fraction" or tree.value == "/")
    )
    return line.link.has_cue("updates") or (is_stepping and not line.link.arrow)


# Left sides that can be defined


def head_of(line: Line) -> Head | None:
    step, link = line.step, line.link
    if step.sign != "=" or not (line.is_first or link.sign.kind == ":="):
        return None
    return _notation(line) or _head_in(line, step.left) or _marked_plus(line)


def _marked_plus(line: Line) -> Head | None:
    written = statements.plus_head(line.step.left, line.statement.right) if line.statement else None
    if written is None or line.statement is None:
        return None
    # After A = UΣVᵀ, the A⁺ of A⁺ = VΣ⁻¹Uᵀ is the pseudo-inverse. An update has its old value.
    survey, name = line.statement.right.survey, written.base
    is_inverse = name[0].isupper() and name not in {*survey.names, *survey.bases}
    return None if is_inverse and name in line.context.scope.definitions else Head(written, ())


def logarithm_of(line: Line) -> tuple[str, Head] | None:
    """ln L = … speaks of L, as written, whose logarithm is all that the text may use."""
    match = _LOGARITHM.fullmatch(line.step.left)
    if match is None or not line.is_first or line.step.sign != "=":
        return None
    text = match["inside"] or match["after"]
    head = _head_in(line, text)
    if head is None or head.written.base == "sigma":
        return None
    return (text, head) if (head.parameters or head.written.base[0].isupper()) else None


def _head_in(line: Line, text: str) -> Head | None:
    step = line.step
    is_word = step.is_numpy or re.fullmatch(r"[A-Za-z][a-z]{2,}\w*(\(.*\))?", text) is not None
    is_word &= not re.match(r"[a-dp-z]{3}\b|d[A-Za-z]|grad|nabla", text) or step.is_numpy
    head = statements.head_in(text, is_word, step.scope.primes_are_names)
    head = head or _coined(line, text)
    if (
        head is None
        or head[0].base == "I"
        or (head == (Written("pi"), ()) and not written_names(step.right))
        or not statements.is_general(step.scope, *head)
    ):
        return None
    with contextlib.suppress(MatcalcError):
        tree = step.parse(text).tree
        is_random = head[0].name in ("E", "P", "V", "p") and bool(head[1])  # E(y) = Xβ
        is_distance = head[0].name == "d" and len(head[1]) > 1
        if (differentiates(tree) and not is_distance) or (is_random and not _uses(line, head[1])):
            return None
    return Head(*head)


def _coined(line: Line, text: str) -> tuple[Written, tuple[str, ...]] | None:
    """TP or R², if the text has made that one name. But SA_x may be a derivative of SA."""
    tree = None if line.step.obstacle(text) else line.step.parse(text).tree.bare
    if tree is None or tree.kind != "name" or not re.match("[A-Z]{2}|.*²", tree.value.base):
        return None
    is_rate = tree.value.scripts and tree.value.base in line.step.scope.definitions
    return None if is_rate and "²" not in tree.value.base else (tree.value, ())


def _uses(line: Line, parameters: tuple[str, ...]) -> bool:
    try:
        right = line.step.parse(line.step.right)
    except MatcalcError:
        return False
    has_opaque = any(node.kind in ("opaque", "moment") for node in right.tree.walk())
    return not has_opaque and not names_in(Scope(), right).isdisjoint(parameters)


def _notation(line: Line) -> Head | None:
    """⟨x, y⟩ := xᵀAy gives those brackets a new meaning."""
    if line.statement is None or not is_said_to_define(line):
        return None
    tree = line.statement.left.tree
    if tree.kind not in ("norm", "inner") or line.link.has_cue("supposes"):
        return None
    if tree.kind == "norm" and _STANDARD_ORDER.search(line.step.left):
        return None  # ‖x‖₂ has its meaning already
    written, arguments = as_function(tree)
    parameters = tuple(one.value.name for one in arguments if one.kind == "name")
    is_general = len(set(parameters)) == len(arguments)
    is_used = set(parameters) <= names_in(Scope(), line.statement.right)
    return Head(written, parameters) if is_general and is_used else None


def _is_derivative_of_known(line: Line) -> bool:
    """Such a one may get a name before it is worked out: ∂L/∂z = δ₁ = …."""
    assert line.statement is not None
    left, definitions = line.statement.left, line.step.scope.definitions
    owners = {owner for owner, _ in left.survey.differentiated}
    is_delta = getattr(line.statement.right.tree.value, "base", "") in ("delta", "g")
    return left.tree.kind == "derivative" and is_delta and bool(owners & definitions.keys())


def names_its_result(line: Line, seen: set[str]) -> Written | None:
    """A calculation may end by naming its result: … = H."""
    if line.statement is None or line.step.sign != "=":
        return None
    if line.is_first and not _is_derivative_of_known(line):
        return None
    tree, scope = line.statement.right.tree, line.context.scope
    if tree.kind != "name":
        return None
    written: Written = tree.value
    sizes = scope.sizes | line.statement.left.survey.sizes
    sizes |= {name.removeprefix("I_") for name in line.statement.left.survey.names}
    stems = {name.partition("_")[0].lower() for one in line.earlier for name in one.names}
    is_known = written.name in seen | sizes or scope.knows(written.name)
    is_known |= written.name in names_in(scope, line.statement.left)  # as the mean in E[x] = μ is
    if is_known or line.context.is_defined(written) or written.base.lower() in {*stems, "i"}:
        return None
    return written
