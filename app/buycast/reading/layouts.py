"""Which column holds which event field."""

from dataclasses import dataclass

from buycast.reading.options import ReadOptions
from buycast.reading.vocabulary import COLUMN_NAMES, find_named, name_key
from buycast_models.errors import DataError

REQUIRED = ("customer_id", "timestamp")


@dataclass(frozen=True)
class Layout:
    name: str
    marks: frozenset[str]  # columns that tell the layout from others
    names: dict[str, str]  # for each field, as in COLUMN_NAMES
    unpaid: tuple[str, ...] = ()  # statuses that mean "no purchase" in this layout alone


GENERIC = Layout("generic", frozenset(), COLUMN_NAMES)
_LAYOUTS = (
    Layout(
        "shopify",
        frozenset({"name", "createdat", "lineitemquantity", "lineitemprice"}),
        {
            "customer_id": "email",
            "timestamp": "createdat",
            "order_id": "name",
            "status": "financialstatus",
            "cancelled_at": "cancelledat",
            "item_id": "lineitemsku",
            "item_name": "lineitemname",
            "brand": "vendor",
            "price": "lineitemprice",
            "quantity": "lineitemquantity",
            "discount": "lineitemdiscount",
        },
    ),
    Layout(
        "woocommerce",
        frozenset({"ordernumber", "orderdate", "emailbilling"}),
        {
            "customer_id": "emailbilling",
            "timestamp": "orderdate",
            "order_id": "ordernumber",
            "status": "orderstatus",
            "item_id": "sku",
            "item_name": "itemname productname",
            "category": "category",
            "price": "itemcost",
            "quantity": "quantityrefund quantity",
            "amount": "ordertotalamount",
        },
        unpaid=("pending",),
    ),
    GENERIC,
)


def layout_of(header: list[str]) -> Layout:
    keys = set(map(name_key, header))
    return next(layout for layout in _LAYOUTS if layout.marks <= keys)


def names_events(header: list[str], options: ReadOptions) -> bool:
    """Whether this row names a customer column and a time column."""
    layout = layout_of(header)
    return layout is not GENERIC or all(_find(field, header, layout, options) for field in REQUIRED)


def event_columns(header: list[str], options: ReadOptions) -> dict[str, str]:
    """The column for each field that has one."""
    layout = layout_of(header)
    columns = chosen_columns(header, options)
    free = [name for name in header if name not in columns.values()]
    for field, names in layout.names.items():
        if field not in options.columns and (name := find_named(names, free)):
            columns[field] = name
    for field in REQUIRED:
        if field not in columns:
            raise DataError(
                f'no column is known to hold {field}; set the option `columns` to {{"{field}": "NAME"}}. '
                + _listing(header)
            )
    refuse_repeats(header, list(columns.values()))
    return columns


def chosen_columns(header: list[str], options: ReadOptions) -> dict[str, str]:
    """The option `columns`, spelled as the header spells the names."""
    columns: dict[str, str] = {}
    for field, name in options.columns.items():
        if name is not None:
            if not (found := _find(field, header, GENERIC, options)):
                raise DataError(
                    f"`columns` gives {name!r} for {field}, which is no column. {_listing(header)}"
                )
            columns[field] = found
    return columns


def refuse_repeats(header: list[str], used: list[str]) -> None:
    for name in used:
        if header.count(name) > 1:
            raise DataError(f"two columns are named {name!r}; rename or remove one")


def _find(field: str, header: list[str], layout: Layout, options: ReadOptions) -> str | None:
    name = options.columns.get(field)  # type: ignore[call-overload]
    if name is None:
        return find_named(layout.names[field], header)
    return name if name in header else find_named(name_key(name), header)


def _listing(header: list[str]) -> str:
    return f"The file has: {', '.join(name[:60] for name in header[:40] if name)}"
