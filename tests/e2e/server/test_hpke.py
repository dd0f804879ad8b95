"""HPKE through the server, against messages that other libraries sealed."""

import json

import pytest
from harness import ROOT, Code, Server, code_of, failure, keygen, pb, run

SCHEMES = {
    0x20: "dhkemx25519",
    0x40: "mlkem512",
    0x41: "mlkem768",
    0x42: "mlkem1024",
    0x647A: "xwing",
}
KEYS = {
    SCHEMES[key["kem_id"]]: key
    for key in json.loads((ROOT / "tests/vectors/hpke.json").read_text())["keys"]
    if key["kem_id"] in SCHEMES
}
SUITE = dict(kdf_id=1, aead_id=1)
EXPORT_ONLY = 0xFFFF
INVALID = Code.INVALID_ARGUMENT


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It has the key SCHEME/1 for each of HPKE's schemes, and the key goppa/1."""
    directory = tmp_path_factory.mktemp("hpke")
    for scheme, key in KEYS.items():
        flags = ["--key_dir", directory, "--name", scheme, "--scheme", scheme]
        run("import", *flags, "-", stdin=key["private_key"].encode())
    keygen(directory, "goppa", "mceliece348864f")
    with Server(directory) as started:
        yield started


def field(case, name):
    return bytes.fromhex(case.get(name) or "")


@pytest.mark.parametrize("scheme", SCHEMES.values())
def test_vectors(client, scheme):
    for case in KEYS[scheme]["cases"]:
        hpke = {name: case[name] for name in ("kdf_id", "aead_id", "export_length")}
        hpke |= {name: field(case, name) for name in ("info", "psk", "psk_id")}
        request = dict(
            key_id=f"{scheme}/1",
            message=field(case, "enc") + field(case, "ciphertext"),
            associated_data=field(case, "aad"),
            hpke=dict(hpke, export_context=field(case, "exporter_context")),
        )
        if case.get("plaintext", "") is None or case["exported"] is None:
            assert failure(client.Decrypt, **request).code() == INVALID, case["kind"]
        else:
            opened = client.Decrypt(**request)
            assert opened.plaintext == field(case, "plaintext"), case["kind"]
            assert opened.exported == field(case, "exported"), case["kind"]


@pytest.mark.parametrize("scheme", SCHEMES.values())
def test_a_batch_with_its_own_infos_and_bad_neighbours(client, scheme):
    count = 300
    plaintexts = [b"p" * i for i in range(count)]
    hpke = dict(SUITE, infos=[b"i" * (i % 70) for i in range(count)], export_length=16)
    shared = dict(associated_data=[b"%d" % i for i in range(count)], hpke=hpke)
    sealed = client.BatchEncrypt(key_id=scheme, plaintexts=plaintexts, **shared)
    assert sealed.key_id == f"{scheme}/1"
    messages = [result.message for result in sealed.results]
    expected = [(text, r.exported) for text, r in zip(plaintexts, sealed.results, strict=True)]
    assert len({exported for _, exported in expected}) == count
    messages[0], messages[100], messages[256] = b"", messages[101], messages[256][:-1]
    expected[0] = expected[100] = expected[256] = (b"", b"")

    batch = dict(key_id=sealed.key_id, messages=messages, **shared)
    results = client.BatchDecrypt(**batch).results
    assert [(result.plaintext, result.exported) for result in results] == expected
    assert [i for i, result in enumerate(results) if result.HasField("error")] == [0, 100, 256]
    (response,) = client.stream([batch], method="StreamDecrypt")
    assert response.batch.results == results


def test_calls_with_different_suites_and_envelopes_share_a_batch(key_dir, serve):
    key_id = keygen(key_dir, "k", "xwing")
    server = serve(key_dir, "--max_batch_delay", "1h")
    calls = []
    for hpke in [None, SUITE, dict(kdf_id=0x11, aead_id=3), dict(kdf_id=3, aead_id=2, info=b"i")]:
        sealed = server.client.BatchEncrypt(key_id="k", plaintexts=[b"text"] * 64, hpke=hpke)
        messages = [result.message for result in sealed.results]
        calls.append(
            server.client.future("BatchDecrypt", key_id=key_id, messages=messages, hpke=hpke)
        )
    assert {result.plaintext for call in calls for result in call.result().results} == {b"text"}
    assert server.metric("pqbatch_batch_size_count") == 1
    for operation in ("encrypt", "decrypt"):
        assert server.metric("pqbatch_operations_total", operation=operation, scheme="xwing") == 256


