"""What the tokenizer gives one lda shard. Within a process it is handed over as it is, which spares copying texts."""

from typing import NamedTuple, Self

from rosewire_shared.posts import Posts
from rosewire_shared.v1.pipeline_pb2 import Position, TermBatch


class Terms(NamedTuple):
    position: Position
    shard: int
    streams: dict[str, Posts]

    def to_message(self) -> TermBatch:
        message = TermBatch(position=self.position, shard=self.shard)
        for stream, posts in self.streams.items():
            message.streams.add(stream=stream, posts=posts.to_message())
        return message

    @classmethod
    def from_message(cls, message: TermBatch) -> Self:
        position = Position()
        position.CopyFrom(message.position)  # Or it would keep the whole message in memory.
        streams = {part.stream: Posts.from_message(part.posts) for part in message.streams}
        return cls(position, message.shard, streams)
