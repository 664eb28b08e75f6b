"""Every setting, read from the environment or `.env`. docs/settings.md describes them."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from footnoter.core.errors import FootnoterError
from footnoter.core.tools import Policy
from footnoter.store.bucket import Access
from footnoter.store.objects import Folder as FolderOfFiles
from footnoter.store.objects import Objects
from footnoter.store.storage_url import open_objects

# HS256 wants a key as long as its hash.
_SHORTEST_JWT_SECRET = 32

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


def _usual(name: str) -> Any:
    """A setting that other programs share, and so has no prefix."""
    return Field(default=None, validation_alias=name, repr=False)


def _from_json(value: object) -> object:
    return json.loads(value) if isinstance(value, str) else value


def _from_commas(value: object) -> object:
    return value.lower().replace(",", " ").split() if isinstance(value, str) else value


def _origin(text: str) -> str:
    """As a browser writes it."""
    if text != "*" and not re.fullmatch(r"[a-z][a-z\d+.-]*://(?:[a-z\d._-]+|\[[\da-f:]+\])(?::\d+)?/?", text):
        raise ValueError(f"{text!r} is not an exact origin, such as https://app.example.com")
    usual_port = {"http": ":80", "https": ":443"}.get(text.partition(":")[0], "")
    return text.removesuffix("/").removesuffix(usual_port)


Origin = Annotated[str, AfterValidator(_origin)]


def _lowered(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FOOTNOTER_", env_file=".env", env_ignore_empty=True, extra="ignore", populate_by_name=True
    )

    data_dir: Folder = Field(default_factory=lambda: platformdirs.user_data_path("footnoter"))
    cache_dir: Folder = Field(default_factory=lambda: platformdirs.user_cache_path("footnoter"))
    database_url: str | None = Field(default=None, repr=False)
    run_jobs: bool = True
    lease_seconds: float = Field(default=15, ge=1)
    drain_seconds: float = Field(default=20, ge=0)

    storage_url: str | None = Field(default=None, repr=False)
    storage_cache_mb: float = Field(default=1024, ge=0)
    aws_access_key_id: str | None = _usual("AWS_ACCESS_KEY_ID")
    aws_secret_access_key: str | None = _usual("AWS_SECRET_ACCESS_KEY")
    aws_session_token: str | None = _usual("AWS_SESSION_TOKEN")
    aws_region: str | None = _usual("AWS_REGION")
    aws_default_region: str | None = _usual("AWS_DEFAULT_REGION")
    aws_endpoint_url: str | None = _usual("AWS_ENDPOINT_URL")
    aws_endpoint_url_s3: str | None = _usual("AWS_ENDPOINT_URL_S3")

    auth: Literal["none", "accounts"] = "none"
    signup: Literal["closed", "open"] = "closed"
    jwt_secret_key: str | None = _usual("JWT_SECRET_KEY")
    jwt_expire_minutes: float = Field(default=1440, gt=0, le=525_600, validation_alias="JWT_EXPIRE_MINUTES")
    forwarded_allow_ips: str | None = _usual("FORWARDED_ALLOW_IPS")
    logins_per_minute: int = Field(default=10, ge=0)
    registrations_per_hour: int = Field(default=30, ge=0)
    runs_per_minute: int | None = Field(default=None, ge=0)
    quota_mb: float | None = Field(default=None, ge=0, le=1e12)
    api_key: str | None = Field(default=None, repr=False)
    filter: str | None = None
    filter_seconds: PositiveFloat = 10.0
    cors_origins: Annotated[list[Origin], NoDecode, BeforeValidator(_from_commas)] = []

    provider: str = "auto"
    model: str | None = None
    local_model: str | None = None
    timeout_seconds: PositiveFloat = 300.0
    max_retries: int = Field(default=2, ge=0, le=10)
    # The SDKs open at most 1,000 connections.
    ollama_concurrency: int = Field(default=2, ge=1, le=1000)
    openai_concurrency: int = Field(default=256, ge=1, le=1000)
    anthropic_concurrency: int = Field(default=256, ge=1, le=1000)
    compatible_concurrency: int = Field(default=256, ge=1, le=1000)
    queue_size: int = Field(default=1000, ge=0)
    queue_size_per_user: int | None = Field(default=None, ge=0)
    queue_seconds: float | None = Field(default=None, ge=0, le=1e9)
    ollama_host: str | None = _usual("OLLAMA_HOST")
    ollama_context_tokens: int = Field(default=8192, ge=1024)
    openai_api_key: str | None = _usual("OPENAI_API_KEY")
    openai_base_url: str | None = _usual("OPENAI_BASE_URL")
    anthropic_api_key: str | None = _usual("ANTHROPIC_API_KEY")
    anthropic_base_url: str | None = _usual("ANTHROPIC_BASE_URL")
    compatible_base_url: str | None = None
    compatible_api_key: str | None = Field(default=None, repr=False)
    compatible_context_tokens: int | None = Field(default=None, ge=1024)

    mcp_config: Folder | None = None
    travel_mcp_url: str | None = _usual("TRAVEL_MCP_URL")
    party_mcp_url: str | None = _usual("PARTY_MCP_URL")
    tool_secret: str | None = Field(default=None, repr=False)
    tool_policies: Annotated[dict[str, Policy], NoDecode, BeforeValidator(_from_json)] = {}
    tool_servers: Annotated[list[str], NoDecode, BeforeValidator(_from_commas)] = []

    mail_address: str = ""
    mail_password: str = Field(default="", repr=False)
    mail_username: str = ""
    smtp_url: str | None = None
    imap_url: str | None = None
    mail_ca_file: Folder | None = None
    mail_allow_plain: bool = False

    github_token: str | None = _usual("GITHUB_TOKEN")
    github_base_url: str = "https://api.github.com"
    arxiv_base_url: str = "https://export.arxiv.org"
    archive_base_url: str = "https://archive.org"
    spotify_client_id: str | None = _usual("SPOTIFY_CLIENT_ID")
    spotify_client_secret: str | None = _usual("SPOTIFY_CLIENT_SECRET")
    spotify_base_url: str = "https://api.spotify.com"
    spotify_accounts_base_url: str = "https://accounts.spotify.com"

    log_format: Literal["console", "json"] = "console"
    log_level: Annotated[Literal["debug", "info", "warning", "error"] | None, BeforeValidator(_lowered)] = (
        None
    )
    trace_content: bool = True
    metrics_token: str | None = Field(default=None, repr=False)
    langfuse_public_key: str | None = _usual("LANGFUSE_PUBLIC_KEY")
    langfuse_secret_key: str | None = _usual("LANGFUSE_SECRET_KEY")
    langfuse_base_url: str | None = _usual("LANGFUSE_BASE_URL")
    langfuse_host: str | None = _usual("LANGFUSE_HOST")
    langfuse_tracing_enabled: bool = Field(default=True, validation_alias="LANGFUSE_TRACING_ENABLED")
    langfuse_tracing_environment: str | None = _usual("LANGFUSE_TRACING_ENVIRONMENT")

    memory: bool = True
    recent_turns: int = Field(default=6, ge=1, le=100)

    sandbox: Literal["auto", "bubblewrap", "docker", "off"] = "auto"
    sandbox_image: str = Field(default="footnoter-sandbox", pattern=r"^\w[\w.:/@-]*$")
    sandbox_workers: PositiveInt = 2

    tavily_api_key: str | None = _usual("TAVILY_API_KEY")
    tavily_base_url: str = "https://api.tavily.com"
    searxng_url: str | None = _usual("SEARXNG_URL")
    geocoding_base_url: str = "https://geocoding-api.open-meteo.com"
    forecast_base_url: str = "https://api.open-meteo.com"
    air_quality_base_url: str = "https://air-quality-api.open-meteo.com"

    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    reranker_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    max_upload_mb: PositiveFloat = 200
    max_pages: PositiveInt = 5000
    max_unpacked_mb: PositiveFloat = 1000
    ocr: bool = True
    parse_timeout_seconds: PositiveFloat = 300.0
    parse_memory_mb: PositiveInt = 1024
    parse_workers: PositiveInt = 2

    def storage(self) -> Objects:
        """Where documents' files and workspaces are kept."""
        if not self.storage_url:
            return FolderOfFiles(self.data_dir)
        access = Access(
            endpoint=self.aws_endpoint_url_s3 or self.aws_endpoint_url,
            region=self.aws_region or self.aws_default_region,
            access_key_id=self.aws_access_key_id,
            secret_access_key=self.aws_secret_access_key,
            session_token=self.aws_session_token,
        )
        return open_objects(self.storage_url, access)


