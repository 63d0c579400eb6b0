"""The settings of the gateway and of `rosewire serve`."""

from datetime import timedelta
from pathlib import Path

from pydantic import AnyHttpUrl, Field, SecretStr, ValidationError, field_validator

from rosewire_shared.settings.base import Duration, Section

# Replicas that count their gRPC ports upwards then get dashboards that do too.
WEB_PORT_OFFSET = 100


class GatewaySettings(Section):
    """Says how the gateway listens. Only the server insists on a token, so other services' files need none."""

    host: str = Field("127.0.0.1", min_length=1, description="Any address but loopback requires a token.")
    port: int = Field(50051, ge=0, le=65535, description="The gRPC port; 0 picks a free one.")
    web_port: int | None = Field(
        None,
        ge=0,
        le=65535,
        description=f"The dashboard's; unless set, {WEB_PORT_OFFSET} above the gRPC port.",
    )
    page_url: str | None = Field(
        None,
        description="Where readers open the dashboard, for the links in alerts. `up` sets it unless it is set.",
    )
    token: SecretStr | None = Field(None, description="Callers send it as `authorization: Bearer TOKEN`.")
    tls_certificate: Path | None = Field(None, description="A PEM certificate chain; turns TLS on.")
    tls_key: Path | None = Field(None, description="The certificate's PEM private key.")
    retention: Duration = Field(
        timedelta(days=30), description="How long a post is kept, and an event after its last news."
    )
    max_watchers: int = Field(100, ge=1, le=2000, description="Watch streams that may be open at once.")

    @field_validator("page_url")
    @classmethod
    def _is_plain_address(cls, typed: str | None) -> str | None:
        if not typed:
            return None
        try:
            url = AnyHttpUrl(typed)
        except ValidationError:
            raise ValueError("write a whole URL, which starts with https:// or http://") from None
        if url.username or url.password or url.query:
            raise ValueError("it goes into every alert, so it may hold no user, password or query")
        # The page finds its data beside itself, so under a path it needs the last slash.
        return str(url).partition("#")[0].rstrip("/?") + "/"

    @property
    def dashboard_port(self) -> int:
        """Gives the port that the dashboard listens on, or 0 for any free one."""
        if self.web_port is not None:
            return self.web_port
        return self.port and self.port + WEB_PORT_OFFSET
