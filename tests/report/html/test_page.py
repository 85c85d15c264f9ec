import json

from hypothesis import given, settings
from hypothesis import strategies as st

from redshank.report.html.page import TextSpan, cut, embed, highlight, visible

ANY_TEXT = st.text(st.characters() | st.sampled_from("<>/!-\0\u202e\ud800\r\n"), max_size=30)
QUICK = settings(derandomize=True, deadline=None)


def test_highlight_counts_code_points_and_escapes():
    html = highlight("🚲🔥 call 305-555-0177 <b>", [TextSpan(8, 20, '"+13055550177')])
    assert html == '🚲🔥 call <mark title="&#34;+13055550177">305-555-0177</mark> &lt;b&gt;'


def test_overlapping_spans_become_one_piece():
    spans = [
        TextSpan(3, 6, "late"),
        TextSpan(1, 2, "short"),
        TextSpan(1, 4, "long"),
        TextSpan(6, 7, "next"),
    ]
    assert cut("abcdefgh", spans) == [("a", None), ("bcdef", "long"), ("g", "next"), ("h", None)]


@QUICK
@given(ANY_TEXT, st.lists(st.tuples(st.integers(0, 35), st.integers(1, 9)), max_size=5))
def test_cut_keeps_the_text_and_labels_exactly_the_spans(text, stretches):
    spans = [TextSpan(start, start + length, "x") for start, length in stretches]
    pieces = cut(text, spans)
    assert "".join(piece for piece, _ in pieces) == text
    assert [label is not None for piece, label in pieces for _ in piece] == [
        any(span.start <= position < span.end for span in spans) for position in range(len(text))
    ]


def test_visible_spells_out_controls_and_keeps_layout():
    assert visible("a\u202eb\0\ud800\r\n\tc 👩‍🔧") == "a\\u202eb\\u0000\\ud800\n\tc 👩‍🔧"


@QUICK
@given(ANY_TEXT)
def test_embedded_json_cannot_leave_its_element(text):
    encoded = embed({"text": [text]}).encode("utf-8")
    assert b"<" not in encoded
    assert json.loads(encoded) == {"text": [visible(text)]}
