"""The live service: an ingest API, a store, a review console and deliveries."""

from importlib.util import find_spec

from redshank.errors import RedshankError

_NEEDED = "alembic fastapi filelock httpx prometheus_client python_multipart sqlalchemy uvicorn"

if not all(map(find_spec, _NEEDED.split())):
    raise RedshankError('This needs the "serve" extra. In a checkout: pip install ".[serve]"')
