"""Which columns of a table name a customer or a row, and which hold another thing's id."""

import re

import numpy as np
import polars as pl

EMAIL = r"[^@\s]+@[^@\s]+\.[^@\s]+"
_PERSON = "(customer|cust|user|client|buyer|shopper|visitor|member|account|subscriber|person|contact)"
_KEY = "(id|uid|uuid|guid|key|no|nr|num|number|ref|code|hash)"
_CUSTOMER = re.compile(
    rf"{_PERSON}( unique| pseudo)? ?{_KEY}|id {_PERSON}|uid|(anonymous|cookie|household|loyalty) ?id"
    "|(用户|客户|会员)(id|编号)"
)
_CONTACT = re.compile(
    rf"{_PERSON}( ?name)?|.* {_PERSON} ?id|(.* )?(e ?mail|phone|telephone)( address| number| hash)?"
    r"|(first|last|full|sur|billing|shipping)? ?name|(ip|street|billing|shipping) address"
)
_ROW = re.compile(r"(row|record) ?(id|no|number)|id|uuid|guid|index|unnamed 0")
_CODE = re.compile(
    r"(.* )?(id|uuid|guid|code|sku|zip|zipcode|postcode)|id .*|.*编号"
    r"|(merchant|seller|shop|store|brand|item|product|category|campaign|order|session)id"
)
_SERIAL = re.compile(rf".* {_KEY}")
# With fewer distinct values, a column called `member` or `email` is a fact about the customer.
_LEAST_PEOPLE = 13
_NEARLY_ALL = 0.95


def is_customer_key(name: str) -> bool:
    return bool(_CUSTOMER.fullmatch(_words(name)))


def is_row_key(name: str) -> bool:
    """Whether the name would suit a column whose values do not repeat."""
    return any(pattern.fullmatch(_words(name)) for pattern in (_ROW, _CODE, _SERIAL))


def is_code(name: str) -> bool:
    """Whether the name says that the values are labels, even if they are written in digits.

    >>> [is_code(name) for name in ("merchant_id", "StockCode", "brandID", "amount_paid")]
    [True, True, True, False]
    """
    return bool(_CODE.fullmatch(_words(name)))


def names_customer(cells: pl.Series, numbers: pl.Series) -> bool:
    """`cells` are a column's values without its gaps, and `numbers` the same with null for other text."""
    if is_customer_key(cells.name):
        return True
    if numbers.null_count() and cells.str.contains(f"^{EMAIL}$").sum() > len(cells) / 2:
        return True
    if not _CONTACT.fullmatch(_words(cells.name)) or cells.n_unique() < _LEAST_PEOPLE:
        return False
    # A count of orders by phone is no phone number.
    is_channel = re.search("mail|phone", cells.name, re.IGNORECASE)
    return bool(numbers.null_count() or not is_channel or np.median(numbers.to_numpy()) >= 1e6)


def names_row(cells: pl.Series, numbers: pl.Series) -> bool:
    words, distinct = _words(cells.name), cells.n_unique()
    if _ROW.fullmatch(words) and words != "index":
        return True
    if distinct < max(_LEAST_PEOPLE, _NEARLY_ALL * len(cells)):
        return False
    if is_code(cells.name) or numbers.null_count() > len(cells) / 2:
        return True
    values = numbers.drop_nulls().to_numpy()
    if distinct < len(cells) or (values != np.floor(values)).any():
        return False
    if is_row_key(cells.name):
        return True
    # Measurements this close together would have repeated by chance; serial numbers do not.
    low, high = np.quantile(values, [0.25, 0.75])
    repeats_expected = (len(values) / 2) ** 2 / (2 * (high - low + 1))
    return bool(repeats_expected >= 6 or (values.min() >= 1e8 and cells.str.len_bytes().n_unique() == 1))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
