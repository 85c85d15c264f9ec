"""The admin's list of the records that a queue delivered and that were no messages."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, Field

from redshank.service.store import access, set_aside
from redshank.service.web.guards import TheService, api_router

router = api_router(access.ADMIN, "admin")


class BadRecord(BaseModel):
    time: str
    source: str
    place: str = Field(description="Where it is in the queue. Redshank keeps none of its content.")
    reason: str


class SetAside(BaseModel):
    total: int = Field(description="How many there have ever been.")
    records: list[BadRecord] = Field(description="The newest first.")


@router.get("/v1/set-aside", response_model=SetAside)
def list_set_aside(
    service: TheService, limit: Annotated[int, Query(ge=1, le=set_aside.MOST_KEPT)] = 100
) -> Any:
    """Records from Kafka that could not be read as messages, and so were not scored."""
    with service.database.reading() as db:
        return {"total": set_aside.total(db), "records": set_aside.latest(db, limit)}
