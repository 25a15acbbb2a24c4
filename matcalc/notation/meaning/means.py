"""The x̄ beside a sum of xᵢ is their mean, if the text does not say what it is."""

from __future__ import annotations

import re

from matcalc.notation.printing import show_name
from matcalc.parsing.parser import parse_in
from matcalc.parsing.scope import Definition, Scope, Survey

_MEAN = re.compile(r"\w+_bar(_[nN])?")


def with_means(scope: Scope, survey: Survey) -> Scope:
    """The scope in which they are defined. The survey takes in their definitions."""
    for name in list(filter(_MEAN.fullmatch, survey.names)):
        base, _, below = name.partition("_bar")
        runs = [run for run in survey.runs if (run.base, run.scripts) == (base, 1)]
        is_other = name in survey.bases or any(one.name == name for one in survey.variables)
        if not runs or is_other or name in scope.definitions or base in survey.names:
            continue
        counts = [str(run.last) for run in runs if run.last and not run.is_partial]
        usual = next((one for one in "nNm" if one in survey.names), "n")
        if len(set(counts)) > 1 or (not counts and any(run.is_partial for run in runs)):
            continue
        letter, count = show_name(base, "latex"), (counts or [usual])[0]
        if below not in ("", f"_{count}"):
            continue
        letter = rf"\mathbf{{{letter}}}" if name in survey.bold else letter
        body = parse_in(scope, rf"\frac{{1}}{{{count}}} \sum_{{i=1}}^{{{count}}} {letter}_i")
        scope = scope.copy()
        scope.define(name, Definition(body, head=show_name(name)))
        survey.include(body.survey)
        survey.guesses.append(f"{show_name(name)} is read as a mean")
    return scope
