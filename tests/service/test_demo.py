"""The demo, and the examples that are written against it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from buycast.cli.demo import MODELS
from buycast_models.tasks import TASK_NAMES
from tests.servers import Server, eventually

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Blocks marked `bash` or `text` need something else than a running demo.
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("demo") / "data", arguments=("demo",)) as running:
        eventually(lambda: "is ready" in running.log or "stopped" in running.log, 600)
        yield running


def test_every_task_is_trained(demo):
    versions = {name: demo.get(f"/v1/models/{name}/versions/1") for name in MODELS}
    assert {version["task"] for version in versions.values()} == set(TASK_NAMES)
    assert len(versions["power"]["inputs"]) == 24
    for name, version in versions.items():
        assert "label" in demo.score(name, [version["example"]], reasons=2)[0]


def test_the_examples_of_the_manual_run(demo, shop, tmp_path):
    shop.filter(event="purchase").write_csv(tmp_path / "orders.csv")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = demo.environment | {"BUYCAST_URL": demo.url, "PATH": path, "no_proxy": "127.0.0.1"}
    examples = [
        found for page in PAGES for found in re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.S)
    ]
    assert len(examples) > 20
    for language, code in examples:
        done = subprocess.run(
            [*RUNNERS[language], code], env=env, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_the_manual_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_every_example_of_the_api_docs_runs(demo):
    """Call each route as "Try it out" would, with deletions last."""
    document, ids = demo.get("/openapi.json"), {}
    routes = [
        (path, *operation) for path, methods in document["paths"].items() for operation in methods.items()
    ]
    routes.sort(key=lambda route: -len(route[0]) if route[1] == "delete" else -1000)  # parts before wholes
    for path, method, operation in routes:
        given = {
            p["name"]: p["schema"]["examples"][0] for p in operation.get("parameters", []) if p["required"]
        }
        if "id" in given:  # no example can know an id
            given["id"] = ids[path.split("/")[2]]
        content, body = operation.get("requestBody", {}).get("content", {}), {}
        if "application/json" in content:
            schema = content["application/json"]["schema"]["$ref"].rpartition("/")[2]
            body = {"json": document["components"]["schemas"][schema]["examples"][0]}
        elif content:
            body = {"files": {"file": "customer_id,timestamp\n1,2025-01-01\n"}}
        reply = demo.http.request(method, path.format(**given), **body)
        is_absent = method == "delete" and path.startswith("/v1/models") and reply.status_code == 404
        assert reply.is_success or is_absent, (method, path, reply.text)
        if reply.status_code in (201, 202):
            ids["keys" if path == "/v1/keys" else "jobs"] = reply.json()["id"]
    assert len(routes) > 30
