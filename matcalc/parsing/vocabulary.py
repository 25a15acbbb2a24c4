"""Every spelling that the lexer knows, mapped to the one token that the parser sees."""

from __future__ import annotations

from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.operations import OPERATIONS
from matcalc.parsing.names import GREEK


def _table(spellings: dict[str, str]) -> dict[str, str]:
    return {one: token for token, several in spellings.items() for one in several.split()}


RELATIONS = frozenset({"=", ":=", "≠", "≤", "<", "≥", ">", "⪰", "≻", "⪯", "≺", "≈", "∝", "←"})

SIGNS = _table(
    {
        "+": "+",
        "-": "- − – — ‐ ‑",
        "*": r"* ∗ \ast \star",
        "·": r"· ⋅ ∙ • \cdot \cdotp \bullet \centerdot",
        "×": r"× \times",
        "/": r"/ ÷ ∕ ⁄ \div",
        "@": "@ %*%",
        "⊙": r"⊙ ∘ ○ .* \odot \circ \bigodot",
        "⊘": r"⊘ ./ \oslash",
        "⊗": r"⊗ \otimes \bigotimes",
        "^": "^ ˆ",
        "**": "**",
        ".^": ".^",
        "_": "_ ˍ",
        "'": r"' ’ ′ .' \prime",
        ".T": ".T",
        "⊤": r"⊤ \top \intercal \transpose",
        "†": r"† \dagger \dag",
        "(": r"( \lparen",
        ")": r") \rparen",
        "[": r"[ \lbrack",
        "]": r"] \rbrack",
        "{": "{",
        "}": r"} \rfloor \rceil",
        "\\{": r"\{ \lbrace",
        "\\}": r"\} \rbrace",
        "|": r"| ∣ \vert \lvert \rvert \mid \arrowvert",
        "‖": r"‖ ∥ || \| \Vert \lVert \rVert \parallel \Arrowvert",
        "⟨": r"⟨ 〈 \langle",
        "⟩": r"⟩ 〉 \rangle",
        ",": ", ，",
        ";": ";",
        ":": r": \colon",
        "&": "&",
        "\\\\": r"\\ \cr",
        "√": r"√ \sqrt",
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac",
        "over": r"\over",
        "∑": r"∑ \sum",
        "∏": r"∏ \prod",
        "∂": r"∂ \partial",
        "∇": r"∇ \nabla \triangledown \bigtriangledown \grad",
        "∞": r"∞ \infty",
        "ones": "𝟏 𝟙",
        "ℝ": r"ℝ \R \Reals \reals \RR",
        "∈": r"∈ \in",
        "→": r"→ -> \to \rightarrow \mapsto ↦",
        "⇒": r"⇒ ⟹ ⇔ ⟺ ∴ => ==> <=> \Rightarrow \implies \Longrightarrow \longrightarrow \iff"
        r" \Leftrightarrow \Longleftrightarrow \therefore \leftrightarrow \leadsto"
        r" \rightsquigarrow",
        "…": r"… ⋯ ⋮ ⋱ ... .... \dots \ldots \cdots \vdots \ddots \hdots \dotsc \dotsb \dotsm"
        r" \iddots",
        "∀": r"∀ \forall ∃ \exists",
        "=": "= == ＝ =:",
        ":=": r":= ≔ ≜ ≡ \coloneqq \coloneq \triangleq \equiv \doteq \defeq \eqdef",
        "≠": r"≠ != ~= \ne \neq \not=",
        "≤": r"≤ ⩽ <= \le \leq \leqslant \leqq",
        "≥": r"≥ ⩾ >= \ge \geq \geqslant \geqq",
        "<": r"< \lt \textless",
        ">": r"> \gt \textgreater",
        "⪰": r"⪰ ≽ >>= \succeq \succcurlyeq",
        "≻": r"≻ >> \succ",
        "⪯": r"⪯ ≼ <<= \preceq \preccurlyeq",
        "≺": r"≺ << \prec",
        "≈": r"≈ ≃ ≅ \approx \simeq \cong",
        "∝": r"∝ \propto",
        "←": r"← += -= \leftarrow \gets",
    }
)

# Spacing and sizing, which mean nothing.
IGNORED = frozenset(
    r"\left \right \middle \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \biggl \biggr"
    r" \Biggl \Biggr \, \; \: \! \> \quad \qquad \displaystyle \textstyle \scriptstyle"
    r" \limits \nolimits \nonumber \notag \rm \it \cal \mathop \thinspace \enspace"
    r" \bigm \Bigm \biggm \Biggm \substack \mathrel \mathbin \null \$ ~".split()
)

BOLD_FONTS = frozenset(r"\mathbf \boldsymbol \bm \vec \pmb \textbf \bold \overrightarrow".split())
BOLD_FONTS |= {r"\underline", r"\mathbfit", r"\symbf", r"\Vec", r"\mathbold", r"\boldmath"}
WORD_FONTS = frozenset(
    r"\mathrm \operatorname \text \textrm \mathsf \textsf \textit \mathit \mbox \mathtt"
    r" \hbox \texttt \textnormal \textup \textsl \textsc".split()
)
LETTER_FONTS = frozenset(
    r"\mathcal \mathscr \mathfrak \mathbb \mathds \mathbbm \mathnormal".split()
)

