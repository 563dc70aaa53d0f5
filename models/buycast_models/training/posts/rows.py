"""A table's labelled posts, in an order that does not depend on the file's."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from buycast_models.errors import DataError
from buycast_models.features.posts.text import MOST_CHARACTERS, tidy
from buycast_models.features.tables.cells import level_key
from buycast_models.tasks.social_behavior import LEAST_PER_CLASS, MOST_CLASSES
from buycast_models.tasks.spec import Spec
from buycast_models.tasks.tables import find_column, listed
from buycast_models.training.tables.columns import as_numbers, count_levels
from buycast_models.training.tables.identifiers import is_code, names_customer, names_row

_MOST_TEXT = 10_000_000
_ALWAYS_KEPT = 4 * LEAST_PER_CLASS


@dataclass(frozen=True)
class Posts:
    texts: list[str]
    y: np.ndarray
    names: list[str]

    def groups(self) -> np.ndarray:
        """A number for each post, the same for those that differ only in letter case and spacing."""
        return (
            pl.Series([text.casefold() for text in self.texts]).rank("dense").to_numpy().astype(np.int64) - 1
        )

    def distinct(self) -> np.ndarray:
        """How many different texts each class has."""
        pairs = np.unique(self.groups() * len(self.names) + self.y)
        return np.bincount(pairs % len(self.names), minlength=len(self.names))

    def deal(self, parts: int, seed: int) -> np.ndarray:
        """A part for each post: equal texts stay together, and each class is spread over the parts."""
        group = self.groups()
        rarity = np.argsort(np.argsort(self.distinct(), kind="stable"))
        rarest = np.full(group.max() + 1, len(self.names))
        np.minimum.at(rarest, group, rarity[self.y])
        order = np.lexsort((np.random.default_rng(seed).random(len(rarest)), np.bincount(group), rarest))
        return (np.argsort(order) % parts)[group]


def labelled(spec: Spec, data: pl.DataFrame) -> pl.DataFrame:
    """The rows that have a class, as `text` and `label`."""
    text = data[find_column(str(spec.text_column), data.columns, "text_column")]
    label = data[find_column(str(spec.target), data.columns, "target")].str.strip_chars()
    frame = pl.DataFrame({"text": text.fill_null(""), "label": label})
    return frame.filter(~pl.col("label").str.to_lowercase().is_in(["", "nan"]))


def class_names(labels: pl.Series, target: str | None) -> list[str]:
    """Each class in its commonest spelling."""
    found = labels.n_unique()
    names = sorted(name for name, _ in count_levels(labels).values()) if found <= 10 * MOST_CLASSES else None
    if names is None or len(names) > MOST_CLASSES:
        raise DataError(
            f"target {target!r} has {len(names) if names else found} classes and the limit is "
            f"{MOST_CLASSES}; merge classes, or check that target names the column of classes"
        )
    if len(names) < 2:
        has = f"one class only, {names[0]!r:.60} ({len(labels)} rows)" if names else "no labels"
        raise DataError(f"target {target!r} has {has}, and training needs two classes; label more posts")
    return names


def arrange(frame: pl.DataFrame, names: list[str], most: int, seed: int) -> Posts:
    """The posts of these classes, or past the limits a random sample that keeps some of every class."""
    index = {level_key(name): place for place, name in enumerate(names)}
    classes = {label: index.get(level_key(label)) for label in frame["label"].unique()}
    frame = frame.select(
        pl.col("text").str.strip_chars().str.head(MOST_CHARACTERS),
        y=pl.col("label").replace_strict(classes, return_dtype=pl.Int64),
    ).drop_nulls()
    frame = frame.sort("text", "y")[np.random.default_rng(seed).permutation(frame.height)]
    size, new = pl.col("text").str.len_chars().cast(pl.Int64), pl.col("text").is_first_distinct()
    fits = (pl.int_range(pl.len()) < most) & (size.cum_sum() <= _MOST_TEXT)
    if not frame.select(fits.all()).item():
        frame = frame.filter(fits | (new & (new.cum_sum() <= _ALWAYS_KEPT)).over("y"))
    return Posts([tidy(text) for text in frame["text"]], frame["y"].to_numpy().copy(), names)


def classes_under(posts: Posts, least: int) -> str:
    """The classes with fewer different texts than this, and their counts; empty if there are none."""
    counts = zip(posts.names, posts.distinct().tolist(), strict=True)
    return listed([f"{name!r:.60} ({count})" for name, count in counts if count < least])


def identifiers(spec: Spec, data: pl.DataFrame) -> list[str]:
    """The columns that name a post's writer, or the post."""
    others = (column.drop_nulls() for column in data if column.name not in (spec.text_column, spec.target))
    return [
        cells.name
        for cells in others
        if len(cells)
        and (
            names_customer(cells, as_numbers(cells))
            or (is_code(cells.name) and names_row(cells, as_numbers(cells)))
        )
    ]
