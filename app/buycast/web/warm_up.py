"""Loading, just after the server starts to answer, what the first requests would otherwise wait for."""

import gc
from importlib import import_module

from buycast.datasets.json_events import parse_events
from buycast_models.events.overlap import unseen


def warm_up() -> None:
    histories = parse_events([{"customer_id": "1", "timestamp": "2020-01-01"}]).histories
    unseen(histories, histories, [])
    for module in ("buycast.datasets.uploads", "buycast.scoring.export"):
        import_module(module)
    gc.freeze()  # a collection that walked these libraries would hold up every request for 30 ms
