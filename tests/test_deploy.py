import json
import ssl

import httpx

from tests.support.accounts import PASSWORD, add_user
from tests.support.app import Held, events_in, ok, streamed_answer, until
from tests.support.deployment import compose_services, running_nginx
from tests.support.mail import make_certificate
from tests.support.postgres import free_port


def test_compose_runs_the_app_alone_with_accounts_and_mounts_the_socket_only_when_asked():
    alone = compose_services()
    assert list(alone) == ["footnoter"]
    assert alone["footnoter"]["environment"]["FOOTNOTER_AUTH"] == "accounts"
    assert alone["footnoter"]["ports"][0]["host_ip"] == "127.0.0.1"

    everything = compose_services("--profile", "*")
    assert set(everything) == {
        "footnoter",
        "ollama",
        "travel",
        "party",
        "postgres",
        "server",
        "worker",
        "proxy",
    }
    assert all(service["healthcheck"] and service["volumes"] for service in everything.values())
    assert "docker.sock" not in json.dumps(everything)

    files = ["-f", "docker-compose.yml", "-f", "deploy/docker-socket.yml", "-f", "deploy/bubblewrap.yml"]
    assert "docker.sock" in json.dumps(compose_services(*files, DOCKER_GID="999"))


def test_sign_in_uploads_and_live_events_pass_through_nginx_with_tls(open_app, llm, tmp_path):
    api = open_app(FOOTNOTER_AUTH="accounts")
    add_user("ann")
    port, certificate = free_port(), make_certificate(tmp_path)
    replacements = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/footnoter/cert.pem": certificate,
        "/etc/ssl/footnoter/key.pem": certificate,
        "127.0.0.1:8000": f"127.0.0.1:{api.base_url.port}",
    }
    origin = f"https://127.0.0.1:{port}"
    trust = ssl.create_default_context(cafile=certificate)
    with (
        running_nginx("tls.conf", tmp_path, port, replacements),
        httpx.Client(
            base_url=origin, verify=trust, headers={"Origin": origin}, timeout=60, trust_env=False
        ) as browser,
    ):
        signed_in = browser.post("/login", json={"username": "ann", "password": PASSWORD})
        assert "secure" in signed_in.headers["set-cookie"].lower()

        llm.will_say(reply := Held("Hello there. ", "How can I help?"))
        with browser.stream("POST", "/orchestrate/stream", json={"query": "Hello"}) as response:
            events = events_in(response)
            early = until(events, "answer_delta")
            reply.released.set()
            assert streamed_answer([*early, *events]) == "Hello there. How can I help?"

        # Over nginx's default limit of 1 MB.
        notes = b"A note.\n" + b"\n" * 1_500_000
        assert ok(browser.post("/api/upload", files={"file": ("notes.txt", notes)}))["pages"] == 1
