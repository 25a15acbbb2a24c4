r"""TeX's macros, conditionals and `\input`, expanded in one pass that keeps every origin."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from matcalc import limits
from matcalc.documents import conditionals, physics
from matcalc.documents.groups import PARAGRAPH, Groups
from matcalc.documents.located import MARK, Sources, Text
from matcalc.documents.macro_calls import (
    Input,
    Macro,
    Unexpandable,
    append,
    substitute,
    take_arguments,
)

# (command, file name, origin) -> the text to read in its place, if there is any
Includer = Callable[[str, str, int], Text | None]

_COMMAND = r"\\(?:(begin|end)\s*\{([^{}]{1,60})\}|([A-Za-z@]+|.))"
# Where definitions can end. MathJax, which sets Markdown and reST, keeps all for good, and text of
# unknown kind often has its definitions in dollar signs.
_TOKENS = {
    "latex": re.compile(rf"{_COMMAND}|([{{}}]|\$\$?)|\n[ \t]*\n", re.DOTALL),
    "text": re.compile(rf"{_COMMAND}|([{{}}])", re.DOTALL),
}
_COMMANDS = re.compile(_COMMAND, re.DOTALL)
_STAR = re.compile(r"\*")
_EQUALS = re.compile(r"\s*=?")
_BARE_NAME = re.compile(r" +([\w./-]+)")
_PARAMETER_TEXT = re.compile(r"[^{}\n]{0,80}(?=\{)")
_ARGUMENT_SPECIFIER = re.compile(r"O\{([^{}]*)\}|[^\s+]")

_DEFS = {"def", "gdef", "edef", "xdef"}
_DEFINERS = {"newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"}
_DEFINERS |= {"newenvironment", "renewenvironment"}
_XPARSE = {f"{verb}DocumentCommand" for verb in ("New", "Renew", "Provide", "Declare")}
_INCLUDERS = {"input", "include", "subfile", "import", "subimport"}
_LOADERS = {"usepackage", "RequirePackage", "documentclass", "require"}
_BUILT_IN = {"let", "newif", "global", "unless", "endinput"}
_BUILT_IN |= {"DeclareMathOperator", "DeclarePairedDelimiter"}
_BUILT_IN |= _DEFS | _DEFINERS | _XPARSE | _INCLUDERS | _LOADERS

# Redefining these changes how a document looks, never what it says.
_STRUCTURAL = re.compile(
    r"(?:sub)*(?:section|paragraph)|chapter|item|begin|end|label|tag|left|right|text|qed|[\\\[\]()]"
    r"|(?:begin|end) (?:document|proof|equation|align|enumerate|itemize|cases|.?matrix)\*?"
)
_SETS_MATH = re.compile(r"\$|\\[\[\]]|\\(?:begin|end)\{(?:equation|align|gather|array|.?matrix)")
# A file of such a name is never read: in a shared folder it would speak for everybody's document.
_STANDARD_PACKAGES = re.compile(
    r"ams\w+|article|report|book|exam|beamer|scr\w+|math\w+|bm|bbm|dsfont|geometry|graphic[sx]"
    r"|x?color|hyperref|cleveref|url|enum\w+|(?:input|font)enc|babel|fancyhdr|fullpage|tikz|pgfplots"
    r"|listings|minted|float|(?:sub)?caption|booktabs|array|cancel|comment|verbatim|algo\w+|natbib"
    r"|microtype|lmodern|times|parskip|setspace|multicol|tcolorbox|titlesec|latexsym|ifthen"
)
_ODD_PARAMETERS = "has delimited parameters, which matcalc does not expand"
_ENDLESS = "expands without end, or past the limit"


class Expander:
    """Holds the definitions met so far, so that they carry from one cell or file to the next."""

    def __init__(
        self, sources: Sources, include: Includer, given: Mapping[str, Macro] = {}
    ) -> None:
        self._sources = sources
        self._include = include
        self._groups = Groups()
        self._macros = self._groups.macros
        self._macros.update(given)
        self._work = 0  # characters produced by all macros
        self._decided: list[bool] = []  # for each open conditional, whether its branch is known
        self._is_global = False  # after `\global`
        self._is_negated = False  # after `\unless`
        self._in_edef = False
        self._has_ended = False  # after `\end{document}`
        # There, as in `\AtBeginDocument{…}`, braces around a definition are no group.
        self._in_preamble = False

    def take_definitions(self, text: Text) -> None:
        """Read a package, or a file of macros."""
        before = self._in_preamble
        self.expand(text, "definitions")
        self._in_preamble = before

    def expand(self, text: Text, kind: str) -> Text:
        inputs, output = [Input(text)], list[Text]()
        use, kept, steps, work = text, 0, 0, 0  # of the outermost macro that is being expanded
        while inputs:
            current = inputs[-1]
            match = self._next_command(current, kind)
            append(output, current.text[current.offset : match.start() if match else None])
            if not match:
                inputs.pop()
                continue
            current.offset = match.end()
            name, command = _name(match), current.text.matched(match)
            if self._is_conditional(name, match):
                append(output, self._choose(name, match, inputs))
                continue
            if name in _BUILT_IN:
                self._obey(name, inputs)
                continue
            if not current.from_macro:
                use, kept, steps, work = command, len(output), 0, self._work
            try:
                steps += 1
                self._check_budget(steps, self._work - work)
                macro, body = self._call(
                    self._macros.get(name) or physics.CUSTOMARY[name], command, inputs
                )
            except Unexpandable as problem:
                while inputs[-1].from_macro:
                    inputs.pop()
                output[kept:] = [self._sources.skipped(use, f"the macro {use.string} {problem}")]
                continue
            self._work += len(body) + 20
            if macro.final:
                append(output, body)
            else:
                inputs.append(Input(body, from_macro=True))
        return Text.join(output)

    def _next_command(self, source: Input, kind: str) -> re.Match[str] | None:
        """The next command to act on. The groups on the way to it are opened and closed."""
        for match in _TOKENS.get(kind, _COMMANDS).finditer(source.text.string, source.offset):
            name = _name(match)
            if name in ("documentclass", "begin document", "end document"):
                self._in_preamble = name == "documentclass"
                self._has_ended = name == "end document" and kind == "latex"
            if not match[0].startswith("\\"):
                if not self._in_preamble:
                    self._groups.pass_over(match[4] or PARAGRAPH)
                continue
            if kind in _TOKENS and name not in "{}$" and (kind == "latex" or name not in "[]()"):
                self._groups.pass_over(name)
            is_macro = name in self._macros or name in physics.CUSTOMARY
            if is_macro or name in _BUILT_IN or self._is_conditional(name, match):
                return match
        return None

    def _check_budget(self, steps: int, produced: int) -> None:
        if steps > limits.MACRO_STEPS or produced > limits.FORMULA_LENGTH:
            raise Unexpandable(_ENDLESS)
        if self._work > 10 * (limits.FORMULA_LENGTH + self._sources.length):
            raise Unexpandable("was not expanded: this document's macros are past the limit")

    def _call(self, macro: Macro, name: Text, inputs: list[Input]) -> tuple[Macro, Text]:
        # The arguments may follow the macro whose body ended with this one.
        while inputs[-1].from_macro and inputs[-1].offset >= len(inputs[-1].text):
            inputs.pop()
        source = inputs[-1]
        macro, arguments = take_arguments(macro, name, source)
        last = name.origin(len(name))
        if arguments:
            last = max(last, source.text.origin(source.offset - 1))
        for number, argument in enumerate(arguments, 1):
            if f"#{number}" not in macro.body:
                self._sources.leave_out(argument, f"by the macro {name.string}")
        return macro, substitute(macro.body, arguments, name.origin(), last)

    def _is_conditional(self, name: str, match: re.Match[str]) -> bool:
        ends_branch = name in conditionals.BRANCH_ENDS and name not in self._macros
        return ends_branch or bool(self._primitive(name, match))

    def _primitive(self, name: str, match: re.Match[str]) -> str | None:
        following = match.string[match.end() : match.end() + 1]
        return conditionals.primitive(name, self._macros, following)

    def _choose(self, name: str, match: re.Match[str], inputs: list[Input]) -> Text:
        """Go on in the branch that TeX takes, and give what stands for the command.

        A conditional that cannot be decided stays as written. In prose all its branches are read,
        and a formula that has it is left unchecked.
        """
        source = inputs[-1]
        command = source.text.matched(match)
        if name in conditionals.BRANCH_ENDS:
            is_decided = bool(self._decided) and self._decided[-1]
            if name == "fi":
                del self._decided[-1:]
            if not is_decided:
                return command
            return command[:0] if name == "fi" else self._skip(-1, command, inputs)
        if name == "if" and not any(one.has_fi for one in inputs):
            return command  # a slip for `\iff` or `\text{if}`, which costs only its own formula
        is_negated, self._is_negated = self._is_negated, False
        branch = conditionals.branch(self._primitive(name, match) or "", source, self._macros)
        self._decided.append(branch is not None)
        if branch is None:
            return source.text[match.start() : source.offset]
        if is_negated:
            branch = 1 - branch
        return self._skip(branch, command, inputs) if branch else command[:0]

    def _skip(self, branches: int, command: Text, inputs: list[Input]) -> Text:
        r"""Pass over so many branches, at most up to `\else`; from a branch's end, up to `\fi`."""
        why = "in a branch of \\if… that is not typeset"
        in_branch = command.string in ("\\else", "\\or")
        for name, index, start, end in conditionals.branch_ends(inputs, self._macros):
            branches -= 1
            if name == "fi" or (not in_branch and (name == "else" or branches == 0)):
                del inputs[index + 1 :]
                self._sources.leave_out(inputs[index].text[inputs[index].offset : start], why)
                inputs[index].offset = end
                if name == "fi":
                    self._decided.pop()
                return command[:0]
        self._decided.pop()
        while inputs[-1].from_macro:
            inputs.pop()
        self._end_file(inputs[-1], inputs[-1].offset, why)
        return self._sources.skipped(command, f"{command.string} is never closed by \\fi")

    def _end_file(self, file: Input, end: int, why: str) -> None:
        if end < len(file.text):
            self._sources.leave_out(file.text[end:], why)
            file.text = file.text[:end]

    def _obey(self, command: str, inputs: list[Input]) -> None:
        source = inputs[-1]
        source.take(_STAR)
        if command in _INCLUDERS or command in _LOADERS:
            self._read_file(command, inputs)
        elif command == "global":
            self._is_global = True
        elif command == "unless":
            self._is_negated = True
        elif command == "endinput":
            file = next(one for one in reversed(inputs) if not one.from_macro)
            line_end = file.text.string.find("\n", file.offset) + 1 or len(file.text)
            self._end_file(file, line_end, "after \\endinput")
        else:
            self._define(command, source)
            self._is_global = False
            # The space keeps `$\def…$` from becoming `$$`.
            inputs.append(Input(source.text.made(" ", source.offset), 0, source.from_macro))

    def _read_file(self, command: str, inputs: list[Input]) -> None:
        source = inputs[-1]
        origin = source.text.origin(source.offset - 1)
        source.option()
        bare = source.take(_BARE_NAME)
        name = bare[1] if bare else source.argument()
        if command.endswith("import"):
            name = f"{name.rstrip('/') or '.'}/{source.argument()}"
        if command in _INCLUDERS:
            if not self._has_ended and (included := self._include(command, name.strip(), origin)):
                inputs.append(Input(included))
            return
        for package in map(str.strip, name.split(",")):
            if package == "physics":
                self._macros |= physics.MACROS
            elif command != "require" and not _STANDARD_PACKAGES.fullmatch(package):
                self._include(command, package, origin)

    def _define(self, command: str, source: Input) -> None:
        name = source.argument().strip().removeprefix("\\")
        if command.lower().startswith("provide") and name in self._macros:
            name = ""  # the definition is read, and not used
        if command in _DEFS:
            self._def(command, name, source)
        elif command == "let":
            source.take(_EQUALS)
            target = source.argument()
            macro = self._macros.get(target[1:], Macro(target, final=True))
            self._store(name, None if target in ("\\relax", "\\undefined") else macro)
        elif command == "newif":
            self._store(name, Macro("\\iffalse", final=True))
            for value in ("true", "false"):
                self._store(name[2:] + value, Macro(f"\\let\\{name}\\if{value}"))
        elif command == "DeclareMathOperator":
            self._store(name, Macro(f"\\operatorname{{{source.argument()}}}"))
        elif command == "DeclarePairedDelimiter":
            body = f"\\left{source.argument()} #2 \\right{source.argument()}"
            self._store(name, Macro(body, "sOm", ("",)))
        elif command in _XPARSE:
            self._store(name, _document_command(source.argument(), source.argument()))
        else:
            self._newcommand(command, name, source)

    def _def(self, command: str, name: str, source: Input) -> None:
        if not (parameters := source.take(_PARAMETER_TEXT)):
            return
        body, origin = source.argument(), source.text.origin(source.offset - 1)
        problem = "" if re.fullmatch(r"(?:#\d)*", parameters[0].strip()) else _ODD_PARAMETERS
        if command in ("edef", "xdef") and not self._in_edef:
            self._in_edef = True
            body = self.expand(Text.at(body, origin), "definitions").string
            self._in_edef = False
            problem = _ENDLESS if MARK in body else problem
        self._is_global |= command in ("gdef", "xdef")
        self._store(name, Macro(body, "m" * parameters[0].count("#"), problem=problem))

    def _newcommand(self, command: str, name: str, source: Input) -> None:
        count, default = (source.option() or "").strip(), source.option()
        signature = "m" * int(count) if count in set("123456789") else ""
        macro = Macro(source.argument(), signature)
        if signature and default is not None:
            macro = Macro(macro.body, "O" + signature[1:], (default,))
        if not command.endswith("environment"):
            self._store(name, macro)
            return
        ending = source.argument()
        if _SETS_MATH.search(macro.body):
            self._store(f"begin {name}", macro)
            self._store(f"end {name}", Macro(ending))

    def _store(self, name: str, macro: Macro | None) -> None:
        if name and not _STRUCTURAL.fullmatch(name) and name not in _BUILT_IN:
            self._groups.define(name, macro, self._is_global)


def _document_command(specifiers: str, body: str) -> Macro:
    r"""What `\NewDocumentCommand` defines, if all its arguments are `m` or `O{default}`."""
    arguments = list(_ARGUMENT_SPECIFIER.finditer(specifiers))
    if any(one[0] != "m" and one[1] is None for one in arguments):
        return Macro(body, problem=_ODD_PARAMETERS)
    defaults = tuple(one[1] for one in arguments if one[1] is not None)
    return Macro(body, "".join(one[0][0] for one in arguments), defaults)


def _name(match: re.Match[str]) -> str:
    return f"{match[1]} {match[2]}" if match[1] else match[3] or ""
