"""Settings, read from WORLDVIEW_* environment variables.

`make settings` writes docs/reference/settings.md from the fields' docstrings, so their links start there.
"""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from worldview_core.chatbots.calls import DEFAULT_TEAM
from worldview_core.chatbots.endpoints import NAME_PATTERN, Url
from worldview_core.errors import InvalidInputError, explain

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
DEFAULT_MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LOCAL_WORKER = "local"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="WORLDVIEW_", env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )

    host: str = "127.0.0.1"
    """The address to listen on."""
    port: int | None = Field(None, ge=0, le=65535)
    """By default, 8000 for the gateway and a free port for other services."""
    metrics_port: int | None = Field(None, ge=0, le=65535)
    """Where a lone gRPC service or worker serves metrics. By default, a free port."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """Logs are JSON lines on standard error, without answers or secrets."""
    shutdown_seconds: float = Field(25, ge=0)
    """How long SIGTERM waits for calls in flight."""

    data_dir: Path = Path(".worldview")
    """SQLite's folder."""
    database_url: SecretStr | None = None
    """`postgresql://user:password@host/database`, in place of SQLite."""
    answers_days: float = Field(90, ge=0, le=36_500)
    """How long answers are [kept](../deployment.md#retention). 0 is for ever."""
    scores_days: float = Field(730, ge=0, le=36_500)
    """How long scores are kept. 0 is for ever."""
    activity_days: float = Field(400, gt=0)
    """How long the [activity log](access.md#who-did-what) is kept."""

    encoder: str = DEFAULT_ENCODER
    """The built-in judge's [encoder](../judges.md#the-encoder): a Hugging Face name or a folder."""
    multilingual_encoder: str = DEFAULT_MULTILINGUAL_ENCODER
    """The encoder for stance outside English."""
    credentials_dir: Path | None = None
    """A folder of [credentials](providers.md#credentials), one in each file."""
    require_bound_credentials: bool | None = None
    """Refuses credentials that list no origins. By default, true once tokens are needed."""
    outbound_allow: str | None = None
    """The [hosts](providers.md#the-allow-list) that model calls and webhooks may reach. By default, all."""
    proxy: SecretStr | None = None
    """A proxy for model calls and webhooks."""
    ca_file: Path | None = None
    """A PEM file of further authorities that they trust."""
    connect_seconds: float = Field(3, gt=0)
    """The time allowed to connect to a model."""
    call_attempts: int = Field(4, ge=1)
    """How often a model call is tried."""
    retry_seconds: float = Field(0.5, ge=0)
    """The first pause between those tries."""
    webhook_retry_seconds: float = Field(5, ge=0)
    """The first pause before a webhook is retried."""
    lease_seconds: float = Field(10, gt=0)
    """How soon a call lost in a crash is repeated."""
    chat_deadline_seconds: float = Field(600, gt=0)
    """The time allowed for an answer on the chat route."""

    token: SecretStr | None = None
    """The token that commands and the operator send."""
    team: str = Field(DEFAULT_TEAM, pattern=NAME_PATTERN)
    """The team of local commands, and of credentials that list none."""
    tokens: SecretStr | None = None
    """A JSON [list of tokens](access.md#tokens-from-the-settings), or a file that holds it."""
    tokens_file: Path | None = None
    """A JSON [list of tokens](access.md#tokens-from-the-settings), or a file that holds it."""
    api_requests_per_minute: int | None = Field(None, ge=0)
    """Each caller's [limit](access.md#request-rate). 0 is none. By default, 6,000 where tokens are needed."""
    oidc_issuer: str | None = None
    """Set both for [OIDC](access.md#oidc). The issuer must be `https://`, unless on loopback."""
    oidc_audience: str | None = None
    """Set both for [OIDC](access.md#oidc). The issuer must be `https://`, unless on loopback."""
    oidc_jwks_url: str | None = None
    """Where the provider's keys are. By default, discovered."""
    oidc_name_claim: str = "sub"
    """The claim with the caller's name."""
    oidc_team_claim: str = "team"
    """The claim with the caller's one team."""
    oidc_scopes_claim: str = "scope"
    """The claim with the caller's scopes."""
    oidc_scope_prefix: str = "worldview:"
    """Scopes without this prefix are ignored."""
    oidc_refetch_seconds: float = Field(10, ge=0, le=300)
    """The least time between fetches of the keys."""

    generation_address: str | None = None
    """The `host:port` of each service that runs alone."""
    extractor_address: str | None = None
    """The `host:port` of each service that runs alone."""
    sentiment_address: str | None = None
    """The `host:port` of each service that runs alone."""
    calculator_address: str | None = None
    """The `host:port` of each service that runs alone."""
    orchestrator_address: str | None = None
    """The `host:port` of each service that runs alone."""
    grpc_token: SecretStr | None = None
    """The services' [shared token](access.md#between-the-services), of 16 characters or more."""
    grpc_tls_dir: Path | None = None
    """A folder with `ca.crt`, `tls.crt` and `tls.key`, for mutual TLS."""
    grpc_tls_name: str | None = None
    """The name on the certificates, if it is not the host's."""
    grpc_connection_seconds: float | None = Field(None, ge=0.1, le=86_400)
    """How often clients reconnect, to find new replicas. The chart sets 60."""
    health_port: int | None = Field(None, ge=0, le=65535)
    """A plain port for health checks, which Kubernetes needs under TLS."""
    request_deadline_seconds: float = Field(120, gt=0)
    """The deadline of the gateway's gRPC calls."""
    batch_deadline_seconds: float = Field(3600, gt=0)
    """The deadline of all other gRPC calls."""

    worker_id: str | None = None
    """Unique to each worker. By default, new at each start (`local` on SQLite)."""
    worker_timeout_seconds: float = Field(20, gt=0, le=86_400)
    """How long a worker may be silent before others take over."""
    worker_evaluations: int = Field(64, ge=1)
    """How many evaluations a worker runs at once."""
    outage_seconds: float = Field(300, ge=0)
    """How long an evaluation waits for a service or the database."""
    max_failed_share: float = Field(0.2, ge=0, le=1)
    """An evaluation fails if more of its answers do."""
    fire_schedules: bool = True
    """False stops a gateway from starting scheduled runs."""

    gateway_url: Url | None = None
    """Where the [operator](operator.md) finds the gateway."""
    namespace: str | None = Field(None, pattern=NAME_PATTERN)
    """The namespace that it watches."""
    resync_seconds: float = Field(15, gt=0, le=3600)
    """How often it compares resources with the gateway."""
    operator_strategies: str = ""
    """The team's own strategies that a BiasMonitor may name."""

    @field_validator("log_level", mode="before")
    @classmethod
    def _in_any_case(cls, level: object) -> object:
        return level.lower() if isinstance(level, str) else level

    def binding_credentials(self, required: bool) -> Self:
        """Return these settings with `require_bound_credentials` as given, unless the user has set it."""
        if self.require_bound_credentials is not None:
            return self
        return self.model_copy(update={"require_bound_credentials": required})

    def address_of(self, service: str) -> str:
        address: str | None = getattr(self, f"{service}_address")
        if address is None:
            raise InvalidInputError(
                f"The {service} service's address is not set. "
                f"Set WORLDVIEW_{service.upper()}_ADDRESS to its host:port."
            )
        return address


def load_settings(**overrides: Any) -> Settings:
    """Read the settings from the environment. Those of `overrides` that are not None take precedence."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as error:
        named = [{**fault, "loc": [f"WORLDVIEW_{fault['loc'][0]}".upper()]} for fault in error.errors()]
        raise InvalidInputError(f"A setting is wrong. {explain(named)}") from None
