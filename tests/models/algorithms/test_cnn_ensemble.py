import json
from importlib.util import find_spec

import numpy as np
import pytest
from safetensors.numpy import load, save_file

from buycast_models import artifact
from buycast_models.algorithms.cnn_ensemble import CnnEnsemble
from buycast_models.errors import DataError
from buycast_models.features.posts.byte_maps import byte_map
from buycast_models.pretrained import Pretrained
from buycast_models.simulation import social_posts
from buycast_models.training.posts.candidates import load_backbone
from tests.posts import backbone_folder, reloaded, table_of, trained_on
from tests.real_data import require

MAPS = np.array([byte_map(text, 64) for text in ("hello there my order is late", "很好吃")])
VGG19 = [64, 64, "pool", 128, 128, "pool", *[256] * 4, "pool", *[512] * 4, "pool", *[512] * 4, "pool"]


@pytest.fixture(autouse=True)
def torch():
    require(find_spec("torch"), 'PyTorch: pip install ".[cnn]"')
    import torch

    return torch


def write_config(folder, architecture):
    config = {"architecture": architecture, "pretrained_cfg": {"mean": [0] * 3, "std": [1] * 3}}
    (folder / "config.json").write_text(json.dumps(config))


# The channels, mean, deviation and strongest channel that timm's `forward_features` gives for the first map.
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("resnet18.a1_in1k", (512, 0.040808, 0.445991, 292)),
        ("densenet201.tv_in1k", (1920, 0.16603, 0.590087, 1528)),
    ],
)
def test_pretrained_backbones_give_timms_features(name, expected):
    features = load_backbone(Pretrained(), str(backbone_folder(name))).features(MAPS)[0]
    assert (len(features), features.mean(), features.std(), features.argmax()) == pytest.approx(
        expected, 1e-4
    )


def test_vgg19_gives_the_features_of_its_layers_and_drops_its_classifier(torch, tmp_path):
    torch.manual_seed(0)
    layers, channels = [], 3
    for step in VGG19:
        if step == "pool":
            layers.append(torch.nn.MaxPool2d(2))
        else:
            layers += [torch.nn.Conv2d(channels, channels := step // 8, 3, padding=1), torch.nn.ReLU()]
            torch.nn.init.kaiming_normal_(layers[-2].weight)
    network = torch.nn.Sequential(*layers).requires_grad_(False)
    weights = {f"features.{name}": tensor.numpy() for name, tensor in network.state_dict().items()}
    save_file(weights | {"pre_logits.fc1.weight": np.zeros(9)}, tmp_path / "model.safetensors")
    write_config(tmp_path, "vgg19")
    backbone = load_backbone(Pretrained(), str(tmp_path))

    expected = network(torch.from_numpy(MAPS)[:, None].expand(-1, 3, -1, -1) / 255).mean(dim=(2, 3))
    assert backbone.features(MAPS) == pytest.approx(expected.numpy(), abs=1e-4)
    assert load(backbone.weights).keys() == weights.keys()


def test_a_backbone_of_another_kind_is_refused(tmp_path):
    write_config(tmp_path, "resnet50d")
    with pytest.raises(DataError, match=r"not a plain VGG.*BUYCAST_CNN_BACKBONES"):
        trained_on(social_posts(60), backbones=str(tmp_path), algorithm="cnn_ensemble")


def test_the_layers_learn_what_no_line_can_and_follow_the_seed():
    x = np.random.default_rng(0).normal(5, 1, size=(600, 2)).astype(np.float32)
    y = ((x[:, 0] > 5) ^ (x[:, 1] > 5)).astype(np.int64)
    method = CnnEnsemble(units=64, dropout=0.1, learning_rate=0.05, epochs=20)
    first, second = (method.fit(x, y, 2).margin(x) for _ in range(2))

    assert (first.argmax(axis=1) == y).mean() > 0.9
    assert np.array_equal(first, second)


def test_it_trains_and_scores_on_pretrained_backbones():
    rng = np.random.default_rng(0)
    alphabets = {"latin": "abcdefghij", "chinese": "好吃很快味道不错", "digits": "0123456789"}
    pairs = [
        ("".join(rng.choice(list(letters), rng.integers(20, 60))), name)
        for name, letters in [*alphabets.items()] * 50
    ]
    backbones = ",".join(str(backbone_folder(name)) for name in ("resnet18.a1_in1k", "densenet201.tv_in1k"))
    options = {"map_size": 32, "units": 64, "epochs": 10}
    result = trained_on(table_of(pairs), backbones=backbones, algorithm="cnn_ensemble", options=options)
    rows = [{"text": text} for text in ("味道很好吃" * 6, "", "😍", "long " * 10**4)]
    scores = reloaded(result.model).score(rows, reasons=1)

    assert result.metrics["macro_f1"] > 0.85
    assert [row["name"] for row in result.leaderboard] == ["cnn_ensemble"]
    assert len(result.details["pretrained"]) == len(artifact.dump(result.model)[1]) == 2
    assert scores["label"][0] == "chinese"
    assert scores["reasons"][0]
    assert scores["probabilities"][0] == pytest.approx(
        result.model.score(rows[:1])["probabilities"][0], abs=1e-5
    )
