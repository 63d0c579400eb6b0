"""Raw posts on their way to the tokenizer, and the limits on them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from rosewire_shared.durations import DAY_MS
from rosewire_shared.v1.aliases_pb2 import Alias
from rosewire_shared.v1.feeds_pb2 import Deletion
from rosewire_shared.v1.pipeline_pb2 import Position

if TYPE_CHECKING:
    from rosewire_shared.text.analyser import Analysis

NO_TIME = 0
# Broken clocks report the first hours of 1970, in some time zone.
EARLIEST_TIME_MS = 2 * DAY_MS
# A longer step between two records of the feeds log counts for this much silence: Kafka may have been away.
LONGEST_STEP_MS = 1000
MAX_TEXT_CHARACTERS = 100_000
MAX_NAME_CHARACTERS = 512  # For an id, an author or a stream.


def refusal(post_id: str, text: str, author: str, stream: str) -> str | None:
    """Says why this post cannot be taken, if it cannot."""
    if not text or text.isspace():
        return "it has no text"
    if len(text) > MAX_TEXT_CHARACTERS:
        return f"its text is over the limit of {MAX_TEXT_CHARACTERS:,} characters"
    if (
        len(post_id) > MAX_NAME_CHARACTERS
        or len(author) > MAX_NAME_CHARACTERS
        or len(stream) > MAX_NAME_CHARACTERS
    ):
        return f"its id, author or stream is over the limit of {MAX_NAME_CHARACTERS} characters"
    return None


@dataclass
class Feed:
    """Holds posts that passed `refusal`, with a list for each field. An empty author or stream means none."""

    ids: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    times_ms: list[int] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    streams: list[str] = field(default_factory=list)
    # Posts with one identity count once. An empty one means the post's id and text together.
    identities: list[str] = field(default_factory=list)
    # Each post's url, the ids that it refers to and its links, packed as `messages.references` describes.
    references: list[str] = field(default_factory=list)
    deletions: list[Deletion] = field(default_factory=list)
    # Other names that notices may use. `Aliases.resolve` turns them into notices before the tokenizer.
    aliases: list[Alias] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.ids)

    def add(
        self,
        post_id: str,
        text: str,
        time_ms: int,
        author: str,
        stream: str,
        identity: str = "",
        references: str = "",
    ) -> None:
        self.ids.append(post_id)
        self.texts.append(text)
        self.times_ms.append(time_ms)
        self.authors.append(author)
        self.streams.append(stream)
        self.identities.append(identity)
        self.references.append(references)


class FeedBatch(NamedTuple):
    """From a runner to the tokenizer: consecutive posts of one feeds partition."""

    feed: Feed
    position: Position
    received_ms: int  # A post dated well after this counts as undated.
    sequences: range | list[int]  # Each post's place in the partition: increasing, and the same on a replay.
    analysis: "Analysis | None" = None  # Of the texts, if another process had time for it.
