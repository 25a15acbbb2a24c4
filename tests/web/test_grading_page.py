"""The page Grade in a browser."""

from web.test_browser import MARKUP, browser, expect, page, saved_by  # noqa: F401

KEY = r"Let $f(x) = x^TAx$. $$\nabla f = (A + A^T)x$$"


def upload(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def test_a_class_is_graded_and_its_cells_open(page):  # noqa: F811
    page.goto("/")
    page.get_by_role("link", name="Grade").click()
    page.wait_for_url("**/grade.html")  # until its script has loaded, a chosen file is not seen
    page.set_input_files("#key", upload("key.tex", KEY.replace("+ A^T", "- A^T")))
    expect(page.locator("#problem")).to_contain_text("the key has a wrong step")
    page.set_input_files("#key", upload("key.tex", KEY))
    answers = {"a": "Ax + A^Tx", "b": "2Ax", "c": "Ax + Ax", "<img src=x class=injected>": "x"}
    files = [
        upload(f"{name}.md", f"{MARKUP}\n\n$$\\nabla f = {x}$$") for name, x in answers.items()
    ]
    page.set_input_files("#class", [*files, upload("d.pdf", "%PDF-")])
    expect(page.locator("#groups")).to_contain_text("2 students")
    cells = page.locator("#table td a")
    expect(cells).to_contain_text(["wrong", "right", "wrong", "wrong", "undecided"])
    cells.nth(2).click()
    expect(page.locator("#opened")).to_contain_text("symmetric")
    assert page.locator(".injected").count() == 0
    assert '"a","right",1' in saved_by(page, "Save the table")
