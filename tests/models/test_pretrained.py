import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from buycast_models.pretrained import Pretrained, UnavailableError

FETCH = "from buycast_models.pretrained import Pretrained; print(Pretrained().file('shop/encoder', 'a.txt'))"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", "1" * 40)
        self.send_header("ETag", hashlib.sha256(b"hello").hexdigest())
        self.send_header("Content-Length", "5")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"hello")


def fetch(port, folder, **settings):
    """In a new process, because the hub's client reads its address on import."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("HF_", "BUYCAST_"))
    }
    env = inherited | {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HOME": str(folder), **settings}
    return subprocess.run([sys.executable, "-c", FETCH], cwd=folder, env=env, capture_output=True, text=True)


def test_downloads_go_to_the_data_folder_and_then_need_no_network(tmp_path):
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever).start()
        first = fetch(hub.server_port, tmp_path).stdout.strip()
        placed = fetch(hub.server_port, tmp_path, HF_HOME=str(tmp_path / "hub")).stdout
        hub.shutdown()
    path = tmp_path / first

    assert path.is_relative_to(tmp_path / "buycast-data" / "pretrained")
    assert path.read_text() == "hello"
    assert placed.startswith(str(tmp_path / "hub"))
    assert path.samefile(tmp_path / fetch(hub.server_port, tmp_path).stdout.strip())

    offline = fetch(hub.server_port, tmp_path, BUYCAST_DATA_DIR="empty").stderr
    assert "UnavailableError: shop/encoder is no folder, and its a.txt could not be downloaded" in offline
    assert "Retrying" not in offline


def test_a_folder_must_hold_the_file(tmp_path):
    with pytest.raises(UnavailableError, match=r"has no tokenizer\.json"):
        Pretrained().file(str(tmp_path), "tokenizer.json")


def test_backbones_are_listed_with_commas(monkeypatch):
    monkeypatch.setenv("BUYCAST_CNN_BACKBONES", "timm/one, weights/two")
    assert Pretrained().cnn_backbones == ["timm/one", "weights/two"]
