"""The transr stage."""

from collections.abc import Callable, Iterator

from rosewire_shared.kernels.compiled import Array, unpack
from rosewire_shared.knowledge.vectors import WordVectors
from rosewire_shared.messages.trees import NODE
from rosewire_shared.messages.word_rows import WordRows
from rosewire_shared.runtime.stage import Channel, Output, Stage
from rosewire_shared.v1.pipeline_pb2 import TreeGroups
from rosewire_transr.backends import Backend, Mover, on_numpy
from rosewire_transr.starting_point import blend_with_ancestors, project
from rosewire_transr.transr import train
from rosewire_transr.tuning import EmbeddingTuning


def embed(
    vectors: WordVectors, trees: TreeGroups, move: Mover, tuning: EmbeddingTuning = EmbeddingTuning()
) -> Array:
    """Gives a vector for each node. They start from what the views know of the nodes, and TransR then trains them."""
    nodes = unpack(trees.nodes, NODE)
    words, landmarks = map(WordRows.from_message, (trees.words, trees.landmarks))
    start = project(nodes, words, landmarks, vectors, tuning)
    blend_with_ancestors(start, nodes, tuning.ancestor_share)
    return train(nodes, start, tuning, move)


class TransrStage(Stage[TreeGroups]):
    def __init__(self, embed: Callable[[TreeGroups, Mover], Array], backend: Backend = on_numpy) -> None:
        self._embed, self._backend = embed, backend

    def process(self, message: TreeGroups) -> Iterator[Output]:
        embedded = TreeGroups()
        embedded.CopyFrom(message)
        if message.nodes:
            with self._backend() as move:
                embedded.embeddings = self._embed(message, move).tobytes()
        yield Output(Channel.EMBEDDINGS, message.tick.stream, embedded)
