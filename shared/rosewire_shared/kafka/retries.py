"""Waiting for a Kafka that is away."""

import logging
import math
import time
from collections.abc import Callable
from typing import TypeVar

from kafka.errors import KafkaError, KafkaTimeoutError

Answer = TypeVar("Answer")
_log = logging.getLogger(__name__)


def is_passing(error: Exception) -> bool:
    """Whether asking again may work."""
    return isinstance(error, KafkaTimeoutError) or bool(getattr(error, "retriable", False))


def patiently(request: Callable[[], Answer], patience_s: float = math.inf) -> Answer:
    """Ask until Kafka answers. A service's health fails meanwhile, if that takes long."""
    deadline = time.monotonic() + patience_s
    while True:
        try:
            return request()
        except KafkaError as error:
            if not is_passing(error) or time.monotonic() > deadline:
                raise
            _log.info("waiting for Kafka", extra={"error": str(error)})
            time.sleep(1)
