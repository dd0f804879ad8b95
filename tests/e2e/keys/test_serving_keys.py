"""What the server makes of a key directory."""

import dataclasses
import re
import shutil
from pathlib import Path

from harness import ROOT, Code, failure, import_key, keygen, run
from harness.key_file import KeyFile, copy_key
from key_tools import import_file


def rewrite(path, **changes):
    """Changes a key file, and gives it the right checksum."""
    path.write_bytes(dataclasses.replace(KeyFile.parse(path.read_bytes()), **changes).encode())


def test_the_first_releases_directory_is_served_from_a_read_only_mount(serve, key_dir, tmp_path):
    data = shutil.copytree(ROOT / "tests/fixtures/key-files-1", key_dir / "..2026_01_01")
    (key_dir / "..data").symlink_to(data.name)
    for path in data.iterdir():
        path.chmod(0o440)
        (key_dir / path.name).symlink_to(f"..data/{path.name}")
    for directory in (data, key_dir):
        directory.chmod(0o555)
    before = [directory.stat().st_mtime_ns for directory in (data, key_dir)]

    listen = ["--listen", "127.0.0.1:0", "--metrics_listen", "127.0.0.1:0"]
    assert b"orders.2.key" in run("serve", "--key_dir", key_dir, *listen, status=1).stderr
    (tmp_path / "wrap").write_bytes(bytes(range(100, 132)))
    client = serve(key_dir, "--wrapping_key_file", tmp_path / "wrap").client
    sent = client.Encapsulate(key_id="orders")
    assert sent.key_id == "orders/2"
    assert client.secrets("orders/2", [sent.ciphertext]) == [sent.shared_secret]
    assert failure(client.Encapsulate, key_id="orders/3").code() == Code.FAILED_PRECONDITION
    assert failure(client.Encapsulate, key_id="orders/4").code() == Code.NOT_FOUND
    assert [key.primary for key in client.ListKeys().keys] == [False, True, False, False]
    assert [directory.stat().st_mtime_ns for directory in (data, key_dir)] == before


def damage_under_the_checksum(path, at):
    body = bytearray(KeyFile.parse(path.read_bytes()).body)
    body[at] ^= 1
    rewrite(path, body=bytes(body))


def test_a_key_that_fails_its_round_trip_gives_no_secret(serve, key_dir):
    import_file(key_dir, "mlkem768", Path(__file__).parent / "peers/bc-mlkem-mlkem768.expanded.der")
    damage_under_the_checksum(key_dir / "k.1.key", 40)
    error = failure(serve(key_dir).client.Decapsulate, key_id="k/1", ciphertext=bytes(1088))
    assert error.code() == Code.DATA_LOSS


def test_a_key_whose_public_key_is_wrong_is_served_no_more(serve, key_dir):
    key = import_key(key_dir, "k", "mceliece348864")
    damage_under_the_checksum(key_dir / "k.1.key", 40)
    client = serve(key_dir).client
    assert failure(client.GetPublicKey, key_id=key.id).code() == Code.DATA_LOSS
    error = failure(client.Decapsulate, key_id=key.id, ciphertext=key.cases[0][0])
    assert error.code() == Code.DATA_LOSS


def test_a_key_of_a_later_release_is_named_and_the_rest_are_served(serve, key_dir):
    keygen(key_dir, "old", "mlkem768")
    keygen(key_dir, "new", "mlkem768")
    rewrite(key_dir / "new.1.key", scheme=b"hqc128")
    server = serve(key_dir)
    assert re.search(r"new\.1\.key.*hqc128.*upgrade", server.log())
    assert [key.key_id for key in server.client.ListKeys().keys] == ["old/1"]


def test_a_thousand_keys_stay_within_the_cache_bound(serve, key_dir):
    key = import_key(key_dir, "k", "mceliece8192128f")
    copy_key(key_dir, "k", range(2, 1001))
    server = serve(key_dir, "--key_cache_size", "256MiB")
    ciphertext, secret = key.cases[0]
    for version in range(1, 1001):
        assert server.client.secrets(f"k/{version}", [ciphertext]) == [secret]
    for version in range(1, 201):  # Public keys now push the prepared ones out.
        server.client.Encapsulate(key_id=f"k/{version}")
    assert 250 << 20 < server.metric("pqbatch_key_cache_bytes") <= 256 << 20
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    assert int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024 < (256 << 20) + 200e6
