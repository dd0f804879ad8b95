"""What a policy costs, and what its patterns admit."""

import json
import subprocess

import pytest
from cryptography import x509
from harness import PQBATCH, ROOT, Code, Server, certificates, failure
from harness.key_file import KeyFile
from harness.site import ALICE, Site, rule

COUNT = 10_000
NAMES = [f"team-{i:05}-key" for i in range(COUNT)]
LAST = NAMES[-1]
MIB = 1 << 20

# Each gives rule i, which does not let ALICE use any of NAMES.
SHAPES = {
    "names": lambda i: rule(ALICE, [f"team-{i:05}-old"]),
    "prefixes": lambda i: rule(ALICE, [f"team-{i:05}-old-*"]),
    "suffixes": lambda i: rule(ALICE, [f"*-{i:05}-old"]),
    "both ends": lambda i: rule(ALICE, [f"{NAMES[i][: i % 11]}*{i}-old"]),
    "wildcard identities": lambda i: rule(f"{ALICE[: 9 + i % 17]}*", [f"old-{i}"]),
    "other callers": lambda i: rule(f"spiffe://{i}/*", ["*", "team-*", "*-key", NAMES[i]]),
    "other operations": lambda i: rule(ALICE, ["*"], ["generate_ephemeral_keys"]),
    "long lists": lambda i: {
        "identities": [f"host-{i}-{j}" for j in range(20)] + [ALICE],
        "keys": [f"old-{i}-{j}*" for j in range(20)],
        "operations": ["*"],
    },
}


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """A server of COUNT keys, its site, and ALICE's connection."""
    directory = tmp_path_factory.mktemp("crowd")
    file = KeyFile.parse((ROOT / "tests/fixtures/key-files-1/orders.1.key").read_bytes())
    (directory / "keys").mkdir()
    for name in NAMES:
        file.id = f"{name}/1".encode()
        (directory / f"keys/{name}.1.key").write_bytes(file.encode())
    site = Site(directory / "config")
    flags = [*site.flags(), "--reload_interval", "0"]
    with Server(directory / "keys", *flags) as server:
        yield server, site, server.connect(credentials=site.credentials(ALICE))


def cpu_seconds(server, call):
    before = server.metric("process_cpu_seconds_total")
    call()
    return server.metric("process_cpu_seconds_total") - before


@pytest.mark.parametrize("shape", SHAPES)
def test_many_keys_and_rules(crowd, shape):
    server, site, alice = crowd
    site.allow(*map(SHAPES[shape], range(COUNT - 1)), rule(ALICE, [LAST]))
    server.reload()
    assert server.metric("pqbatch_last_reload_successful", source="policy") == 1
    assert [key.key_id for key in alice.ListKeys().keys] == [f"{LAST}/1"]
    assert cpu_seconds(server, alice.ListKeys) < 0.2


def test_an_id_for_each_item_costs_little_more_than_one_for_all(crowd):
    server, site, alice = crowd
    site.allow(*map(SHAPES["names"], range(COUNT - 2)), *(rule(ALICE, [n]) for n in NAMES[-2:]))
    server.reload()
    ids = [f"{name}/1" for name in NAMES[-2:]]
    ciphertexts = [alice.Encapsulate(key_id=key_id).ciphertext for key_id in ids] * 2048

    def cost(**keys):
        def call():
            results = alice.BatchDecapsulate(ciphertexts=ciphertexts, **keys).results
            assert all(result.shared_secret for result in results)

        return min(cpu_seconds(server, call) for _ in range(3))

    assert cost(key_ids=ids * 2048) < 3 * cost(key_id=ids[0])


def repeated(start, unit, end=""):
    return start + unit * ((16 * MIB - len(start + end)) // len(unit)) + end


def distinct_wildcards():
    return json.dumps({"rules": [rule(ALICE, [f"{i:x}*-abcde" for i in range(999_000)])]})


HUGE = {
    "lists in lists": (lambda: repeated("", "["), "nested"),
    "objects in objects": (lambda: repeated("", '{"a":'), "nested"),
    "objects in a list": (lambda: repeated('{"rules": [', "{},", "{}]}"), "JSON values"),
    "fields": (lambda: json.dumps({f"{i:x}": 0 for i in range(1_200_000)}), "JSON values"),
    "an open string": (lambda: repeated('"', "a"), "not valid JSON"),
    "an open comment": (lambda: repeated("/*", "\t" + "a" * 8), "not valid JSON"),
    "a number": (lambda: repeated("", "9"), "not valid JSON"),
    "line breaks": (lambda: repeated("", "\n", "x"), "line breaks"),
    "a field's name": (lambda: repeated('{"rules": [{"', "a", '": 1}]}'), "unknown field"),
    # These are good policies, so the server goes on to miss its keys.
    "patterns": (distinct_wildcards, "missing"),
    "rules": (lambda: json.dumps({"rules": [rule("a")] * 140_000}), "missing"),
}


@pytest.mark.parametrize("kind", HUGE)
def test_a_huge_file_takes_little_memory_and_gets_a_short_answer(site, tmp_path, kind):
    make, complaint = HUGE[kind]
    site.update(policy=make().encode())
    command = ["prlimit", f"--as={512 * MIB}", "--cpu=10", PQBATCH, "serve", *site.flags()]
    command += ["--key_dir", tmp_path / "missing"]
    result = subprocess.run(command, capture_output=True, timeout=120, check=False)
    assert result.returncode == 1
    assert len(result.stderr) < 500
    assert complaint in result.stderr.decode()


def test_a_pattern_admits_only_its_kind_of_name(key_dir, serve, site, monkeypatch):
    patterns = ["*.example.org", "spiffe://example.org/*", "spiffe://*.example.com/web"]
    site.allow(*map(rule, patterns))
    server = serve(key_dir, *site.flags())

    def caller(kind, name):
        monkeypatch.setattr(certificates, "_alternative_name", kind)
        return server.connect(credentials=site.credentials(name))

    uri, dns = x509.UniformResourceIdentifier, x509.DNSName
    caller(dns, "a.b.example.org").ListKeys()
    caller(uri, "spiffe://example.org/ns/a/sa/b").ListKeys()
    caller(uri, "spiffe://eu.example.com/web").ListKeys()
    for kind, name, code in [
        (uri, "spiffe://other/x.example.org", Code.PERMISSION_DENIED),
        (uri, "spiffe://other/x.example.com/web", Code.PERMISSION_DENIED),
        (uri, "x.example.org", Code.UNAUTHENTICATED),
        (dns, "spiffe://example.org/alice", Code.UNAUTHENTICATED),
    ]:
        assert failure(caller(kind, name).ListKeys).code() == code, name