def load_settings() -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        faults = [f"{_variable(str(fault['loc'][0]))}: {fault['msg']}" for fault in error.errors()]
        raise FootnoterError("invalid_setting", "; ".join(faults)) from None
    if settings.auth == "accounts" and (fault := _unsafe_for_accounts(settings)):
        raise FootnoterError("invalid_setting", fault)
    settings.storage()
    if settings.auth == "none" and "*" in settings.cors_origins:
        raise FootnoterError(
            "invalid_setting",
            "FOOTNOTER_CORS_ORIGINS: without accounts, * would let every web page read your documents. "
            "List the origins, or set FOOTNOTER_AUTH=accounts.",
        )
    return settings


def _variable(field: str) -> str:
    return field if field.isupper() else f"FOOTNOTER_{field.upper()}"


def _unsafe_for_accounts(settings: Settings) -> str | None:
    if settings.jwt_secret_key and len(settings.jwt_secret_key) < _SHORTEST_JWT_SECRET:
        return (
            f"JWT_SECRET_KEY: it needs at least {_SHORTEST_JWT_SECRET} characters. "
            "Unset it to have one generated."
        )
    if (settings.travel_mcp_url or settings.party_mcp_url) and not settings.tool_secret:
        return (
            "FOOTNOTER_TOOL_SECRET: without it, a travel or party server that runs on its own would show "
            "everyone the same bookings. Give it and Footnoter the same secret."
        )
    return None
