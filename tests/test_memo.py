from redshank import memo
from redshank.memo import Memo, Translation


def test_a_word_is_worked_out_once_unless_it_is_long():
    asked = []
    table, long = Memo(lambda word: asked.append(word) or len(word)), "a" * 100
    assert list(table.of(["to", long, "to", long])) == [2, 100, 2, 100]
    assert asked == ["to", long, long]


def test_the_tables_stay_bounded(monkeypatch):
    monkeypatch.setattr(memo, "MOST_ENTRIES", 3)
    words, characters = Memo(str.upper), Translation(str.upper)
    assert "".join(words.of("abcdefgab")) == "abcdefgab".translate(characters) == "ABCDEFGAB"
    assert max(len(words), len(characters)) <= 3
