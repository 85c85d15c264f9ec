"""What a user can choose about training a tagger."""

from dataclasses import dataclass

from redshank.errors import RedshankError

ENCODER = "FacebookAI/roberta-base"
SHORTEST_WINDOW = 16


@dataclass(frozen=True, kw_only=True)
class EntityOptions:
    """How to train a tagger. None leaves a choice to the preset.

    Args:
        encoder: The hub name or folder of the encoder to fine-tune.
        preset: "default", or "paper" to train as Rodriguez Perez et al. did.
        seed, epochs, learning_rate, batch_size: As in any training loop.
        window: How many tokens the network reads at once.
        device: Where torch trains, such as "cpu" or "cuda". None chooses.
    """

    encoder: str = ENCODER
    preset: str = "default"
    seed: int = 0
    epochs: int | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    window: int | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        if self.preset not in ("default", "paper"):
            raise RedshankError(f'There is no preset "{self.preset}". Use default or paper.')
        for name in ("epochs", "learning_rate", "batch_size"):
            if (value := getattr(self, name)) is not None and not 0 < value < float("inf"):
                raise RedshankError(f"{name} is {value}. Give a number above 0.")
        if self.window is not None and self.window < SHORTEST_WINDOW:
            raise RedshankError(f"window is {self.window}. Give {SHORTEST_WINDOW} or more.")

    @property
    def paper(self) -> bool:
        """Whether to train as Rodriguez Perez et al. did."""
        return self.preset == "paper"
