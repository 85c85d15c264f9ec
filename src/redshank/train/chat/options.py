"""What a user can choose about training a chat model."""

from dataclasses import dataclass

from redshank.chat.model import METHODS
from redshank.errors import RedshankError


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

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise RedshankError(f'There is no method "{self.method}". Use {", ".join(METHODS)}.')
        for name in ("epochs", "learning_rate", "batch_size"):
            if (value := getattr(self, name)) is not None and not 0 < value < float("inf"):
                raise RedshankError(f"{name} is {value}. Give a number above 0.")
