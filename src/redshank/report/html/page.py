"""The shell of every HTML report: one file, no network, and users' text that stays text.

A report's template, in `assets/`, extends `base.html`. The content security policy allows only
the styles and scripts given to `write_page`, so templates have no `style=` or `onclick=`
attributes, and scripts build elements (see `base.js`) and never assign HTML.
"""

import base64
import hashlib
import json
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Any, Generic, NamedTuple, TextIO, TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from redshank.output import printable

Label = TypeVar("Label")

# "<" could end a script element, or open a comment that swallows the element's end.
_SCRIPT_ESCAPES = str.maketrans({"<": "\\u003c"})


class TextSpan(NamedTuple, Generic[Label]):
    """Code points `start` to `end` of a text, and what to say about them."""

    start: int
    end: int
    label: Label


def cut(text: str, spans: Iterable[TextSpan[Label]]) -> list[tuple[str, Label | None]]:
    """`text` in consecutive pieces, each with its span's label or None.

    Browsers count UTF-16 units, so offsets must not reach them. Overlapping spans become one
    piece, labelled as the one that starts first, then the longest, then the first given.
    """
    merged: list[TextSpan[Label]] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    pieces: list[tuple[str, Label | None]] = []
    position = 0
    for start, end, label in merged:
        pieces += [(text[position:start], None), (text[start:end], label)]
        position = end
    pieces.append((text[position:], None))
    return [piece for piece in pieces if piece[0]]


def highlight(text: str, spans: Iterable[TextSpan[str]]) -> Markup:
    """`text` as HTML, with each span in a <mark> whose tooltip is its label."""
    return Markup().join(
        visible(piece)
        if label is None
        else Markup('<mark title="{}">{}</mark>').format(visible(label), visible(piece))
        for piece, label in cut(text, spans)
    )


def visible(text: str) -> str:
    """`text` with controls, direction overrides and lone surrogates spelled out as escapes."""
    if text.isprintable():
        return text
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines)


def embed(value: Any) -> Markup:
    """JSON for a <script type="application/json"> element, with its strings made `visible`."""
    text = json.dumps(_all_visible(value), ensure_ascii=False, separators=(",", ":"))
    return Markup(text.translate(_SCRIPT_ESCAPES))


def write_page(
    stream: TextIO,
    template: str,
    *,
    styles: Sequence[str] = (),
    scripts: Sequence[str] = (),
    **context: Any,
) -> None:
    """Render `template` piece by piece, so that `context` may hold generators.

    `styles` and `scripts` name files in `assets/`; they follow `base.css` and `base.js`.
    """
    style = _assets("base.css", *styles)
    script = _assets("base.js", *scripts)
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    environment = Environment(
        loader=PackageLoader("redshank.report.html", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else visible(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(embed=embed, highlight=highlight, thousands="{:,}".format)
    shell = {"policy": Markup(policy), "style": Markup(style), "script": Markup(script)}
    stream.writelines(environment.get_template(template).generate(shell=shell, **context))


def _all_visible(value: Any) -> Any:
    if isinstance(value, str):
        return visible(value)
    if isinstance(value, dict):
        return {_all_visible(key): _all_visible(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_all_visible(item) for item in value]
    return value


def _assets(*names: str) -> str:
    folder = files("redshank.report.html") / "assets"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
