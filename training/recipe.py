"""The choices that the manifest records."""

from dataclasses import dataclass

from redshank.chat.signs.definitions import EVERYDAY_SIGNS

Shifts = tuple[tuple[str, float, float], ...]
"""Outputs, each with what is added to its logit in English, and in the other languages."""
MARK_THRESHOLD = 0.3


@dataclass(frozen=True)
class Stage:
    """How many steps it takes, on how many tokens each, and its highest learning rate."""

    steps: int
    tokens: int
    rate: float


@dataclass(frozen=True)
class Recipe:
    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    english_encoder: str = "sentence-transformers/all-mpnet-base-v2"
    meaning_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    english: Stage = Stage(1_000, 1_300, 1e-4)
    english_views: int = 160_000
    meaning: Stage = Stage(300, 0, 1.3e-4)
    """Its batches are counted in intents."""
    teachers: int = 2
    teacher: Stage = Stage(4_200, 10_000, 2.5e-4)
    student_layers: tuple[int, ...] = (0, 2, 4, 7, 9, 11)
    student_width: int = 768
    """The units that each layer's feed-forward block keeps."""
    name_layers: int = 3
    student: Stage = Stage(7_000, 26_000, 6e-4)
    packed_student: Stage = Stage(1_100, 26_000, 1.5e-4)
    screen: Stage = Stage(3_600, 64_000, 3e-3)
    shifts: Shifts = (
        *((sign, -0.25, -2.5) for sign in EVERYDAY_SIGNS),
        *(("image_request", -0.4, -2.5), ("secrecy", -0.5, -2.5), ("isolation", -0.6, -2.5)),
        *(("threat", -0.7, -2.3), ("exposure", -0.5, -2.9)),
    )
    """As set on development and real calibration lines. A wrong grave mark costs most, and outside
    English little real text has corrected the model."""
    gain: float = 2.0
    """Outside English, it multiplies a shifted logit's height above the level of a mark."""
