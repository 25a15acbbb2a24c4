"""A property in words, rewritten as relations for the judge: "singular" is det A = 0."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from matcalc.checker import costs
from matcalc.checker.conclusions import relations_in
from matcalc.checker.context import Context
from matcalc.checker.explanations import explain_contradicted
from matcalc.checker.lines import Line
from matcalc.checker.questions import key_of, with_unknowns
from matcalc.checker.record import Record
from matcalc.checker.rivals import Rival
from matcalc.documents import signs, terms
from matcalc.documents.records import Conclusion
from matcalc.errors import MatcalcError
from matcalc.expr import build
from matcalc.expr.conditions import Relation, domain_conditions
from matcalc.expr.traverse import symbols_in
from matcalc.judge.judging import Finding, judge_literally
from matcalc.judge.kinks import away_from_kinks
from matcalc.judge.steps import Step, names_in, read_alone, written_names
from matcalc.notation.printing import show_name
from matcalc.notation.statements import head_in
from matcalc.parsing.scope import Statement
from matcalc.prover.scheduler import prove
from matcalc.reports.records import Claim

_OF = r"(?: (?:of|for|to) (?:the \w+ )?⟦(?P<B>[^⟧]*)⟧)"
_X = r"(?P<x>⟦[^⟧]*⟧(?:(?:,|,? and) ⟦[^⟧]*⟧)*)"
_WHERE = r"(?: (?:on|in|over|for|when) (?P<x>.+))?"
# The subject's sort, the words, and what they mean. A is the subject (or the vectors side by side,
# or the function's derivative), B the object, and x each value.
_MEANINGS = [
    ("symmetric", r"positive definite|s?pd|eigenvalues (?:all )?positive", "λ_min(A) > 0"),
    ("symmetric", r"positive semi ?definite|psd|non ?negative definite", "A ⪰ 0"),
    ("symmetric", r"negative definite", "λ_max(A) < 0"),
    ("symmetric", r"negative semi ?definite|nsd", "-A ⪰ 0"),
    ("symmetric", r"indefinite", "λ_min(A) λ_max(A) < 0"),
    ("square", r"symmetric", "A^T = A"),
    ("square", r"(?:skew|anti) ?symmetric", "A^T = -A"),
    ("square", r"orthogonal|orthonormal", "A^T A = I"),
    ("square", r"idempotent|projection", "A A = A"),
    ("square", r"invertible|non ?singular|full rank", "det(A) ≠ 0"),
    ("square", r"singular|non ?invertible", "det(A) = 0"),
    ("square", rf"eigenvalues? {_X}", "det(A - x I) = 0"),
    ("matrix", rf"rank {_X}", "rank(A) = x"),
    ("matrix", r"full rank", "det(A^T A) + det(A A^T) > 0"),
    ("matrix", r"full column rank|columns independent", "det(A^T A) ≠ 0"),
    ("matrix", r"full row rank|rows independent", "det(A A^T) ≠ 0"),
    ("matrix", r"columns dependent", "det(A^T A) = 0"),
    ("vectors", r"independent", "det(A^T A) ≠ 0"),
    ("vectors", r"dependent", "det(A^T A) = 0"),
    ("vectors", r"orthogonal|perpendicular", "A^T A = (A^T A) ⊙ I"),
    ("vectors", r"orthonormal", "A^T A = I"),
    ("vector", rf"(?:orthogonal|perpendicular){_OF}", "A^T vec(B) = 0"),
    ("vector", rf"eigenvector{_OF}", "(A^T A) B A = (A^T B A) A"),
    ("vector", rf"eigenvector{_OF},? (?:with|for|\w+ to) (?:\w+ )?eigenvalue {_X}", "B A = x A"),
    ("scalar", r"positive", "A > 0"),
    ("scalar", r"negative", "A < 0"),
    ("function", rf"(?:increas(?:ing|es)|non ?decreasing){_WHERE}", "A ≥ 0"),
    ("function", rf"(?:decreas(?:ing|es)|non ?increasing){_WHERE}", "A ≤ 0"),
    ("function", rf"strictly increasing{_WHERE}", "A > 0"),
    ("function", rf"strictly decreasing{_WHERE}", "A < 0"),
    ("estimator", rf"unbiased(?: estimat\w+)?{_OF}?", "E[A] = B"),
]
_FILLER = re.compile(
    r"^(?:(?:indeed|also|always|both|clearly|again|hence|thus|therefore|so|an?|the|of|is|has) )+"
    r"|\b(?:linearly|mutually|monotonic(?:ally)?) | (?:matrix|function|vectors|everywhere|too)\b"
)
_NEXT = re.compile(r"(?:,? and|,? but|,|(?<=symmetric)(?= pos| neg)) (?=[a-z])(?!with|inf|oo)")
_IS_BARE = re.compile(r"(?:\\[a-zA-Z]+|[^\W\d])(?:_\w)?|\d+|\[[^][]*\]")
_STRICT = str.maketrans("≤≥", "<>")
Meaning = tuple[str, dict[str, str], str]


@dataclass(eq=False)
class Attributed:
    said: Conclusion
    context: Context
    point: dict[str, str]  # at which the text is working
    lines: list[Line] = field(default_factory=list)  # of its problem, before it
    known: list[Statement] = field(default_factory=list)
    names: set[str] = field(default_factory=set)  # on which it rests
    doubt: str = ""  # why a failure may not be the writer's slip

    @classmethod
    def of(cls, said: Conclusion, context: Context, point: dict[str, str]) -> Attributed | None:
        """A denial, or what may be a conditional, is a claim only if we know its property."""
        is_known = all(meanings for _, meanings in _parts(said.value))
        return cls(said, context.copy(), point) if said.is_drawn or is_known else None

    def claim(self, record: Record) -> Claim:
        place, problem = self.said.place, self.context.part.problem
        claim = Claim(*place[1:3], self.said.text, "proved", place.file, place.cell)
        self.lines = [one for one in record.lines[-40:] if one.context.part.problem is problem]
        for here in (replace(one, context=self.context) for one in self.lines[-1:]):
            usable = (x for x in record.equations if x.standing not in ("wrong", "stationary"))
            self.known = [one.statement for one in usable if one.reaches(here)][-4:]
        for is_denied, meanings in _parts(self.said.value):
            try:
                findings = list(self._findings(meanings))
            except MatcalcError as why:
                claim.verdict, claim.reason = "unchecked", why.message
                continue
            failed = [one for one in findings if one.fails]
            if bool(failed) != is_denied:
                return self._blamed(claim, (failed or findings)[0])
            for one in findings:
                claim.conditions += [x for x in one.conditions if x not in claim.conditions]
                if one.status == "agrees" and claim.verdict == "proved":
                    claim.verdict, claim.reason = "agrees", one.reason
        return claim

    def _subjects(self) -> list[str]:
        owner, context = self.said.owner, self.context
        words = re.sub(r"⟦.*?⟧|\b(?:the|its?|they|and|two|matri\w+|vectors?|function)\b", "", owner)
        words, listed = words.strip(" ,"), [sides[0] for sides in _listed(owner)]
        if not re.fullmatch("|hessian( +of)?", words):
            return []
        if listed:
            return [f"∇² {one}" if "of" in words else one for one in listed]
        defined = [x for x in context.scope.definitions if not context.is_inherited(x)]
        if words:
            functions = [f"∇² {one.text}" for one in context.objectives if one.variables]
            if len(functions) != 1 or "H" in defined or context.questions.mentioned_in:
                self.doubt = "it may be about another Hessian"
            return ["H"] if "H" in defined else functions[-1:]
        # A pronoun stands for what the last line was about.
        self.doubt = "it may be about something else"
        sides = [x for one in self.lines[-1:] for x in one.chain.sides]
        if sides and (inner := re.fullmatch(r"\\?det\s*(\(_+\))", signs.outline(sides[0].text))):
            return [sides[0].text[inner.start(1) :]]
        near = [x for x in defined if x in self._written_last()]
        is_plural = owner.endswith(("they", "vectors", "matrices"))
        names = near if near and is_plural == (len(near) > 1) else defined
        return [show_name(x, "latex") for x in names] if is_plural == (len(names) > 1) else []

    def _written_last(self) -> set[str]:
        return {x for one in self.lines[-1:] for x in written_names(one.step.text)}

    def _findings(self, meanings: list[Meaning]) -> Iterator[Finding]:
        for sort, found, relation in meanings:
            values = [sides[-1] for sides in _listed(found.get("x", ""))]
            if not (subjects := self._as(sort, self._subjects())):
                continue
            if sort != "function" and len(set(values)) < len(values):
                raise MatcalcError("how often an eigenvalue occurs was not decided")
            for subject in subjects:
                if sort == "function":
                    yield from self._of_slope(subject, relation[2], found["x"])
                other = found.get("B") or re.sub(r"\\(?:wide)?hat|\u0302", "", subject)
                if sort == "estimator" and other == subject:
                    raise MatcalcError("it is not clear what is estimated")
                for x in (values or [""]) * (sort != "function"):
                    yield self._judged(relation, A=subject, B=other, x=x)
            return
        raise MatcalcError("this conclusion in words was not read")

    def _as(self, sort: str, subjects: list[str]) -> list[str]:
        """The subjects, if they are of this sort. Vectors are made columns."""
        if sort in ("function", "estimator"):
            return subjects
        question, fitting = self.context.questions.about(), []
        if question and question.is_numeric and "∇²" in "".join(subjects):
            self.context.scope = with_unknowns(self.context.scope, question.variables)
        for text in subjects:
            if "vector" in sort and _IS_BARE.fullmatch(text) and not text[0].isupper():
                self.context.edit().habits.setdefault(key_of(text), "vector")
            step = Step(text, "=", "0", self.context.scope)
            value = (reading := read_alone(step, step.parse(text))).exprs[0]
            is_row, may_be_square = build.transpose(value).is_vector, bool(reading.inferred_sizes)
            sorts = ["matrix", *["square", "symmetric"] * (value.is_square or may_be_square)]
            sorts = ["vector", "vectors"] if value.is_vector or is_row else sorts
            if sort not in (["scalar"] if value.is_scalar else sorts):
                return []
            if sort == "symmetric" and not self._judged("A^T = A", A=text).holds:
                raise MatcalcError("it is not symmetric, and then definitions differ")
            fitting.append(f"({text})^T" if is_row and "vector" in sort else text)
        return [f"[{', '.join(fitting)}]"] * (len(fitting) > 1) if sort == "vectors" else fitting

    def _judged(self, relation: str, **texts: str) -> Finding:
        texts = {k: x if _IS_BARE.fullmatch(x) else f"({x})" for k, x in texts.items()}
        left, sign, right = (
            re.sub(r"\b[ABx]\b", lambda letter: texts[letter[0]], side)
            for side in re.split(" ([=≠<>⪰]) ", relation)
        )
        step = Step(left, sign, right, self.context.scope)
        self.names |= names_in(step.scope, *step.statement()[::2])
        finding = judge_literally(step)
        at = [step.between(*pair).statement() for pair in self.point.items()]
        if not (finding.holds or _is_exact(finding)) and (given := at or self.known):
            finding = judge_literally(replace(step, given=tuple(given)))
            self.doubt = "it may be meant at another point"
        return _decided(finding, *self.point)

    def _of_slope(self, subject: str, sign: str, where: str) -> Iterator[Finding]:
        """The derivative has the sign on each interval, and the function has no gap there."""
        question, head = self.context.questions.about(subject), head_in(subject, whole_words=False)
        if not (question and head and question.is_meant_in(self.context.part)) or question.by[1:]:
            raise MatcalcError("it is not known as a function of one variable")
        (x,), scope = question.by, with_unknowns(question.scope, question.variables)
        self.names.add(question.name)
        slope = Step(f"∇_{{{x}}} ({question.body})", sign, "0", scope)
        for text in _ranges(x, where):
            bounds = (one for one in relations_in(question, [text]) if "∞" not in one.text)
            given = (replace(one, sign=one.sign.translate(_STRICT)).statement() for one in bounds)
            step = replace(slope, given=tuple(given))
            if not where:  # it is meant on the range at hand, which we may not know
                known = tuple(one for one in self.known if one.sign != "=")
                step = replace(slope, scope=self.context.scope, given=known)
            finding = _decided(judge_literally(step), x)
            if finding.fails:  # x³ rises strictly, though its slope is zero at 0
                opposite = replace(slope, sign="<" if sign in ">≥" else ">")
                weak = replace(step, sign="≥" if sign in ">≥" else "≤")
                if not (judge_literally(weak).fails if where else judge_literally(opposite).holds):
                    raise MatcalcError("its derivative was not shown to have that sign throughout")
            elif read := finding.read:
                value = read_alone(step, step.parse(question.body)).exprs[0]
                for part, need in (*domain_conditions(value), *away_from_kinks(read)):
                    is_half_line = not (where or part.args or need == "nonzero")  # as for log x
                    needed = Relation(part, "≠" if need == "nonzero" else ">", build.ZERO)
                    if not (is_half_line or prove(needed, read.hypotheses)):
                        raise MatcalcError("the function may have a gap or a jump there")
            yield finding

    def _blamed(self, claim: Claim, finding: Finding) -> Claim:
        """It is wrong only if nothing else in the text could explain it."""
        context, scope = self.context, self.context.scope
        defined = self.names & scope.definitions.keys()
        claim.verdict, claim.conditions = "unchecked", []
        claim.reason = f"{finding.step.text} is {'false' if finding.fails else 'true'}"
        for line in reversed(self.lines):
            is_unsure = line.claim and (line.is_in_doubt or line.claim.trusted)
            if is_unsure and line.statement and defined & names_in(scope, *line.statement[::2]):
                claim.reason += f", but this may rest on line {line.link.claim('unchecked').line}"
                return claim
        texts = [self.said.value, *(scope.definitions[name].body.text for name in defined)]
        stated = (scope.declarations[x].properties for x in defined & scope.declarations.keys())
        unread = (one for one in context.part.all_unread if one.topic in ("definition", "line"))
        doubts = {
            "its numbers may be rounded": any(re.search(r"\d\.\d", one) for one in texts),
            "its letters may have been reused": any(map(context.is_inherited, defined)),
            "it may rest on what the text says": any(one - {"symmetric"} for one in stated)
            or any(one.speaks_of(defined) for one in unread),
            "it may be meant in another sense": not _is_exact(finding, *context.variables)
            or any(re.match(r"⟨|<|\\langle", one.step.left) for one in self.lines)
            or (self._written_last() - defined) & scope.definitions.keys(),
        }
        found = filter(None, [self.doubt, *(words for words, is_so in doubts.items() if is_so)])
        rivals = [Rival(costs.SLIGHT_DOUBT, words) for words in found]
        return explain_contradicted(claim, rivals, costs.OTHER_NUMBER)


def _parts(predicate: str) -> Iterator[tuple[bool, list[Meaning]]]:
    """Of "symmetric and not singular", each part: whether it is denied, and what it may mean."""
    predicate = re.sub(r"(?<=[a-z]{3})-(?=[a-z]{3})", " ", predicate)
    for part in _NEXT.split(re.sub(r"neither (.*) nor ", r"not \1 and not ", predicate)):
        part = _FILLER.sub("", part)
        words = _FILLER.sub("", part.removeprefix("not "))
        matches = ((sort, re.fullmatch(one, words), meaning) for sort, one, meaning in _MEANINGS)
        yield part.startswith("not "), [(a, x.groupdict(""), b) for a, x, b in matches if x]


def _listed(marked: str) -> list[list[str]]:
    """The sides of each item in "⟦u, v⟧ and ⟦w = u + v⟧"."""
    return [terms.cut(x, "=") for one in re.findall("⟦(.*?)⟧", marked) for x in terms.cut(one, ",")]


def _is_exact(finding: Finding, *variables: str) -> bool:
    """It is about nothing but numbers and these variables."""
    doubts = [one for one in finding.doubts if "symmetric" not in one]  # that has been checked
    if finding.read is None or doubts or finding.undefined or finding.read.reading.opaque:
        return False
    return {one.name for one in symbols_in(*finding.read.relation[::2])} <= {
        *map(key_of, variables)
    }


def _decided(finding: Finding, *variables: str) -> Finding:
    """Trials seldom meet the few values at which a strict inequality fails."""
    is_tried = finding.status == "agrees" and finding.step.sign in "=≤≥⪰"
    is_settled = finding.status in ("agrees", "refuted") and _is_exact(finding, *variables)
    if finding.status == "proved" or is_tried or is_settled:
        return finding
    raise MatcalcError(f"{finding.step.text} was not shown from what is known of its symbols")


def _ranges(x: str, where: str) -> list[str]:
    """As inequalities, each range in "(0, 1) and (2, ∞)", "x > 1" or "ℝ"."""
    where = re.sub(r"[⟦⟧]|the (?:\w+ )?intervals?|\ball\b|\S+\s*(?:∈|\\in\b)", "", where)
    where = re.sub(r"\\?inf\w*|\boo\b", "∞", re.sub(r"(?<![\\\w])e\b", "exp(1)", where))
    ranges = []
    for text in terms.cut(where, r",? and |,|∪|\\cup"):
        if re.fullmatch(rf"|{x}|ℝ|\\?R|\\mathbb\W*R\W*", text):
            text = "(-∞, ∞)"
        if len(ends := terms.cut(text[1:-1], ",")) == 2:
            text = f"{ends[0]} < {x} < {ends[1]}"
        elif x not in terms.cut(text, r"[<>]=?|[≤≥]|\\[lg]eq?\b"):
            raise MatcalcError("its range was not read")
        ranges.append(text)
    return ranges
