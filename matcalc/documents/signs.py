"""The little that the readers need to know about mathematics: its signs and its brackets."""

from __future__ import annotations

import re


def commands(names: str) -> str:
    """A pattern for any of these TeX commands."""
    return rf"\\(?:{'|'.join(names.split())})(?![A-Za-z])"


ARROW = "<==?>|==?>|[⇒⇔⟹⟺⟶∴]|" + commands(
    "Rightarrow Longrightarrow implies iff Leftrightarrow Longleftrightarrow longrightarrow"
    " therefore Leftarrow impliedby leadsto rightsquigarrow"
)
MAPS = "--?>|[→↦]|" + commands("to rightarrow mapsto")
MEMBER = "[∈⊂⊆]|" + commands("in subset subseteq")
DRAWN = r"~(?= ?(?:N|𝒩|[A-Z][a-z]+) ?\()"  # elsewhere ~ is TeX's space, or means "about"
COMPARISON = f"{DRAWN}|[:<>!~=]=|=:|[=<>≠≤≥⩽⩾≈≃≅≡∝≔≜≝≻≽⪰≺⪯←∼]|" + commands(
    "le leq leqslant ge geq geqslant lt gt ne neq approx simeq cong equiv propto coloneqq coloneq"
    " eqqcolon triangleq doteq succ succeq prec preceq leftarrow gets sim leqq geqq"
)
SIGN = f"{ARROW}|{MAPS}|{MEMBER}|{COMPARISON}"
OPERATOR = r"[-+−–*/×·⋅⊙⊗∘@±]|" + commands("times cdot odot otimes circ pm")

RELATION = re.compile(SIGN)
_STARTS_WITH_RELATION = re.compile(rf"\s*(?:{SIGN})")
_STARTS_WITH_ARROW = re.compile(rf"\s*(?:{ARROW}|{MAPS})")
_STARTS_WITH_OPERATOR = re.compile(rf"\s*(?:{OPERATOR})")
_ENDS_OPEN = re.compile(rf"(?<![\^_])(?:{SIGN}|{OPERATOR})$")
_OPENING_ANGLE = rf"[⟨〈]|{commands('langle')}|\\left\s*<"
_CLOSING_ANGLE = rf"[⟩〉]|{commands('rangle')}|\\right\s*>"
ANGLE = f"{_OPENING_ANGLE}|{_CLOSING_ANGLE}"
_BRACKET = re.compile(
    rf"(?P<opening>{_OPENING_ANGLE})|(?P<closing>{_CLOSING_ANGLE})"
    r"|\\(?:begin|end)\s*\{[^{}]*\}|\\.|[(){}\[\]]",
    re.DOTALL,
)
_KINDS = {"{": "}", "(": ")", "[": ")", "\\{": "\\}", "⟨": "⟩"}


def outline(string: str) -> str:
    """The string with the inside of each matched bracket or environment hidden behind `_`."""
    opened: dict[str, list[int]] = {"}": [], ")": [], "\\}": [], "⟩": [], "\\end": []}
    spans: list[tuple[int, int]] = []
    for match in _BRACKET.finditer(string):
        token = "⟨" if match["opening"] else "⟩" if match["closing"] else match[0]
        if token in _KINDS or token.startswith("\\begin"):
            opened[_KINDS.get(token, "\\end")].append(match.end())
        elif starts := opened.get(")" if token == "]" else token[:4]):
            start = starts.pop()
            while spans and spans[-1][0] >= start:
                spans.pop()
            if not spans or spans[-1][1] < start:
                spans.append((start, match.start()))
    pieces, done = [], 0
    for start, end in spans:
        pieces += [string[done:start], "_" * (end - start)]
        done = end
    return "".join(pieces) + string[done:]


def relations(string: str) -> list[re.Match[str]]:
    """The relation signs outside all brackets."""
    if not RELATION.search(string):
        return []
    shape = re.sub(ANGLE, lambda bracket: "_" * len(bracket[0]), outline(string))
    return list(RELATION.finditer(shape))


def continues(string: str) -> bool:
    """It starts with a relation sign or an arrow, so it goes on from what came before."""
    return bool(_STARTS_WITH_RELATION.match(string))


def starts_with_arrow(string: str) -> bool:
    return bool(_STARTS_WITH_ARROW.match(string))


def starts_with_operator(string: str) -> bool:
    return bool(_STARTS_WITH_OPERATOR.match(string))


def ends_open(string: str) -> bool:
    """It ends with a sign that needs something after it."""
    tail = string[-40:].rstrip()
    closes_inner_product = tail.endswith(">") and "<" in string[-200:]
    is_star = bool(re.search(r"\S\*$", tail))
    return bool(_ENDS_OPEN.search(tail)) and not closes_inner_product and not is_star


def unclosed(string: str) -> int:
    """How many more brackets it opens than it closes."""
    return sum(string.count(pair[0]) - string.count(pair[1]) for pair in ("()", "[]", "{}"))
