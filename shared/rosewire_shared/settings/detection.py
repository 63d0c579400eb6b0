"""The settings that shape what is detected."""

from datetime import timedelta

from pydantic import Field

from rosewire_shared.settings.base import Duration, Section

DEFAULT_STREAM = "default"


class DetectionSettings(Section):
    """The same settings and posts give the same events, in one process or on Kafka."""

    tick: Duration = Field(
        default=timedelta(seconds=10), description="Results go out after each slice of this length."
    )
    horizon: Duration = Field(
        default=timedelta(days=3), description="How long a quiet topic or event is remembered."
    )
    idle: Duration = Field(
        default=timedelta(seconds=3), description="Live input this quiet closes its open tick."
    )
    shards: int = Field(default=1, ge=1, le=256, description="Independent LDA models that share each stream.")
    max_topics: int = Field(
        default=100_000, ge=1000, le=4_000_000, description="Live topics per stream and shard."
    )
    dictionary: tuple[str, ...] = Field(default=(), description="Terms that are never split.")
    stop_words: tuple[str, ...] = Field(default=(), description="Words to ignore, besides the built-in ones.")
