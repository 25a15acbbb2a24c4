"""From findings to the claims that are reported."""

from __future__ import annotations

from matcalc.checker.links import Link
from matcalc.errors import MatcalcError
from matcalc.judge.diagnosis import Diagnosis
from matcalc.judge.judging import Finding
from matcalc.notation import forms
from matcalc.reports.records import Claim, Example


def _reading(finding: Finding) -> str:
    if finding.read is None:
        return ""
    reading = finding.read.reading
    symbols = sorted(reading.symbols, key=lambda one: (one.is_scalar, one.is_vector))
    return "; ".join(
        [*map(forms.describe_function, reading.functions), *map(forms.describe, symbols)]
    )


def passed(link: Link, finding: Finding, *notes: str) -> Claim:
    claim = link.claim("proved" if finding.status == "proved" else "agrees", finding.reason)
    given = (*finding.step.given, *finding.step.premises)
    claim.conditions = [
        *finding.conditions,
        *(f"{one.left.text} {one.sign} {one.right.text}" for one in given),
    ]
    claim.warnings = list(dict.fromkeys([*finding.warnings, *filter(None, notes)]))
    claim.reading = _reading(finding)
    return claim


def unchecked(link: Link, reason: str, error: MatcalcError | None = None) -> Claim:
    claim = link.claim("unchecked", reason)
    for side in (link.right, link.left):
        if error and error.span and error.text == side.text:
            claim.excerpt = link.excerpt(side, error.span)
    return claim


def trusted(link: Link, reason: str) -> Claim:
    claim = link.claim("assumed", reason)
    claim.trusted = True
    return claim


def or_else_in(source: Link) -> str:
    return f"or else the slip is in line {source.claim('unchecked').line}, which was not checked"


def slip(link: Link, finding: Finding, diagnosis: Diagnosis) -> Claim:
    """With its cause, fix and counterexample. Whether it is called wrong is decided elsewhere."""
    if link.has_cue("eigenvalue"):  # an edit of det(A − λI) would mend nothing that was written
        diagnosis = Diagnosis("other", "this is not an eigenvalue, or is listed too often")
    elif link.has_cue("singular value"):
        diagnosis = Diagnosis("other", "this is not a singular value, or is listed too often")
    elif link.has_cue("eigenvector"):
        diagnosis = Diagnosis("other", "this is not an eigenvector, or not for this eigenvalue")
    claim = link.claim("unchecked", diagnosis.reason)
    claim.cause, claim.fix_let = diagnosis.cause, diagnosis.fix_let
    claim.warnings = list(finding.warnings)
    claim.reading = _reading(finding)
    is_mirrored = finding.step.right == link.left.text != link.right.text
    if (fix := diagnosis.fix) and is_mirrored:
        claim.fix = f"{fix.right} {link.written_sign} {link.right.text}"
    elif fix:
        sign = link.written_sign if fix.sign == finding.step.sign else _spelled(fix.sign, link)
        # The step may have been compared with an earlier side, or be a part of the written one.
        left = (
            link.left.text
            if fix.left == finding.step.left
            else link.left.text.replace(finding.step.left, fix.left)
        )
        claim.fix = f"{left} {sign} {link.right.text.replace(finding.step.right, fix.right)}"
    claim.counterexample = finding.example
    if finding.refutation is not None:
        example = finding.refutation.counterexample
        claim.counterexample = Example(example.values, example.left, example.right)
    side = link.left if diagnosis.side == "left" or is_mirrored else link.right
    claim.excerpt = link.excerpt(
        side, diagnosis.span if side.text in (finding.step.left, finding.step.right) else None
    )
    # Far down in a matrix or a long side, a mark at the sign would be out of sight.
    if diagnosis.span and abs(claim.excerpt.line - claim.line) > 1:
        claim.line, claim.column = claim.excerpt.line, claim.excerpt.start + 1
    return claim


def _spelled(sign: str, link: Link) -> str:
    written = link.written_sign
    if "\\" in written + link.right.text:
        return {"≤": r"\leq", "≥": r"\geq", "⪰": r"\succeq", "⪯": r"\preceq"}.get(sign, sign)
    is_ascii = f"{link.left.text}{written}{link.right.text}".isascii()
    return {"≤": "<=", "≥": ">="}.get(sign, sign) if is_ascii else sign
