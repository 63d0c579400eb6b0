"""Delivering one rule's alerts, in order. Each rule has its own courier, so no webhook holds up another."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from http import HTTPStatus
from typing import NamedTuple

import aiohttp

from rosewire_alerts.alert import Alert, request_for
from rosewire_alerts.pacing import Pacer, Turns, retry_after_s
from rosewire_alerts.proxies import proxy_for
from rosewire_shared.runtime.kafka import metrics
from rosewire_shared.settings.alerts import AlertsSettings

# Records an alert as delivered or, given a reason, as a dead letter.
Settle = Callable[[Alert, str | None], Awaitable[None]]
# Takes withdrawn posts out of an alert.
Scrub = Callable[[Alert], Awaitable[None]]

# For one rule. More would ride out a longer outage, at a few KB each.
MAX_WAITING = 10_000
_PASSING_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS)
_log = logging.getLogger(__name__)


class _Failure(NamedTuple):
    reason: str
    may_pass: bool


class Courier:
    """Sends one rule's alerts to its webhook, in order, and tries each until it is settled."""

    def __init__(
        self,
        settings: AlertsSettings,
        rule: str,
        http: aiohttp.ClientSession,
        settle: Settle,
        scrub: Scrub,
        turns: Turns | None,
    ) -> None:
        """`turns` is shared by the rules of a webhook that limits its requests."""
        self._settings = settings
        self._webhook = settings.webhooks[settings.rules[rule].webhook]
        self._http, self._proxy, self._turns = http, proxy_for(self._webhook.url.get_secret_value()), turns
        self._settle, self._scrub = settle, scrub
        self._pacer = Pacer(settings, settings.rules[rule])
        self._arrived = asyncio.Event()
        self.waiting: dict[str, Alert] = {}  # By key, until settled.
        self.sending = asyncio.Lock()  # To cancel `run` while this is held may cost a repeat.
        metrics.ALERTS_WAITING.labels(rule).set_function(lambda: len(self.waiting))

    async def accept(self, alert: Alert) -> None:
        if len(self.waiting) >= MAX_WAITING:
            await self._settle(alert, f"{MAX_WAITING:,} alerts of this rule were already waiting")
        else:
            self.waiting[alert.key] = alert
            self._arrived.set()

    async def run(self) -> None:
        while True:
            while self.waiting:
                await self._deliver(next(iter(self.waiting.values())))
            self._arrived.clear()
            await self._arrived.wait()

    async def _deliver(self, alert: Alert) -> None:
        deadline = time.monotonic() + self._pacer.wait_s(time.monotonic())
        deadline += self._settings.give_up_after.total_seconds()
        while True:
            await asyncio.sleep(self._pacer.wait_s(time.monotonic()))
            async with self._turns.take() if self._turns else nullcontext():
                await self._scrub(alert)
                async with self.sending:
                    failure = await self._post(alert)
                    if not (failure and failure.may_pass and time.monotonic() < deadline):
                        await self._finish(alert, failure)
                        return
            metrics.ALERT_RETRIES.labels(alert.rule).inc()
            _log.warning(
                "an alert will be tried again",
                extra={"rule": alert.rule, "key": alert.key, "reason": failure.reason},
            )

    async def _finish(self, alert: Alert, failure: _Failure | None) -> None:
        if failure:
            await self._scrub(alert)  # Its dead letter must honour notices that came during the request.
        await self._settle(alert, failure.reason if failure else None)
        del self.waiting[alert.key]

    async def _post(self, alert: Alert) -> _Failure | None:
        """Makes one request, and says why if it failed. It quotes no error or answer, as both can hold the URL."""
        body, headers = request_for(alert, self._webhook, int(time.time()))
        try:
            async with self._http.post(
                self._webhook.url.get_secret_value(),
                data=body,
                headers=headers,
                proxy=self._proxy,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=self._settings.timeout.total_seconds()),
            ) as response:
                status, asked = response.status, response.headers.get("Retry-After", "")
        except (aiohttp.ClientError, OSError, ValueError) as error:
            self._pacer.note_failure(time.monotonic())
            return _Failure(f"the webhook gave no answer ({type(error).__name__})", may_pass=True)
        may_pass = status >= 500 or status in _PASSING_STATUSES
        if may_pass:
            self._pacer.note_failure(time.monotonic(), asked_s := retry_after_s(asked))
            if self._turns:
                self._turns.hold(min(asked_s, self._settings.max_pause.total_seconds()))
        else:
            self._pacer.note_answer(time.monotonic())
        return None if 200 <= status < 300 else _Failure(f"the webhook answered {status}", may_pass)
