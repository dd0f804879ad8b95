import base64
import hashlib
import json

from harness import keygen, run
from harness.site import ALICE


def test_decapsulate(server, orders, billing, tmp_path):
    ciphertext, secret = orders.cases[0]
    command = ["decapsulate", "--server", server.address, "--key_id", orders.id]
    for form in [ciphertext, ciphertext.hex().encode() + b"\n", base64.encodebytes(ciphertext)]:
        assert run(*command, stdin=form).stdout == secret
    run(
        *command,
        "--out",
        tmp_path / "secret",
        "--fingerprint",
        orders.fingerprint,
        stdin=ciphertext,
    )
    assert (tmp_path / "secret").read_bytes() == secret
    assert (tmp_path / "secret").stat().st_mode & 0o777 == 0o600
    refused = run(*command, "--fingerprint", billing.fingerprint, stdin=ciphertext, status=1)
    assert b"FAILED_PRECONDITION" in refused.stderr and refused.stdout == b""
    run(*command, "--route", "a\nb", stdin=ciphertext, status=2)


def test_a_refused_output_does_not_spend_an_ephemeral_key(server, tmp_path):
    response = server.client.GenerateEphemeralKeys(scheme="bikel1", count=1)
    command = ["decapsulate", "--server", server.address, "--key_id", response.keys[0].key_id]
    (tmp_path / "taken").write_text("precious")
    run(*command, "--out", tmp_path / "taken", stdin=bytes(1573), status=1)
    assert len(run(*command, "--route", response.route, stdin=bytes(1573)).stdout) == 32


def test_decrypt_opens_what_encrypt_sealed_offline(server, tmp_path):
    public = server.client.GetPublicKey(key_id="orders")
    (tmp_path / "public").write_bytes(public.public_key)
    (tmp_path / "label").write_text("label")
    key = [
        "--scheme",
        public.scheme,
        "--public_key",
        tmp_path / "public",
        "--key_id",
        public.key_id,
    ]
    message = run("encrypt", *key, "--associated_data", "label", stdin=b"text").stdout
    command = ["decrypt", "--server", server.address, "--key_id", "orders"]
    for label in [["--associated_data", "label"], ["--associated_data_file", tmp_path / "label"]]:
        assert run(*command, *label, stdin=message).stdout == b"text"
    assert run(*command, stdin=message, status=1).stdout == b""


def test_mutual_tls(stock, serve, site, tmp_path, orders):
    server = serve(stock[0], *site.flags())
    alice = site.authority.issue(ALICE)
    (tmp_path / "cert").write_bytes(alice.certificate)
    (tmp_path / "key").write_bytes(alice.key)
    trust = ["--server", server.address, "--tls_ca", site.directory / "ca"]
    identity = ["--tls_cert", tmp_path / "cert", "--tls_key", tmp_path / "key"]
    ciphertext, secret = orders.cases[0]
    assert (
        run("decapsulate", *trust, *identity, "--key_id", orders.id, stdin=ciphertext).stdout
        == secret
    )
    assert run("health", *trust, *identity, "--tls_server_name", "localhost").stdout == b"SERVING\n"
    run("health", *trust, *identity, "--tls_server_name", "other.example.org", status=1)
    assert b"--tls" in run("health", *trust, status=1).stderr


def test_no_server(tmp_path):
    result = run("health", "--server", f"unix:{tmp_path}/none", status=1)
    assert b"UNAVAILABLE" in result.stderr and b"--server" in result.stderr


def test_an_address_may_be_a_url(server, stock, serve, site):
    for url in ["http://{}", "HTTP://{}/", "grpc://{}", "tcp://{}", "dns:///{}"]:
        assert run("health", "--server", url.format(server.address)).stdout == b"SERVING\n"
    secure = serve(stock[0], *site.flags("cert", "key")).address
    trust = ["--tls_ca", site.directory / "ca"]
    run("health", "--server", f"https://{secure}", *trust)
    run("health", "--server", f"https://{server.address}", status=1)  # It means TLS by itself.
    assert b"https://" in run("health", "--server", f"http://{secure}", *trust, status=2).stderr
    for url in ["http://{}/v1", "ftp://{}", "https://me:secret@{}"]:
        error = run("health", "--server", url.format(server.address), status=2).stderr
        assert b"HOST:PORT" in error and b"secret" not in error
    refused = run("serve", "--key_dir", stock[0], "--listen", "http://127.0.0.1:0", status=2)
    assert b"not a URL" in refused.stderr


def test_a_server_lists_and_exports_what_its_directory_does(key_dir, serve):
    for scheme in ["mlkem768", "xwing", "mlkem512"]:
        keygen(key_dir, "k", scheme)
    run("keys", "disable", "k/2", "--key_dir", key_dir)
    run("keys", "destroy", "k/3", "--key_dir", key_dir, "--yes")
    remote = ["--server", serve(key_dir).address]
    export = ["export", "--key_id", "k", "--out", "-"]
    listing = ["keys", "list", "--format", "json"]
    for command in [listing, listing[:2], export, [*export, "--format", "pem"]]:
        assert run(*command, *remote).stdout == run(*command, "--key_dir", key_dir).stdout
    keys = json.loads(run(*listing, *remote).stdout)
    assert [(key["key_id"], key["scheme"], key["state"], key["primary"]) for key in keys] == [
        ("k/1", "mlkem768", "enabled", True),
        ("k/2", "xwing", "disabled", False),
        ("k/3", "mlkem512", "destroyed", False),
    ]
    assert keys[0]["fingerprint"] == hashlib.sha256(run(*export, *remote).stdout).hexdigest()
    assert run(*export, *remote, "--private", status=2).stdout == b""
    assert b"not both" in run(*export, *remote, "--key_dir", key_dir, status=2).stderr
    assert b"--server" in run(*export, status=2).stderr


def test_encrypt_through_a_server(server):
    command = ["encrypt", "--server", server.address, "--key_id", "orders"]
    sealed = run(*command, "--associated_data", "label", stdin=b"text")
    assert sealed.stderr == b"pqbatch: encrypted to orders/1\n"
    opened = server.client.Decrypt(key_id="orders", message=sealed.stdout, associated_data=b"label")
    assert opened.plaintext == b"text"
    run(*command, "--fingerprint", "0" * 64, status=2)  # It could not be checked.
