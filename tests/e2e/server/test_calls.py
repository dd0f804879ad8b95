"""Every RPC, with every family of schemes."""

import hashlib
import time

import pytest
from harness import Code, Server, code_of, failure, import_key, keygen, pb, run

WITH_VECTORS = [
    "mceliece348864pc",
    "mceliece460896f",
    "mcbits4096t41",
    "ntskem1264",
    "bikel1",
    "hqc1v5.1",
]
GENERATED = [
    "qcbits32749",
    "mlkem768",
    "mlkem1024",
    "mceliece348864f+mlkem768",
    "mceliece348864f+x25519",
    "hqc3v5.1+mlkem768",
]


def name_of(scheme):
    return scheme.replace("+", "-").replace(".", "-")


@pytest.fixture(scope="module")
def families(tmp_path_factory):
    """A client of a server with one key of each scheme, and the keys that have vectors."""
    directory = tmp_path_factory.mktemp("families")
    keys = {scheme: import_key(directory, name_of(scheme), scheme) for scheme in WITH_VECTORS}
    for scheme in GENERATED:
        keygen(directory, name_of(scheme), scheme)
    with Server(directory, "--allow_reusable_qcmdpc_keys") as server:
        yield server.client, keys


@pytest.mark.parametrize("scheme", WITH_VECTORS)
def test_vectors(families, scheme):
    client, key = families[0], families[1][scheme]
    assert client.GetPublicKey(key_id=key.id).fingerprint == key.fingerprint
    for ciphertext, secret in key.cases:
        assert client.Decapsulate(key_id=key.id, ciphertext=ciphertext).shared_secret == secret
    for size in {"bikel1": [20], "hqc1v5.1": [1, 150]}.get(scheme, [1, 255, 256, 257, 1000]):
        ciphertexts, secrets = key.batch(size)
        assert client.secrets(key.id, ciphertexts) == secrets


def test_mcbits_messages(client, mcbits):
    messages = [message for message, _ in mcbits.messages]
    results = client.BatchDecrypt(key_id=mcbits.id, messages=messages).results
    opened = [None if result.HasField("error") else result.plaintext for result in results]
    assert opened == [plaintext for _, plaintext in mcbits.messages] != []
    for error in [
        failure(client.Decrypt, key_id="old", message=messages[0]),
        failure(client.Encrypt, key_id="old", plaintext=b"x", associated_data=b"y"),
    ]:
        assert error.code() == Code.INVALID_ARGUMENT


@pytest.mark.parametrize("scheme", WITH_VECTORS + GENERATED)
def test_round_trips(families, scheme):
    client, name = families[0], name_of(scheme)
    public = client.GetPublicKey(key_id=name)
    key_id = f"{name}/1"
    assert (public.key_id, public.scheme) == (key_id, scheme)
    assert public.fingerprint == hashlib.sha256(public.public_key).hexdigest()

    sent = [client.Encapsulate(key_id=name) for _ in range(3)]
    ciphertexts, secrets = [s.ciphertext for s in sent], [s.shared_secret for s in sent]
    assert sent[0].key_id == key_id and len(set(secrets)) == 3
    assert client.Decapsulate(key_id=key_id, ciphertext=ciphertexts[0]).shared_secret == secrets[0]
    assert client.secrets(key_id, ciphertexts) == secrets
    (response,) = client.stream([dict(key_id=key_id, ciphertexts=ciphertexts)])
    assert [result.shared_secret for result in response.batch.results] == secrets

    plaintexts = [b"", b"x", bytes(range(256)) * 100]
    messages = [client.Encrypt(key_id=name, plaintext=text).message for text in plaintexts]
    assert client.Decrypt(key_id=key_id, message=messages[1]).plaintext == b"x"
    results = client.BatchDecrypt(key_id=key_id, messages=messages).results
    assert [(r.WhichOneof("result"), r.plaintext) for r in results] == [
        ("plaintext", text) for text in plaintexts
    ]


def test_one_batch_takes_keys_of_many_schemes(families):
    client, keys = families
    items = [(key.id, *key.cases[i]) for i in range(3) for key in keys.values()]
    key_ids, ciphertexts, secrets = zip(*items, strict=True)
    results = client.BatchDecapsulate(key_ids=key_ids, ciphertexts=ciphertexts).results
    assert tuple(result.shared_secret for result in results) == secrets


def test_each_message_has_its_own_associated_data(client):
    labels = [b"a", b"", b"c"]
    messages = [
        client.Encrypt(key_id="orders", plaintext=b"text", associated_data=label).message
        for label in labels
    ]
    labels[2] = b"wrong"
    results = client.BatchDecrypt(
        key_id="orders", messages=messages, associated_data=labels
    ).results
    assert [result.plaintext for result in results] == [b"text", b"text", b""]
    assert code_of(results[2].error) == Code.INVALID_ARGUMENT


