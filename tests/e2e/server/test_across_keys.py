"""Items under different keys of one Goppa scheme share a batch."""

from harness import keygen

BATCHES = "pqbatch_batch_size_count"
CACHED = "pqbatch_key_cache_bytes"


def fresh_items(server, names, each):
    """What `each` senders to each of these keys hold."""
    return [server.client.Encapsulate(key_id=name) for _ in range(each) for name in names]


def decapsulate(server, items):
    response = server.client.BatchDecapsulate(
        key_ids=[item.key_id for item in items], ciphertexts=[item.ciphertext for item in items]
    )
    assert [r.shared_secret for r in response.results] == [item.shared_secret for item in items]


def test_keys_share_a_batch_and_only_a_busy_one_grows_in_the_cache(serve, key_dir):
    names = [f"k{i}" for i in range(8)]
    for name in names:
        keygen(key_dir, name, "mcbits4096t41")
    server = serve(key_dir)
    items = fresh_items(server, names, 10)
    decapsulate(server, items)  # The keys are cold, and come one by one.
    batches, cached = server.metric(BATCHES), server.metric(CACHED)
    decapsulate(server, items)
    assert (server.metric(BATCHES), server.metric(CACHED)) == (batches + 1, cached)

    decapsulate(server, items + items[:1] * 20)
    assert server.metric(BATCHES) == batches + 2
    assert 100_000 < server.metric(CACHED) - cached < 200_000  # One key's large tables.
