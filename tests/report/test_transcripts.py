import tracemalloc

from hypothesis import given, settings
from hypothesis import strategies as st

from redshank.records import Message
from redshank.report.transcripts import Transcripts

TEXT = st.text(st.characters() | st.sampled_from("\n\r\0\ud83d\ude00\u2028"), max_size=12)
MESSAGE = st.builds(Message, st.sampled_from("abc"), st.just("u1"), TEXT, author_name=TEXT)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(MESSAGE, max_size=12))
def test_interleaved_conversations_come_back_in_order(messages):
    with Transcripts() as transcripts:
        for message in messages:
            transcripts.add(message)
            next(transcripts.read(messages[0].conversation))
        for key in "abcd":
            assert list(transcripts.read(key)) == [m for m in messages if m.conversation == key]


def test_text_is_not_kept_in_memory():
    with Transcripts() as transcripts:
        tracemalloc.start()
        for number in range(200):
            transcripts.add(Message("a", "u1", f"{number:05}" * 10_000))
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < 1_000_000
