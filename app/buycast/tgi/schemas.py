from pydantic import BaseModel, Field

from buycast.datasets.schemas import Identifier
from buycast.scoring.schemas import Moment


class TgiQuery(BaseModel, extra="forbid"):
    customer_id: list[Identifier] = Field(
        [], max_length=100, description="Only these customers or audiences."
    )
    as_of: Moment | None = Field(None, description="On events; by default the newest one.")
    categories: int = Field(100, ge=1, le=1000, description="On events, how many of the commonest to give.")
    limit: int = Field(1000, ge=1, le=10_000)
    offset: int = Field(0, ge=0, lt=2**31)


class TgiRow(BaseModel):
    customer_id: str = Field(description="The customer, or in a table the audience.")
    tgi: dict[str, float] = Field(
        description="By category. 100 is the population's share, and 200 twice that."
    )


class Tgi(BaseModel):
    as_of: Moment | None = None
    population: dict[str, float] = Field(
        description="Each category's share of the population's events or counts."
    )
    rows: list[TgiRow]
