"""The usual names of columns and events, and the times that can be real."""

import re
import time
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime

from buycast_models.events.records import DAY, SECOND

# Names are spelled as `name_key` spells them. Of two columns for one field, the earlier name wins.
ORDER_TOTALS = "total totalamount totalprice ordertotal ordertotalamount grandtotal ordervalue orderamount"
COLUMN_NAMES = {
    "customer_id": """customeruniqueid customerid userid clientid buyerid shopperid memberid custid customerno
        customernumber customercode customerkey visitorid accountid uid customeremail email emailaddress
        billingemail customer user buyer userpseudoid anonymousid""",
    "timestamp": """timestamp eventtime eventtimestamp datetime invoicedate orderdate ordertime orderdatetime
        ordertimestamp orderpurchasetimestamp orderedat purchasedate purchasetime purchasedat transactiondate
        transactiontime visitdatetime visittime actiontime occurredat createdat datecreated eventdate saledate
        date time ts""",
    "event": """event eventtype eventname behaviortype behaviourtype actiontype action behavior behaviour
        activity transactiontype type""",
    "status": "orderstatus financialstatus paymentstatus status",
    "item_id": "itemid productid sku skuid stockcode productcode itemcode articleid item product productname",
    "category": """category categoryid categoryname categorycode productcategory itemcategory catid cateid
        cate""",
    "brand": "brand brandid brandname itembrand merchantid merchant sellerid seller vendor",
    "order_id": """orderid ordernumber orderno invoiceno invoiceid invoicenumber invoice transactionid
        receiptid order""",
    "session_id": "sessionid usersession session visitid",
    "event_id": "eventid",
    "price": "price unitprice itemprice productprice priceperunit priceeach",
    "quantity": "quantity qty units itemquantity quantityordered numberofitems numberofcds",
    "amount": f"""amount linetotal lineamount revenue sales salesamount purchaseamount transactionamount
        dollarvalue spend {ORDER_TOTALS} value""",
}

_EVENT_SPELLINGS = {
    "view": "views viewed pv click pageview viewitem productview productviewed viewproduct viewedproduct",
    "favorite": """fav favourite favorited wishlist addtowishlist addedtowishlist productaddedtowishlist
        addtofavorite collect""",
    "cart": "addtocart addedtocart addcart addtobasket basket productadded productaddedtocart",
    "remove_from_cart": "removedfromcart removecart removefrombasket productremoved productremovedfromcart",
    "purchase": """buy bought purchased order ordered transaction sale ordercompleted completedorder
        placedorder orderplaced checkoutcompleted ecommercepurchase""",
    "refund": "refunded return returned orderrefunded refundedorder",
}
LARGEST_NUMBER = 1e12
_EARLIEST = int(datetime(1980, 1, 1, tzinfo=UTC).timestamp()) * SECOND


def name_key(name: str) -> str:
    """A name without its letter case, spaces and punctuation: `Customer ID` is `customerid`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


_EVENTS = {
    name_key(spelling): name
    for name, others in _EVENT_SPELLINGS.items()
    for spelling in [name, *others.split()]
}


def event_name(text: str) -> str:
    """The canonical name for a usual spelling, such as `cart` for `Add To Cart`. Other names are kept."""
    return _EVENTS.get(text) or _EVENTS.get(name_key(text), text.strip())


def time_limits() -> tuple[int, int]:
    """The earliest and latest time of an event, in microseconds. Earlier ones are stand-ins such as 0."""
    return _EARLIEST, time.time_ns() // 1000 + DAY


def find_named(names: str, columns: Iterable[str]) -> str | None:
    """The column with the earliest of `names`. A unit in brackets, as in `Price (EUR)`, may follow."""
    columns = list(columns)[::-1]
    by_key = {name_key(re.sub(r"[(\[].*", "", column)): column for column in columns}
    by_key |= {name_key(column): column for column in columns}
    return next((by_key[name] for name in names.split() if name in by_key), None)


def customer_column(columns: Iterable[str]) -> str | None:
    return find_named(COLUMN_NAMES["customer_id"], columns)
