"""Questions, predictions and progress, in JupyterLab and in a page with no kernel."""

import math
import random

import pytest
from playwright.sync_api import expect

import cmwidget as cmw
from cmwidget import exercises
from tests.browser.painting import paint_cells

MATRIX = cmw.ConfusionMatrix([[11, 3], [2, 9]], labels=["<b>cat", "{dog}"], pos_label="<b>cat")
NO_POSITIVES = cmw.ConfusionMatrix([[0, 14], [0, 11]], labels=[1, 0])
QUESTIONS = {
    "precision": exercises.value(MATRIX, "precision"),
    "f1 with nearby distractors": exercises.value(MATRIX, "f1"),
    "mcc": exercises.value(MATRIX, "mcc"),
    "undefined": exercises.value(NO_POSITIVES, "precision"),
    "count": exercises.number("How many?", 12500, mistakes={13: "A {value} $& column."}),
    "small": exercises.number("What share?", 0.003, hint="Divide.", why="So it is."),
}
TYPED_ANSWERS = [
    *["undefined", "NaN", "0/0", "1/0", "-1/0", "∞", "1e999", "0e999", "1e-7", "85e5", "1e21"],
    *["11/13", "11 ／ 14", "1/2/3", "/", "= 0,85", "≈84.6 %", "85 percent", "−0.5", ".85", "85."],
    *["12,500", "12.500", "12 500", "12'500", "1,234.5", "1.234,5", "12,500.0", "1.234.567"],
    *["$13", "13 €", "-$3", "13", "0", "cat", "constructor", "{text}", "<i>", "0x10", "1_0", "%"],
]
MOUNT = """async ([script, state]) => {
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const model = Object.assign(new Map(Object.entries(state)), { save_changes() {}, on() {} });
  (await import(url)).default.render({ model, el: document.body });
}"""
SUBMIT_EACH = """async (answers) => {
  const [input, messages] = [document.querySelector("input"), []];
  for (const answer of answers) {
    input.value = answer;
    input.form.requestSubmit();
    await new Promise(queueMicrotask);
    messages.push(document.querySelector("[role=status]").textContent);
  }
  return messages;
}"""


def generate_answers(question):
    """Return typed answers, and values at and near each rule's center in each notation."""
    generator = random.Random(0)
    values = [question._expected, *(x.value for x in question._distractors)]
    answers = list(TYPED_ANSWERS)
    for center in filter(math.isfinite, values):
        value = center + generator.choice([0, 0, 0.004, -0.005, 0.009])
        answers += [repr(center), f"{value:.1f}", f"{value:.2f}", f"{value:.3f}"]
        answers += [f"{100 * value:.0f}", f"{100 * value:.1f}%"]
    return answers


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
def test_the_page_gives_the_feedback_that_python_gives(browser, question):
    widget, answers = question.widget(), generate_answers(question)
    with browser.new_page() as page:
        page.evaluate(MOUNT, [widget._esm, widget.get_standalone_state()])
        messages = page.evaluate(SUBMIT_EACH, answers)
        assert page.locator("b, i").count() == 0
    expected = {answer: repr(question.check(answer)) for answer in answers}
    assert dict(zip(answers, messages, strict=True)) == expected


def test_answers_in_jupyterlab_reach_python_and_the_progress_count(lab):
    code = """
number = cmw.exercises.number("How many legs has a cat?", 4, mistakes={2: "Count the back too."})
choice = cmw.exercises.choice("A missed cat is a", {"FP": "No alarm rang.", "FN": ""}, answer="FN")
function = cmw.exercises.function("npv")
field = number.widget()
display(field, choice.widget(), cmw.exercises.show_progress(number, choice, function))
"""
    progress = lab.run_cell(code, ".cmw-progress")
    number, choice = (lab.page.locator(".cmw-question").nth(index) for index in (0, 1))
    # Letters are JupyterLab's shortcuts outside a text field.
    number.get_by_label("Your answer").press_sequentially("add\n")
    expect(number.get_by_role("status")).to_contain_text("“add” is not a number")
    number.get_by_label("Your answer").fill("4")
    number.get_by_role("button", name="Check").click()
    choice.get_by_role("button", name="FP").click()
    expect(choice.get_by_role("status")).to_have_text("✗ Not quite. No alarm rang.")
    expect(progress).to_contain_text("1 of 3 questions done")
    assert lab.evaluate("field.answer, field.is_done") == ("4", True)
    lab.run_code("function.check(lambda tn, fn: tn / (tn + fn))")
    expect(progress).to_contain_text("2 of 3 questions done")


@pytest.mark.parametrize(("metric", "class_count"), [("f1", 2), ("precision", 3)])
def test_painting_gives_the_feedback_that_python_gives(browser, tmp_path, metric, class_count):
    counts = [row[:class_count] for row in [[11, 1, 2], [2, 9, 3], [1, 1, 8]][:class_count]]
    question = exercises.paint(cmw.ConfusionMatrix(counts, pos_label=1), metric)
    question.widget().save_html(tmp_path / "paint.html")
    tp, fn, fp, tn = (1, 1), (1, 0), (0, 1), (0, 0)
    selections = [([], []), ([tp], []), ([tp], [tp, fn]), ([tn, fn], [fp]), ([tp], [tp, fn, fp])]
    selections += [([tp, tp], [tp, tp, fn, fp]), ([tp, tp], [tp, fn, fp])] if metric == "f1" else []
    selections += [([tp], [tp, fp, (2, 1)])] if class_count == 3 else []
    with browser.new_page() as page:
        page.goto((tmp_path / "paint.html").as_uri())
        view = page.locator(".cmw")
        for selection in selections:
            paint_cells(view, *selection)
            expect(view.locator(".cmw-feedback")).to_have_text(repr(question.check(*selection)))
