import json
import subprocess
from pathlib import Path

import polars as pl

from buycast.cli.reports import print_next_steps
from buycast.cli.training import _name_of
from tests.servers import BUYCAST, environment, free_port


def buycast(folder, *arguments, status=0, **settings):
    env = environment(folder / "data", **settings)
    done = subprocess.run(
        [BUYCAST, *map(str, arguments)], env=env, cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    assert not done.stderr.isspace(), "a progress bar left an empty line in a log"
    return done.stderr if status else done.stdout


def test_one_command_takes_a_file_to_a_live_model_without_a_server(tmp_path, shop):
    shop.write_csv(tmp_path / "My orders.csv")
    printed = buycast(
        tmp_path, "train", "My orders.csv", "--task", "repeat_purchase", "--horizon-days", 30, api_key=None
    )
    assert "Version 1 of repeat_purchase is live: roc_auc 0." in printed
    (suggested,) = (line.split()[1:] for line in printed.splitlines() if line.startswith("  buycast "))
    buycast(tmp_path, *suggested)
    best = pl.read_csv(tmp_path / "top.csv").row(0, named=True)
    score = json.loads(buycast(tmp_path, "score", "repeat_purchase", best["customer_id"], "--reasons", 1))
    assert best["reason_1"].startswith(score["reasons"][0]["text"])


def test_commands_reach_a_running_server(server, repeat, tmp_path):
    url = ("--url", server.url)
    key = buycast(tmp_path, "keys", "create", "till", "--scope", "score", *url).strip()
    assert buycast(tmp_path, "export", "repeat", "--top", 2, *url, api_key=key).count("\n") == 3
    assert "admin scope" in buycast(tmp_path, "promote", "repeat", 1, *url, api_key=key, status=1)
    assert "is live" in buycast(tmp_path, "promote", "repeat", 1, *url)
    buycast(
        tmp_path, "keys", "revoke", buycast(tmp_path, "keys", "list", *url).splitlines()[-1].split()[0], *url
    )
    assert "revoked" in buycast(tmp_path, "score", "repeat", "1", *url, api_key=key, status=1)
    assert "--port" in buycast(tmp_path, "serve", "--port", server.url.rpartition(":")[2], status=1)


def test_training_sends_the_costs(server, repeat, tmp_path):
    request = ("--dataset", "shop", "--task", "repeat_purchase", "--costs", '{"false_positive": 1}')
    assert "costs.false_negative" in buycast(tmp_path, "train", *request, "--url", server.url, status=1)


def test_the_next_steps_name_a_version_that_is_not_live(capsys):
    print_next_steps({"model": "m", "version": 2, "live": False}, {"customer_id": "1"}, None)
    printed = capsys.readouterr().out
    assert "top.csv --version 2" in printed
    assert '"version": 2' in printed


def test_files_whose_names_a_dataset_cannot_spell_stay_apart():
    stems = ["订单", "客户", "заказы", "订单2024", "客户2024", "€", "$"]
    assert len({_name_of(Path(f"{stem}.csv")) for stem in stems}) == len(stems)
    assert _name_of(Path("订单.csv")) == _name_of(Path("订单.csv.gz")) == "data-a2ea18fb"
    assert _name_of(Path("Käufe 2024.csv")) == "K-ufe-2024"


def test_mistakes_get_one_line(tmp_path):
    assert "no data folder" in buycast(tmp_path, "score", "repeat", "1", status=1)
    assert "no answer" in buycast(
        tmp_path, "keys", "list", "--url", f"http://127.0.0.1:{free_port()}", status=1
    )
    assert "unusable" in buycast(tmp_path, "keys", "list", "--url", "http://127.0.0.1:port", status=1)
    assert "BUYCAST_API_PROCESSES" in buycast(tmp_path, "serve", api_processes="many", status=1)
