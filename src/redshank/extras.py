"""The one check that an optional part of the install is there."""

from importlib.util import find_spec

from redshank.errors import RedshankError

_MODULES = {
    "cnn": "textblob",
    "dask": "cryptography distributed filelock",
    "kafka": "confluent_kafka",
    "parquet": "pyarrow",
    "serve": "alembic authlib fastapi filelock httpx httpx2 prometheus_client python_multipart "
    "sqlalchemy uvicorn",
    "train": "onnx onnxscript safetensors textblob torch transformers",
}


class ExtraError(RedshankError, ImportError):
    """An extra that is needed and not installed."""


def install_command(extra: str) -> str:
    """The command that installs `extra`, in a checkout."""
    return f'pip install {"-c constraints.txt " if extra == "train" else ""}".[{extra}]"'


def require_extra(extra: str, user: str = "This") -> None:
    """Raise `ExtraError`, with a one-line remedy, unless `extra` is installed. It imports nothing.

    Args:
        extra: Its name in pyproject.toml.
        user: What needs it, as the subject of the message.
    """
    if not all(map(find_spec, _MODULES[extra].split())):
        remedy = f"In a checkout: {install_command(extra)}"
        raise ExtraError(f'{user} needs the "{extra}" extra. {remedy}')
