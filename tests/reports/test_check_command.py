"""`matcalc check`, from its arguments to its exit status."""

import csv
import io
import json
import sys

import pytest

import matcalc
from matcalc.cli.main import main

RIGHT, WRONG, UNCHECKED = "$(AB)^T = B^T A^T$", "$(A + B)^T = A^T - B^T$", r"$\int x^x\,dx = 2$"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words, files=None):
        for name, content in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        status = main(["check", *words])
        captured = capsys.readouterr()
        return status, captured.out + captured.err

    return run


def test_a_claim_may_start_with_a_minus_sign(run):
    status, output = run("-e", "-x'y = -y'x")
    assert status == 0 and output.startswith("proved")


def test_standard_input_gives_what_the_library_gives(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(WRONG.encode("utf-16"))))
    status, output = run("-", "--json")
    assert (status, json.loads(output)) == (1, matcalc.check(WRONG).to_dict())


def test_shared_macros_and_declarations(run):
    files = {"hw.tex": r"$A\T = A$", "m.sty": r"\def\T{^T}", "let": "A: symmetric\n"}
    assert run("hw.tex", "--macros", "m.sty", "--let-file", "let", files=files)[0] == 0


def test_unchecked_steps_fail_unless_only_wrong_ones_do(run):
    files = {"hw.md": f"{RIGHT}\n\n{UNCHECKED}"}
    assert run("hw.md", files=files)[0] == 3
    assert run("hw.md", "--fail-on", "wrong")[0] == 0
    status, output = run("hw.pdf", "--fail-on", "wrong", files={"hw.pdf": ""})
    assert status == 0 and output.startswith("not checked: hw.pdf")


def test_a_class_with_one_bad_file(run, tmp_path):
    files = {
        "class/ada.md": RIGHT,
        "class/bo.tex": WRONG,
        "class/cy.pdf": "",
        "class/index.ipynb": "{",
    }
    status, output = run("class", "--csv", "grades.csv", "--html", "pages", files=files)
    assert status == 1 and "4 files: 1 holds, 2 refused, 1 wrong" in output
    rows = csv.DictReader((tmp_path / "grades.csv").read_text("utf-8-sig").splitlines())
    assert [row["status"] for row in rows] == ["holds", "wrong", "refused", "refused"]
    page = (tmp_path / "pages/bo.tex.html").read_text("utf-8")
    assert "1 step is wrong" in page and "ada" not in page
    assert 'href="ada.md.html"' in (tmp_path / "pages/index.html").read_text("utf-8")


def test_a_file_past_its_time_limit_does_not_hold_up_the_others(run):
    slow = "\n\n".join(f"$(A + {n}B)^T = A^T + {n}B^T$" for n in range(50_000))
    files = {"long.md": slow, "short.md": "No mathematics."}
    status, output = run("long.md", "short.md", "--time-limit", "0.5", "--json", files=files)
    statuses = [file["status"] for file in json.loads(output)["files"]]
    assert (status, statuses) == (3, ["timed out", "nothing to check"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "nothing to check"),
        (["a = b"], "put -e before it"),
        (["hw.md", "missing.md"], "no file or folder 'missing.md'"),
        (["hw.md", "--html", "hw.md"], "is an input"),
        (["hw.md", "--html", "other.tex"], "named like a document"),
        (["*.tex"], "no file or folder '*.tex'"),
        (["hw.md", "--time-limit", "nan"], "positive number"),
        (["hw.md", "--macros", "missing.sty"], "cannot read missing.sty"),
        (["hw.md", "hw.pdf", "--let", "A: purple"], "purple"),
        (["hw.pdf"], "give the .tex or .md"),
    ],
)
def test_refusals(run, words, message):
    status, output = run(*words, files={"hw.md": RIGHT, "hw.pdf": ""})
    assert status == 2 and message in output and output.count("error:") == 1


def whole(body):
    return f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def statuses(run, *words, files=None):
    record = json.loads(run(*words, "--json", files=files)[1])
    return {file["file"].replace("\\", "/"): file["status"] for file in record["files"]}