ACCENT_COMMANDS = _table(
    {
        "hat": r"\hat \Hat \widehat",
        "bar": r"\bar \Bar \overline",
        "tilde": r"\tilde \Tilde \widetilde",
        "dot": r"\dot \Dot",
        "ddot": r"\ddot \Ddot",
        "check": r"\check",
    }
)

FUNCTION_WORDS = {
    word: name
    for table in (FUNCTIONS, OPERATIONS)
    for name, row in table.items()
    for word in (name, *row.spellings)
}
FUNCTION_WORDS |= _table(
    {
        "tr": "tr Tr trace Trace",
        "det": "det Det Determinant",
        "logdet": "logdet lndet",
        "inv": "inv inverse Inverse",
        "pinv": "pinv",
        "rank": "rank Rank matrix_rank",
        "diag": "diag Diag",
        "sum": "sum",
        "mean": "mean",
        "vec": "vec",
        "kron": "kron KroneckerProduct kronecker_product",
        "hadamard": "multiply hadamard HadamardProduct hadamard_product",
        "dot": "dot matmul",
        "inner": "inner vdot",
        "outer": "outer",
        "norm": "norm",
        "softmax": "softmax Softmax",
        "logsumexp": "logsumexp LSE lse",
        "sqrt": "sqrt",
        "square": "square",
        "power": "power",
        "matrix_power": "matrix_power",
        "transpose": "transpose Transpose",
        "solve": "solve",
        "max": "max maximum",
        "min": "min minimum",
        "eye": "eye identity Identity",
        "ones": "ones",
        "zeros": "zeros",
        "positions": "positions",
        "factorial": "factorial",
        "array": "array Matrix",
        "reshape": "reshape",
        "commutation": "commutation",
        "var": "var",
        "std": "std",
        "prod": "prod",
        "len": "len length numel",
        "shape": "shape",
        "ravel": "ravel flatten",
        "einsum": "einsum",
        "logaddexp": "logaddexp",
        "slogdet": "slogdet",
        "cot": "cot",
        "sec": "sec",
        "csc": "csc",
        "sech": "sech",
        "log1p": "log1p",
        "log2": "log2",
        "log10": "log10",
        "atan2": "atan2 arctan2",
        **{name: name for name in "expm logm sqrtm cond eigenvalues eigenvectors svdvals".split()},
    }
)

OPERATOR_WORDS = {"grad": "∇", "nabla": "∇", "partial": "∂", "hess": "∇²", "inf": "∞", "Inf": "∞"}
OPERATOR_WORDS |= {"div": "∇ ·", "curl": "∇ ×"}

GREEK_WORDS = {name: name for name in GREEK}
GREEK_WORDS |= {f"var{name}": name for name in ("epsilon", "theta", "phi", "rho", "sigma")}
GREEK_WORDS |= {"varSigma": "Sigma", "varPhi": "Phi", "varLambda": "Lambda", "lamda": "lambda"}

# These are also products of letters (xi, mu), so they count only where they stand alone.
ONLY_ALONE = frozenset(
    {"xi", "Xi", "nu", "Pi", "ell", "inf", "Inf", "sec", "csc", "lse", "dot", "var", "std", "len"}
    | {"cond", "div", "curl"}
    | {word for word, name in FUNCTION_WORDS.items() if name in OPERATIONS}
)

MATRIX_ENVIRONMENTS = frozenset(
    {"matrix", "bmatrix", "pmatrix", "Bmatrix", "vmatrix", "smallmatrix", "array"}
    | {"psmallmatrix", "bsmallmatrix"}
)

_OUT_OF_SCOPE = {
    "an integral": r"\int ∫ \iint \oint",
    "a limit": r"lim \lim \limsup \liminf",
    "an optimal point": r"\arg \argmin \argmax argmin argmax \underset",
    "an extreme value": r"\sup \inf",
    "an expectation": r"\E 𝔼",
    "a variance": r"Var \Var 𝕍",
    "a covariance": r"Cov cov \Cov",
    "a probability": r"\Pr Pr ℙ",
    "a statement of a distribution": r"\sim",
    "an operation": r"\oplus \ominus \wedge \vee \land \lor \mod \bmod \pmod \neg",
    "a choice of signs": r"\pm \mp ± ∓",
    "a notation for complex numbers": r"ᴴ ℂ \Re \Im conj",
    "a logarithm to an unstated base": r"lg \lg",
    "a function": r"tg ctg cosec sinc coth \coth csch erfc arsinh arcosh artanh asinh acosh atanh",
    "a factorial": r"! \binom \dbinom \tbinom",
    "a rounded value": r"\floor \ceil \lfloor \lceil",
    "a statement about sets": r"\subset \subseteq \cup \cap \notin \perp \bot \setminus"
    r" \bigcup \bigcap",
}
OUT_OF_SCOPE = _table(_OUT_OF_SCOPE)
# These stand between terms, or must be refused by name, and so never begin an opaque term.
NEVER_TERMS = frozenset(OUT_OF_SCOPE[sign] for sign in (r"\pm", r"\cup", r"\sim", r"\oplus", "ᴴ"))

SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺⁽⁾ⁱʲᵏⁿᵐᵖᵗˣˡᐟᵀ", "0123456789-+()ijknmptxl/⊤", strict=True))
FRACTIONS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
