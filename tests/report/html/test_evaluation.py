from dataclasses import replace
from io import StringIO

import pytest

from redshank.corpora.labelled import labelled_chats
from redshank.evaluate.chat import evaluate_chat
from redshank.output import private_file
from redshank.report.html.evaluation import write_evaluation
from redshank.report.html.plots import histogram
from tests.chat.talk import FIVE, said, spread
from tests.evaluate.scripted import line, random_chats, scripted

MARKUP = "</td><img src=x onerror=alert(1)>"
OUTSIDE_ITS_PLOT = """shapes => shapes.filter(shape => {
  const [box, plot] = [shape, shape.ownerSVGElement].map(each => each.getBoundingClientRect());
  return box.left < plot.left - 1 || box.right > plot.right + 1
    || box.top < plot.top - 1 || box.bottom > plot.bottom + 1;
}).map(shape => shape.outerHTML)"""


@pytest.fixture
def show(chat_model, open_page, tmp_path):
    def shown(chats, method="stream", overlap=None, width=1280):
        result = evaluate_chat(chats, scripted(chat_model)).to_dict(resamples=20)
        with private_file(tmp_path / "page.html") as stream:
            write_evaluation(stream, {**result, "method": method, "overlap": overlap})
        return result, open_page(tmp_path / "page.html", width)

    return shown


@pytest.mark.parametrize(("method", "width"), [("stream", 1280), ("window", 380)])
def test_four_plots_the_figures_and_users_text_as_text(show, method, width):
    chats = random_chats(0, 15)
    chats[0].messages[0] = replace(chats[0].messages[0], line_labels=(MARKUP,))
    result, page = show(chats, method, {"conversations": [MARKUP], "authors": []}, width)
    sweep = "Skepticism sweep" if method == "window" else "Threshold sweep"
    titles = ["Latency", sweep, "Precision and recall", "The start of each chat"]
    assert page.locator("figure h2").all_inner_texts() == titles
    assert page.locator("polyline").count() == 1 + 3
    assert page.eval_on_selector_all(".plot > svg > *", OUTSIDE_ITS_PLOT) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    text = page.inner_text("main")
    assert f"{result['authors']['f05']:.3f}" in text
    assert text.count(MARKUP) == 2
    assert chats[0].messages[0].text not in page.content()


@pytest.mark.parametrize(
    ("message", "plots"),
    [
        (line("c", "a", line_labels=()), 0),
        (line("c", "a", conversation_label=0), 0),
        (line("c", "a", conversation_label=1), 3),
        (line("c", "a", 90, conversation_label=1), 4),
    ],
)
def test_one_message_is_enough_for_a_page(show, message, plots):
    _, page = show(labelled_chats([message]))
    assert page.locator("figure").count() == plots
    assert page.eval_on_selector_all(".plot > svg > *", OUTSIDE_ITS_PLOT) == []


def test_a_window_model_that_alerts_by_the_signs_has_no_skepticism(chat_model):
    chats = labelled_chats(spread(said("a", FIVE, conversation_label=1)))
    result = evaluate_chat(chats, chat_model).to_dict(resamples=0)
    write_evaluation(page := StringIO(), {**result, "method": "window", "overlap": None})
    assert "Threshold sweep" in page.getvalue()


def test_the_sweep_shows_only_what_was_measured(show):
    positive = [line("c", "a", 20, conversation_label=1), line("c", "a", 30, conversation_label=1)]
    result, page = show(labelled_chats(positive))
    *alerting, own = result["sweep"]
    assert (len(alerting) > 1, own["recall"], own["precision"]) == (True, 0, 0)
    sweep = page.locator("figure", has_text="Threshold sweep").locator("> svg")
    drawn = [sweep.locator(f".marker.s{series}").count() - len(alerting) for series in range(1, 6)]
    # With no alert, F1 and recall are 0, and there is no precision, speed or F_latency.
    assert (drawn, sweep.locator("polyline").count()) == ([1, 0, 1, 0, 0], 0)


def test_one_very_late_alert_does_not_squash_the_histogram():
    bars, beyond = histogram([*range(1, 41), 5_000])
    assert (sum(height for _, _, height in bars), beyond, bars[-1][1]) == (40, 1, 40)
