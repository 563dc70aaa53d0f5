import subprocess
import sys

import pytest

from buycast_models.errors import DataError
from buycast_models.tasks.base import TableSummary
from buycast_models.tasks.social_behavior import TASK
from buycast_models.tasks.spec import Spec


def prepared(columns=("id", "Comment", "Kind"), rows=100, **fields):
    return TASK.prepare(
        Spec(**{"task": TASK.name, "target": "kind", **fields}), TableSummary(rows, [*columns])
    )


def test_columns_are_found_in_any_case_or_when_obvious():
    assert (prepared().text_column, prepared().target) == ("Comment", "Kind")
    assert prepared(text_column="COMMENT").text_column == "Comment"
    assert prepared(["评论", "kind"]).text_column == "评论"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"target": None}, "set target to one of id, Comment, Kind"),
        ({"text_column": "body"}, "text_column 'body' is not in the table"),
        ({"text_column": "kind"}, "text_column and target are both 'Kind'"),
        ({"columns": ["post", "comment", "kind"]}, "set text_column to one of"),
        ({"rows": 9}, "has 9 rows, and training needs 5 posts in each"),
        ({"top_share": 0.2}, "top_share does not apply"),
        ({"algorithm": "cnn_ensemble", "options": {"map_size": 5000}}, "options.map_size is 5000"),
        ({"algorithm": "cnn_ensemble", "options": {"backbones": ["x/y"]}}, "options.backbones"),
    ],
)
def test_what_cannot_work_is_refused_on_submission(fields, message):
    with pytest.raises(DataError, match=message):
        prepared(**fields)


def test_without_the_extra_the_install_command_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(DataError, match=r'pip install "\.\[cnn\]"'):
        prepared(algorithm="cnn_ensemble")


def test_the_api_imports_no_heavy_library_for_posts():
    code = (
        "import sys, buycast_models.tasks.social_behavior; print('numba' in sys.modules);"
        "import buycast_models.scorers.text, buycast_models.features.posts.ngrams;"
        "import buycast_models.features.posts.byte_maps, buycast_models.features.posts.sentence_encoder;"
        "print({'sklearn', 'torch', 'onnxruntime', 'huggingface_hub', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "set()"]
