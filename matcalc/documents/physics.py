"""The commands of LaTeX's `physics` package, written in plain LaTeX."""

from __future__ import annotations

from matcalc.documents.macro_calls import Macro


def _forms(bodies: dict[str, str], otherwise: Macro | None = None) -> Macro:
    """A macro with a body for each signature. The first that fits is taken."""
    for signature, body in reversed(bodies.items()):
        otherwise = Macro(body, signature, otherwise=otherwise)
    assert otherwise is not None
    return otherwise


def _derivative(d: str) -> Macro:
    r"""`\pdv{x}` is an operator; `\pdv{f}{x}` and `\pdv{f}{x}{y}` are derivatives of f."""
    bodies = {
        "s[mg": r"\frac{D^{#1} #2}{D #3^{#1}}",
        "s[m": r"\frac{D^{#1}}{D #2^{#1}}",
        "smgg": r"\frac{D^2 #1}{D #2 D #3}",
        "smg": r"\frac{D #1}{D #2}",
        "sm": r"\frac{D}{D #1}",
    }
    return _forms({signature: body.replace("D", d) for signature, body in bodies.items()})


def _matrix(environment: str) -> str:
    return rf"\begin{{{environment}}}#1\end{{{environment}}}"


def _function(name: str) -> Macro:
    r"""`\sin[2](x)` is sin²(x)."""
    return _forms({"[(": rf"\{name}^{{#1}}(#2)"}, Macro(rf"\{name}", final=True))


_ROUND, _SQUARE, _BARS = r"\left(#1\right)", r"\left[#1\right]", r"\left|#1\right|"
_CURLY, _NORM = r"\left\{#1\right\}", r"\|#1\|"
_BY_NAMES = {
    "pdv pderivative partialderivative": _derivative(r"\partial"),
    "dv derivative": _derivative("d"),
    "dd differential": _forms({"[": r"\mathrm{d}^{#1}", "": r"\mathrm{d}"}),
    "grad gradient": _forms({"": r"\nabla "}),
    "qty quantity": _forms({"sg": _CURLY, "s": ""}),
    "pqty": _forms({"sm": _ROUND}),
    "bqty": _forms({"sm": _SQUARE}),
    "Bqty": _forms({"sm": _CURLY}),
    "vqty abs absolutevalue": _forms({"sm": _BARS}),
    "norm": _forms({"sm": _NORM}),
    "flatfrac": _forms({"mm": r"\left.#1\middle/#2\right."}),
    "vb vectorbold va vectorarrow": _forms({"sm": r"\mathbf{#1}"}),
    "vu vectorunit": _forms({"sm": r"\hat{\mathbf{#1}}"}),
    "vdot dotproduct": _forms({"": r"\cdot "}),
    "cross cp crossproduct": _forms({"": r"\times "}),
    "ip innerproduct braket": _forms(
        {"smg": r"\langle #1, #2\rangle ", "sm": r"\langle #1, #1\rangle "}
    ),
    "op outerproduct dyad ketbra": _forms({"smg": r"(#1)(#2)^\top ", "sm": r"(#1)(#1)^\top "}),
    "comm commutator": _forms({"smm": "((#1)(#2) - (#2)(#1))"}),
    "mqty matrixquantity smqty smallmatrixquantity": _forms(
        {
            "s(": _matrix("pmatrix"),
            "[": _matrix("bmatrix"),
            "|": _matrix("vmatrix"),
            "g": _matrix("matrix"),
        }
    ),
    "pmqty Pmqty spmqty sPmqty": _forms({"m": _matrix("pmatrix")}),
    "bmqty sbmqty": _forms({"m": _matrix("bmatrix")}),
    "vmqty svmqty mdet smdet matrixdeterminant": _forms({"m": _matrix("vmatrix")}),
    "qq qqtext": _forms({"sm": r"\quad\text{#1}\quad "}),
    "qc qcomma": _forms({"": r",\quad "}),
    "div divergence": _forms({"": r"\nabla\cdot "}),
    "laplacian": Macro("", problem="is a Laplacian, which matcalc does not handle"),
}
_WORDS = "if then else otherwise unless given using assume since let for all even odd and or as in"
_FUNCTIONS = "sin cos tan csc sec cot sinh cosh tanh csch sech coth arcsin arccos arctan log ln"

MACROS = {name: macro for names, macro in _BY_NAMES.items() for name in names.split()}
MACROS |= {f"q{word}": Macro(rf"\quad\text{{{word}}}\quad ", "s") for word in _WORDS.split()}
MACROS |= {name: _function(name) for name in _FUNCTIONS.split()}

# Many preambles define these in the same way. They count where the definition is not at hand, and
# only before their arguments in braces.
_CUSTOMARY = {
    "pdv pd pdiff pderiv pder pfrac": {"gg": r"\frac{\partial #1}{\partial #2}"},
    "dv deriv diff": {"gg": r"\frac{d #1}{d #2}"},
    "inner innerproduct innerprod inprod iprod ip dotp": {"gg": r"\langle #1, #2\rangle "},
    "abs": {"g": _BARS},
    "curl": {"": r"\nabla\times "},
    "norm": {"gg": r"\|#1\|_{#2}", "g": _NORM},
    "eval": {"ggg": r"\left[#1\right]_{#2}^{#3}", "g": r"\left.#1\right|"},
    "paren parens": {"g": _ROUND},
    "bmat pmat": {"g": _matrix("bmatrix")},
    "mb mbf bs": {"g": r"\mathbf{#1}"},
    "mc": {"g": r"\mathcal{#1}"},
    "mfrac sfrac": {"gg": r"\frac{#1}{#2}"},
}
CUSTOMARY = {
    name: _forms(bodies, Macro(f"\\{name}", final=True))
    for names, bodies in _CUSTOMARY.items()
    for name in names.split()
}
