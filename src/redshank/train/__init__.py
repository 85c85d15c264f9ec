"""Training, in torch."""

from redshank.extras import require_extra

require_extra("train", "Training")
