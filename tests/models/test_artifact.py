import json

import numpy as np
import pytest
from safetensors import numpy as safetensors

from buycast_models import artifact
from buycast_models.errors import ArtifactError
from buycast_models.predictors.blend import Blend


def file_of(root, format=1, **arrays):
    tree = json.dumps({"format": format, "root": root}).encode()
    return safetensors.save({**arrays, "tree": np.frombuffer(tree, np.uint8)})


def test_values_survive_and_assets_are_kept_apart():
    matrix = np.arange(6.0).reshape(2, 3).T
    root = {"array": matrix, 7: [np.int64(3), None, "é"], "class": Blend([], [0.5]), "big": b"weights"}
    data, assets = artifact.dump(root)
    loaded = artifact.load(data, assets.get)
    assert assets == {artifact.checksum(b"weights"): b"weights"}
    assert loaded["array"].tolist() == matrix.tolist()
    assert loaded["array"].flags.writeable
    assert (loaded[7], loaded["class"].weights, loaded["big"]) == ([3, None, "é"], [0.5], b"weights")


def test_a_file_written_out_by_hand_loads_and_scores():
    """It stands for an older release's file, whose blend has no intercept."""
    arrays = {"weights": [[2.0]], "intercepts": [1.0], "fill": [0.0], "low": [-9.0], "high": [9.0]}
    linear = {"class": "linear", "fields": {name: {"array": name} for name in arrays}}
    root = {"class": "blend", "fields": {"parts": [linear], "weights": [0.5]}}
    blend = artifact.load(file_of(root, **{name: np.array(v) for name, v in arrays.items()}), {}.get)
    assert blend.margin(np.array([[3.0], [np.nan]])).tolist() == [3.5, 0.5]


@pytest.mark.parametrize(
    "data",
    [
        file_of(None, format=2),
        file_of({"class": "os.system", "fields": {}}),
        file_of({"class": "constant", "fields": {"value": 0.5, "added_later": 1}}),
    ],
)
def test_an_unknown_format_class_or_field_is_refused(data):
    with pytest.raises(ArtifactError, match="newer release"):
        artifact.load(data, {}.get)
