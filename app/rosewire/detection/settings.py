"""Turns a Python program's keywords into detection settings and options for reading."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from pydantic import ValidationError

from rosewire.errors import UserError
from rosewire_shared.records.options import ReadOptions
from rosewire_shared.settings.detection import DetectionSettings


def settings_of(
    tick: str | timedelta | None, reading: ReadOptions, keywords: dict[str, Any]
) -> tuple[DetectionSettings, ReadOptions]:
    for_reading = {name: value for name, value in keywords.items() if name in vars(reading)}
    others = {name: value for name, value in keywords.items() if name not in for_reading}
    try:
        settings = DetectionSettings.model_validate(others if tick is None else others | {"tick": tick})
    except ValidationError as error:
        raise UserError("; ".join(map(_described, error.errors()))) from None
    return settings, replace(reading, **for_reading)


def _described(fault: Any) -> str:
    reason = "there is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
    return f"{'.'.join(map(str, fault['loc'])) or 'settings'}: {reason}"
