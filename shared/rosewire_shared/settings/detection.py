"""The settings that shape what is detected."""

from datetime import timedelta
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import DirectoryPath, Field, field_validator, model_validator

from rosewire_shared.settings.base import Duration, Section
from rosewire_shared.settings.paper import PaperSettings

DEFAULT_STREAM = "default"


class DetectionSettings(Section):
    """The same settings and posts give the same events, in one process or on Kafka."""

    tick: Duration = Field(
        default=timedelta(seconds=10), description="Results go out after each slice of this length."
    )
    horizon: Duration = Field(
        default=timedelta(days=3), description="How long a quiet topic or event is remembered."
    )
    detail: Literal["coarse", "normal", "fine"] = Field(
        default="normal",
        description="With coarse, events are fewer and larger. With fine, they are more and smaller.",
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
    muted_authors: tuple[str, ...] = Field(default=(), description="Their posts are always chatter.")
    muted_phrases: tuple[str, ...] = Field(
        default=(), description="A post with any of these is always chatter."
    )
    knowledge: DirectoryPath | None = Field(
        default=None,
        description="A folder with vectors.npy, models.json or gazetteer.npy, to replace the bundled ones.",
    )
    profile: Literal["default", "paper"] = Field(
        default="default", description="With paper, every stage follows the two papers as printed."
    )
    transr: Literal["numpy", "torch"] = Field(
        default="numpy",
        description="What TransR runs on. torch is an extra, and uses CUDA where it finds it.",
    )
    paper: PaperSettings = Field(default=PaperSettings(), description="The paper profile's parameters.")

    @property
    def fineness(self) -> float:
        """The factor by which `detail` raises the similarity that posts need to be one event."""
        return {"coarse": 0.6, "normal": 1.0, "fine": 2.0}[self.detail]

    @property
    def needs_torch(self) -> bool:
        return self.transr == "torch" or self.profile == "paper"

    @field_validator("knowledge")
    @classmethod
    def _check_knowledge(cls, folder: Path | None) -> Path | None:
        if folder:
            # Imported by name, as kernels that import these settings need not be compiled again when it changes.
            import_module("rosewire_shared.knowledge.files").check_folder(folder := folder.resolve())
        return folder

    @model_validator(mode="before")
    @classmethod
    def _batch_daily(cls, values: Any) -> Any:
        is_paper = isinstance(values, dict) and values.get("profile") == "paper"
        return {"tick": timedelta(days=1)} | values if is_paper else values

    @model_validator(mode="after")
    def _check_profile(self) -> Self:
        if self.profile != "paper":
            if self.paper != PaperSettings():
                raise ValueError("the paper's parameters apply only with the paper profile")
        elif self.shards != 1:
            raise ValueError("the paper profile fits one LDA to each batch, so shards must be 1")
        elif not (find_spec("jieba") and find_spec("torch")):
            raise ValueError(
                "the paper profile needs jieba and torch: pip install '.[paper]' in the checkout"
            )
        if self.transr == "torch" and not find_spec("torch"):
            raise ValueError("transr = \"torch\" needs torch: pip install '.[torch]' in the checkout")
        return self
