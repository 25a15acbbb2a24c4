"""CPU time of the refuter, the cross-check and the diagnosis screen, on formulas already read."""

import statistics
from functools import partial

from benchmarks.timing import median_ms
from matcalc.calculus.derive import gradient, hessian
from matcalc.expr import build
from matcalc.notation.formula import read, read_relation
from matcalc.numeric.differences import cross_check
from matcalc.numeric.refute import Refuted, refute
from matcalc.numeric.screen import Screen

TRUE = [
    ("tr(ABC) = tr(CAB)", ""),
    ("norm(Xw - y)^2 = w'X'Xw - 2y'Xw + y'y", ""),
    ("inv(X'X + λI) X' = X' inv(XX' + λI)", "λ: scalar positive"),
    ("inv(A + u v') = inv(A) - inv(A) u v' inv(A) / (1 + v' inv(A) u)", ""),
    ("vec(AXB) = kron(B', A) vec(X)", ""),
    ("tanh(x) = 2 sigmoid(2x) - 1", "x: n"),
    ("rank(X'X) = rank(X)", ""),
]
FALSE = [
    ("inv(AB) = inv(A) inv(B)", "A, B: n×n"),
    ("tr(AABBAB) = tr(AABABB)", "A, B: n×n"),
    ("(A + A')x = 2Ax", ""),
    ("pinv(AB) = pinv(B) pinv(A)", ""),
    ("x'y ≤ 0.999 norm(x) norm(y)", ""),
]
INEQUALITIES = [("(x'y)^2 ≤ (x'x)(y'y)", ""), ("X'X ⪰ 0", ""), ("exp(x) ≥ 1 + x", "x: scalar")]
UNDER_HYPOTHESES = [
    ("θ = inv(X'X) X'y", "X'Xθ = X'y"),
    ("(A + B)^2 = A^2 + 2AB + B^2", "AB = BA"),
    ("u'Su = λ", "S: n×n positive definite; Su = λu; u'u = 1; λ: scalar"),
]
FUNCTIONS = [
    ("norm(Xw - y)^2", "w", ""),
    ("norm(Xw - y)^2", "w", "X: 5000x300"),
    ("sum(log(1 + exp(-y .* (Xw))))", "w", ""),
    ("-sum(log(Ax + b))", "x", ""),
    ("logdet(X) - tr(SX)", "X", ""),
]


def settle(claim, hypotheses) -> object:
    outcome = refute(claim, hypotheses)
    return outcome.counterexample if isinstance(outcome, Refuted) else outcome


def claims(cases) -> list[float]:
    return [median_ms(partial(settle, *read_relation(*case))) for case in cases]


def cross_checks(derive, order) -> list[float]:
    formulas = [read(*case) for case in FUNCTIONS]
    return [
        median_ms(partial(cross_check, f.expr, f.variables, derive(f.expr, *f.variables), order))
        for f in formulas
    ]


def screening() -> list[float]:
    let = "X: n×d; w: d; y: n"
    reference, near = read("2X'(Xw - y)", let=let).expr, read("X'Xw - X'y", let=let).expr
    candidates = [build.mul(build.number(factor), near) for factor in range(500)]
    return [median_ms(lambda: list(filter(Screen(reference).agrees, candidates)))]


def main() -> None:
    rows = {
        "true identity": claims(TRUE),
        "false claim, with its counterexample": claims(FALSE),
        "true inequality, searched": claims(INEQUALITIES),
        "true under equations": claims(UNDER_HYPOTHESES),
        "cross-check of a gradient": cross_checks(gradient, 1),
        "cross-check of a Hessian": cross_checks(hessian, 2),
        "screen of 500 candidates": screening(),
    }
    print(f"{'task':40}{'median ms':>10}{'slowest ms':>12}")
    for name, times in rows.items():
        print(f"{name:40}{statistics.median(times):10.1f}{max(times):12.1f}")


if __name__ == "__main__":
    main()
