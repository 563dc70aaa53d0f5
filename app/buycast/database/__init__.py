"""Connections, transactions and migrations, on SQLite and Postgres alike."""
