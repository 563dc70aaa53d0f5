"""What the simulated shop sells."""

import numpy as np
import polars as pl

# Typical prices, from cheap to dear: a category's position also says who shops there.
TYPICAL_PRICES = {
    "snacks": 4, "stationery": 5, "groceries": 7, "cleaning": 8, "books": 12, "pets": 14,
    "toys": 17, "baby": 19, "health": 21, "beauty": 24, "kitchen": 28, "garden": 31,
    "clothing": 35, "wine": 39, "sports": 45, "shoes": 55, "tools": 62, "bags": 75,
    "audio": 90, "furniture": 120, "appliances": 150, "jewellery": 190, "cameras": 240, "computers": 320,
}  # fmt: skip
CATEGORIES = tuple(TYPICAL_PRICES)
ITEMS_PER_CATEGORY = 40
_BRANDS = [
    stem + ending
    for stem in ("Alder", "Birch", "Cedar", "Fern", "Hazel", "Larch", "Maple", "Rowan")
    for ending in ("brook", "field", "mere", "stone", "wick", "wood")
]


def catalogue(seed: int) -> pl.DataFrame:
    """A row for each item, by category and then by rising price."""
    random = np.random.default_rng(seed)
    spread = np.sort(random.lognormal(0, 0.4, (len(CATEGORIES), ITEMS_PER_CATEGORY)))
    prices = np.array(list(TYPICAL_PRICES.values()))[:, None] * spread
    category, rank = np.divmod(np.arange(prices.size), ITEMS_PER_CATEGORY)
    # Four brands share a category by price range, and each brand sells in two categories.
    brand = (2 * category + rank * 4 // ITEMS_PER_CATEGORY) % len(_BRANDS)
    return pl.DataFrame(
        {
            "item_id": [f"SKU-{number:04}" for number in range(prices.size)],
            "category": pl.Series(CATEGORIES).gather(category),
            "brand": pl.Series(_BRANDS).gather(brand),
            "price": (np.ceil(prices.ravel()) - 0.01).round(2),
        }
    )
