"""Real mail servers on loopback: aiosmtpd and Dovecot, with a certificate made for the test."""

import email
import grp
import imaplib
import ipaddress
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.policy import default
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from footnoter.mcp_servers.gmail.account import Account
from tests.support.needs import unavailable

ADDRESS = "host@footnoter.test"
PASSWORD = 'pä55 "word"'


def account(**fields):
    """Never with Gmail's hosts."""
    assert fields.get("smtp_url") or fields.get("imap_url")
    return Account(**{"address": ADDRESS, "password": PASSWORD} | fields)


def make_certificate(folder):
    """A PEM file with a key and a self-signed certificate for 127.0.0.1, but not for "localhost"."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test mail server")])
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path = Path(folder) / "server.pem"
    path.write_bytes(certificate.public_bytes(pem) + secret)
    return path


def _free_ports(count):
    held = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in held]
    for each in held:
        each.close()
    return ports


class Outbox:
    """Refuses `nobody@…`. `after_data` is its answer to a message; None hangs up instead."""

    def __init__(self):
        self.url = ""
        self.envelopes = []
        self.logins = 0
        self.after_data = "250 OK"

    @property
    def messages(self):
        return [email.message_from_bytes(envelope.content, policy=default) for envelope in self.envelopes]

    def authenticate(self, server, session, envelope, mechanism, given):
        self.logins += 1
        if (given.login.decode(), given.password.decode()) == (ADDRESS, PASSWORD):
            return AuthResult(success=True, auth_data=given)
        return AuthResult(success=False, handled=False, message=f"535 5.7.8 Not {given.password.decode()!a}")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 5.1.1 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        if self.after_data is None:
            server.transport.abort()
        return self.after_data or "250 Too late"


@contextmanager
def smtp_server(security="plain", certificate=None, **options):
    outbox, context = Outbox(), None
    if certificate:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(certificate)
    options |= {"tls": {"ssl_context": context}, "starttls": {"tls_context": context}, "plain": {}}[security]
    (port,) = _free_ports(1)
    controller = Controller(
        outbox,
        hostname="127.0.0.1",
        port=port,
        server_hostname="mail.test",
        ready_timeout=60,
        authenticator=outbox.authenticate,
        auth_require_tls=security == "starttls",
        **options,
    )
    outbox.url = f"{'smtps' if security == 'tls' else 'smtp'}://127.0.0.1:{port}"
    controller.start()
    try:
        yield outbox
    finally:
        controller.stop()


_DOVECOT = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{certificate}
ssl_key = <{certificate}
auth_failure_delay = 0
first_valid_uid = 1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
mail_location = maildir:{folder}/mail/%n
mail_fsync = never
passdb {{
  driver = passwd-file
  args = username_format=%d {folder}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


@dataclass
class Dovecot:
    """Every name at footnoter.test has a mailbox."""

    port: int
    tls_port: int
    certificate: Path

    def account(self, name, **fields):
        usual = {"imap_url": f"imaps://127.0.0.1:{self.tls_port}", "ca_file": self.certificate}
        return account(address=f"{name}@footnoter.test", **usual | fields)

    def deliver(self, name, *messages, seen=False):
        with imaplib.IMAP4("127.0.0.1", self.port, timeout=60) as client:
            client.authenticate("PLAIN", lambda _: f"\0{name}@footnoter.test\0{PASSWORD}".encode())
            for message in messages:
                assert client.append("INBOX", "\\Seen" if seen else None, None, bytes(message))[0] == "OK"


@contextmanager
def dovecot():
    if not (program := shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")):
        unavailable("Dovecot is not installed (Debian: dovecot-imapd)")
    version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
    if not version.startswith("2.3."):
        unavailable(f"the test's configuration is for Dovecot 2.3, not {version.strip()}")
    # Dovecot won't handle mail as root, and pytest's own folders are closed to other users.
    user = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
    with tempfile.TemporaryDirectory(prefix="dovecot") as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "mail").mkdir()
        os.chown(folder / "mail", user.pw_uid, user.pw_gid)
        (folder / "users").write_text(f"footnoter.test:{{PLAIN}}{PASSWORD}\n", encoding="utf-8")
        server = Dovecot(*_free_ports(2), make_certificate(folder))
        group = grp.getgrgid(user.pw_gid).gr_name
        (folder / "conf").write_text(
            _DOVECOT.format(folder=folder, user=user.pw_name, group=group, **vars(server))
        )
        with subprocess.Popen([program, "-F", "-c", folder / "conf"]) as process:
            try:
                _wait_for(server.tls_port, process)
                yield server
            finally:
                process.terminate()


def _wait_for(port, process):
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise AssertionError("Dovecot did not start")
