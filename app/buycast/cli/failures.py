"""Errors that a user can act on, as one line."""

import httpx
from pydantic import ValidationError

from buycast.client import BuycastError
from buycast.errors import Problem


def explain(error: Exception) -> str:
    """Any other error is raised again, with its trace."""
    if isinstance(error, ValidationError):
        return "; ".join(
            f"BUYCAST_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors()
        )
    if isinstance(error, httpx.TransportError):
        return f"no answer from the server ({error}); check --url, and that `buycast serve` is running"
    if isinstance(error, httpx.InvalidURL):
        return f"the server's address is unusable ({error}); give --url as http://127.0.0.1:8000"
    if isinstance(error, BuycastError | Problem | OSError):
        return str(error)
    raise error
