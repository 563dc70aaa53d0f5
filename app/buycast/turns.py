"""Requests that arrive together share a commit or a pass through a model, and so most of its cost."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_TOGETHER = 64


class SharedTurns(Generic[Key, Item, Result]):
    """For each key, `work` has one group of items at a time, and gives a result or an error for each.

    An item's turn begins after it is given, so it sees every write that was acknowledged by then. No turn
    waits for company. Use it from the event loop only.
    """

    def __init__(self, work: Callable[[Key, list[Item]], Awaitable[Sequence[Result | Exception]]]) -> None:
        self._work = work
        self._waiting: dict[Key, list[tuple[Item, asyncio.Future[Result]]]] = {}
        self._drains: dict[Key, asyncio.Task[None]] = {}

    def take(self, key: Key, item: Item) -> Awaitable[Result]:
        result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(key, []).append((item, result))
        if key not in self._drains:
            self._drains[key] = asyncio.create_task(self._drain(key))
        return result

    async def _drain(self, key: Key) -> None:
        waiting = self._waiting[key]
        while group := waiting[:_MOST_TOGETHER]:
            del waiting[: len(group)]
            try:
                results = await self._work(key, [item for item, _ in group])
            except Exception as error:
                results = [error] * len(group)
            for (_, future), result in zip(group, results, strict=True):
                if future.cancelled():
                    continue
                if isinstance(result, Exception):
                    future.set_exception(result)
                else:
                    future.set_result(result)
        del self._waiting[key], self._drains[key]
