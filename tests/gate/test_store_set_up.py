"""A store that is set up wrongly is refused at the start. Only one that is down may come back."""

import datetime
import socket
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tensorhunt.dashboards.store.location import Location, StoreIsDown, TrackingError
from tensorhunt.dashboards.store.sync import require_access
from tensorhunt.dashboards.store.tracking import Experiment
from tensorhunt.dashboards.store.tracking.errors import explained
from tensorhunt.graphs.errors import UserError
from testkit.commands import free_port


@pytest.fixture
def certificate(tmp_path):
    """A key and a self-signed certificate for another host, in one file."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=mlflow.example"), datetime.timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (path := tmp_path / "server.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
        + builder.sign(key, hashes.SHA256()).public_bytes(pem)
    )
    return path


@contextmanager
def server(status, certificate=None):
    """Yield the address of a server that answers every request with this status."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        if certificate:
            (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate)
            running.socket = context.wrap_socket(running.socket, server_side=True)
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"me:secret@127.0.0.1:{running.server_port}"
        finally:
            running.shutdown()


def refusal(uri, home):
    with pytest.raises(TrackingError) as caught:
        require_access(Location.resolve(uri, None, home))
    assert "secret" not in str(caught.value)
    return str(caught.value)


def test_a_certificate_that_is_not_trusted_or_is_of_another_host(certificate, home, monkeypatch):
    with server(503, certificate) as address:
        said = refusal(f"https://{address}", home)
        assert "self-signed certificate" in said and "MLFLOW_TRACKING_SERVER_CERT_PATH" in said
        monkeypatch.setenv("MLFLOW_TRACKING_SERVER_CERT_PATH", str(certificate))
        assert "mismatch" in refusal(f"https://{address}", home)
        monkeypatch.setenv("MLFLOW_TRACKING_SERVER_CERT_PATH", str(home / "absent.pem"))
        assert "absent.pem" in refusal(f"https://{address}", home)


def test_https_to_a_plain_server_and_a_refused_login(home):
    with server(401) as address:
        assert "http or https" in refusal(f"https://{address}", home)
        assert "401" in refusal(f"http://{address}", home)


def test_a_host_that_does_not_exist_is_a_fault_and_a_dead_resolver_is_an_outage(home, monkeypatch):
    def resolving(*reason):
        def fail(*arguments, **options):
            raise socket.gaierror(*reason)

        monkeypatch.setattr(socket, "getaddrinfo", fail)

    uri = f"http://127.0.0.1:{free_port()}"
    resolving(socket.EAI_NONAME, "Name or service not known")
    assert "check the host name" in refusal(uri, home)
    resolving(socket.EAI_AGAIN, "Temporary failure in name resolution")
    with pytest.raises(StoreIsDown):
        Experiment(Location.resolve(uri, None, home), create=True)


def test_a_closed_port_and_a_gateway_without_a_server_are_outages(home):
    closed = f"127.0.0.1:{free_port()}"
    with server(503) as gateway:
        for uri in (f"http://{gateway}", f"https://{closed}", f"postgresql://me@{closed}/bugs"):
            with pytest.raises(StoreIsDown):
                Experiment(Location.resolve(uri, None, home), create=True)


def test_a_mistyped_option_is_no_outage_for_holding_the_word_timeout(home):
    uri = f"postgresql://me:secret@127.0.0.1:{free_port()}/bugs?conect_timeout=5"
    assert "conect_timeout" in refusal(uri, home)


def test_a_refused_password_counts_although_another_address_of_the_host_is_closed():
    attempts = (
        'connection to server at "::1", port 5432 failed: Connection refused\n'
        'connection to server at "127.0.0.1", port 5432 failed: FATAL:  password authentication '
        'failed for user "me"'
    )
    assert type(explained(OSError(attempts), "postgresql://localhost/bugs")) is TrackingError


def test_a_file_that_can_hold_no_store(home, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("These are my notes, and no database.")
    assert "not a database" in refusal(f"sqlite:///{notes}", home)
    for path in (notes / "mlflow.db", tmp_path):
        assert "cannot be written" in refusal(f"sqlite:///{path}", home)


def test_a_password_with_an_at_sign_is_not_taken_for_a_host(home):
    with pytest.raises(UserError, match="%40") as caught:
        Location.resolve("postgresql://me:top@secret@127.0.0.1/bugs", None, home)
    assert "secret" not in str(caught.value)
    assert Location.resolve("postgresql://me@site:top%40secret@127.0.0.1/bugs", None, home)
