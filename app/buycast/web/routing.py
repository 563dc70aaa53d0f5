"""What routes are declared with."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import Depends, Path, Request
from pydantic import ConfigDict, Field

from buycast.database.engine import Database
from buycast.errors import Forbidden, Unauthorized
from buycast.keys.service import digest
from buycast.settings import Settings

if TYPE_CHECKING:
    from buycast.service import Service

Headers = dict[bytes, bytes]
MAX_ROWS = 10_000
MAX_JSON_BYTES = 16 * 2**20
# For a body that carries no rows, such as a training request.
MAX_SETTINGS_BYTES = 2**20

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$")]
VersionNumber = Annotated[int, Field(ge=1, lt=2**31)]
Id = Annotated[str, Path(pattern=r"^[A-Za-z0-9_-]{1,100}$", examples=["0123456789ab"])]
# The examples read what `buycast demo` makes, and write or delete only under the name "example".
DatasetName = Annotated[Name, Path(examples=["shop"])]
ModelName = Annotated[Name, Path(examples=["repeat"])]
ScratchName = Annotated[Name, Path(examples=["example"])]


def example(**body: Any) -> ConfigDict:
    """The configuration of a request body: no unknown fields, and this example in the docs."""
    return ConfigDict(extra="forbid", json_schema_extra={"examples": [body]})


def access(
    scope: Literal["admin", "score", "ingest", "public"], *, direct: bool = False, upload: bool = False
) -> dict[str, Any]:
    """A route's `openapi_extra`, which the gateway enforces. A route without one needs `admin`.

    An upload may be as large as the settings allow. A direct route is called by the gateway itself, which
    saves most of a request's cost: it is async, takes path parameters, `body` and `call`, and returns a dict.
    Its body is JSON, unless the body's class has `decode(body, headers)`.
    """
    return (
        {"x-scope": scope} | ({"x-direct": True} if direct else {}) | ({"x-upload": True} if upload else {})
    )


@dataclass(slots=True)
class Call:
    """One request's view of the service."""

    service: "Service"
    headers: Headers
    scopes: frozenset[str] = frozenset()

    @property
    def database(self) -> Database:
        return self.service.database

    @property
    def settings(self) -> Settings:
        return self.service.settings

    def present(self, key: bytes) -> None:
        self.scopes = self.service.scopes.get(digest(key.strip()), frozenset())

    def require(self, scope: str) -> None:
        """An empty scope stands for any key."""
        if not self.scopes:
            raise Unauthorized("the key is missing, wrong or revoked; send Authorization: Bearer KEY")
        if scope and scope not in self.scopes:
            raise Forbidden(f"this needs a key with the {scope} scope; make one with POST /v1/keys")


async def _current_call(request: Request) -> Call:
    return request.scope["call"]


Caller = Annotated[Call, Depends(_current_call)]
