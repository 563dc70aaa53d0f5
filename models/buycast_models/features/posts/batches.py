from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from buycast_models.tasks.spec import Progress

T = TypeVar("T")


def in_batches(
    read: Callable[[Sequence[str]], T], texts: Sequence[str], size: int, progress: Progress
) -> list[T]:
    """What a pretrained network makes of each batch of texts, on this machine's cores.

    Not through `run_each`, which would send the network to a cluster with every batch.
    """
    from joblib import cpu_count

    batches = [read(texts[:size])]  # alone, so that the network loads once
    if starts := range(size, len(texts), size):
        with ThreadPoolExecutor(cpu_count()) as pool:
            for batch in pool.map(lambda at: read(texts[at : at + size]), starts):
                progress(len(batches) * size / len(texts), "reading the posts")
                batches.append(batch)
    return batches
