"""The purchases of a simulated shop, as Shopify and WooCommerce export them.

A customer `C000001` becomes `c000001@example.com`. `statuses` gives some order ids another status.
"""

import polars as pl

_SHIPPING = 4.95


def shopify_csv(events, statuses=None):
    lines = _order_lines(events, statuses, "paid").sort("number", descending=True, maintain_order=True)
    created = pl.col("timestamp").dt.convert_time_zone("America/New_York").dt.strftime("%Y-%m-%d %H:%M:%S %z")
    cancelled = pl.col("status") == "cancelled"

    def first_line(value):
        return pl.when(pl.col("line") == 1).then(value)

    columns = {
        "Name": pl.format("#{}", "number"),
        "Email": "email",
        "Financial Status": first_line(pl.when(cancelled).then(pl.lit("paid")).otherwise("status")),
        "Paid at": first_line(created),
        "Currency": first_line(pl.lit("USD")),
        "Subtotal": first_line("subtotal"),
        "Shipping": first_line(_SHIPPING),
        "Total": first_line(pl.col("subtotal") + _SHIPPING),
        "Created at": created,
        "Lineitem quantity": "quantity",
        "Lineitem name": "title",
        "Lineitem price": "price",
        "Lineitem sku": "item_id",
        "Billing Name": first_line(pl.lit("Simulated Shopper")),
        "Billing Street": first_line(pl.lit("1 Example Street, Flat 2")),
        "Notes": first_line(pl.when(pl.col("number") % 7 == 0).then(pl.lit('Gift wrap,\nand ring "twice"'))),
        "Cancelled at": first_line(pl.when(cancelled).then(created)),
        "Vendor": "brand",
        "Id": first_line(pl.col("number") + 5_000_000_000),
        "Lineitem discount": 0.0,
    }
    return lines.select(**columns).write_csv(float_precision=2).encode()


def woocommerce_csv(events, statuses=None):
    """Its times are in UTC, cut to the minute."""
    columns = {
        "Order Number": "number",
        "Order Status": "status",
        "Order Date": pl.col("timestamp").dt.strftime("%Y-%m-%d %H:%M"),
        "First Name (Billing)": pl.lit("Simulated"),
        "Address 1&2 (Billing)": pl.lit("1 Example Street, Flat 2"),
        "Email (Billing)": "email",
        "Order Subtotal Amount": "subtotal",
        "Order Shipping Amount": _SHIPPING,
        "Order Total Amount": pl.col("subtotal") + _SHIPPING,
        "SKU": "item_id",
        "Item #": "line",
        "Item Name": "title",
        "Quantity (- Refund)": "quantity",
        "Item Cost": "price",
    }
    return _order_lines(events, statuses, "Completed").select(**columns).write_csv(float_precision=2).encode()


def _order_lines(events, statuses, usual_status):
    purchases = events.filter(pl.col("event") == "purchase").sort(
        "timestamp", "order_id", maintain_order=True
    )
    return purchases.with_columns(
        pl.col("quantity").cast(pl.Int64),
        number=pl.col("order_id").rle_id().cast(pl.Int64) + 1001,
        line=pl.int_range(1, pl.len() + 1).over("order_id"),
        email=pl.col("customer_id").str.to_lowercase() + "@example.com",
        status=pl.col("order_id").replace_strict(
            statuses or {}, default=usual_status, return_dtype=pl.String
        ),
        subtotal=(pl.col("price") * pl.col("quantity")).sum().over("order_id"),
        title=pl.format("{} {}", "brand", "category"),
    )
