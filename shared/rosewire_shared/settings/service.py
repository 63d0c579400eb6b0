"""How a service on Kafka behaves and reports."""

from datetime import timedelta
from typing import Literal

from pydantic import Field

from rosewire_shared.settings.base import Duration, Section


class ServiceSettings(Section):
    monitor_host: str = Field("127.0.0.1", description="Where /metrics and /health listen.")
    monitor_port: int = Field(0, ge=0, le=65535, description="0 takes a free port, which `status` shows.")
    log_format: Literal["json", "text"] = Field("json", description="`up` uses text unless this is set.")
    log_level: Literal["debug", "info", "warning", "error"] = Field("info", description="The least to log.")
    stall_timeout: Duration = Field(
        timedelta(minutes=5), description="A loop stuck this long is unhealthy, and loses its partitions."
    )
    session_timeout: Duration = Field(
        timedelta(seconds=15), description="A replica silent this long is replaced. Brokers want 6s or more."
    )
    snapshot_interval: Duration = Field(
        timedelta(seconds=30), description="The least time between snapshots. Costly ones come less often."
    )