def test_a_name_rotates_between_schemes(stocked_dir, serve):
    server = serve(stocked_dir)
    sealed = [server.client.Encrypt(key_id="orders", plaintext=b"first")]
    for scheme in ["mceliece348864f+mlkem768", "mlkem1024"]:
        key_id = keygen(stocked_dir, "orders", scheme)
        server.reload()
        assert server.client.GetPublicKey(key_id="orders").key_id == sealed[-1].key_id
        run("keys", "promote", key_id, "--key_dir", stocked_dir)
        server.reload()
        sealed.append(server.client.Encrypt(key_id="orders", plaintext=scheme.encode()))
    assert [response.key_id for response in sealed] == ["orders/1", "orders/2", "orders/3"]
    results = server.client.BatchDecrypt(
        key_id="orders", messages=[r.message for r in sealed]
    ).results
    assert [r.plaintext for r in results] == [b"first", b"mceliece348864f+mlkem768", b"mlkem1024"]


def test_list_keys_in_pages(client, orders):
    everything = client.ListKeys()
    assert [key.key_id for key in everything.keys] == ["billing/1", "old/1", "orders/1"]
    assert everything.next_page_token == ""
    key = everything.keys[2]
    assert (key.scheme, key.fingerprint) == ("mceliece348864", orders.fingerprint)
    assert key.primary and key.state == pb.Key.ENABLED
    assert 0 <= time.time() - key.create_time.seconds < 3600

    first = client.ListKeys(page_size=2)
    last = client.ListKeys(page_size=1, page_token=first.next_page_token)
    assert [*first.keys, *last.keys] == list(everything.keys) and last.next_page_token == ""
    for fields in [dict(page_size=-1), dict(page_token="?")]:
        assert failure(client.ListKeys, **fields).code() == Code.INVALID_ARGUMENT


def test_health(client):
    for service in ["", "pqbatch.v1.KemService", "liveness"]:
        assert client.health(service) == "SERVING"


@pytest.mark.parametrize("service", [b"pqbatch.v1.KemService", b"grpc.health.v1.Health"])
def test_reflection_describes(client, service):
    reflect = client.channel.stream_stream(
        "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
    )
    list_services = b"\x3a\x00"
    file_containing_symbol = b"\x22" + bytes([len(service)]) + service
    listing, description = reflect(iter([list_services, file_containing_symbol]), timeout=60)
    assert service in listing
    assert b"proto3" in description


def test_concurrent_calls_share_a_batch_and_are_counted(stock, serve, orders):
    server = serve(stock[0], "--max_batch_delay", "1h")
    ciphertexts, secrets = orders.batch(256)
    calls = [
        server.client.future("Decapsulate", key_id=orders.id, ciphertext=c) for c in ciphertexts
    ]
    assert [call.result().shared_secret for call in calls] == secrets
    failure(server.client.Decapsulate, key_id="nobody/1")
    server.client.Encrypt(key_id="old")

    metric = server.metric
    assert (metric("pqbatch_batch_size_count"), metric("pqbatch_batch_size_sum")) == (1, 256)
    assert metric("pqbatch_batch_duration_seconds_count") == 1
    assert metric("pqbatch_queue_wait_seconds_count") == 257
    assert metric("pqbatch_request_duration_seconds_count", method="Decapsulate") == 257
    assert metric("pqbatch_requests_total", method="Decapsulate", code="OK") == 256
    assert metric("pqbatch_requests_total", method="Decapsulate", code="NOT_FOUND") == 1
    operations = "pqbatch_operations_total"
    assert metric(operations, operation="decapsulate", scheme="mceliece348864") == 256
    assert metric(operations, operation="encrypt", scheme="mcbits4096t41") == 1
    assert metric(operations) == 257
    assert metric("pqbatch_build_info") == 1
    assert metric("pqbatch_worker_busy_seconds_total") > 0
    assert metric("process_cpu_seconds_total") > 0


def test_counters_start_at_zero(stock, serve):
    lines = serve(stock[0]).metrics_text().splitlines()
    assert {
        'pqbatch_requests_total{code="UNAVAILABLE",method="StreamDecapsulate"} 0',
        'pqbatch_requests_total{code="OK",method="ListKeys"} 0',
        'pqbatch_stream_messages_total{code="DATA_LOSS"} 0',
        'pqbatch_operations_total{operation="decrypt",scheme="mcbits4096t41"} 0',
        'pqbatch_operations_total{operation="keygen",scheme="bikel1"} 0',
        'pqbatch_request_duration_seconds_count{method="Encrypt"} 0',
    } <= set(lines)
