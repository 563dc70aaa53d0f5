"""What one API process keeps between requests."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from buycast.database.engine import Database
from buycast.database.revision import TRUST_SECONDS, current_revision
from buycast.datasets.event_writes import Arrival, Written, append_events
from buycast.keys.service import scopes_by_digest
from buycast.scoring.schemas import Row
from buycast.scoring.service import Reply, may_wait, score_together
from buycast.scoring.versions import Listing, LoadedVersion, VersionCache, list_versions
from buycast.settings import Settings
from buycast.turns import SharedTurns

T = TypeVar("T")
_Catalog = tuple[int, dict[str, frozenset[str]], list[Listing]]
# How long requests wait for a database that does not answer, before they go on with what is in memory.
_PATIENCE_SECONDS = 1.0


class Service:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings, self.database = settings, database
        self.scopes: dict[str, frozenset[str]] = {}
        self.versions = VersionCache(database)
        self.intake = SharedTurns(self._append)
        self.small_scores = SharedTurns(self._score)
        # Reading a whole dataset takes much memory, so such requests take turns.
        self.bulk = asyncio.Semaphore(2)
        self._revision = -1
        self._trusted_until = 0.0
        self._check: asyncio.Task[None] | None = None
        self._check_began = 0.0
        # Writes may wait for a lock, and must not use up the threads that score.
        self._writers = ThreadPoolExecutor(1 if database.is_sqlite else 8, "write")
        self._scorers = ThreadPoolExecutor(4, "score")
        self._checker = ThreadPoolExecutor(1, "check")

    def write(self, work: Callable[[], T]) -> Awaitable[T]:
        return asyncio.get_running_loop().run_in_executor(self._writers, work)

    def compute(self, work: Callable[[], T]) -> Awaitable[T]:
        return asyncio.get_running_loop().run_in_executor(self._scorers, work)

    async def compute_if(self, slow: bool, work: Callable[[], T]) -> T:
        """Quick work costs less on the event loop than handing it to a thread does."""
        return await self.compute(work) if slow else work()

    async def version(self, name: str, number: int | None) -> LoadedVersion:
        if not self.versions.lists(name, number):
            await self.refresh()
        return await self.versions.get(name, number)

    @property
    def stale(self) -> bool:
        return time.monotonic() >= self._trusted_until

    async def refresh(self) -> None:
        """Catch up with keys and versions. While the database is away, what is in memory stays in use."""
        began = time.monotonic()
        if self.database.is_sqlite and current_revision(self.database) == self._revision:
            self._trusted_until = began + TRUST_SECONDS
            return
        # A check that is already under way may have read the database before a change that must count now.
        if await self._checked() + TRUST_SECONDS <= began:
            await self._checked()

    def start(self) -> None:
        self._adopt(self._read_catalog())

    def close(self) -> None:
        for pool in (self._writers, self._scorers, self._checker):
            pool.shutdown()
        self.versions.close()
        self.database.close()

    def _append(self, dataset: str, arrivals: list[Arrival]) -> Awaitable[list[Written]]:
        return self.write(partial(append_events, self.database, dataset, arrivals))

    def _score(self, version: LoadedVersion, asked: list[list[Row]]) -> Awaitable[list[Reply | Exception]]:
        work = partial(score_together, self.database, version, asked)
        return self.compute_if(may_wait(self.database, version), work)

    async def _checked(self) -> float:
        """Join the check under way, or start one. Say when it began."""
        now = time.monotonic()
        if self._check is None or self._check.done():
            self._check, self._check_began = asyncio.create_task(self._catch_up(now)), now
        began = self._check_began
        await asyncio.wait([self._check], timeout=max(0.0, began + _PATIENCE_SECONDS - now))
        return began

    async def _catch_up(self, began: float) -> None:
        try:
            self._adopt(await asyncio.get_running_loop().run_in_executor(self._checker, self._read_catalog))
            self._trusted_until = began + TRUST_SECONDS
        except self.database.outages:
            self._trusted_until = time.monotonic() + _PATIENCE_SECONDS / 4

    def _read_catalog(self) -> _Catalog | None:
        if (revision := current_revision(self.database)) == self._revision:
            return None
        return revision, scopes_by_digest(self.database, self.settings), list_versions(self.database)

    def _adopt(self, catalog: _Catalog | None) -> None:
        if catalog:
            self._revision, self.scopes, listings = catalog
            self.versions.update(listings)
