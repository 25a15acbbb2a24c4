"""Every ```console and ```pycon example in the README and docs prints what it says.

In a console block, `$ matcalc …` is run beside copies of `examples` and `docs`. A line `...` stands
for any lines, and `...` within a line for any text. `$ echo $?` shows the last exit status.
`$ cat FILE` shows a file; if there is none, the text below it is saved for later commands.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from matcalc.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHELL_SIGNS = {"|", ">", "<", "&&", ";", "<<"}


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, flags=re.MULTILINE | re.DOTALL)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


def commands(block):
    """Each command, with its continuation lines joined, and the text shown after it."""
    for chunk in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command = re.match(r"(?:.*\\\n)*.*\n", chunk).group()
        yield command.replace("\\\n", " ").strip(), chunk[len(command) :]


def matches(shown, printed):
    lines = [line.rstrip() for line in shown.rstrip().splitlines()]
    pattern = "".join(
        r"(?:.*\n)*?" if x.strip() == "..." else ".*".join(map(re.escape, x.split("..."))) + "\n"
        for x in lines
    )
    return re.fullmatch(pattern, "".join(f"{x.rstrip()}\n" for x in printed.rstrip().splitlines()))


@pytest.fixture
def in_scratch_copy(tmp_path, monkeypatch):
    for folder in ("examples", "docs"):
        if (ROOT / folder).is_dir():
            shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("COLUMNS", "100")


def run(command, capsys):
    words = shlex.split(command)
    if words[0] == "matcalc" and not SHELL_SIGNS.intersection(words):
        status = main(words[1:])
        captured = capsys.readouterr()
        return status, captured.out + captured.err
    done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8", timeout=120)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("page", pages_with("console"))
def test_commands(page, in_scratch_copy, capsys):
    status = 0
    for block in blocks(page, "console"):
        for command, shown in commands(block):
            file = re.fullmatch(r"cat (\S+)", command)
            if file and not Path(file[1]).exists():
                Path(file[1]).write_text(shown, encoding="utf-8")
            elif command == "echo $?":
                assert str(status) == shown.strip()
            else:
                status, printed = run(command, capsys)
                assert matches(shown, printed), f"$ {command}\n{printed}\nThe page has:\n{shown}"


@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python(page, in_scratch_copy):
    source = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(source, {}, page.name, str(page), 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    report = []
    assert runner.run(examples, out=report.append).failed == 0, "".join(report)


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    text = re.sub(r"`+[^`]*`+", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_a_page_that_differs_from_the_output_is_caught():
    assert matches("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not matches("a\n...\nd\n", "a\nb\nc\n")
    assert not matches("a\n", "a\nb\n")
    assert matches("error ...)\n", "error 2e-30)\n")
    assert not matches("error ...)\n", "error 2\n3)\n")
