"""Which letters are indices. That follows from their use, so any letter serves as well as i."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from dataclasses import replace

from matcalc.expr.sizes import UNIT, Size
from matcalc.parsing.limits import size_in_label
from matcalc.parsing.names import is_letter, parts
from matcalc.parsing.scope import Scope, Survey, indexed
from matcalc.parsing.syntax import Written


def is_family(scope: Scope, survey: Survey, base: str, count: int) -> bool:
    """Whether the base is declared or written with that many indices."""
    if scope.knows(indexed(base, count)):
        return True
    indices = {*survey.indices, "i", "j"}
    names = [*survey.names, *(variable.name for variable in survey.variables)]
    return base in survey.bases and any(
        own == base and len(letters) == count and set(letters) <= indices
        for own, letters in map(_lettered, names)
    )


def note_indices_of(variables: Iterable[Written], scope: Scope, survey: Survey) -> None:
    """The c of a variable μ_c is an index if μ is a family, or an array that it can index."""
    for written in variables:
        letters = [one for one in written.scripts if is_letter(one) and one not in survey.sizes]
        if not letters or scope.knows(written.name):
            continue
        is_entry = written.base in survey.names and (
            written.name not in survey.names or set(letters) <= set("mnpqrs")
        )
        if is_entry or is_family(scope, survey, written.base, len(letters)):
            survey.indices.update(letters)


def with_families(scope: Scope, survey: Survey) -> Scope:
    """The scope in which `μ_k: d` and `r_k = …` speak of every k, if the formulas index μ and r."""
    found = list(_filed_as_names(scope, survey)) if survey.indices else []
    if not found:
        return scope
    scope = scope.copy()
    for name, key, letters in found:
        if name in survey.names:
            survey.indices.update(letters)
        if definition := scope.definitions.pop(name, None):
            scope.definitions[key] = replace(definition, indices=letters)
        if declaration := scope.declarations.pop(name, None):
            old = scope.declarations.get(key, declaration)
            stated = old.properties | declaration.properties
            fuller = old if old.form.kind else declaration
            scope.declarations[key] = replace(fuller, properties=stated)
        if name in scope.functions:
            scope.functions.add(key)
    return scope


def _filed_as_names(scope: Scope, survey: Survey) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    stems = {one.partition("_")[0] for one in survey.bases}
    for name in dict.fromkeys([*scope.declarations, *scope.definitions]):
        base, letters = _lettered(name) if "_" in name else (name, ())
        if not letters or name.partition("_")[0] not in stems:
            continue
        key = indexed(base, len(letters))
        is_typical = not scope.knows(key) and _is_typical(scope, survey, name, letters)
        if set(letters) <= survey.indices or (
            is_typical and is_family(scope, survey, base, len(letters))
        ):
            yield name, key, letters


def _is_typical(scope: Scope, survey: Survey, name: str, letters: tuple[str, ...]) -> bool:
    """`r_k = y_k − c` shows a typical member, but a text's `y_c = 1` or `x_n = 0` picks one."""
    if set(letters) & (scope.sizes | survey.sizes):
        return False
    definition = scope.definitions.get(name)
    if definition is None or not scope.calculus:
        return name not in survey.names
    used = {label for own in definition.body.survey.names for label in parts(own).subscripts}
    return set(letters) <= used


@functools.lru_cache(maxsize=1024)
def _lettered(name: str) -> tuple[str, tuple[str, ...]]:
    """`W_1_k` is W_1 with the letter k."""
    stem, *rest = name.split("_")
    kept = [one for one in rest if not is_letter(one)]
    return "_".join([stem, *kept]), tuple(filter(is_letter, rest))


def sequence_of(scope: Scope, written: Written) -> str | None:
    """The name mₖ, if a sum up to k defines that, and so gives this mₖ₊₁ or mₙ a meaning too."""
    if len(written.scripts) != 1 or size_in_label(written.scripts[0]) is None:
        return None
    wanted = written.base
    for name, definition in reversed(scope.definitions.items()):
        if wanted not in name or not definition.body.survey.runs:
            continue
        base, _, letter = name.rpartition("_")
        if base == written.base and (name == written.name or not scope.knows(written.name)):
            lasts = [run.last for run in definition.body.survey.runs if run.last]
            if not definition.parameters and any(letter in last.names for last in lasts):
                return name
    return None


def later_terms(scope: Scope, survey: Survey) -> Iterator[tuple[str, Size]]:
    """What `sequence_of` finds for the names in the survey, each with its subscript."""
    for base, _, label in (name.rpartition("_") for name in survey.names):
        if base and (key := sequence_of(scope, Written(base, (label,)))):
            yield key, size_in_label(label) or UNIT


def note_later_terms(scope: Scope, survey: Survey) -> None:
    """For mₙ₊₁, the sums in the definition of mₖ run up to n + 1."""
    for key, place in list(later_terms(scope, survey)):
        given = {key.rpartition("_")[2]: place}
        survey.sizes |= set(place.names) - survey.indices
        for run in scope.definitions[key].body.survey.runs:
            survey.runs.append(run._replace(last=run.last and run.last.substituted(given)))
