"""Posting events to the operator's addresses: signed as Standard Webhooks, in order, and at least once."""

import base64
import json
import logging
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Literal
from uuid import uuid4

import httpx
from pydantic import Field, SecretStr
from standardwebhooks import Webhook

from earmark.config import Environment, read_environment
from earmark.desk.books import Books
from earmark.desk.states import now
from earmark.errors import EarmarkError, UsageError, cause_of
from earmark.events.following import POLL_S
from earmark.files import digest
from earmark.timeline import Record

log = logging.getLogger(__name__)

FIRST_PAUSE_S, LONGEST_PAUSE_S = 1.0, 600
_ANSWER_S = 15
_TURN_S = 2  # After this the position is saved, and the log is read again for what was withdrawn.
_LEASE = timedelta(minutes=1)
_PAGE = 200
_SHORTEST_SECRET = 24  # bytes


class WebhookSettings(Environment):
    webhook_urls: SecretStr = Field(
        SecretStr(""), description="Where events are posted. Spaces part several."
    )
    webhook_secret: SecretStr = Field(
        SecretStr(""), description="`whsec_` and 24 or more bytes in base64. Each of several signs."
    )
    webhook_events: Literal["all", "recording"] = Field(
        "all", description="`recording` sends only that a recording has finished, failed or been deleted."
    )


class Delivery(Record):
    """How far an address has been served, under `webhook.HASH` in the ledger."""

    format_version: Literal[1] = 1
    position: int = 0
    sender: str | None = None
    """Of several gateways, the one whose turn it is."""
    until: datetime | None = None


class RefusedError(EarmarkError):
    def __init__(self, cause: str, wait_s: int = 0) -> None:
        super().__init__(cause)
        self.wait_s = wait_s


@contextmanager
def delivering(desk: Books) -> Iterator[None]:
    """Serve EARMARK_WEBHOOK_URLS meanwhile, each on a thread of its own."""
    settings, stop = read_environment(WebhookSettings), threading.Event()
    urls = dict.fromkeys(map(_address, settings.webhook_urls.get_secret_value().split()))
    senders = [_Sender(desk, url, settings, stop) for url in urls]
    threads = [threading.Thread(target=it.run, name="earmark-webhook", daemon=True) for it in senders]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(_ANSWER_S + _TURN_S)


class _Sender:
    def __init__(self, desk: Books, url: httpx.URL, settings: WebhookSettings, stop: threading.Event) -> None:
        self._desk, self._url, self._stop = desk, url, stop
        self._signers = list(map(_signer, settings.webhook_secret.get_secret_value().split() or [""]))
        self._kind = None if settings.webhook_events == "all" else settings.webhook_events
        self._key, self._name = f"webhook.{digest(str(url))}", uuid4().hex
        self._pause_s = FIRST_PAUSE_S

    def run(self) -> None:
        # The client's own log would show the whole address, which may hold a token.
        logging.getLogger("httpx").addFilter(lambda record: record.threadName != "earmark-webhook")
        with httpx.Client(timeout=_ANSWER_S, follow_redirects=False) as client:
            while not self._stop.is_set():
                try:
                    if not self._take_turn(client):
                        self._stop.wait(POLL_S)
                except Exception as error:
                    asked_s = error.wait_s if isinstance(error, RefusedError) else 0
                    wait_s = min(max(self._pause_s * random.uniform(0.8, 1.2), asked_s), LONGEST_PAUSE_S)
                    about = {
                        "host": self._url.host,
                        "cause": cause_of(error, "posting"),
                        "wait_s": round(wait_s),
                    }
                    log.warning("a webhook will be tried again", extra=about)
                    self._pause_s = min(2 * self._pause_s, LONGEST_PAUSE_S)
                    self._stop.wait(wait_s)

    def _take_turn(self, client: httpx.Client) -> bool:
        ledger = self._desk.ledger
        position = (ledger.read(self._key, Delivery) or Delivery()).position
        page = self._desk.events.read(position, _PAGE, self._kind)

        def claim(held: Delivery | None) -> Delivery:
            if held and (
                held.position != position or (held.sender != self._name and (held.until or now()) > now())
            ):
                return held
            return Delivery(position=position, sender=self._name, until=now() + _LEASE)

        def release(held: Delivery | None) -> Delivery:
            return held if held and held.sender != self._name else Delivery(position=position)

        if not page or ledger.change(self._key, Delivery, claim).sender != self._name:
            return False
        deadline = time.monotonic() + _TURN_S
        try:
            for place, body in page:
                self._post(client, body)
                position, self._pause_s = place, FIRST_PAUSE_S
                if self._stop.is_set() or time.monotonic() > deadline:
                    break
        finally:
            ledger.change(self._key, Delivery, release)
        return True

    def _post(self, client: httpx.Client, body: bytes) -> None:
        name, moment = json.loads(body)["id"], now()
        headers = {
            "content-type": "application/cloudevents+json",
            "webhook-id": name,
            "webhook-timestamp": str(int(moment.timestamp())),
            "webhook-signature": " ".join(it.sign(name, moment, body.decode()) for it in self._signers),
        }
        try:
            with client.stream("POST", self._url, content=body, headers=headers) as answer:
                next(iter(answer.iter_raw(4096)), None)  # A short answer is read, which keeps the connection.
        except httpx.HTTPError as error:
            raise RefusedError(f"no answer: {type(error).__name__}") from error
        if not answer.is_success:
            asked = answer.headers.get("retry-after", "")
            raise RefusedError(f"the answer was {answer.status_code}", int(asked) if asked.isdecimal() else 0)


def _address(text: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        if (url := httpx.URL(text)).scheme in ("http", "https") and url.host and ",http" not in text:
            return url
    raise UsageError("wrong setting: EARMARK_WEBHOOK_URLS takes http or https addresses, parted by spaces")


def _signer(secret: str) -> Webhook:
    with suppress(ValueError):
        if len(key := base64.b64decode(secret.removeprefix("whsec_"), validate=True)) >= _SHORTEST_SECRET:
            return Webhook(key)
    raise UsageError("webhooks need a secret: EARMARK_WEBHOOK_SECRET=whsec_$(openssl rand -base64 32)")
