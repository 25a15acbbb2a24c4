"""Repairs that are computed, for when no small edit helps."""

from __future__ import annotations

from dataclasses import replace

from matcalc.errors import MatcalcError
from matcalc.expr import build, nodes
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import rewrite, symbols_in, walk
from matcalc.judge.diagnosis import polishing
from matcalc.judge.diagnosis.edits import Edit
from matcalc.judge.diagnosis.search import Diagnosis, Search, is_repetition
from matcalc.judge.steps import Read, Step, read_step, same_text
from matcalc.notation.printing import show
from matcalc.simplify import collected, tidy

_LONGEST = 400  # characters: a longer repair helps nobody
_MOST_TERMS = 6


def _written(search: Search, value: Expr, definitions: dict[str, Expr]) -> str:
    """With the writer's own names for its parts."""
    scope = search.step.scope
    names = {
        part: name
        for name, part in definitions.items()
        if "·" not in name and part.args and name not in scope.functions
    }
    return search.notation.write(value, names, tuple(scope.declarations))


def _spelled(search: Search, text: str) -> str:
    try:
        return polishing.respelled(search.editor_of(text), list(search.editors.values()))
    except MatcalcError:
        return text


def _respelled(search: Search, fix: Step) -> Step:
    """With what was computed in the writer's letters."""
    other = replace(fix, right=_spelled(search, fix.right))
    return other if search.also_works(fix, other) else fix


def worked_out(search: Search) -> Step | None:
    """The left side, differentiated or simplified, as the right side."""
    step, left = search.step, search.left_alone
    if step.sign != "=" or step.premises or left is None:
        return None
    given, value = left.exprs[0], tidy(left.exprs[0])
    is_simpler = len(show(value)) < len(show(given)) or len(walk(value)) < len(walk(given))
    if not (left.differentiated or is_simpler):
        return None
    search.replenish()
    for text in dict.fromkeys(_written(search, value, names) for names in (left.definitions, {})):
        is_new = not same_text(text, step.left)
        if is_new and len(text) < _LONGEST and (fix := search.works(replace(step, right=text))):
            return _respelled(search, fix)
    return None


def missing_term(search: Search, read: Read) -> Diagnosis | None:
    step, (left, sign, right) = search.step, read.relation
    if sign != "=" or step.premises or not symbols_in(left, right):
        return None
    difference = build.sub(left, right)
    starts = (difference, rewrite(difference, _with_square_expanded))
    forms = [tidy(way, read.hypotheses) for start in starts for way in (start, collected(start))]
    missing = min(forms, key=_length)
    count = len(missing.args) if isinstance(missing, nodes.Add) else 1
    # If nothing cancelled, the "missing term" is just one side minus the other.
    if count > 2 or len(show(missing)) >= len(show(tidy(left))) + len(show(right)) // 2:
        return None
    text = _written(search, missing, read.reading.definitions)
    added = f" {search.notation.minus} {text[1:]}" if text[0] in "-−" else f" + {text}"
    search.replenish()
    fix = search.works(replace(step, right=step.right + added)) if len(text) < _LONGEST else None
    if fix is None:
        return None
    terms = search.editors["right"].outer_terms()
    is_small = count == 1 and len(text) < max(term.end - term.start for term in terms) + 15
    found = Diagnosis("term", "a term or a factor is missing", is_near=is_small)
    if replaced := _with_one_term_replaced(search, read, fix, missing):
        found.reason, fix = replaced
        # One wrong term does not stand for several right ones.
        found.is_near &= len(search.editor_of(fix.right).outer_terms()) <= len(terms)
    elif is_small:
        found.reason = f"the term {_spelled(search, text)} is missing"
    if not (is_small or replaced) and read.reading.differentiated:
        whole = worked_out(search)
        fix = whole if whole and len(whole.right) < 0.8 * len(fix.right) else fix
    fix = _respelled(search, fix)
    return replace(found, fix=None if replaced and is_repetition(fix) else fix)


def _with_one_term_replaced(
    search: Search, read: Read, fix: Step, missing: Expr
) -> tuple[str, Step] | None:
    """What is missing may mostly cancel one of the terms: I + 2P + P is better said as I + 3P."""
    editor, step, options = search.editors["right"], search.step, []
    for term in editor.outer_terms()[:_MOST_TERMS]:
        try:
            alone = replace(step, right=editor.source(term), scope=search.pinned)
            value = read_step(alone).relation.right
        except MatcalcError:
            continue
        if value.shape != missing.shape:
            continue
        joint = build.add(value, missing)
        joint = min((tidy(way, read.hypotheses) for way in (joint, collected(joint))), key=_length)
        saved = _length(value) + _length(missing) - _length(joint)
        if saved > 0.5 * min(_length(value), _length(missing)):
            options.append((saved, term, joint))
    if not options:
        return None
    _, term, joint = max(options, key=lambda option: option[0])
    text = _written(search, joint, read.reading.definitions)
    other = replace(fix, right=polishing.with_term(editor, term, text))
    if not search.also_works(fix, other):
        return None
    says = f"{{}} should be {_spelled(search, text)}" if len(text) < 40 else "the term {} is wrong"
    return Edit("term", term.span, text, says).in_words(editor.text), other


def _length(value: Expr) -> int:
    return len(show(value))


def _with_square_expanded(x: Expr) -> Expr:
    if isinstance(x, nodes.Power) and isinstance(x.base, nodes.Norm) and x.exponent is build.TWO:
        inside = x.base.arg
        terms = inside.args if isinstance(inside, nodes.Add) else (inside,)
        if x.base.order is build.TWO and len(terms) < 5:
            return build.add(*(build.inner(one, other) for one in terms for other in terms))
    return x


def any_repair(search: Search, read: Read) -> Step | None:
    """A right line to show beside a diagnosis that has none of its own."""
    found = search.first(search.editors["right"].absolute_values())
    if found is None and (fix := worked_out(search)):
        return fix
    found = found or missing_term(search, read) or search.copying
    return found.fix if found else None
