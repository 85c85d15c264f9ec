"""Links as GraphML, for Gephi, yEd, Cytoscape or networkx. It is written as a stream."""

from typing import TextIO
from xml.sax.saxutils import escape

from redshank.links.groups import Links
from redshank.links.records import CAUTION, Key
from redshank.output import printable

_ATTRIBUTES = {
    "graph": {"note": "string"},
    "node": {
        **dict.fromkeys(("label", "kind", "type", "platform", "date", "source", "url"), "string"),
        **dict.fromkeys(("group", "records"), "int"),
        "reason": "string",
    },
    "edge": {"link": "string", "mentions": "int", "similarity": "double"},
}
_NOT_XML = str.maketrans("\ufffe\uffff", "\ufffd\ufffd")


def write_graphml(stream: TextIO, links: Links) -> None:
    """Write records and contacts as nodes. A hub has no edges, so that it joins no components."""
    stream.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    stream.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for owner, attributes in _ATTRIBUTES.items():
        for name, kind in attributes.items():
            stream.write(
                f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
            )
    stream.write(f'<graph edgedefault="undirected">{_data(note=CAUTION)}\n')
    for number in sorted(links.group_of.keys() | links.text_set_of.keys()):
        record, group = links.records[number], links.group_of.get(number)
        data = _data(
            label=record.id,
            kind=record.kind,
            group=group.number if group else None,
            date=record.passages[0].date,
            source=record.source,
            url=record.url,
        )
        stream.write(f'<node id="r{number}">{data}</node>\n')
    for index, hub in enumerate(links.hubs):
        data = _value(hub.key, kind="hub", records=len(hub.records), reason=hub.reason)
        stream.write(f'<node id="h{index}">{data}</node>\n')
    for group in links.groups:
        for index, (key, numbers) in enumerate(group.evidence.items()):
            node = f"c{group.number}.{index}"
            data = _value(key, kind="contact", group=group.number, records=len(numbers))
            stream.write(f'<node id="{node}">{data}</node>\n')
            for number in numbers:
                data = _data(link="contact", mentions=len(links.records[number].mentions(key)))
                stream.write(f'<edge source="r{number}" target="{node}">{data}</edge>\n')
    for text_set in links.text_sets:
        for number, (other, similarity) in text_set.pairs.items():
            if number < other or text_set.pairs[other][0] != number:
                data = _data(link="similar_text", similarity=similarity)
                stream.write(f'<edge source="r{number}" target="r{other}">{data}</edge>\n')
    stream.write("</graph>\n</graphml>\n")


def _value(key: Key, **others: object) -> str:
    return _data(label=key.value, type=key.type, platform=key.platform, **others)


def _data(**values: object) -> str:
    return "".join(
        f'<data key="{name}">{escape(printable(str(value)).translate(_NOT_XML))}</data>'
        for name, value in values.items()
        if value not in (None, "")
    )
