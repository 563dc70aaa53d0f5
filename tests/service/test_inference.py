import numpy as np
import pytest
from tritonclient.http import InferenceServerClient, InferInput, InferRequestedOutput
from tritonclient.utils import InferenceServerException

from tests.servers import KEY, problem, unique

# tritonclient adds to the dict that it is given, so each call gets a copy.
HEADERS = {"Authorization": f"Bearer {KEY}"}


@pytest.fixture
def triton(server):
    with InferenceServerClient(server.url.removeprefix("http://"), network_timeout=120) as client:
        yield client


@pytest.mark.parametrize("binary", [False, True])
def test_tritonclient_gets_the_same_scores(server, repeat, triton, shop, binary):
    assert triton.is_server_live(HEADERS)
    assert triton.is_server_ready(HEADERS)
    assert triton.is_model_ready("repeat", "1", HEADERS)
    assert not triton.is_model_ready("absent", headers=dict(HEADERS))
    assert triton.get_server_metadata(HEADERS)["name"] == "buycast"
    metadata = triton.get_model_metadata("repeat", headers=dict(HEADERS))
    assert metadata["inputs"] == [{"name": "customer_id", "datatype": "BYTES", "shape": [-1]}]
    ids = [str(shop["customer_id"][0]), "nobody"]
    tensor = InferInput("customer_id", [2], "BYTES").set_data_from_numpy(np.array(ids, object), binary)
    result = triton.infer("repeat", [tensor], headers=dict(HEADERS), request_id="abc")
    expected = server.score("repeat", [{"customer_id": name} for name in ids])
    assert result.get_response()["id"] == "abc"
    for output in metadata["outputs"]:
        assert result.as_numpy(output["name"]).tolist() == [score[output["name"]] for score in expected]
    with pytest.raises(InferenceServerException, match="no output 'odds'"):
        triton.infer("repeat", [tensor], outputs=[InferRequestedOutput("odds")], headers=dict(HEADERS))


def test_a_matrix_stands_for_the_inputs_in_order(server, triton):
    name, rng = unique("matrix"), np.random.default_rng(0)
    x = rng.normal(size=(200, 2))
    server.upload(name, "a,b,label\n" + "".join(f"{a},{b},{int(a - b + rng.normal() > 1)}\n" for a, b in x))
    server.train(name, task="purchase_intent", dataset=name, target="label")
    tensor = InferInput("input-0", [2, 2], "FP64").set_data_from_numpy(np.array([[1, np.nan], [0, 2.0]]))
    expected = server.score(name, [{"a": 1, "b": None}, {"a": 0, "b": 2}])
    answered = triton.infer(name, [tensor], headers=dict(HEADERS)).as_numpy("probability")
    assert answered.tolist() == [score["probability"] for score in expected]
    ragged = {"inputs": [{"name": "a", "datatype": "FP64", "shape": [2], "data": [1]}]}
    assert "shape" in problem(server.http.post(f"/v2/models/{name}/infer", json=ragged), 422)


@pytest.mark.parametrize(
    ("shapes", "named"),
    [
        ([("customer_id", [1, 2]), ("as_of", [1, 2])], "is a matrix"),
        ([("customer_id", [2]), ("customer_id", [2])], "one name"),
        ([("customer_id", [-1, -2])], "shape[0]"),
    ],
)
def test_tensors_that_could_be_misread_are_refused(server, repeat, shapes, named):
    inputs = [
        {"name": name, "datatype": "BYTES", "shape": shape, "data": ["1", "2"]} for name, shape in shapes
    ]
    reply = server.http.post("/v2/models/repeat/infer", json={"inputs": inputs})
    assert named in problem(reply, 422) == reply.json()["error"]
