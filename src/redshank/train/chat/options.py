"""What a user can choose about training a chat model."""

from dataclasses import dataclass

from redshank.chat.model import METHODS
from redshank.errors import RedshankError

_OWN_OPTIONS = {
    "window": ("window", "skepticism"),
    "cnn": ("conversation_features", "author_features", "line_method", "no_filter"),
}


@dataclass(frozen=True, kw_only=True)
class ChatOptions:
    """None leaves a choice to the method. `without` names the features to switch off."""

    method: str = "stream"
    seed: int = 0
    encoder: str | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    without: tuple[str, ...] = ()
    device: str | None = None
    window: int | None = None
    skepticism: int | None = None
    conversation_features: tuple[str, ...] = ()
    author_features: tuple[str, ...] = ()
    line_method: str | None = None
    no_filter: bool = False

    @property
    def builds_on_signs(self) -> bool:
        """Whether the model starts from the built-in one, and must be no worse."""
        return self.method == "stream" and "signs" not in self.without

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise RedshankError(f'There is no method "{self.method}". Use {", ".join(METHODS)}.')
        for name in ("epochs", "learning_rate", "batch_size", "window"):
            if (value := getattr(self, name)) is not None and not 0 < value < float("inf"):
                raise RedshankError(f"{_flag(name)} is {value}. Give a number above 0.")
        if self.skepticism is not None and not 1 <= self.skepticism <= 10:
            raise RedshankError(f"--skepticism is {self.skepticism}. Give a number from 1 to 10.")
        if self.line_method not in (None, "author", "cnn", "cnn-position"):
            raise RedshankError("There is no such line method. Use author, cnn or cnn-position.")
        for method, names in _OWN_OPTIONS.items():
            if method != self.method and (given := [n for n in names if getattr(self, n)]):
                raise RedshankError(
                    f"{_flag(given[0])} is for --method {method}. Give that, or omit it."
                )
        if self.method == "cnn" and self.encoder:
            raise RedshankError("The cnn method has no encoder. Leave out --encoder.")
        if self.method == "window" and self.without:
            raise RedshankError("The window method has no features to switch off.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-").replace("features", "feature")
