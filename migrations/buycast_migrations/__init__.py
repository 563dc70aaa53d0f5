"""Alembic migrations, applied whenever a buycast process starts."""
