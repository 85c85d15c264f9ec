"""What a case can be found by. Facets are stored, so any change to them needs a migration."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, select

from redshank.service.store import bulk
from redshank.service.store.hashes import untagged
from redshank.service.store.lookup import Lookup
from redshank.service.store.schema import digest, facets

_STORED = Lookup.by(facets.c.case_id, select(*facets.c["case_id", "facet"]))
_REMOVAL = delete(facets).where(
    facets.c.case_id == bindparam("number"), facets.c.facet == bindparam("stale")
)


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


def refresh(connection: Connection, written: Sequence[Row[Any]]) -> None:
    """Store the facets of these cases, as they now are."""
    wanted = {(case.id, facet) for case in written for facet in facets_of(case)}
    stored = set(map(tuple, _STORED(connection, [case.id for case in written])))
    if stale := stored - wanted:
        connection.execute(_REMOVAL, [{"number": case, "stale": facet} for case, facet in stale])
    new = [{"case_id": case, "facet": facet} for case, facet in wanted - stored]
    bulk.insert(connection, facets, new)
