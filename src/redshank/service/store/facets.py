"""What a case can be found by. Facets are stored, so any change to them needs a migration."""

from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select

from redshank.service.store.hashes import untagged
from redshank.service.store.schema import cases, digest, facets


def signs_of(case: Row[Any]) -> list[str]:
    """The signs in a case's evidence."""
    if case.account_result:
        return list(dict.fromkeys(one["sign"] for one in case.account_result["evidence"]))
    findings = [*case.assessment["leads"], *case.assessment.get("relays", ())]
    return list(dict.fromkeys(sign for one in findings for sign in one["evidence"]))


def facets_of(case: Row[Any]) -> set[bytes]:
    """A hash of each filter and value that finds the case. To pass lines on is not to be their
    author. An imported key is found without its tag as well, which nobody remembers."""
    assessment, cited = case.assessment, (case.account_result or {}).get("evidence", ())
    keys = {
        "author": {assessment["author"], *(lead["author"] for lead in assessment["leads"])},
        "conversation": {assessment["conversation"], *(one["conversation"] for one in cited)},
    }
    values = {
        **{name: {*some, *map(untagged, filter(None, some))} for name, some in keys.items()},
        "status": {case.status},
        "kind": {case.kind},
        "sign": set(signs_of(case)),
        "language": set(assessment.get("languages", ())),
    }
    return {digest(name, value) for name, some in values.items() for value in some if value}


def refresh(connection: Connection, number: int) -> None:
    wanted = facets_of(connection.execute(select(cases).where(cases.c.id == number)).one())
    its = facets.c.case_id == number
    stored = set(connection.scalars(select(facets.c.facet).where(its)))
    if stale := stored - wanted:
        connection.execute(delete(facets).where(its, facets.c.facet.in_(stale)))
    if new := wanted - stored:
        connection.execute(insert(facets), [{"facet": one, "case_id": number} for one in new])
