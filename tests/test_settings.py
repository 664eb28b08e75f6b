from pathlib import Path

import pytest

from footnoter.core.errors import FootnoterError
from footnoter.settings import Settings, load_settings

pytestmark = pytest.mark.usefixtures("data_dir")


def test_the_environment_outranks_the_env_file():
    Path(".env").write_text(
        "FOOTNOTER_PROVIDER=openai\nFOOTNOTER_MAX_PAGES=7\nOPENAI_API_KEY=sk-secret\nOTHER=1"
    )
    settings = load_settings()
    assert (settings.provider, settings.max_pages, settings.openai_api_key) == ("extractive", 7, "sk-secret")
    assert "sk-secret" not in repr(settings)


@pytest.mark.parametrize("name", ["FOOTNOTER_MAX_PAGES", "FOOTNOTER_AUTH", "FOOTNOTER_TOOL_POLICIES"])
def test_a_bad_value_is_named(monkeypatch, name):
    monkeypatch.setenv(name, "nonsense")
    with pytest.raises(FootnoterError, match=name):
        load_settings()


def test_every_setting_is_in_the_manual(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/settings.md").read_text()
    names = [
        field.validation_alias or f"FOOTNOTER_{key.upper()}" for key, field in Settings.model_fields.items()
    ]
    assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    ("name", "value", "blamed"),
    [
        ("JWT_SECRET_KEY", "too short", "^JWT_SECRET_KEY"),
        ("TRAVEL_MCP_URL", "http://127.0.0.1:8001/mcp", "^FOOTNOTER_TOOL_SECRET"),
    ],
)
def test_a_set_up_that_is_unsafe_is_refused_only_with_accounts(data_dir, monkeypatch, name, value, blamed):
    monkeypatch.setenv(name, value)
    assert load_settings().auth == "none"
    monkeypatch.setenv("FOOTNOTER_AUTH", "accounts")
    with pytest.raises(FootnoterError, match=blamed):
        load_settings()
