"""Requests that arrive while a commit is under way share the next one, since a commit waits for the disk."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from buycast.database.engine import Database
from buycast.datasets.event_writes import Arrival, Written, append_events

_Waiting = list[tuple[Arrival, asyncio.Future[Written]]]
_MOST_TOGETHER = 64


class Intake:
    def __init__(
        self, database: Database, write: Callable[[Callable[[], list[Written]]], Awaitable[list[Written]]]
    ) -> None:
        self._database, self._write = database, write
        self._waiting: dict[str, _Waiting] = {}
        self._drains: dict[str, asyncio.Task[None]] = {}

    def store(self, dataset: str, arrival: Arrival) -> Awaitable[Written]:
        """How many of the events were new and how many rows went, once that is durable."""
        stored: asyncio.Future[Written] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(dataset, []).append((arrival, stored))
        if dataset not in self._drains:
            self._drains[dataset] = asyncio.create_task(self._drain(dataset))
        return asyncio.shield(stored)

    async def _drain(self, dataset: str) -> None:
        waiting = self._waiting[dataset]
        while group := waiting[:_MOST_TOGETHER]:
            del waiting[: len(group)]
            try:
                counts = await self._write(
                    partial(append_events, self._database, dataset, [a for a, _ in group])
                )
            except Exception as error:
                for _, stored in group:
                    stored.set_exception(error)
            else:
                for (_, stored), count in zip(group, counts, strict=True):
                    stored.set_result(count)
        del self._waiting[dataset], self._drains[dataset]
