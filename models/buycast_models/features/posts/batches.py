from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from buycast_models.tasks.spec import Progress


def in_batches(
    vectors: Callable[[Sequence[str]], np.ndarray], texts: Sequence[str], size: int, progress: Progress
) -> np.ndarray:
    """A pretrained network's vectors for all the texts, on this machine's cores.

    Not through `run_each`, which would send the network to a cluster with every batch.
    """
    from joblib import cpu_count

    first = vectors(texts[:size])
    if len(texts) <= size:
        return first
    out = np.empty((len(texts), first.shape[1]), np.float32)
    out[:size] = first
    starts = range(size, len(texts), size)
    with ThreadPoolExecutor(cpu_count()) as pool:
        for start, batch in zip(
            starts, pool.map(lambda at: vectors(texts[at : at + size]), starts), strict=True
        ):
            out[start : start + size] = batch
            progress(start / len(texts), "reading the posts")
    return out
