"""The versions that this process holds in memory."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa

from buycast.database.engine import Database
from buycast.errors import Conflict
from buycast.logs import log
from buycast.registry.artifacts import load_model
from buycast.registry.service import missing_model, missing_version
from buycast.registry.tables import models, versions
from buycast.scoring.trial import try_model
from buycast_models.scorers.base import Model

_SPARE_VERSIONS = 4
# After a promotion, requests wait this long for the new version before the old one answers them.
_LOAD_WAIT_SECONDS = 2


class Listing(NamedTuple):
    model: str
    number: int
    checksum: str
    dataset: str
    live: bool


@dataclass(frozen=True)
class LoadedVersion:
    name: str
    number: int
    dataset: str
    model: Model
    seconds_a_row: float


def list_versions(database: Database) -> list[Listing]:
    dataset, live = versions.c.request["dataset"].as_string(), versions.c.number == models.c.live_version
    query = sa.select(versions.c.model, versions.c.number, versions.c.checksum, dataset, live.is_(True)).join(
        models
    )
    return [Listing(*row) for row in database.all(query)]


class VersionCache:
    """Every live version, and the few others that were loaded last. Use it from the event loop only."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._listed: dict[tuple[str, int | None], Listing] = {}
        self._loads: dict[Listing, Future[LoadedVersion]] = {}
        self._serving: dict[str, tuple[Listing, LoadedVersion]] = {}
        self._loader = ThreadPoolExecutor(2, "load")

    def update(self, listings: list[Listing]) -> None:
        """Start loading what went live, and drop what was deleted."""
        versions_now = [listing._replace(live=False) for listing in listings]
        live = [version for version, listing in zip(versions_now, listings, strict=True) if listing.live]
        self._listed = {(v.model, v.number): v for v in versions_now} | {(v.model, None): v for v in live}
        listed = set(versions_now)
        for gone in self._loads.keys() - listed:
            del self._loads[gone]
        self._serving = {name: held for name, held in self._serving.items() if held[0] in listed}
        for version in live:
            self._load(version)

    def lists(self, name: str, number: int | None) -> bool:
        return (name, number) in self._listed

    async def get(self, name: str, number: int | None) -> LoadedVersion:
        listing = self._listed.get((name, number))
        if listing is None:
            raise self._not_listed(name, number)
        served, previous = self._serving.get(name, (None, None)) if number is None else (None, None)
        if previous and served == listing:
            return previous
        load = self._load(listing)
        if load.done() and isinstance(load.exception(), self._database.outages):  # it may be back by now
            del self._loads[listing]
            load = self._load(listing)
        if not load.done():
            waiting = asyncio.wrap_future(load)
            with suppress(Exception):
                await asyncio.wait_for(asyncio.shield(waiting), _LOAD_WAIT_SECONDS if previous else None)
        if previous and (not load.done() or load.exception()):
            return previous
        if error := load.exception():
            raise error.with_traceback(None)
        if number is None:
            self._serving[name] = listing, load.result()
        return load.result()

    def close(self) -> None:
        self._loader.shutdown(cancel_futures=True)

    def _load(self, listing: Listing) -> Future[LoadedVersion]:
        if listing not in self._loads:
            spare = [held for held in self._loads if self._listed.get((held.model, None)) != held]
            for oldest in spare[:-_SPARE_VERSIONS]:
                del self._loads[oldest]
            self._loads[listing] = self._loader.submit(self._read, listing)
        return self._loads[listing]

    def _read(self, listing: Listing) -> LoadedVersion:
        try:
            model = load_model(self._database, listing.checksum)
            return LoadedVersion(listing.model, listing.number, listing.dataset, model, try_model(model))
        except Exception:
            log.exception(
                "a version did not load",
                extra={"fields": {"model": listing.model, "version": listing.number}},
            )
            raise

    def _not_listed(self, name: str, number: int | None) -> Exception:
        if not any(model == name for model, _ in self._listed):
            return missing_model(name)
        if number is None:
            return Conflict(
                f"model {name!r} has no live version; promote one, or name a version in the request"
            )
        return missing_version(name, number)
