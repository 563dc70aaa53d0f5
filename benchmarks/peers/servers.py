"""The model servers that buycast is measured beside, each at its fastest settings, on loopback."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.harness import ONE_CORE
from tests.servers import eventually, free_port

Matrix = list[list[float]]
_QUIET = dict.fromkeys(("DO_NOT_TRACK", "BENTOML_DO_NOT_TRACK", "MLFLOW_DISABLE_TELEMETRY"), "true")
_UVICORN = ["-m", "uvicorn", "--host", "127.0.0.1", "--no-access-log", "--port"]


@dataclass
class Peer:
    path: str
    body: Callable[[Matrix], Any]
    # Given the environment's `bin`, a folder that holds model.bst, and a port.
    command: Callable[[Path, Path, int], list[Any]]


def tensor(rows: Matrix) -> dict[str, Any]:
    flat = [value for row in rows for value in row]
    return {"inputs": [{"name": "x", "datatype": "FP64", "shape": [len(rows), len(rows[0])], "data": flat}]}


def _mlserver(programs: Path, folder: Path, port: int) -> list[Any]:
    settings = {"host": "127.0.0.1", "http_port": port, "grpc_port": free_port(), "parallel_workers": 0}
    settings |= {"debug": False, "metrics_endpoint": None, "gzip_enabled": False}
    model = {
        "name": "m",
        "implementation": "mlserver_lightgbm.LightGBMModel",
        "parameters": {"uri": "model.bst"},
    }
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "model-settings.json").write_text(json.dumps(model))
    return [programs / "mlserver", "start", "."]


def _mlflow(programs: Path, folder: Path, port: int) -> list[Any]:
    save = "import lightgbm, mlflow.lightgbm; booster = lightgbm.Booster(model_file='model.bst');"
    save += "mlflow.lightgbm.save_model(booster, 'mlflow', pip_requirements=[])"
    subprocess.run([programs / "python", "-c", save], cwd=folder, env=os.environ | _QUIET, check=True)
    # What `mlflow models serve` starts, less its access log.
    where = f"__pyfunc_model_path__={folder / 'mlflow'}"
    return ["env", where, programs / "python", *_UVICORN, port, "mlflow.pyfunc.scoring_server.app:app"]


def _bentoml(programs: Path, folder: Path, port: int) -> list[Any]:
    shutil.copy(Path(__file__).with_name("bentoml_service.py"), folder)
    serve = [programs / "bentoml", "serve", "bentoml_service:Model", "--host", "127.0.0.1", "--port", port]
    return ["env", f"BENTOML_HOME={folder / 'bentoml'}", *serve]


def _fastapi(programs: Path, folder: Path, port: int) -> list[Any]:
    return [sys.executable, *_UVICORN, port, "--app-dir", Path(__file__).parent, "plain_fastapi:app"]


PEERS = {
    "mlserver": Peer("/v2/models/m/infer", tensor, _mlserver),
    "mlflow": Peer("/invocations", lambda rows: {"inputs": rows}, _mlflow),
    "bentoml": Peer("/predict", lambda rows: {"rows": rows}, _bentoml),
    "fastapi": Peer("/predict", lambda rows: {"rows": rows}, _fastapi),
}


@contextmanager
def running(name: str, environments: Path, folder: Path, sample: Matrix) -> Iterator[str]:
    """The URL at which the peer scores, on one core."""
    peer, port = PEERS[name], free_port()
    url = f"http://127.0.0.1:{port}{peer.path}"
    command = [*ONE_CORE, *map(str, peer.command(environments / name / "bin", folder, port))]
    log = folder / f"{name}.log"
    with log.open("w") as output:
        env = os.environ | _QUIET | {"OMP_NUM_THREADS": "1"}
        process = subprocess.Popen(
            command, cwd=folder, env=env, stdout=output, stderr=output, start_new_session=True
        )

    def answers() -> bool:
        if process.poll() is not None:
            raise RuntimeError(log.read_text())
        with suppress(httpx.TransportError):
            return httpx.post(url, json=peer.body(sample), trust_env=False).is_success
        return False

    try:
        eventually(answers, 180)
        yield url
    finally:
        with suppress(psutil.NoSuchProcess):
            # BentoML's workers leave its process group.
            for started in [(root := psutil.Process(process.pid)), *root.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    started.kill()
        process.wait()
