from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from buycast.times import Time

Scope = Literal["admin", "score", "ingest"]


class KeyRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"name": "storefront", "scopes": ["score", "ingest"]}]},
    )
    name: str = Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]*$")
    scopes: list[Scope] = Field(min_length=1, max_length=3, description="`admin` includes the other two.")


class Key(BaseModel):
    id: str
    name: str
    scopes: list[Scope]
    created_at: Time
    revoked_at: Time | None = None


class NewKey(Key):
    key: str = Field(description="Shown this once: only its hash is stored.")


class Keys(BaseModel):
    keys: list[Key]