def test_export_only(client):
    hpke = dict(kdf_id=1, aead_id=EXPORT_ONLY, export_context=b"c", export_length=40)
    sealed = client.Encrypt(key_id="xwing", hpke=hpke)
    assert (len(sealed.message), len(sealed.exported)) == (1120, 40)
    opened = client.Decrypt(key_id="xwing/1", message=sealed.message, hpke=hpke)
    assert (opened.plaintext, opened.exported) == (b"", sealed.exported)
    assert failure(client.Encrypt, key_id="xwing", plaintext=b"x", hpke=hpke).code() == INVALID


def test_a_wrong_enc_and_a_bad_tag_look_alike(client):
    message = client.Encrypt(key_id="xwing", plaintext=b"text", hpke=SUITE).message
    damaged = [message[:i] + bytes([message[i] ^ 1]) + message[i + 1 :] for i in (0, 1100, 1125)]
    hpke = dict(SUITE, export_length=32)
    results = client.BatchDecrypt(key_id="xwing/1", messages=damaged, hpke=hpke).results
    assert len({result.SerializeToString() for result in results}) == 1
    assert (code_of(results[0].error), results[0].exported) == (INVALID, b"")


@pytest.mark.parametrize(
    ("key_id", "hpke", "cure"),
    [
        ("xwing", SUITE, "full id"),
        ("goppa/1", SUITE, "xwing"),
        ("xwing/1", {}, "sha256"),
        ("xwing/1", dict(SUITE, aead_id=9), "gcm"),
        ("xwing/1", dict(SUITE, psk=bytes(32)), "psk_id"),
        ("xwing/1", dict(SUITE, psk=b"short", psk_id=b"i"), "32"),
        ("xwing/1", dict(SUITE, export_length=2**32 - 1), "8160"),
        ("xwing/1", dict(SUITE, infos=[b"a", b"b"]), "one for each"),
        ("xwing/1", dict(SUITE, info=b"a", infos=[b"a"]), "only one"),
    ],
)
def test_a_fault_of_hpke_fails_the_whole_call(client, key_id, hpke, cure):
    error = failure(client.BatchDecrypt, key_id=key_id, messages=[bytes(1200)], hpke=hpke)
    assert error.code() == INVALID and cure in error.details().lower()


def test_what_items_share_is_charged_for_each(client):
    request = dict(key_id="dhkemx25519/1", messages=[bytes([9]) + bytes(47)] * 4096)
    for large in (dict(export_length=65535), dict(info=bytes(65535))):
        error = failure(client.BatchDecrypt, **request, hpke=dict(kdf_id=0x11, aead_id=1, **large))
        assert error.code() == Code.RESOURCE_EXHAUSTED and "smaller" in error.details()


@pytest.mark.parametrize("key_id", ["xwing", "xwing/1"])
def test_a_message_sent_without_hpke_gets_a_hint(client, key_id):
    for _ in range(20):
        message = client.Encrypt(key_id="xwing", plaintext=b"text", hpke=SUITE).message
        assert "hpke" in failure(client.Decrypt, key_id=key_id, message=message).details()
    like_a_header = b"\1\5other" + bytes(1200)
    assert "hpke" in failure(client.Decrypt, key_id=key_id, message=like_a_header).details()


def test_batch_encrypt_without_hpke(client):
    response = client.BatchEncrypt(key_id="goppa", plaintexts=[b"a", bytes(2**20 + 1), b""])
    first, too_long, empty = response.results
    assert code_of(too_long.error) == INVALID
    results = client.BatchDecrypt(key_id="goppa", messages=[first.message, empty.message]).results
    assert list(results) == [pb.DecryptResult(plaintext=b"a"), pb.DecryptResult(plaintext=b"")]
    assert client.BatchEncrypt(key_id="goppa") == pb.BatchEncryptResponse(key_id="goppa/1")


def test_the_decrypt_command(server):
    hpke = dict(kdf_id=2, aead_id=3, info=b"context")
    message = server.client.Encrypt(key_id="xwing", plaintext=b"text", hpke=hpke).message
    command = ["decrypt", "--server", server.address, "--key_id", "xwing/1"]
    suite = ["--hpke", "hkdf-sha384,chacha20-poly1305"]
    assert run(*command, *suite, "--info", "context", stdin=message).stdout == b"text"
    assert b"authenticate" in run(*command, *suite, stdin=message, status=1).stderr
    assert b"--hpke" in run(*command, "--info", "context", stdin=message, status=2).stderr
    assert b"aes-128-gcm" in run(*command, "--hpke", "hkdf-sha256,des", status=2).stderr
