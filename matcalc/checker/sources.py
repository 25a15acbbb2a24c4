"""What an open line may rest on, among all the lines and formulas before it in its problem."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from matcalc.checker import insides, results
from matcalc.checker.lines import Chain, Line, Role, differentiates, is_literal, leaves
from matcalc.checker.objectives import Optimization
from matcalc.errors import MatcalcError
from matcalc.judge.steps import Step
from matcalc.notation.printing import show_name
from matcalc.parsing.scope import Parsed
from matcalc.parsing.scripts import is_word
from matcalc.parsing.syntax import Syntax, Written
from matcalc.sketches.search import Claim, Setting
from matcalc.sketches.values import Fact, key_of, spelling

_MOST_SOURCES = 3  # of each kind
_MOST_VALUES = 3  # of one name
_FEWEST_LEAVES = 5  # a shorter line is one edit from too many others
_SAY_NOTHING = (Role.QUOTATION, Role.SIDE_CONDITION, Role.UPDATE)


@dataclass(frozen=True, eq=False)
class Source:
    """What the line is set against, and the step that this makes of it."""

    kind: Literal["itself", "earlier side", "inside", "unnamed", "rewritten", "premise", "optimum"]
    step: Step
    chain: Chain | None = None


def _stems(*trees: Syntax) -> set[str]:
    return {
        results.unmarked(node.value).base if node.kind == "name" else node.value.text
        for tree in trees
        for node in tree.walk()
        if node.kind in ("name", "opaque")
    }


def _names(*trees: Syntax) -> dict[str, Syntax]:
    return {x.value.name: x for tree in trees for x in tree.walk() if x.kind == "name"}


def _unlabelled(written: Written) -> str:
    """μₖ for μ̂ₖ, and for a μₖ that is labelled by a word such as "new"."""
    plain = results.unmarked(written)
    return plain._replace(scripts=tuple(x for x in plain.scripts if not is_word(x))).name


def _bears_on(earlier: Line, line: Line) -> bool:
    """⟨u, v⟩ := uᵀBv is no equation for u, v and B."""
    is_notation = earlier.head is not None and not earlier.head.written.base[0].isalpha()
    return earlier.role not in _SAY_NOTHING and earlier.is_in_case_of(line) and not is_notation


class Sources:
    def __init__(self, line: Line) -> None:
        assert line.statement is not None
        self.line = line
        self.left, _, self.right = line.statement
        self.chains = [
            (chain, sides)
            for chain in reversed(line.context.chains)
            if chain is not line.chain and (sides := self._equal_sides(chain))
            if all(_bears_on(first, line) for first in chain.lines[:1])
        ]
        self.texts: dict[Fact, tuple[str, str]] = {}
        self.of_claim: dict[Claim, Source] = {}

    def _equal_sides(self, chain: Chain) -> list[Parsed]:
        """Those that can be read, up to this line or the first other sign."""
        step = chain.lines[0].step if chain.lines else self.line.step
        texts = [step.left if chain.lines else chain.sides[0].text]
        for one in chain.lines:
            if one.step.sign != "=" or one is self.line:
                break
            texts.append(one.step.right)
        return [step.parse(text) for text in texts if text and not step.obstacle(text)]

    @cached_property
    def setting(self) -> Setting:
        facts: dict[str, list[Fact]] = {}
        for fact in self._facts():
            known = facts.setdefault(fact.key, [])
            if all(spelling(one.right) != spelling(fact.right) for one in known):
                known[_MOST_VALUES - 1 :] = known[_MOST_VALUES - 1 :] or [fact]
        sides = [self.left, self.right, *(side for _, some in self.chains for side in some)]
        sizes = {name for side in sides for name in side.survey.sizes}
        sizes |= {"n", "N", "m"} if any(side.survey.runs for side in sides) else set()
        scripts = (x for side in sides[:2] for one in side.survey.variables for x in one.scripts)
        letters = dict.fromkeys(x for x in scripts if x in tuple("ijklmn"))
        labels = {letter: str(at % 2 + 1) for at, letter in enumerate(letters)}
        return Setting(
            facts, frozenset(sizes - labels.keys()), self.line.step.scope.variable, labels
        )

    def _fact(self, left: str, right: str, step: Step, chain: Chain | None) -> Iterator[Fact]:
        with contextlib.suppress(MatcalcError):
            fact = Fact(step.parse(left).tree, step.parse(right).tree, chain)
            self.texts[fact] = left, right
            yield fact

    def _facts(self) -> Iterator[Fact]:
        for chain, sides in self.chains:
            if len(sides) < 2:
                continue
            first, last, step = sides[0], sides[-1], chain.lines[0].step
            if not is_literal(first.tree):
                for side in (last, sides[1], sides[-2]):
                    yield from (
                        self._fact(first.text, side.text, step, chain) if side is not first else ()
                    )
            if first.tree.kind == "function" and first.tree.value == "log":
                inside = first.text[slice(*first.tree.parts[0].bare.span)]
                yield from self._fact(inside, f"exp({last.text})", step, chain)
            if last.tree.bare.kind in ("name", "opaque", "call", "moment"):
                yield from self._fact(last.text, sides[-2].text, step, chain)
        for one in reversed(self.line.step.scope.definitions.values()):
            yield from self._fact(one.head, one.body.text, self.line.step, None) if one.head else ()

    def claims(self) -> Iterator[Claim]:
        line, step = self.line, self.line.step
        if step.sign == "=" and line.role not in (Role.DEFINITION, Role.RESULT):
            yield from self._claim(Source("itself", step))
            for side in reversed(self._equal_sides(line.chain)[:-1]):
                yield from self._claim(Source("earlier side", step.between(side.text, step.right)))
            for inside in insides.of(step.left, step.right):
                yield from self._claim(Source("inside", step.between(inside.left, inside.right)))
            yield from self._of_unnamed_function()
        if line.is_first or (len(line.earlier) == 1 and results.is_marked(line.earlier[0])):
            yield from self._rearranged()
        if line.is_first:
            yield from self._rewritten()
            yield from self._optimized()

    def _claim(self, source: Source, *facts: Fact) -> Iterator[Claim]:
        step = source.step
        with contextlib.suppress(MatcalcError):
            left, right = (side.tree for side in step.statement()[::2])
            is_equation = bool(step.premises) and left.bare.kind != "name"
            editable: tuple[Syntax, ...] = (right, left) if is_equation else (right,)
            if source.kind == "earlier side" or leaves(left, right) < _FEWEST_LEAVES:
                editable = ()
            premise = next(((a.tree, b.tree) for a, _, b in step.premises), None)
            claim = Claim((left, right), editable, premise, facts, source.chain or source)
            self.of_claim[claim] = source
            yield claim

    def _of_unnamed_function(self) -> Iterator[Claim]:
        """The L of ∂L/∂w may be any formula before it that has all its symbols."""
        left, step = self.left.tree.bare, self.line.step
        if left.kind != "derivative" or differentiates(self.right.tree):
            return
        owner = left.parts[0].bare
        name = owner.parts[0].bare if owner.kind == "function" else owner
        if name.kind not in ("name", "call", "opaque"):
            return
        wanted = _stems(self.right.tree, *left.parts[1:])
        found = [
            (chain, side)
            for chain, sides in self.chains
            for side in sides[:0:-1][:2] or sides
            if not differentiates(sides[0].tree) and wanted <= _stems(side.tree)
        ]
        for chain, side in found[:_MOST_SOURCES]:
            text = f"{step.left[: owner.start]}({side.text}){step.left[owner.end :]}"
            yield from self._claim(Source("unnamed", step.between(text, step.right), chain))

    def _rewritten(self) -> Iterator[Claim]:
        """An inequality with the left side of one just before has had its right side rewritten."""
        step = self.line.step
        for chain, sides in self.chains[:_MOST_SOURCES] if step.sign != "=" else ():
            is_alike = spelling(sides[0].tree) == spelling(self.left.tree)
            if is_alike and any(one.step.sign == step.sign for one in chain.lines):
                before = chain.lines[-1].step.right
                yield from self._claim(Source("rewritten", step.between(before, step.right), chain))

    def _rearranged(self) -> Iterator[Claim]:
        """The relations that are most like it in their symbols, and nearest."""
        line, ours = self.line, _stems(self.left.tree, self.right.tree)
        found = []
        for distance, (chain, sides) in enumerate(self.chains):
            for premise in self._premises(chain, sides):
                with contextlib.suppress(MatcalcError):
                    statement = premise.statement()
                    theirs = _stems(statement.left.tree, statement.right.tree)
                    if len(ours & theirs) * 2 > len(ours):
                        found.append((len(ours ^ theirs) + distance / 2, statement, chain))
        for _, statement, chain in sorted(found, key=lambda one: one[0])[:_MOST_SOURCES]:
            trees = statement.left.tree, statement.right.tree
            aliases = list(self._aliases(trees)) if line.is_first else []
            keys = {key_of(node) for tree in trees for node in tree.walk()}
            if line.role is not Role.DEFINITION or aliases or key_of(self.left.tree) in keys:
                step = line.step.following_from(statement)
                yield from self._claim(Source("premise", step, chain), *aliases)

    def _optimized(self) -> Iterator[Claim]:
        """One symbol of an earlier formula, given in terms of the others, may be its optimum."""
        line, name = self.line, self.left.tree.bare
        ours = _stems(self.right.tree)
        if name.kind != "name" or line.step.sign != "=" or line.has_derivative or len(ours) < 2:
            return
        found = []
        for chain, sides in self.chains:
            is_function = not chain.lines or chain.lines[0].role is Role.DEFINITION
            problem = Optimization.written(sides[-1].text)
            text = problem.objective if problem else sides[-1].text
            if is_function and not line.step.obstacle(text):
                tree = line.step.parse(text).tree
                unknown = _names(tree).get(results.unmarked(name.value).name)
                if unknown and ours < _stems(tree) and unknown.value.base not in ours:
                    found.append((chain, text, text[slice(*unknown.span)]))
        for chain, text, variable in found[:_MOST_SOURCES]:
            with contextlib.suppress(MatcalcError):
                gradient = line.step.between(rf"\nabla_{{{variable}}} ({text})", "0").statement()
                aliases = self._aliases((gradient.left.tree, gradient.right.tree))
                source = Source("optimum", line.step.following_from(gradient), chain)
                yield from self._claim(source, *aliases)

    def _premises(self, chain: Chain, sides: list[Parsed]) -> Iterator[Step]:
        if not chain.lines:
            return
        last, step = chain.lines[-1], chain.lines[0].step
        if self.line.step.sign != "=" or last.step.sign != "=":
            yield from [last.step] if "=" not in (self.line.step.sign, last.step.sign) else []
        elif chain.variable is not None:  # a derivative, which may now be set to zero
            worked_out = [side.text for side in sides[1:] if not is_literal(side.tree)]
            if worked_out and not self.line.has_derivative:
                yield step.between(worked_out[-1], "0")
        elif len(sides) > 1:
            yield step.between(sides[0].text, sides[-1].text)
            if len(sides) > 2 and not last.is_identity:
                yield last.step

    def _aliases(self, premise: tuple[Syntax, Syntax]) -> Iterator[Fact]:
        """θ̂ is the θ of the premise. A result under a new name is the one symbol that it lacks."""
        theirs, ours = _names(*premise), _names(self.left.tree, self.right.tree)
        lacking = [x for name, x in theirs.items() if name not in ours and x.value.base != "I"]
        for name, node in ours.items():
            plain = _unlabelled(node.value)
            kin = [one for one in lacking if _unlabelled(one.value) == plain]
            if not kin and node is self.left.tree and self.line.link.is_concluded:
                kin = lacking if plain != node.value.name and len(ours) > 2 else []
            if name not in theirs and len(kin) == 1:
                texts = (show_name(one.value.name, "latex") for one in (node, kin[0]))
                fact = Fact(node, kin[0])
                self.texts[fact] = next(texts), next(texts)
                yield fact
