import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from buycast.database.engine import Database
from buycast.scoring.service import as_rows, score_together
from buycast.scoring.versions import LoadedVersion
from buycast.turns import SharedTurns
from tests.every_model import datasets, trained


def test_a_late_item_waits_for_the_next_turn_and_an_error_is_its_own():
    groups = []

    async def halve(_, numbers):
        groups.append(numbers)
        await asyncio.sleep(0.01)
        return [ValueError(number) if number % 2 else number // 2 for number in numbers]

    async def ask():
        turns = SharedTurns(halve)
        first = [turns.take("key", number) for number in (2, 3, 4)]
        await asyncio.sleep(0)
        first.pop().cancel()
        return await asyncio.gather(*first, turns.take("key", 6), return_exceptions=True)

    one, error, three = asyncio.run(ask())
    assert (one, error.args, three) == (1, (3,), 3)
    assert groups == [[2, 3, 4], [6]]


@pytest.mark.parametrize("faulty", [[], [[{"nothing": 1}]]])
@pytest.mark.parametrize(("name", "dataset"), [("power", "audiences"), ("social", "posts")])
def test_rows_get_together_what_they_get_alone(tmp_path, name, dataset, faulty):
    version = LoadedVersion(name, 1, dataset, trained(name).model, 0)
    named = datasets()[dataset].head(4).to_dicts()
    unnamed = [{field: row[field] for field in version.model.inputs} for row in named]
    asked = [named[:1], unnamed[1:2], *faulty, [named[2], unnamed[3]]]

    def answers(replies):
        return [str(reply) if isinstance(reply, Exception) else as_rows(reply["scores"]) for reply in replies]

    with closing(Database(f"sqlite:///{tmp_path}/unused")) as database:
        together = answers(score_together(database, version, asked))
        assert together == answers(score_together(database, version, [rows])[0] for rows in asked)
    assert ["customer_id" in scores[0] for scores in together[:2]] == [True, False]


def test_concurrent_customers_each_get_their_own_answer(server, repeat, shop):
    asked = [[{"customer_id": name}] for name in shop["customer_id"].unique().sort().head(40)]
    asked[5::10] = [
        [{"customer_id": "new"}],
        [{}],
        asked[0] + asked[1],
        [{**asked[2][0], "as_of": "2025-03-01"}],
    ]

    def ask(rows):
        return server.http.post("/v1/models/repeat/score", json={"rows": rows}).json()

    with ThreadPoolExecutor(16) as threads:
        together = list(threads.map(ask, asked * 3))
    assert together == [ask(rows) for rows in asked] * 3
    assert "rows[0]: customer_id is missing" in together[15]["detail"]
