"""What `buycast demo` loads and trains."""

from typing import Any

import httpx

from buycast.cli.reports import follow, headline
from buycast.client import BuycastError, Client
from buycast_models import simulation

_DATASETS = {
    "shop": lambda: simulation.shop_events(1000),
    "audiences": lambda: simulation.audience_tgi(400),
    "posts": lambda: simulation.social_posts(800),
}
MODELS: dict[str, dict[str, Any]] = {
    "repeat": {"task": "repeat_purchase", "dataset": "shop"},
    "intent": {"task": "purchase_intent", "dataset": "shop"},
    "power": {
        "task": "purchasing_power",
        "dataset": "audiences",
        "target": "purchasing_power",
        "algorithm": "cs_svm",
    },
    "social": {"task": "social_behavior", "dataset": "posts", "target": "behavior", "text_column": "text"},
    "next": {"task": "next_action", "dataset": "shop"},
}


def load_demo(url: str, key: str) -> None:
    """Add what is missing, so that a second run is instant and nothing that exists is touched."""
    try:
        with Client(url, key) as client:
            held = {dataset["name"] for dataset in client.call("GET", "/v1/datasets")["datasets"]}
            for name, simulate in _DATASETS.items():
                if name not in held:
                    client.upload(name, simulate().write_csv().encode())
            jobs = client.call("GET", "/v1/jobs")["jobs"]
            left = {job["model"]: job for job in jobs if not job["finished_at"]}  # by a run that was stopped
            trained = {model["name"] for model in client.call("GET", "/v1/models")["models"]}
            missing = [name for name in MODELS if name not in trained]
            for job in [left.get(name) or client.submit(name, **MODELS[name]) for name in missing]:
                print(f"{job['model']}: {headline(follow(client, job))}", flush=True)
        print(f"The simulated shop is ready at {url}", flush=True)
    except (BuycastError, httpx.TransportError) as error:
        print(f"The demo stopped loading: {error}", flush=True)
