"""Who gets through the proxies, and as whom."""

import contextlib
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, Client, Code, failure, run
from stacks import CLIENT_SOCKET, DEMO, EDGE, ComposeStack, KubernetesStack, in_debian13

CLIENT_PEM = DEMO / "client/client.pem"
SERVER_CA = DEMO / "client/server-ca.pem"
CLASSICAL = [["-groups", "X25519"], ["-groups", "P-256:P-384"], ["-tls1_2"]]


def handshake(address, *options):
    """What OpenSSL says of a connection that it ends by sending what is not HTTP/2."""
    command = ["openssl", "s_client", "-brief", "-ign_eof", "-alpn", "h2", "-connect", address]
    result = subprocess.run(
        in_debian13(*command, *options), input=b"x" * 64, capture_output=True, timeout=30
    )
    return result.stderr.decode()


def go_client(certificate):
    flags = ["-server", EDGE, "-ca", SERVER_CA, "-cert", certificate]
    command = [ROOT / "clients/go/bin/example", *flags]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def issue(path, subject, authority="client-ca"):
    signer = DEMO / "authorities" / authority
    command = ["openssl", "req", "-x509", "-config", "/dev/null", "-newkey", "ed25519", "-noenc"]
    command += ["-subj", subject, "-CA", f"{signer}.pem", "-CAkey", f"{signer}.key"]
    command += ["-addext", "extendedKeyUsage=clientAuth", "-keyout", "-"]
    path.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    return path


def test_only_the_post_quantum_key_exchange_is_accepted(stack):
    said = handshake(EDGE, "-cert", CLIENT_PEM, "-CAfile", SERVER_CA)
    assert "X25519MLKEM768" in said and "Verification: OK" in said
    for options in CLASSICAL:
        said = handshake(EDGE, "-cert", CLIENT_PEM, *options)
        assert "alert" in said and "ESTABLISHED" not in said
    assert go_client(CLIENT_PEM).stdout == "recovered 32 secrets under demo/1\n"


def test_our_command_needs_the_client_proxy(stack):
    tls = ["--tls_ca", SERVER_CA, "--tls_cert", CLIENT_PEM, "--tls_key", CLIENT_PEM]
    run("health", "--server", EDGE, *tls, "--timeout", "3s", status=1)
    sent = stack.client.Encapsulate(key_id="demo")
    flags = ["--server", CLIENT_SOCKET, "--key_id", sent.key_id]
    assert run("decapsulate", *flags, stdin=sent.ciphertext).stdout == sent.shared_secret


def test_the_identity_is_the_certificates_common_name(stack, tmp_path):
    def outcome(*subject_and_authority):
        result = go_client(issue(tmp_path / "client.pem", *subject_and_authority))
        return result.stdout + result.stderr

    assert "recovered" in outcome("/O=shop/CN=demo-client")
    assert "PermissionDenied" in (said := outcome("/CN=stranger")) and "stranger" in said
    for subject in ("/O=demo-client", "/CN=demo-client/CN=other", "/CN=demo-client\n"):
        assert "Unauthenticated" in outcome(subject)
    assert "Unavailable" in outcome("/CN=demo-client", "internal-ca")
    assert "certificate required" in handshake(EDGE)


def test_a_client_cannot_choose_its_identity(stack):
    client = stack.connect(headers=[("pqbatch-identity", "root"), ("pqbatch-identity", "admin")])
    error = failure(client.GetPublicKey, key_id="forbidden")
    assert error.code() == Code.PERMISSION_DENIED
    assert "demo-client" in error.details()


@pytest.mark.parametrize("stack", [KubernetesStack], indirect=True)
def test_a_sidecar_accepts_only_the_edge_proxy_and_only_post_quantum(stack):
    sidecar = f"{stack.nodes[0].address}:8443"
    internal = DEMO / "edge/internal.pem"
    said = handshake(sidecar, "-cert", internal)
    assert "X25519MLKEM768" in said and "alert" not in said
    assert "unknown ca" in handshake(sidecar, "-cert", CLIENT_PEM)
    for options in CLASSICAL:
        said = handshake(sidecar, "-cert", internal, *options)
        assert "alert" in said and "ESTABLISHED" not in said
    assert failure(Client(sidecar).ListKeys).code() == Code.UNAVAILABLE


def test_each_client_has_one_connection_of_its_own_to_a_replica(stack):
    before = stack.replicas[0].metric("process_open_fds")
    for _ in range(12):
        client = stack.connect()
        for _ in range(8):
            client.ListKeys()
    # A health check or a scrape may be holding one or two.
    assert 10 <= stack.replicas[0].metric("process_open_fds") - before <= 14


@pytest.mark.parametrize(
    "nameservers",
    [[], ["fe80::1%lo"], ["fe80::1%eth0", "127.0.0.1"], ["127.0.0.1"] * 2],
    ids=["none", "scoped", "scoped-and-plain", "repeated"],
)
def test_the_client_proxy_needs_no_nameserver_that_it_can_use(nameservers):
    resolv_conf = Path("/run/resolv.conf")
    with contextlib.ExitStack() as resources:
        resources.callback(resolv_conf.write_text, resolv_conf.read_text())
        resolv_conf.write_text("".join(f"nameserver {one}\n" for one in nameservers))
        assert ComposeStack(resources).client.ListKeys().keys
