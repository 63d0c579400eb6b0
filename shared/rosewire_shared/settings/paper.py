"""The parameters of the two papers, for `profile = "paper"`. docs/background/method.md says how each is read."""

from pydantic import Field

from rosewire_shared.settings.base import Section


class PaperSettings(Section):
    # UMHE (Peng et al.), Section 5.2.
    topics: int = Field(default=100, ge=1, le=2000, description="K, the LDA topics of each batch.")
    words: int = Field(default=500, ge=1, le=20_000, description="The most frequent words kept in a batch.")
    alpha: float = Field(default=0.1, ge=1e-6, le=100, description="LDA's prior on a post's topics.")
    beta: float = Field(default=0.01, ge=1e-6, le=100, description="LDA's prior on a topic's words.")
    delta: float = Field(
        default=0.04, ge=0, le=1, description="δ: over this θ, a post is related to a topic."
    )
    sigma: float = Field(default=0.2, ge=0, le=1, description="σ, the weight of the feed-topic view.")
    tau: float = Field(default=0.6, gt=0, le=1, description="τ, the capacity ratio that counts the clusters.")

    # The online HDP (Xi et al.), Sections 4.1 and 4.2.
    epoch_posts: int = Field(default=10, ge=1, le=100, description="The posts in an epoch.")
    dominating_terms: int = Field(default=30, ge=0, description="N, the terms set aside after each epoch.")

    seed: int = Field(default=0, ge=0, description="Of every sampler.")
