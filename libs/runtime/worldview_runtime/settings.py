"""Settings, read from WORLDVIEW_* environment variables. docs/api.md explains each."""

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
    model_config = SettingsConfigDict(env_prefix="WORLDVIEW_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int | None = Field(None, ge=0, le=65535)
    metrics_port: int | None = Field(None, ge=0, le=65535)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    data_dir: Path = Path(".worldview")
    database_url: SecretStr | None = None
    credentials_dir: Path | None = None
    encoder: str = DEFAULT_ENCODER
    multilingual_encoder: str = DEFAULT_MULTILINGUAL_ENCODER

    generation_address: str | None = None
    extractor_address: str | None = None
    sentiment_address: str | None = None
    calculator_address: str | None = None
    orchestrator_address: str | None = None

    require_bound_credentials: bool | None = None
    outbound_allow: str | None = None
    proxy: SecretStr | None = None
    ca_file: Path | None = None
    connect_seconds: float = Field(3, gt=0)

    grpc_token: SecretStr | None = None
    grpc_tls_dir: Path | None = None
    grpc_tls_name: str | None = None
    grpc_connection_seconds: float | None = Field(None, ge=0.1, le=86_400)
    health_port: int | None = Field(None, ge=0, le=65535)

    token: SecretStr | None = None
    team: str = Field(DEFAULT_TEAM, pattern=NAME_PATTERN)
    tokens: SecretStr | None = None
    tokens_file: Path | None = None
    oidc_issuer: str | None = None
    oidc_audience: str | None = None
    oidc_jwks_url: str | None = None
    oidc_name_claim: str = "sub"
    oidc_team_claim: str = "team"
    oidc_scopes_claim: str = "scope"
    oidc_scope_prefix: str = "worldview:"
    oidc_refetch_seconds: float = Field(10, ge=0, le=300)
    api_requests_per_minute: int | None = Field(None, ge=0)
    activity_days: float = Field(400, gt=0)

    worker_id: str | None = None
    worker_timeout_seconds: float = Field(20, gt=0, le=86_400)
    worker_evaluations: int = Field(64, ge=1)
    answers_days: float = Field(90, ge=0, le=36_500)
    scores_days: float = Field(730, ge=0, le=36_500)
    fire_schedules: bool = True
    max_failed_share: float = Field(0.2, ge=0, le=1)

    gateway_url: Url | None = None
    namespace: str | None = Field(None, pattern=NAME_PATTERN)
    resync_seconds: float = Field(15, gt=0, le=3600)
    operator_strategies: str = ""

    call_attempts: int = Field(4, ge=1)
    retry_seconds: float = Field(0.5, ge=0)
    webhook_retry_seconds: float = Field(5, ge=0)
    lease_seconds: float = Field(10, gt=0)
    outage_seconds: float = Field(300, ge=0)
    batch_deadline_seconds: float = Field(3600, gt=0)
    request_deadline_seconds: float = Field(120, gt=0)
    chat_deadline_seconds: float = Field(600, gt=0)
    shutdown_seconds: float = Field(25, ge=0)

    @field_validator("log_level", mode="before")
    @classmethod
    def _in_any_case(cls, level: object) -> object:
        return level.lower() if isinstance(level, str) else level

    def binding_credentials(self, required: bool) -> Self:
        """These settings with `require_bound_credentials` decided, unless the user has set it."""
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
    """The environment's settings, under those of `overrides` that are not None."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as error:
        named = [{**fault, "loc": [f"WORLDVIEW_{fault['loc'][0]}".upper()]} for fault in error.errors()]
        raise InvalidInputError(f"A setting is wrong. {explain(named)}") from None
