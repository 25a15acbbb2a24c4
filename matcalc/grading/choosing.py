"""Which of a submission's results is its answer.

A *plain* result is about what was asked, and decides. A *possible* one, such as a formula under a
new name, is right if it is equal, but wrong only if nothing else could be the answer.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from matcalc.grading import comparing
from matcalc.grading.comparing import Comparison
from matcalc.grading.key import Expected, Key
from matcalc.grading.outline import Address, is_within
from matcalc.grading.subjects import subject_of
from matcalc.grading.work import Result, Work
from matcalc.judge.steps import free_names, written_names

Found = tuple[Comparison, Result | None]

_MOST_RESULTS = 12  # of one problem, from its end, that are compared with the key
_MISSING = Comparison("missing", "there is no result for what was asked"), None
_UNPLACED = Comparison("undecided", "no heading says which result is for this problem"), None
_REMARK = re.compile(
    r"\W*(?:if|when|let|suppose|note|for example|as a check|check|in the (\w+ )?case)\b", re.I
)
_ONE_DIGIT = re.compile(r"[-−]?0?\.0*\d")
_SOLUTION_MARK = re.compile(r"hat|\*|star|max|min|opt|\u0302")


class Chooser:
    def __init__(self, key: Key, work: Work, region: Address, is_sure: bool) -> None:
        self.key, self.work, self.region, self.is_sure = key, work, region, is_sure
        self.results = [one for one in work.results if is_within(one.address, region)]
        self.definitions = cache(work.definitions_for)
        self.compare = cache(self._compare)

    def _compare(self, expected: Expected, result: Result) -> Comparison:
        return comparing.compare(expected, result, self.definitions(result))

    def those(self, answer: str, expected: Expected, results: Sequence[Result]) -> list[Result]:
        return [one for one in results if self.compare(expected, one).answer == answer]

    def others(self, expected: Expected) -> list[Expected]:
        """The key's other answers that this region may hold."""
        problems = (one for one in self.key.problems if is_within(one.address, self.region))
        return [one for problem in problems for one in problem.answers if one is not expected]

    def unclaimed(self, expected: Expected, results: Sequence[Result]) -> list[Result]:
        """Without those that answer something else."""
        return [
            result
            for result in results
            if self.those("right", expected, [result])
            or not any(self.those("right", one, [result]) for one in self.others(expected))
        ]

    def answer_to(self, expected: Expected) -> Found:
        plain, possible = [], []
        for result in self.results:
            about = comparing.is_about(expected, result.subject, self.definitions(result))
            if not about and (turned := result.turned_round):
                is_turned = comparing.is_about(expected, turned.subject, {})
                result, about = (turned, True) if is_turned else (result, about)
            if about:
                plain.append(result)
            elif about is None and not result.is_in_question and not self.key.quotes(result):
                possible.append(result)
        plain, possible = plain[-_MOST_RESULTS:], possible[-_MOST_RESULTS:]
        if self.is_sure:
            possible = self.unclaimed(expected, possible)
            found = self.of_boxes(expected, plain, possible)
        elif plain and not any(
            comparing.is_about(one, expected.step.left, {}) for one in self.others(expected)
        ):
            found = self.of_boxes(expected, plain, [])
            # Under headings that are not the key's, the x = … may be another problem's.
            has_headings = len({one.address for one in self.results}) > 1
            if found[0].answer != "right" and (has_headings or _is_renamed(expected, found[1])):
                found = _UNPLACED
        else:
            found = self.among_other_problems(expected, plain, possible)
        return self.confirmed(expected, found)

    def confirmed(self, expected: Expected, found: Found) -> Found:
        comparison, result = found
        if comparison.answer == "wrong" and result is not None:
            if later := self.overlooked(expected, self.region, result.position):
                reason = (
                    f"lines {later.place.line} and {result.place.line} differ, and one is right"
                )
                return Comparison("undecided", reason), result
            return comparing.explained(expected, comparison), result
        return self.unless_overlooked(expected, found) if comparison.answer == "missing" else found

    def among_other_problems(
        self, expected: Expected, plain: list[Result], possible: list[Result]
    ) -> Found:
        """Where no heading tells the problems apart, only an equal formula shows which is meant."""
        candidates = self.unclaimed(expected, plain or possible)
        right = self.those("right", expected, candidates)
        if right and self.is_telling(expected, last := right[-1]):
            later = candidates[candidates.index(last) + 1 :]
            if not any(one.subject == last.subject for one in later):
                return self.compare(expected, last), last
        if not candidates:
            return _MISSING
        return _UNPLACED

    def of_boxes(self, expected: Expected, plain: list[Result], possible: list[Result]) -> Found:
        """A box under another name may hold something else, beside an answer that has no box."""
        named = [one for one in plain if one.is_boxed]
        boxed = named or [one for one in possible if one.is_boxed]
        right = self.those("right", expected, boxed)
        for rival in self.those("wrong", expected, boxed) if right else ():
            if named or rival.subject == right[-1].subject:
                return Comparison("undecided", "it boxes several answers, not all right"), rival
        if right or named or (boxed and not plain):
            return self.compare(expected, (right or boxed)[-1]), (right or boxed)[-1]
        return self.of_last(expected, plain, possible)

    def of_last(self, expected: Expected, plain: list[Result], possible: list[Result]) -> Found:
        unworked = self.those("missing", expected, plain)
        worked = [one for one in plain if one not in unworked]
        if not worked:
            found = self.of_possible(expected, possible)
            is_begun = plain and found[0].answer == "missing"
            return (self.compare(expected, plain[-1]), plain[-1]) if is_begun else found
        # Neither "∇f = 0" nor "if A is symmetric, ∇f = 2Ax" takes an answer back.
        stated = [one for one in worked if not _is_remark(one) and not _is_zero(one)]
        *earlier, last = stated or worked
        comparison = self.compare(expected, last)
        rivals = [one for one in possible if one.position > last.position]
        if comparison.answer == "right":
            rivals = [one for one in rivals if one.is_boxed or "answer" in one.sentence.lower()]
        else:
            rivals += [one for one in worked if one.position > last.position]
            is_sound = all(line.is_verified for line in last.lines)  # in the student's own terms
            rivals += earlier if is_sound else []
        for rival in rivals:
            other = self.compare(expected, rival)
            is_other_thing = other.has_other_shape and rival.subject
            if {comparison.answer, other.answer} == {"right", "wrong"} and not is_other_thing:
                reason = f"lines {rival.place.line} and {last.place.line} differ, and one is right"
                return Comparison("undecided", reason), last
        return comparison, last

    def of_possible(self, expected: Expected, possible: list[Result]) -> Found:
        latest = {one.subject or id(one): one for one in possible}.values()
        fitting = [
            one
            for one in possible
            if one in latest and (found := self.compare(expected, one)).answer != "missing"
            if not found.has_other_shape or (one is self.results[-1] and _is_announced(one))
        ]
        if not fitting:
            return _MISSING
        last, right = fitting[-1], self.those("right", expected, fitting)
        if right and self.is_telling(expected, right[-1]):
            later = fitting[fitting.index(right[-1]) + 1 :]
            name = set(written_names(right[-1].subject))
            if all(name.intersection(written_names(one.value)) for one in later):
                return self.compare(expected, right[-1]), right[-1]
        comparison = self.compare(expected, last)
        is_last = last is self.results[-1] and (_is_announced(last) or len(self.results) == 1)
        is_last &= not any(
            one.passage is last.passage
            and one.place[1:3] > last.place[1:3]
            and not one.is_in_question
            for one in self.results
            if one.subject and not last.subject and free_names(expected.step, one.value)
        )
        if right or (comparison.answer == "wrong" and not is_last):
            return Comparison("undecided", "it is not clear which result is the answer"), last
        return comparison, last

    def is_telling(self, expected: Expected, result: Result) -> bool:
        """A number under a new name, such as a multiplier λ, may be the key's by chance."""
        if free_names(expected.step, expected.step.right) or _is_announced(result):
            return True
        if _ONE_DIGIT.fullmatch(result.value):  # many a number rounds to it
            return bool(comparing.is_about(expected, result.subject, {}))
        subject = subject_of(expected.step, result.subject)
        if subject is not None and (subject.is_formula or subject.name in expected.stated):
            return True
        return bool(comparing.is_about(expected, result.subject, {}))

    def overlooked(self, expected: Expected, region: Address, after: float) -> Result | None:
        """The key's formula in any place or role. A number there would tell nothing."""
        is_number = not free_names(expected.step, expected.step.right)
        nearby = [one for one in self.work.formulas(region) if one.position > after]
        latest = [] if is_number else nearby[: -4 * _MOST_RESULTS : -1]
        alike = [
            one
            for one in latest
            if comparing.has_same_symbols(expected, one.value, self.definitions(one))
        ]
        return next(iter(self.those("right", expected, alike)), None)

    def unless_overlooked(self, expected: Expected, missing: Found) -> Found:
        """Nobody is told that an answer is missing that stands in another place or form."""
        has_heading = any(is_within(one, self.region[:1]) for one, _ in self.work.entries)
        if result := self.overlooked(expected, self.region[:has_heading], -1):
            return Comparison(
                "undecided", "the key's formula is there, but not as the answer"
            ), result
        has_work = not all(one.is_in_question or self.key.quotes(one) for one in self.results)
        if expected.may_be_a_step and has_work:
            return Comparison("undecided", "it does not end as the key does"), None
        if self.work.is_partly_unread(self.region):
            return Comparison("undecided", "some of its mathematics could not be read"), None
        return missing


def _is_renamed(expected: Expected, result: Result | None) -> bool:
    """It is a derivative by another letter than the key's."""
    given, asked = result and subject_of(expected.step, result.subject), expected.subject
    return bool(given and asked and all(asked.by) and set(given.by) - {"", *asked.by})


def _is_announced(result: Result) -> bool:
    """It is offered as an answer: by a box, by "is", or by a mark as in w*."""
    if result.is_boxed or not result.subject:
        return True
    is_marked = _SOLUTION_MARK.search(result.subject) is not None
    return is_marked or any(line.link.has_cue("stationary") for line in result.lines)


def _is_remark(result: Result) -> bool:
    if result.passage is None:
        return False
    at = max(
        (at for at, text in enumerate(result.passage.maths) if result.value in text), default=0
    )
    return any(map(_REMARK.match, result.passage.words[max(at - 1, 0) : at + 1]))


def _is_zero(result: Result) -> bool:
    return any(line.has_derivative and line.has_zero_side for line in result.lines[-1:])
