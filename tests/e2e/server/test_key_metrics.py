"""--key_metrics shows which versions of the stored keys are in use."""

import re
from collections.abc import Callable
from pathlib import Path

from harness import Server, failure, keygen, run

Serve = Callable[..., Server]


def usage(server: Server) -> dict[str, dict[str, int]]:
    """For each key id that has series, its counts that are not zero."""
    found: dict[str, dict[str, int]] = {}
    series = r'^pqbatch_key_operations_total{key="(.*)",version="(.*)",operation="(.*)"} (\d+)$'
    for name, version, operation, count in re.findall(series, server.metrics_text(), re.MULTILINE):
        counts = found.setdefault(f"{name}/{version}", {})
        if int(count) > 0:
            counts[operation] = int(count)
    return found


def test_no_name_shows_without_the_flag(key_dir: Path, serve: Serve) -> None:
    keygen(key_dir, "orders", "xwing")
    server = serve(key_dir)
    server.client.Encapsulate(key_id="orders")
    assert "orders" not in server.metrics_text()


def test_every_use_is_counted_under_its_version(key_dir: Path, serve: Serve) -> None:
    for _ in range(3):
        keygen(key_dir, "orders", "xwing")
    server = serve(key_dir, "--key_metrics", 10)
    client = server.client
    assert usage(server) == {"orders/1": {}, "orders/2": {}, "orders/3": {}}

    sealed = client.BatchEncrypt(key_id="orders", plaintexts=[b"text"] * 300)
    messages = [result.message for result in sealed.results]
    client.BatchDecrypt(key_id="orders", messages=messages[:5])
    client.Rewrap(key_id="orders", messages=messages, destination_key_id="orders/2")
    client.secrets("orders/2", [client.Encapsulate(key_id="orders/2").ciphertext] * 2)
    client.GetPublicKey(key_id="orders/2")
    client.ListKeys()
    ephemeral = client.GenerateEphemeralKeys(scheme="mlkem768", count=1).keys[0]
    client.secrets(ephemeral.key_id, [bytes(1088)])
    failure(client.GetPublicKey, key_id="invented/1")
    server.reload()
    assert usage(server) == {
        "orders/1": dict(encrypt=300, decrypt=5, rewrap=300),
        "orders/2": dict(rewrap_to=300, encapsulate=1, decapsulate=2, get_public_key=1),
        "orders/3": {},
    }


def test_the_flag_bounds_the_series(key_dir: Path, serve: Serve) -> None:
    for name in "bcd":
        keygen(key_dir, name, "xwing")
    server = serve(key_dir, "--key_metrics", 2)
    keygen(key_dir, "a", "xwing")
    server.reload()
    for name in "abcd":
        server.client.Encapsulate(key_id=name)
    assert usage(server) == {"b/1": dict(encapsulate=1), "c/1": dict(encapsulate=1)}
    assert server.metric("pqbatch_uncounted_keys") == 2

    run("keys", "disable", "b/1", "--key_dir", key_dir)
    server.reload()
    assert usage(server) == {"a/1": {}, "c/1": dict(encapsulate=1)}
    assert server.metric("pqbatch_uncounted_keys") == 1

    refused = run("serve", "--key_dir", key_dir, "--key_metrics", 10_001, status=2)
    assert b"from 0 to 10000" in refused.stderr
