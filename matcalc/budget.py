"""Work is counted, not timed, so that an input always gets the same answer.

A `Budget` is handed to whoever spends it. An `Account` finds the current one by itself, for work
that is spread over many modules.
"""

from __future__ import annotations

import math
from contextvars import ContextVar
from typing import Any


class Undecided(Exception):
    """A method does not reach this question. Callers try another, or say that it stays open."""


class OutOfBudget(Undecided):
    def __init__(self) -> None:
        super().__init__("the exact computation is too large")


class Budget:
    def __init__(self, units: float) -> None:
        self.left = units

    @property
    def is_spent(self) -> bool:
        return self.left <= 0

    def pay(self, units: float) -> bool:
        """For a search that stops by itself: whether anything is left afterwards."""
        self.left -= units
        return self.left > 0

    def spend(self, units: float) -> None:
        """For work that is abandoned as soon as it overdraws."""
        self.left -= units
        if self.left < 0:
            raise OutOfBudget

    def check(self, units: float) -> None:
        """Give up at once, and at no cost, on work that is sure to be too much."""
        if units > self.left:
            raise OutOfBudget


class Account:
    """What is left of one kind of work, in this thread. Outside any allowance, it is endless."""

    def __init__(self, name: str) -> None:
        self._current: ContextVar[_Allowance | None] = ContextVar(name, default=None)

    @property
    def left(self) -> float:
        current = self._current.get()
        return math.inf if current is None else current.left

    def spend(self, units: float) -> None:
        """Pay before the work is done. What cannot be afforded costs nothing."""
        current = self._current.get()
        if current is not None:
            if units > current.left:
                raise OutOfBudget
            current.left -= units

    def allow(self, units: float) -> _Allowance:
        """Allow a `with` block this much, out of what an enclosing block has left."""
        return _Allowance(self._current, units)


class _Allowance:
    __slots__ = ("_current", "_outer", "_token", "_units", "left")

    def __init__(self, current: ContextVar[Any], units: float) -> None:
        self._current, self._units = current, units

    def __enter__(self) -> None:
        self._outer = outer = self._current.get()
        if outer is not None and outer.left < self._units:
            self._units = outer.left
        self.left = self._units
        self._token = self._current.set(self)

    def __exit__(self, *_: object) -> None:
        self._current.reset(self._token)
        if self._outer is not None:
            self._outer.left -= min(self._units - self.left, self._outer.left)


# Parts of formulas that are evaluated at a point; to read one costs about as much as `READING`.
EFFORT = Account("effort")
READING = 3
