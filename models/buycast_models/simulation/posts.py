"""Simulated social-media posts about a shop, put together from templates."""

import numpy as np
import polars as pl

_TEMPLATES = {
    "wants_to_buy": (
        "I really need that {} in my life", "saving up for the {}", "the {} is going in my basket on payday",
        "about to order the {}", "someone stop me from buying this {}", "put the {} on my wish list",
        "as soon as the {} is back in stock it is mine", "so tempted by the new {}",
        "my old {} broke so I am getting yours", "can't wait to get the {}",
    ),
    "complains": (
        "my {} arrived broken", "three weeks and still no {}", "the {} stopped working after two days",
        "you charged me twice for one {}", "the {} is nothing like the photo", "refund my {} now",
        "not happy with the {} at all", "why is my {} still not here", "worst {} I have ever bought",
        "great, the wrong {} again",
    ),
    "asks": (
        "does the {} come in blue", "how long does the {} take to ship", "is there a warranty on the {}",
        "can I collect the {} in store", "what size is the {}", "anyone know if the {} is any good",
        "when is the {} back in stock", "wondering what the {} is made of", "do you send the {} abroad",
        "which {} would suit a beginner",
    ),
    "praises": (
        "absolutely love my new {}", "the {} arrived early and works perfectly", "best {} I have ever bought",
        "the {} was worth every penny", "cannot fault this {}", "thank you for the lovely {}",
        "a year on and the {} is still like new", "not one problem with the {}",
        "so happy with the {}", "I recommend the {} to everyone",
    ),
}  # fmt: skip
_SHARES = (0.25, 0.3, 0.25, 0.2)
_PRODUCTS = (
    "backpack", "blender", "camera", "coat", "desk", "drill", "kettle", "keyboard",
    "lamp", "laptop", "necklace", "pushchair", "speaker", "tent", "watch", "yoga mat",
)  # fmt: skip
_OPENINGS = ("", "", "", "@shop ", "hey @shop ", "honestly ", "ok so ", "well, ", "update: ", "hi, ")
_ENDINGS = ("", "", ".", "!", "!!", "?", "...", " #shopping", " lol", " today", " tbh")
_MISLABELLED = 0.05


def social_posts(rows: int, seed: int = 0) -> pl.DataFrame:
    """Posts with their `behavior`. Some have a typing error, and one in twenty has a random label.

    >>> social_posts(3).columns
    ['customer_id', 'text', 'behavior']
    """
    random = np.random.default_rng(seed)
    templates = np.array(list(_TEMPLATES.values()))
    behavior, other = random.choice(len(_SHARES), (2, rows), p=_SHARES)
    parts = zip(
        random.choice(_OPENINGS, rows),
        templates[behavior, random.integers(templates.shape[1], size=rows)],
        random.choice(_PRODUCTS, rows),
        random.choice(_ENDINGS, rows),
        strict=True,
    )
    texts = [opening + template.format(product) + ending for opening, template, product, ending in parts]
    # A position past the end of the text drops no letter.
    dropped = random.integers(150, size=rows)
    labels = np.where(random.random(rows) < _MISLABELLED, other, behavior)
    return pl.DataFrame(
        {
            "customer_id": [f"C{number:06}" for number in random.integers(1 + rows // 2, size=rows)],
            "text": [text[:at] + text[at + 1 :] for text, at in zip(texts, dropped, strict=True)],
            "behavior": pl.Series(list(_TEMPLATES)).gather(labels),
        }
    )
