"""A client for the HTTP API that takes and returns pandas DataFrames."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, Self, TypeAlias, TypedDict
from urllib.parse import quote

import httpx
import orjson

if TYPE_CHECKING:
    import pandas as pd

Json = dict[str, Any]
Records: TypeAlias = "pd.DataFrame | Sequence[Mapping[str, Any]]"
# Well inside the API's limits on a request.
_ROWS_A_REQUEST, _BYTES_A_REQUEST = 2000, 4 * 2**20


class Receipt(TypedDict):
    kind: Literal["events", "table"]
    rows_read: int
    rows_stored: int
    rows_duplicate: int
    rows_rejected: int
    rows_withdrawn: int
    rejected: list[Json]
    rejected_causes: dict[str, int]


class Job(TypedDict):
    id: str
    model: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    stage: str
    progress: float
    version: int | None
    error: str | None


class BuycastError(Exception):
    """The service refused a request, or a job did not succeed (`status` is then None)."""

    def __init__(self, detail: str, status: int | None = None) -> None:
        super().__init__(detail)
        self.status = status


class Client:
    """`url` and `key` default to BUYCAST_URL and BUYCAST_API_KEY. Keywords are the API's own fields."""

    def __init__(self, url: str | None = None, key: str | None = None, timeout: float = 3600) -> None:
        key = (key or os.environ.get("BUYCAST_API_KEY", "")).strip()
        base = httpx.URL(url or os.environ.get("BUYCAST_URL") or "http://127.0.0.1:8000")
        self._http = httpx.Client(
            base_url=base,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout, connect=10),
            trust_env=base.host not in ("127.0.0.1", "localhost", "::1"),  # a proxy cannot reach loopback
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """Any route, as JSON."""
        url = httpx.URL(path).copy_merge_params(_given(query))  # `params` would replace the path's own
        content, headers = None if body is None else _encoded(body), {"Content-Type": "application/json"}
        reply = _checked(self._http.request(method, url, content=content, headers=headers))
        return orjson.loads(reply.content) if reply.content else None

    def upload(self, dataset: str, data: pd.DataFrame | str | Path | bytes, **options: Any) -> Receipt:
        with _opened(data) as file:
            form = {"options": orjson.dumps(_given(options)).decode()}
            return _checked(
                self._http.post(f"{_path('datasets', dataset)}/files", files={"file": file}, data=form)
            ).json()

    def send_events(self, dataset: str, events: Records) -> Receipt:
        """Many events go in one request. Use `upload` for more than 10,000."""
        return self.call("POST", f"{_path('datasets', dataset)}/events", {"events": _records(events)})

    def submit(self, model: str, task: str, dataset: str, **request: Any) -> Job:
        return self.call(
            "POST", f"{_path('models', model)}/train", {"task": task, "dataset": dataset} | _given(request)
        )

    def wait(self, job: Job, on_progress: Callable[[Job], None] | None = None) -> Json:
        """The version that the job made."""
        while job["status"] in ("queued", "running"):
            time.sleep(0.2)
            job = self.call("GET", _path("jobs", job["id"]))
            if on_progress:
                on_progress(job)
        if job["status"] != "succeeded":
            raise BuycastError(job["error"] or f"the job was {job['status']}")
        return self.call("GET", f"{_path('models', job['model'])}/versions/{job['version']}")

    def train(self, model: str, task: str, dataset: str, **request: Any) -> Json:
        return self.wait(self.submit(model, task, dataset, **request))

    def promote(self, model: str, version: int) -> Json:
        return self.call("PUT", f"{_path('models', model)}/live", {"version": version})

    def score_records(
        self, model: str, rows: Records | None = None, events: Records | None = None, **request: Any
    ) -> list[Json]:
        """Any number of rows, all scored by one version."""
        request = _given(request) | ({} if events is None else {"events": _records(events)})
        path = f"{_path('models', model)}/score"
        if rows is None:
            return self.call("POST", path, request)["scores"]
        scores = []
        for batch in _batches(_records(rows)):
            reply = self.call("POST", path, request | {"rows": batch})
            request["version"] = reply["version"]
            scores += reply["scores"]
        return scores

    def score(
        self, model: str, rows: Records | None = None, events: Records | None = None, **request: Any
    ) -> pd.DataFrame:
        """A row for each of `rows`, under the same index."""
        import pandas as pd

        index = rows.index if isinstance(rows, pd.DataFrame) else None
        return pd.DataFrame(self.score_records(model, rows, events, **request), index=index)

    def export(self, model: str, **query: Any) -> pd.DataFrame:
        """Everyone's scores, highest first."""
        import pandas as pd

        return pd.DataFrame(self.call("GET", f"{_path('models', model)}/scores", format="json", **query))

    def download(self, model: str, **query: Any) -> Iterator[bytes]:
        """Everyone's scores as the bytes of a file."""
        with self._http.stream("GET", f"{_path('models', model)}/scores", params=_given(query)) as reply:
            yield from _checked(reply).iter_bytes()


def _checked(reply: httpx.Response) -> httpx.Response:
    if reply.is_success:
        return reply
    reply.read()
    is_problem = reply.headers.get("content-type") == "application/problem+json"
    raise BuycastError(
        reply.json()["detail"] if is_problem else f"{reply.url} answered {reply.status_code}",
        reply.status_code,
    )


def _path(kind: str, name: str) -> str:
    return f"/v1/{kind}/{quote(name, safe='')}"


def _given(values: Mapping[str, Any]) -> Json:
    return {name: _plain(v) if hasattr(v, "isoformat") else v for name, v in values.items() if v is not None}


def _records(rows: Records) -> Sequence[Mapping[str, Any]]:
    if isinstance(rows, Sequence):
        return rows
    names = [str(name) for name in rows.columns]
    return [dict(zip(names, row, strict=True)) for row in rows.to_numpy(object, na_value=None).tolist()]


def _batches(records: Sequence[Mapping[str, Any]]) -> Iterator[list[orjson.Fragment]]:
    """At least one, because a request without rows may still have events to store."""
    batch: list[orjson.Fragment] = []
    size = 0
    for row in map(_encoded, records):
        if len(batch) == _ROWS_A_REQUEST or size > _BYTES_A_REQUEST:
            yield batch
            batch, size = [], 0
        batch.append(orjson.Fragment(row))
        size += len(row)
    yield batch


def _encoded(value: Any) -> bytes:
    return orjson.dumps(value, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)


def _plain(value: Any) -> str | None:
    """For values that JSON lacks, such as decimals, and pandas' timestamps and gaps."""
    text = value.isoformat() if hasattr(value, "isoformat") else str(value)
    return None if text in ("NaT", "<NA>") else text


@contextmanager
def _opened(data: pd.DataFrame | str | Path | bytes) -> Iterator[BinaryIO]:
    if isinstance(data, str | Path):
        with open(data, "rb") as file:
            yield file
    else:
        yield BytesIO(data if isinstance(data, bytes) else data.to_csv(index=False).encode())
