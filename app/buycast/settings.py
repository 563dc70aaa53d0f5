import os
import secrets
from pathlib import Path

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


def _default_processes() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 4)


class Settings(BaseSettings):
    """Each setting is an environment variable: its name in capitals, after `BUYCAST_`."""

    model_config = SettingsConfigDict(env_prefix="BUYCAST_", env_ignore_empty=True)

    # Holds the SQLite files, downloaded weights and files being imported.
    data_dir: Path = Path("buycast-data")
    # Another database than the SQLite file in `data_dir`.
    database_url: SecretStr | None = None
    # An admin key. It is never stored.
    api_key: SecretStr | None = None
    # A Dask scheduler that computes each job's features and fits.
    dask_address: str | None = None
    # The processes that answer requests.
    api_processes: int = Field(default_factory=_default_processes, ge=1, le=64)
    max_upload_bytes: int = Field(8 * 2**30, gt=0)
    max_unpacked_bytes: int = Field(16 * 2**30, gt=0)
    max_queued_jobs: int = Field(100, gt=0)

    @field_validator("api_key")
    @classmethod
    def _stripped(cls, key: SecretStr | None) -> SecretStr | None:
        """A key read from a file often ends in a line break, and a blank one is no key."""
        text = key.get_secret_value().strip() if key else ""
        return SecretStr(text) if text else None

    def ensure_api_key(self) -> str:
        """The admin key, made up for this run if none is set."""
        self.api_key = self.api_key or SecretStr(secrets.token_hex(16))
        return self.api_key.get_secret_value()

    @property
    def url(self) -> str:
        if self.database_url is None:
            return f"sqlite:///{self.data_dir.resolve() / 'buycast.db'}"
        scheme, _, rest = self.database_url.get_secret_value().partition("://")
        return f"{'postgresql+psycopg' if scheme in ('postgres', 'postgresql') else scheme}://{rest}"
