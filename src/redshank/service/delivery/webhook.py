"""Signed webhooks, as the Standard Webhooks specification has them. They carry no chat text."""

import base64
import hmac
import json
import time
from typing import Any

from sqlalchemy import Connection, Row

from redshank.errors import RedshankError
from redshank.service.delivery.courier import Parcel, checked_url
from redshank.service.store.outbox import WEBHOOK
from redshank.service.store.schema import CHAT

SECRET_VARIABLE = "REDSHANK_WEBHOOK_SECRET"
_SECRET_BYTES = range(24, 65)


class Webhook:
    """A target that signs events with each of its spaced `secrets`, so that one can be replaced."""

    name = WEBHOOK

    def __init__(self, url: str, secrets: str) -> None:
        self.url = checked_url(url, "--webhook")
        self._keys = [_decoded(secret) for secret in secrets.split() or [""]]

    def pack(self, connection: Connection, entry: Row[Any]) -> Parcel:
        data = entry.event["data"]
        # An event that has waited since 0.1.0 lacks these.
        usual = {"kind": CHAT, "author_urgent": data["urgent"], "relayed": False, "relays": []}
        event = entry.event | {"sequence": entry.id, "data": data | usual | data}
        body, now = json.dumps(event).encode(), int(time.time())
        signed = f"{entry.message_id}.{now}.".encode() + body
        signatures = (base64.b64encode(hmac.digest(key, signed, "sha256")) for key in self._keys)
        headers = {
            "webhook-id": entry.message_id,
            "webhook-timestamp": str(now),
            "webhook-signature": " ".join(f"v1,{signature.decode()}" for signature in signatures),
        }
        return Parcel(body, headers)


def _decoded(secret: str) -> bytes:
    spelled = secret.removeprefix("whsec_")
    try:
        key = base64.b64decode(spelled + "=" * (-len(spelled) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) not in _SECRET_BYTES:
        raise RedshankError(
            f"--webhook needs {SECRET_VARIABLE} to be whsec_ and 24 to 64 bytes in base64, "
            "such as whsec_$(openssl rand -base64 32)."
        )
    return key
