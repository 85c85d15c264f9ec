"""A case file as a draft of a report to NCMEC's CyberTipline. Redshank sends it nowhere.

The elements' names, order and lengths follow three open-source clients of the API, as NCMEC gives
its schema only to those with an account.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

from redshank.report.html.page import visible
from redshank.service.display import action, language_names, zoned

_NOT_IN_XML = str.maketrans({"\ufffe": "\\ufffe", "\uffff": "\\uffff"})
_LONGEST = {"chatRoomName": 255, "espIdentifier": 255, "screenName": 256}
_OLDEST = 150
_Record = Mapping[str, Any]

_PREFACE = """
  A DRAFT. It has not been sent, nor checked against NCMEC's schema. Before you submit it:
  1. Fill in incidentType. The one that fits grooming is
     "Online Enticement of Children for Sexual Acts".
  2. Add any reportAnnotations, such as sextortion, and escalateToHighPriority, which go in
     incidentSummary before incidentDateTime.
  3. Fill in your name and email under reportingPerson.
  4. Check personOrUserReported and each victim. They come from a lead, which is not a finding.
  """


def draft(file: _Record) -> bytes:
    """The XML for a case file's content. It leaves each judgement to whoever submits it."""
    case, report = file["case"], Element("report")
    report.append(Comment(_PREFACE))
    when, which = _incident_time(file)
    summary = {"incidentType": "", "incidentDateTime": when, "incidentDateTimeDescription": which}
    _add(report, "incidentSummary", summary)
    chats: dict[str, list[_Record]] = {case["conversation"]: []}
    for line in file["transcript"]:
        chats.setdefault(line.get("conversation", case["conversation"]), []).append(line)
    for key, lines in chats.items():
        chat = {"chatRoomName": key, "content": "\n".join(map(_line, lines)) or None}
        _add(report, "internetDetails", {"chatImIncident": chat})
    _add(report, "reporter", {"reportingPerson": {"firstName": "", "lastName": "", "email": ""}})
    # A relayed case names nobody, and neither does one whose reviewer found the name wrong.
    for person in () if case["wrong_person"] or case["relayed"] else file["people"]:
        if person["key"] == case["author"]:
            _add(report, "personOrUserReported", _person(person, "The case is about this account."))
        elif "addressed" in person["roles"] and "named" not in person["roles"]:
            ages = person["stated_ages"]
            age = str(ages[0]) if len(ages) == 1 and ages[0] <= _OLDEST else None
            about = _person(person, "The lines with warning signs were addressed to this account.")
            _add(report, "victim", {"victimPerson": {"age": age}, **about})
    _add(report, "additionalInfo", "\n".join(_account_of(file)))
    indent(report)
    xml: bytes = tostring(report, "UTF-8", xml_declaration=True)
    return xml + b"\n"


def _add(parent: Element, name: str, content: str | Mapping[str, Any] | None) -> None:
    if isinstance(content, str):
        text = visible(content).translate(_NOT_IN_XML)
        SubElement(parent, name).text = text[: _LONGEST.get(name)]
    elif content is not None:
        element = SubElement(parent, name)
        for child, value in content.items():
            _add(element, child, value)


def _incident_time(file: _Record) -> tuple[str, str]:
    """A time that has a zone and is not in the future, as the API requires, and what it is of."""
    case = file["case"]
    for line in file["transcript"]:
        here = line.get("conversation", case["conversation"]) == case["conversation"]
        if here and line["line"] == case["alert_line"]:
            with suppress(ValueError):
                sent = datetime.fromisoformat(line.get("time") or "")
                if sent.tzinfo and sent <= datetime.fromisoformat(file["exported"]):
                    return sent.isoformat(), f"When line {line['line']} was sent. It alerted."
            what = f"When line {line['line']}, which alerted, was received for checking."
            return line["received"], f"{what} It may have been written much earlier."
    return case["opened"], "When the case was opened. The messages have their own times."


def _line(line: _Record) -> str:
    sender = line.get("forwarded_from") or line.get("quoted_from")
    is_forward = line.get("forwarded") or line.get("forwarded_from")
    notes = (
        line["to"] and f"to {line['to']}",
        line["edits"] and f"an edit of line {line['edits']}",
        "forwarded" if is_forward else line["relayed_signs"] and "has words that were passed on",
        sender and f"claimed to be from {sender}",
    )
    when = zoned(line["time"]) if line.get("time") else f"received {zoned(line['received'])}"
    head = ", ".join(filter(None, (line["author"] or "(erased)", *notes)))
    text = "(erased)" if line["erased"] else line["text"]
    earlier = "".join(f"\n(before an edit: {wording})" for wording in line["earlier"])
    return _indented(f"{line['line']}. [{when}] {head}: {text}{earlier}")


def _indented(text: str) -> str:
    """Indent all but the first line, so that no user's text can pass for an entry of its own."""
    return text.replace("\n", "\n    ")


def _person(person: _Record, role: str) -> dict[str, str | None]:
    ages = ", ".join(map(str, person["stated_ages"])) or ("under 18" if person["minor"] else "")
    return {
        "espIdentifier": person["key"],
        "screenName": person["names"][-1] if person["names"] else None,
        "additionalInfo": f"{role} Stated age, unverified: {ages or 'none'}.",
    }


def _account_of(file: _Record) -> Iterator[str]:
    """All that has no element of its own."""
    case = file["case"]
    entries = [
        f"Redshank case {case['id']}, {case['status']}. An alert is a lead, not a finding.",
        case["wrong_person"] and f"A reviewer found that {case['author']} is the wrong person.",
        case["explanation"],
        case["languages"] and f"Languages: {language_names(case['languages'])}.",
    ]
    entries += (
        f"{relay['by']} passed on lines whose writer is unknown, is no suspect, and may need help."
        for relay in case["relays"]
    )
    # Marks on anyone else's lines belong to that person's own case, which may have cleared them.
    writers = {one["key"] for one in file["people"] if {"named", "passed_on"} & set(one["roles"])}
    for line in (line for line in file["transcript"] if line["author"] in writers):
        place = f"Line {line['line']}" + (f" of {key}" if (key := line.get("conversation")) else "")
        signs = line["signs"] if line["labels"] is None else line["labels"]
        removed = ", ".join(line["removed_signs"])
        entries.append(signs and f"{place}, by {line['author']}, is marked: {', '.join(signs)}.")
        entries.append(removed and f"{place}: a reviewer removed {removed}.")
    entries += (f"The mark {name}: the writer {text}" for name, text in file["signs"].items())
    entries += (
        f"Contact {'passed on' if one.get('relayed') else 'given'} by {one['author']} at line "
        f"{one['line']}: {one.get('platform') or one['type']} {one['value'] or '(in doubt)'}"
        for one in case["contacts"]
    )
    entries += (
        f"Report by {one['reporter']}, {zoned(one['received'])}: "
        + ("(erased)" if one["erased"] else one["text"])
        for one in file["reports"]
    )
    entries += (
        f"{action(one)} by {one['actor']}, {zoned(one['time'])}: {one['note']}"
        for one in case["history"]
        if one["note"]
    )
    entries.append(f"Transcript SHA-256, as in the case file: {file['transcript_sha256']}")
    return map(_indented, filter(None, entries))
