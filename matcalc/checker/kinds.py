"""One reading for all the lines of a part: which symbols are scalars, vectors or matrices.

Only shapes, declarations and letters count, never whether a line holds. A line that cannot fit the
others pays as a slip of shapes, and does not bend them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import replace

from matcalc.checker import costs
from matcalc.checker.lines import Line, Role
from matcalc.errors import MatcalcError
from matcalc.judge.judging import LAYOUTS
from matcalc.judge.steps import MATRIX_LETTERS, Step, read_alone, read_step
from matcalc.notation.meaning.attempt import Misfit
from matcalc.notation.meaning.inference import Reading, survey_of
from matcalc.parsing.scope import Convention

_KINDS = frozenset({"scalar", "vector", "row", "matrix"})
_OF_ENTRIES = ("entry", "scalars", "entry of member", "entry of capital")
_EFFORT = 12
_NATURAL = 2.5  # a reading that costs less bends no symbol
_WITHOUT_READING = (Role.UPDATE, Role.SIDE_CONDITION, Role.APPROXIMATION)


def settle(lines: list[Line], habits: dict[str, str]) -> None:
    """Binds the lines' steps to one choice for each symbol. `habits` are those of earlier parts."""
    readings: dict[Line, Reading] = {}
    lines = [line for line in lines if line.role not in _WITHOUT_READING and not _is_plain(line)]
    if len(lines) > 1 or habits:
        for line in lines:
            if (reading := _read(line, habits, {})) is not None:
                readings[line] = reading
    alone = dict(readings)
    # Each choice is made given the earlier ones, so that they fit together.
    held: dict[str, str] = {}
    while True:
        options = _options(readings, held)
        key = next((key for key, some in options.items() if len(some) > 1), None)
        if key is None:
            break
        users = {line: one for line, one in readings.items() if key in one.choices}
        offers = [_offer(key, option, users, habits, held) for option in options[key]]
        _, held[key], fitting = min(offers, key=lambda offer: offer[0])
        readings = {
            x: fitting.get(x, one) for x, one in readings.items() if x in fitting or x not in users
        }
    chosen = {key: next(iter(some)) for key, some in options.items()} | held
    for line in lines:
        _bind(line, alone.get(line), chosen, habits)
    habits.update(chosen)


def _options(readings: dict[Line, Reading], held: Mapping[str, str]) -> dict[str, dict[str, None]]:
    options: dict[str, dict[str, None]] = defaultdict(dict)
    for reading in readings.values():
        for key, choice in reading.choices.items():
            if key[0] not in "|[#" and key not in held:
                options[key][choice] = None
    return options


def _is_plain(line: Line) -> bool:
    """Calculus with no sign of a vector or matrix in it, which may reuse their letters."""
    sides = line.statement[::2] if line.statement else ()
    return bool(sides) and not survey_of(line.step.scope, sides).is_linear_algebra


def _read(line: Line, habits: Mapping[str, str], settled: Mapping[str, str]) -> Reading | None:
    step = _with_choices(line.step, habits, settled)
    is_naming = line.role in (Role.DEFINITION, Role.RESULT) and line.is_first
    best, mattered = _cheapest(None, step, is_naming)
    # A gradient that is a row must not bend the symbols to make it a column.
    for layout in (one for one in LAYOUTS if one in mattered - line.fixed):
        if best is None or best.cost >= _NATURAL:
            best, _ = _cheapest(best, step.under(layout), is_naming)
    return best


def _cheapest(
    best: Reading | None, step: Step, is_naming: bool
) -> tuple[Reading | None, Set[Convention]]:
    """The better of a reading and the step's, and the conventions that mattered to the step."""
    try:
        if is_naming:
            found = read_alone(step, step.parse(step.right), _EFFORT)
        else:
            found = read_step(step, _EFFORT).reading
    except MatcalcError as error:
        return best, error.mattered if isinstance(error, Misfit) else frozenset()
    return found if best is None or found.cost < best.cost else best, found.mattered


def _offer(
    key: str,
    option: str,
    users: dict[Line, Reading],
    habits: Mapping[str, str],
    held: Mapping[str, str],
) -> tuple[float, str, dict[Line, Reading]]:
    """What the lines pay for this choice, and the readings of those that fit it.

    The letter's own prior counts once, not in each line.
    """
    total, priors, fitting = 0.0, [], {}
    for line, reading in users.items():
        offered = reading.offered[key]
        if reading.choices[key] == option:
            total += reading.cost - offered[option] + min(offered.values())
            fitting[line] = reading
        elif bound := _read(line, habits, {**held, key: option}):
            total += bound.cost
            fitting[line] = bound
        else:
            total += reading.cost + costs.MISFIT
        priors.append(offered.get(option, 0))
    if option == "scalar" and key in MATRIX_LETTERS:
        total += costs.MISFIT  # that it is a number would mend any slip of order
    elif option != "matrix" and key in MATRIX_LETTERS:
        total += costs.MISFIT / 2  # and that it is a vector, many a slip of shapes
    return total + min(priors, default=0), option, fitting


def _bind(
    line: Line, alone: Reading | None, chosen: Mapping[str, str], habits: Mapping[str, str]
) -> None:
    settled = {key: choice for key, choice in chosen.items() if choice in _KINDS}
    leaning = {**habits, **settled}
    for key, choice in chosen.items():
        # xᵢ is a vector throughout; whether it is a row of X depends on whether X is there.
        own = alone.choices.get(key) if alone else None
        if key not in settled and (own is None or (own in _OF_ENTRIES) != (choice in _OF_ENTRIES)):
            leaning[key] = choice
    line.step = _with_choices(line.step, leaning, settled)


def _with_choices(step: Step, habits: Mapping[str, str], settled: Mapping[str, str]) -> Step:
    return replace(step, scope=replace(step.scope, habits=dict(habits), settled=dict(settled)))
