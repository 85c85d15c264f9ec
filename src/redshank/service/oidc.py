"""Asks an OpenID Connect provider who is signing in, by the code flow with PKCE.

A sign-in's state, nonce and verifier all follow from one secret in the browser's cookie. So any
process can finish what another began, and a stranger's visit stores nothing.
"""

import hmac
import logging
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
from authlib.integrations.starlette_client import OAuth, OAuthError
from httpx2 import HTTPError

from redshank.errors import RedshankError
from redshank.service.settings_file import read_settings
from redshank.service.store.access import Person
from redshank.service.store.review import Refusal

log = logging.getLogger(__name__)

SECRET_VARIABLE = "REDSHANK_OIDC_SECRET"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_CLOCK_SKEW_SECONDS = 30
_TIMEOUT_SECONDS = 10
_LONGEST_NAME = 100
_NAME_CLAIMS = ("name", "preferred_username", "email", "sub")

Word = Annotated[str, msgspec.Meta(min_length=1)]


class OidcSettings(msgspec.Struct, forbid_unknown_fields=True):
    """`url` is the console's own address. `admins` and `reviewers` are values of `roles_claim`."""

    issuer: str
    client_id: Word
    url: str
    roles_claim: Word
    admins: list[Word] = []
    reviewers: list[Word] = []
    scopes: list[Word] = msgspec.field(default_factory=lambda: ["profile", "email"])
    client_auth: Literal["client_secret_basic", "client_secret_post", "none"] = (
        "client_secret_basic"
    )

    def __post_init__(self) -> None:
        self.url = self.url.rstrip("/")
        for name, address in (("issuer", urlsplit(self.issuer)), ("url", urlsplit(self.url))):
            schemes = ("https", "http") if address.hostname in _LOOPBACK else ("https",)
            if not address.hostname or address.scheme not in schemes:
                raise ValueError(f"{name} must start with https://, unless it is on localhost")
        if any(urlsplit(self.url)[2:]):
            raise ValueError("url must end at the host or port, as the console is at its root")
        if not (self.admins or self.reviewers):
            raise ValueError("nobody could sign in, since admins and reviewers are both empty")


class Provider:
    """It is first contacted at a sign-in, so that the service starts while it is down."""

    def __init__(self, settings_file: Path, secret: str) -> None:
        self._settings = settings = read_settings(settings_file, OidcSettings)
        if not secret.strip() and settings.client_auth != "none":
            raise RedshankError(f"--oidc needs the client's secret in {SECRET_VARIABLE}.")
        self.url, self.issuer = settings.url, settings.issuer
        self.host = urlsplit(self.url).hostname
        self._client: Any = OAuth().register(
            "provider",
            client_id=settings.client_id,
            client_secret=secret.strip() or None,
            issuer=self.issuer,
            server_metadata_url=f"{self.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *settings.scopes])),
                "code_challenge_method": "S256",
                "token_endpoint_auth_method": settings.client_auth,
                "leeway": 0,  # Otherwise an access token that lasts a minute counts as expired.
                "timeout": _TIMEOUT_SECONDS,
                "verify": ssl.create_default_context(),
                # A proxy could read the client's secret in plain HTTP.
                "trust_env": self.issuer.startswith("https"),
            },
        )

    async def begin(self, secret: str, back_to: str) -> str:
        """Where to send the browser that holds `secret`. It comes back to the path `back_to`."""
        proofs = {name: _proof(secret, name) for name in ("state", "nonce", "code_verifier")}
        with _refusing():
            request = await self._client.create_authorization_url(self.url + back_to, **proofs)
        return str(request["url"])

    async def finish(self, secret: str, back_to: str, answer: Mapping[str, str]) -> Person:
        """Who has signed in, given the query that the browser came back with.

        Raises:
            Refusal: The answer or its token fails a check, or the provider cannot be asked.
        """
        state = answer.get("state", "").encode(errors="replace")
        if not (secret and hmac.compare_digest(state, _proof(secret, "state").encode())):
            raise Refusal(403, "That sign-in is out of date, or began elsewhere. Try again.")
        with _refusing():
            if "error" in answer or not answer.get("code"):
                raise OAuthError(answer.get("error", "no_code"), answer.get("error_description"))
            if answer.get("iss", self.issuer) != self.issuer:
                raise OAuthError("wrong_issuer", "The answer is from another provider")
            claims = await self._claims(secret, back_to, answer["code"])
        return Person(self.issuer, claims["sub"], _name(claims), self._role(claims))

    async def _claims(self, secret: str, back_to: str, code: str) -> dict[str, Any]:
        client = self._client
        token = await client.fetch_access_token(
            self.url + back_to, code=code, code_verifier=_proof(secret, "code_verifier")
        )
        if "id_token" not in token:
            raise OAuthError("no_id_token", "The provider sent no ID token")
        # Fetched each time, so that a key that the provider has withdrawn signs nobody in.
        await client.fetch_jwk_set(force=True)
        claims = await client.parse_id_token(
            token,
            _proof(secret, "nonce"),
            claims_options={name: {"essential": True} for name in ("iss", "sub", "aud", "exp")},
            leeway=_CLOCK_SKEW_SECONDS,
        )
        is_whole = "name" in claims and _at(claims, self._settings.roles_claim) is not None
        if is_whole or "userinfo_endpoint" not in client.server_metadata:
            return dict(claims)
        # Given the token's claims, Authlib checks that this answer is about the same person.
        return {**await client.userinfo(token={**token, "userinfo": claims}), **claims}

    def _role(self, claims: Mapping[str, Any]) -> str | None:
        settings = self._settings
        found = _at(claims, settings.roles_claim)
        values = found if isinstance(found, list) else [found]
        for role, granting in (("admin", settings.admins), ("reviewer", settings.reviewers)):
            if any(value in granting for value in values):
                return role
        lack = "is missing" if found is None else "has none of admins or reviewers"
        log.warning(
            "%.255a has no role: the claim %s %s.", claims["sub"], settings.roles_claim, lack
        )
        return None


@contextmanager
def _refusing() -> Iterator[None]:
    """Turn a failure into a refusal. The provider's words can be forged, so are only logged."""
    try:
        yield
    except OAuthError as error:
        log.warning("Single sign-on was refused: %.300a", str(error))
        reason = "Single sign-on did not let you in. Try again, or ask an admin to read the log."
        raise Refusal(401, reason) from None
    except (HTTPError, ValueError) as error:
        log.error("The sign-on provider gave no usable answer: %.300a", error)
        reason = "Your organisation's sign-in cannot be reached. Try again, or use a key."
        raise Refusal(502, reason) from None


def _proof(secret: str, purpose: str) -> str:
    return hmac.digest(secret.encode(errors="replace"), purpose.encode(), "sha256").hex()


def _at(claims: Any, path: str) -> Any:
    """The claim of that name, or else the one that its dots lead to.

    >>> _at({"realm_access": {"roles": ["a"]}}, "realm_access.roles"), _at({"a.b": 1}, "a.b")
    (['a'], 1)
    """
    if not isinstance(claims, Mapping):
        return None
    first, _, rest = path.partition(".")
    return claims[path] if path in claims else _at(claims.get(first), rest)


def _name(claims: Mapping[str, Any]) -> str:
    """A name on one line, without the controls that a terminal would obey. Joiners are spelling."""
    for claim in _NAME_CLAIMS:
        if isinstance(given := claims.get(claim), str):
            kept = (c for c in " ".join(given.split()) if c.isprintable() or c in "\u200c\u200d")
            if name := "".join(kept).strip(" \u200c\u200d"):
                return name[:_LONGEST_NAME]
    return "unnamed"
