"""The static files, under a folder named after their content.

A browser may therefore keep them for good, and still never mixes the files of two releases.
"""

from functools import cache
from pathlib import Path

import xxhash

from buycast.errors import NotFound

_STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def home_page() -> str:
    return (_STATIC / "index.html").read_text("utf-8").replace("RELEASE", _release())


def asset(path: str) -> tuple[bytes, str]:
    """The content and its media type."""
    release, _, name = path.partition("/")
    if release != _release() or name not in _files():
        raise NotFound("this release of the dashboard has no such file; reload the page")
    return _files()[name], _MEDIA_TYPES[Path(name).suffix]


@cache
def _files() -> dict[str, bytes]:
    paths = sorted(path for path in _STATIC.rglob("*") if path.suffix in _MEDIA_TYPES)
    return {path.relative_to(_STATIC).as_posix(): path.read_bytes() for path in paths}


@cache
def _release() -> str:
    return xxhash.xxh64_hexdigest(repr(_files()).encode())
