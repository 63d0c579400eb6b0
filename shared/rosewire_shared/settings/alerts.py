"""What to be told of, and where."""

import re
from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from rosewire_shared.messages.categories import Category, parse_categories
from rosewire_shared.settings.base import Duration, Section


class Webhook(Section):
    url: SecretStr  # It is a secret, since Slack's URL is all that it takes to post.
    format: Literal["json", "slack"] = "json"
    secret: SecretStr | None = Field(default=None, min_length=16)

    @field_validator("url")
    @classmethod
    def _is_http(cls, url: SecretStr) -> SecretStr:
        try:
            return SecretStr(str(AnyHttpUrl(url.get_secret_value())))
        except ValidationError:
            raise ValueError("write a whole URL, which starts with https:// or http://") from None

    @model_validator(mode="after")
    def _json_is_signed(self) -> Self:
        if self.format == "json" and self.secret is None:
            raise ValueError('it needs a secret to sign with, or format = "slack"')
        return self


class Near(Section):
    """Is a circle around a point, in degrees and kilometres."""

    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)
    km: float = Field(gt=0, allow_inf_nan=False)


def _none_is_empty(keywords: tuple[str, ...]) -> tuple[str, ...]:
    if not all(keyword.replace("#", "").replace("-", "").strip() for keyword in keywords):
        raise ValueError("one of its keywords is empty")
    return keywords


Keywords = Annotated[tuple[Annotated[str, Field(max_length=200)], ...], AfterValidator(_none_is_empty)]


class FollowUps(Section):
    """Says which developments of a story are sent after its alert. With nothing set, all are."""

    keywords: Keywords = ()
    min_size: int = Field(default=0, ge=0)


class Rule(Section):
    """Says what to send to a webhook. Every condition that is set must hold, but one item of a list will do."""

    webhook: str
    on: Literal["stories", "events", "developments"] = "stories"
    keywords: Keywords = ()
    categories: Annotated[tuple[Category, ...], BeforeValidator(parse_categories)] = ()
    places: tuple[Annotated[str, Field(max_length=200)], ...] = ()
    near: Near | None = None
    languages: tuple[str, ...] = ()
    stream: str | None = Field(default=None, min_length=1)
    min_size: int = Field(default=0, ge=0)
    min_burst: float | None = Field(default=None, allow_inf_nan=False)
    then: FollowUps | None = None
    limit: int = Field(default=20, ge=1, le=100_000)
    per: Duration = timedelta(minutes=1)

    @field_validator("languages")
    @classmethod
    def _are_codes(cls, codes: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch("[a-zA-Z]{2,3}", code) for code in codes):
            raise ValueError('write ISO 639 codes without a region, such as "en" or "zh"')
        return tuple(map(str.lower, codes))

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        if self.on == "developments" and self.min_burst is not None:
            raise ValueError("a development has no burst; min_burst is for rules on stories or events")
        if self.then and self.on != "stories":
            raise ValueError("`then` follows up a story's alert, so it is for rules on stories")
        return self


class AlertsSettings(Section):
    webhooks: dict[str, Webhook] = Field(default={}, description="Where alerts may go, by name.")
    rules: dict[str, Rule] = Field(default={}, description="What to be told of, by name.")
    story_wait: Duration = Field(
        default=timedelta(seconds=2),
        description="A story's alert waits this long for records from other partitions.",
    )
    timeout: Duration = Field(default=timedelta(seconds=10), description="For a webhook to answer.")
    first_pause: Duration = Field(
        default=timedelta(seconds=1), description="After a failed request. It doubles with each."
    )
    max_pause: Duration = Field(
        default=timedelta(minutes=5), description="The longest pause, whatever Retry-After says."
    )
    give_up_after: Duration = Field(
        default=timedelta(hours=6), description="An alert tried for this long becomes a dead letter."
    )

    @model_validator(mode="after")
    def _webhooks_exist(self) -> Self:
        for name, rule in self.rules.items():
            if rule.webhook not in self.webhooks:
                # Not quoted, as it may be a URL.
                known = ", ".join(self.webhooks) or "there is none"
                raise ValueError(f"the webhook of rule {name} must name one under [alerts.webhooks]: {known}")
        return self
