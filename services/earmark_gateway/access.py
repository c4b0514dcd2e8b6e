"""Who may ask: on loopback this machine's own users, with a token whoever has it, and never another site."""

import hmac
import ipaddress
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response
from itsdangerous import BadSignature, TimestampSigner
from pydantic import SecretStr

from earmark.errors import UnavailableError, UsageError
from earmark_gateway.gateway import GatewaySettings

COOKIE = "earmark_session"
SESSION_S = 14 * 24 * 3600

_PROBES = ("/healthz", "/readyz")
_BEFORE_LOGIN = ("/login", "/static/")


def listen(host: str, port: int, settings: GatewaySettings) -> socket.socket:
    if not (settings.token or _is_loopback(host)):
        raise UsageError(
            f"others could reach {host or 'that address'}, so set EARMARK_TOKEN to a secret of 16 characters "
            "or more, such as the output of `openssl rand -hex 24`"
        )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UnavailableError(f"{error.strerror}; choose another --host or --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def admit(request: Request, token: SecretStr | None) -> None:
    """Raises 401 or 403."""
    path = request.scope["path"]
    if path in _PROBES:
        return
    # Another site can point a name of its own at 127.0.0.1, and is then its own origin to the browser.
    if not (token or _is_loopback(_host_name(request))):
        raise HTTPException(403, "without EARMARK_TOKEN, Earmark answers only as localhost or 127.0.0.1")
    if _is_from_another_site(request):
        raise HTTPException(403, "the pages of other sites may not use Earmark")
    if token and not (path.startswith(_BEFORE_LOGIN) or _is_known(request, token)):
        raise HTTPException(
            401, "send the token as `Authorization: Bearer TOKEN`", headers={"WWW-Authenticate": "Bearer"}
        )


def is_token(given: str, token: SecretStr) -> bool:
    return hmac.compare_digest(given.strip().encode(), token.get_secret_value().strip().encode())


def start_session(request: Request, response: Response, token: SecretStr) -> None:
    """The cookie does not hold the token, and a new token ends every session."""
    secure = request.headers.get("origin", "").startswith("https:")
    signed = _signer(token).sign("session").decode()
    response.set_cookie(COOKIE, signed, SESSION_S, secure=secure, httponly=True, samesite="lax")


def _signer(token: SecretStr) -> TimestampSigner:
    return TimestampSigner(token.get_secret_value(), COOKIE, key_derivation="hmac")


def _is_known(request: Request, token: SecretStr) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return is_token(given, token)
    with suppress(BadSignature):
        return bool(_signer(token).unsign(request.cookies.get(COOKIE, ""), SESSION_S))
    return False


def _is_from_another_site(request: Request) -> bool:
    """A link to a page may be followed from anywhere. Browsers send `Sec-Fetch-*` to secure origins only."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        return not (site in ("same-origin", "none") or is_link)
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")


def _host_name(request: Request) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    return ""


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
