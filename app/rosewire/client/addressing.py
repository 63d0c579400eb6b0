"""Which Kafka a client means."""

from rosewire_shared.settings.kafka import KafkaSettings
from rosewire_shared.settings.root import load_settings

# Whole settings; or brokers, or nothing, with the rest from ROSEWIRE_CONFIG and the environment.
Kafka = KafkaSettings | str | None


def settings_of(kafka: Kafka) -> KafkaSettings:
    return (
        kafka
        if isinstance(kafka, KafkaSettings)
        else load_settings(None, {"kafka": {"brokers": kafka}}).kafka
    )
