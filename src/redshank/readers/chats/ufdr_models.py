"""The nested models in a Cellebrite report's XML, streamed a message at a time."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from redshank.readers.files import InputFile
from redshank.readers.limits import MAX_DEPTH
from redshank.readers.places import Places
from redshank.readers.xmlrows import Gather, gathered

MESSAGES = ("InstantMessage", "SMS", "MMS")
CHAT = "Chat"


@dataclass(eq=False, slots=True)
class Model:
    """`fields` has its values by name, and `inner` its models, apart from a chat's messages."""

    type: str
    line: int
    attributes: dict[str, str]
    parent: "Model | None"
    fields: dict[str, str] = field(default_factory=dict)
    inner: defaultdict[str, list["Model"]] = field(default_factory=lambda: defaultdict(list))
    open_field: str = ""

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")


def models_in(file: InputFile, chunks: Iterator[str]) -> Iterator[Model]:
    """Each message, with any chat as its parent, and each chat after its messages."""
    return filter(None, gathered(_Models(file), chunks))


class _Models(Gather[Model | None]):
    def __init__(self, file: InputFile) -> None:
        super().__init__(file)
        self._model: Model | None = None
        self._places = Places()
        self._text: list[str] = []
        self._level = 0
        self._skipped_from = 0

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._level += 1
        model = self._model
        if self._level > MAX_DEPTH:
            self._too_deep()
        if self._skipped_from:
            return
        if tag == "model":
            type_ = attributes.get("type", "")
            if model or type_ in (CHAT, *MESSAGES):
                line = self.parser.CurrentLineNumber
                line = self._places.on(line) if type_ in MESSAGES else line
                self._model = Model(type_, line, attributes, model)
            else:
                self._skipped_from = self._level
        elif tag == "RelatedModels":  # Copies of models that stand elsewhere.
            self._skipped_from = self._level
        elif model and tag == "value":
            self.parser.CharacterDataHandler = self._text.append
        elif model and "name" in attributes:
            model.open_field = attributes["name"]

    def _end(self, tag: str) -> None:
        self._level -= 1
        if self._skipped_from or (model := self._model) is None:
            if self._level < self._skipped_from:
                self._skipped_from = 0
            if not self.rows:
                self.rows.append(None)  # Gigabytes of other things are no overlong record.
        elif tag == "value":
            self.parser.CharacterDataHandler = None
            text, before = "".join(self._text), model[model.open_field]
            model.fields[model.open_field] = f"{before}\n{text}" if before else text
            self._text.clear()
        elif tag == "model":
            self._model = parent = model.parent
            if parent is None or (parent.type == CHAT and model.type in MESSAGES):
                self.rows.append(model)
            else:
                parent.inner[parent.open_field].append(model)
