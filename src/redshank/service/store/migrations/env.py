"""Alembic runs this inside the transaction and the lock that `opening` holds."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
