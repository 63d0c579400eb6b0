"""The alerts service's way in. It imports without Faust, so that it can say what is missing."""

import asyncio
import logging
import threading
from importlib.util import find_spec

from rosewire_alerts.proxies import proxy_for
from rosewire_alerts.rules import matchers_for
from rosewire_shared.runtime.kafka.connection import KafkaSetupError
from rosewire_shared.runtime.kafka.monitor import Monitor
from rosewire_shared.runtime.versions import NewerDataError
from rosewire_shared.settings.root import Settings, SettingsError


def check_alerts_can_run(settings: Settings) -> None:
    if not settings.alerts.rules:
        raise SettingsError("alerts has no rules; put them under [alerts.rules] in the file of --config")
    if find_spec("faust") is None:
        raise SettingsError("alerts need Faust, which is an extra: pip install '.[alerts]' in the checkout")
    for webhook in settings.alerts.webhooks.values():
        proxy_for(webhook.url.get_secret_value())
    matchers_for(settings)


def run_alerts(settings: Settings, monitor: Monitor, stop: threading.Event) -> None:
    check_alerts_can_run(settings)
    from rosewire_alerts.replica import serve

    # They draw tables at each rebalance, and log errors for every attempt to reconnect.
    for library in ("faust", "mode", "aiokafka"):
        logging.getLogger(library).setLevel(logging.getLogger("kafka").level)
    try:
        asyncio.run(serve(settings, monitor, stop))
    except* (KafkaSetupError, NewerDataError) as errors:
        raise errors.exceptions[0] from None
