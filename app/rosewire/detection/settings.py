"""Turns a Python program's keywords into detection settings."""

from datetime import timedelta
from typing import Any

from pydantic import ValidationError

from rosewire.errors import UserError
from rosewire_shared.settings.detection import DetectionSettings


def settings_of(tick: str | timedelta | None, others: dict[str, Any]) -> DetectionSettings:
    try:
        return DetectionSettings.model_validate(others if tick is None else others | {"tick": tick})
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc'])) or 'settings'}: {fault['msg']}" for fault in error.errors()
        )
        raise UserError("; ".join(faults)) from None
