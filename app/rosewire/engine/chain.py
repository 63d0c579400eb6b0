"""Consecutive stages of the topology, joined in one process."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rosewire.engine.profiles import Profile
from rosewire.engine.steps import Repeats
from rosewire_shared.messages.feed import FeedBatch
from rosewire_shared.runtime.stage import Channel, Output, Stage, StatefulStage
from rosewire_shared.runtime.topology import PUBLIC_MESSAGES, STEPS, Step


class Chain:
    """Hands each output to the stage that reads its channel. Exhaust each iterator before the next call."""

    def __init__(self, profile: Profile, steps: Sequence[Step] = STEPS) -> None:
        self.stages: dict[str, Stage[Any]] = {}
        self._readers = {step.reads: step for step in steps}
        for step in steps:
            for shard in range(profile.settings.shards if step.is_sharded else 1):
                self.stages[_instance(step, str(shard))] = profile.build(step.name)

    def feed(self, batch: FeedBatch) -> Iterator[Output]:
        return self.route(Output(Channel.FEEDS, "", batch))

    def route(self, output: Output) -> Iterator[Output]:
        """Yields what comes of this output and leaves the chain: the public messages, and those read elsewhere."""
        channel, key, message, _ = output
        step = self._readers.get(channel)
        if step is None or channel in PUBLIC_MESSAGES:
            yield output
        if step is None:
            return
        # Every shard drops the same repeats, so the first speaks for all.
        if channel == Channel.TOPICS and message.repeats and message.tick.part == 0:
            yield Output(Channel.REPEATS, key, Repeats(message.repeats))
        for produced in self.stages[_instance(step, key)].process(message):
            assert produced.channel in step.writes, f"the topology lacks {step.name}'s {produced.channel}"
            yield from self.route(produced)

    def _stateful(self) -> dict[str, StatefulStage[Any]]:
        return {name: stage for name, stage in self.stages.items() if isinstance(stage, StatefulStage)}

    def snapshots(self) -> dict[str, bytes]:
        return {name: stage.snapshot() for name, stage in self._stateful().items()}

    def restore(self, snapshots: Mapping[str, bytes]) -> None:
        """Restores its own stages from the snapshots of a whole pipeline. Given none, they stay new."""
        for name, stage in self._stateful().items() if snapshots else ():
            stage.restore(snapshots[name])


def _instance(step: Step, key: str) -> str:
    return f"{step.name} {key}" if step.is_sharded else step.name
