"""The part of the client that tells whose words are whose: section 6."""

import math
import re
from itertools import groupby
from types import SimpleNamespace


def is_retold(passage):
    return passage.retelling and not passage.marks


def merge(passages):
    marks = {}
    for passage in passages:
        marks |= {sign: max(marks.get(sign, 0), mark) for sign, mark in passage.marks.items()}
    return SimpleNamespace(marks=marks, exposure=max([0, *(p.exposure for p in passages)]))


def lines_of(text, start, end):
    return [match.span() for match in re.compile(r"[^\r\n]+").finditer(text, start, end)]


def as_typed(reader, text, spans):
    origins = [at for at, char in enumerate(text) for _ in reader.fold(char)] if spans else []
    for first, last in spans:
        end = origins[last - 1] + 1
        while reader.P.decoration.match(text[end:]):
            end += 1
        yield text[origins[first] : end]


def part(reader, text, forwarded=False, at_label=True):
    """Gives own, passed and woven, and whether the text was taken apart."""
    lower = reader.fold(text).lower()
    lines = lines_of(lower, 0, len(lower))
    labels = [reader.P.label.match(lower[start:end]) for start, end in lines]
    no_names = set(reader.rules["no_names"])
    labels = [
        label if label and no_names.isdisjoint(label[1].split()) else None for label in labels
    ]
    cuts = list(marked_lines(reader, lower, lines, labels))
    own, passed, woven = [], list(filter(None, cuts)), False
    for is_marked, run in groupby(zip(cuts, lines, strict=True), lambda pair: bool(pair[0])):
        if not is_marked:
            spans = [span for _, span in run]
            kept, quoted = part_block(reader, lower, spans[0][0], spans[-1][1])
            own, passed, woven = own + kept, passed + quoted, woven or bool(quoted)
    labelled = [(start, label) for (start, _), label in zip(lines, labels, strict=True) if label]
    if not passed and labelled and at_label:
        start, label = labelled[-1]
        own, passed = [(0, start)], [(start + label.end(), lines[-1][1])]
    if not passed:
        return ([], [text], False, True) if forwarded else ([text], [], False, False)
    if forwarded:
        own, passed, woven = [], sorted(own + passed), False
    own, passed = ([(a, b) for a, b in each if lower[a:b].strip()] for each in (own, passed))
    own, passed = (list(as_typed(reader, text, spans)) for spans in (own, passed))
    alone = reader.N.most_passages - 1
    return joined(own), passed[:alone] + joined(passed[alone:]), woven, True


def joined(texts):
    return ["\n".join(texts)] if texts else []


def marked_lines(reader, lower, lines, labels):
    """For each line, the stretch that it passes on, or None."""
    pasting, is_log = False, sum(map(bool, labels)) >= 2
    for (start, end), label in zip(lines, labels, strict=True):
        line = lower[start:end]
        mark = reader.P.quote_mark.match(line)
        cut = mark.end() if mark else 0
        if header := reader.P.header.match(line[cut:]):
            cut += header.end()
        elif header := is_log and label:
            cut = label.end()
        if header and cut == len(line) and end == lines[-1][1]:
            header, cut = None, mark.end() if mark else 0
        pasting = pasting or line.startswith(">>> ") or (header and not mark)
        yield (start + cut, end) if mark or pasting else None


def part_block(reader, lower, start, end):
    N, P, block = reader.N, reader.P, lower[start:end]
    head = block[: N.introduction_reach].replace("\n", ".").replace("\r", " ")
    cues = (L.P.introduces_quote.search(head) for L in reader.languages if L.P.speech.search(head))
    at, cue = start, next(filter(None, cues), None)
    if not cue:
        tail = block[1:][-N.afterword_reach :]
        at, cue = end - len(tail), P.afterword.search(tail)
    own, stretches = [], []
    if cue:
        stretches = [(start, at + cue.start()), (at + cue.end(), end)]
    else:
        at = start
        for match in P.in_quotes.finditer(block):
            own.append((at, start + match.start()))
            stretches.append([start + edge for edge in match.span(match.lastindex)])
            at = start + match.end()
        own.append((at, end))
    quoted = []
    for first, last in (line for stretch in stretches for line in lines_of(lower, *stretch)):
        if trimmed := lower[first:last].strip(' "'):
            first = lower.index(trimmed, first)
            quoted.append((first, first + len(trimmed)))
    return own, quoted


def parts_of_retelling(reader, retold):
    N, P, text, parts = reader.N, reader.P, retold.text, {}
    if len(text) <= N.longest_retelling:
        words = list(P.retold_word.finditer(text))
        for k in range(1, min(N.most_words_around, len(words) - N.shortest_end) + 1):
            parts |= {text[words[k].start() :]: math.inf, text[: words[-k - 1].end()]: math.inf}
    for pattern, least in ((P.clause, N.clear_clause), (P.sentence, N.clear_sentence)):
        parts |= {match[0].strip(): least for match in pattern.finditer(text)}
    return {found: least for found, least in parts.items() if found not in ("", text.strip())}


def read_wording(reader, text, forwarded):
    whole = reader.read(text)
    own, passed, woven, apart = part(reader, text, forwarded, forwarded or bool(whole.whole))
    own, passed = list(map(reader.read, own)) if apart else [whole], list(map(reader.read, passed))
    parts = [parts_of_retelling(reader, retold) for retold in filter(is_retold, own + passed)]
    if woven and whole.exposure <= reader.N.clear_sentence:
        parts.append({reader.P.quotes.sub("", text): math.inf})
    for each in parts:
        for words, least in each.items():
            found, known = reader.read(words), merge(passed)
            new = [mark for sign, mark in found.marks.items() if sign not in known.marks]
            exposing = found.exposure > max(known.exposure, reader.N.clear_sentence)
            if exposing or max(new, default=0) >= least:
                passed.append(found)
    return SimpleNamespace(
        whole=whole, own=own, passed=passed, woven=woven, apart=apart, continues=False
    )
