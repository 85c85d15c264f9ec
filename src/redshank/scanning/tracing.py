"""Completes what the streamed formats leave open: a message's file, and its time's zone."""

from dataclasses import replace
from datetime import tzinfo

from redshank.readers.zones import in_utc
from redshank.records import Message, Source


def traced(message: Message, source: Source, zone: tzinfo | None) -> Message:
    """`message` as coming from `source`, with a time that names no zone read in `zone`."""
    if message.source_file != source.file:
        # A row may itself say where it was converted from.
        place = ", ".join(filter(None, (message.source_file, message.source_place)))
        message = replace(message, source_file=source.file, source_place=place or None)
    if zone and message.time and (settled := in_utc(message.time, zone)):
        doubt = message.time_doubt or settled[1]
        message = replace(message, time=f"{settled[0].isoformat()}Z", time_doubt=doubt)
    return message