@pytest.mark.parametrize("wrap", [whole, str])
def test_no_submission_removes_or_changes_another(run, wrap):
    files = {
        "c/a.tex": wrap(rf"\input{{z}} {RIGHT}"),
        "c/b.tex": wrap(rf"\iffalse\input{{z}}\fi {RIGHT}"),
        "c/c.tex": wrap(f"{RIGHT}\n% matcalc: off\n\\include{{z}}\\input{{y.md}}"),
        "c/amsmath.sty": r"\def\top{}",
        "c/x.tex": wrap(r"\usepackage{amsmath} $(AB)^\top = B^\top A^\top$"),
        "c/y.md": WRONG,
        "c/z.tex": wrap(WRONG),
    }
    expected = dict.fromkeys(["c/a.tex", "c/b.tex", "c/c.tex", "c/x.tex"], "holds")
    expected |= {"c/y.md": "wrong", "c/z.tex": "wrong"}
    assert statuses(run, "c", files=files) == expected
    assert statuses(run, "c/*.tex", "c/?.md") == expected


def test_every_submission_gets_a_row(run):
    rows = ["ada/hw.tex", "bo.pdf", "cy.md", "di.JPG", "ed/scan.heic", "flo.py", "g/hal.tex"]
    rows += ["g/ivy.pdf"]
    without = ["ada/part.tex", "ada/hw.pdf", "ada/figures/plot.pdf", "cy.pdf", "data.csv"]
    without += [".ipynb_checkpoints/a.ipynb", "__MACOSX/cy.md", "jo/main.m"]
    files = {f"c/{name}": RIGHT for name in rows + without}
    files["c/ada/hw.tex"] = r"\input{part} \includegraphics[width=3cm]{figures/plot}"
    files["c/cy.md"] += " ![](di.JPG)"
    found = statuses(run, "c", files=files)
    assert list(found) == [f"c/{name}" for name in [*rows, "jo"]]
    held = [name for name, status in found.items() if status != "refused"]
    assert held == ["c/ada/hw.tex", "c/cy.md", "c/g/hal.tex"]


PROJECT = {
    "main.tex": whole(r"\def\T{^T} Let $A$ be symmetric. \input{parts/one} $x + x = 3x$"),
    "parts/one.tex": r"$\nabla_x x\T A x = 2Ax$",
}


def test_a_part_is_checked_within_its_main_file(run):
    status, output = run("parts/one.tex", "--project", "--fail-on", "wrong", files=PROJECT)
    assert status == 0 and "1 proved" in output and "as a part of main.tex" in output
    assert run("parts/one.tex")[0] == 0
    assert statuses(run, ".") == {"main.tex": "wrong"}
    status, output = run("parts/one.tex", files={"parts/one.tex": r"$\nabla_x x\T A x = Ax$"})
    assert status == 1 and "one.tex:1" in output and "3x" not in output


def test_a_part_in_a_shared_folder_has_its_own_row(run):
    found = statuses(run, ".", files=PROJECT | {"other.md": RIGHT})
    assert found == {"main.tex": "wrong", "other.md": "holds", "parts/one.tex": "holds"}


@pytest.mark.parametrize(
    "words",
    [
        ["--macros", "m.def", "--html", "./sub/../m.def"],
        ["--let-file", "let.csv", "--csv", "let.csv"],
        ["--csv", "part.inc"],
        ["--html", "soft.html"],
        ["--html", "hard.html"],
        ["--html", "sub"],
    ],
)
def test_no_output_replaces_an_input(run, tmp_path, words):
    files = {"hw.tex": r"\input{part.inc}", "part.inc": RIGHT, "m.def": "%", "let.csv": "A: n×n"}
    run("--help", files=files | {"sub/a": ""})
    (tmp_path / "soft.html").symlink_to("part.inc")
    (tmp_path / "hard.html").hardlink_to("hw.tex")
    (tmp_path / "sub/index.html").symlink_to("../hw.tex")
    status, output = run("hw.tex", *words)
    assert status == 2 and "is an input" in output
    assert {name: (tmp_path / name).read_text("utf-8") for name in files} == files


def test_reports_in_the_class_folder_can_be_written_again(run):
    words = ["c", "--html", "c/pages", "--csv", "c/grades.csv"]
    for _ in range(2):
        assert statuses(run, *words, files={"c/ada.md": RIGHT}) == {"c/ada.md": "holds"}


def test_a_part_named_alone_answers_for_what_it_includes(run):
    files = PROJECT | {"parts/one.tex": rf"{RIGHT} \input{{parts/two}}", "parts/two.tex": WRONG}
    status, output = run("parts/one.tex", files=files)
    assert status == 1 and "two.tex:1" in output and "3x" not in output


def test_a_file_that_is_named_after_the_end_is_no_part(run):
    files = {"a.tex": whole(RIGHT) + r"\input{b}", "b.tex": WRONG}
    assert statuses(run, ".", files=files) == {"a.tex": "holds", "b.tex": "wrong"}
