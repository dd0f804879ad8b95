"""No missing, older or bad file undoes a revocation, or holds up another name's."""

import hashlib
import os
import shutil
import subprocess

import grpc
import pytest
from harness import PQBATCH, ROOT, Code, keygen, run, wait_until
from key_tools import contents, keys

ON_SIGHUP = ["--reload_interval", 0]


def answer(server, key_id):
    """The id of the key that a sender gets, or else the status code."""
    try:
        return server.client.Encapsulate(key_id=key_id).key_id
    except grpc.RpcError as error:
        return error.code()


def reload(server):
    """Whether it succeeded."""
    server.reload()
    return server.metric("pqbatch_last_reload_successful", source="keys") == 1


def restore(key_dir, files):
    for name, data in files.items():
        (key_dir / name).write_bytes(data)


def state_file(text):
    return text + b"sha256 %s\n" % hashlib.sha256(text).hexdigest().encode()


@pytest.fixture
def backup(key_dir):
    """The files from before orders/2 was promoted and orders/1 disabled."""
    for _ in range(3):
        keygen(key_dir, "orders", "mlkem768")
    keys(key_dir, "promote", "orders/1")
    files = contents(key_dir)
    keys(key_dir, "promote", "orders/2")
    keys(key_dir, "disable", "orders/1")
    return files


def lose_the_state(key_dir, _):
    (key_dir / "orders.state").unlink()


def keep_only_the_keys(key_dir, _):
    for path in key_dir.iterdir():
        if path.suffix != ".key":
            path.unlink()


def damage_the_state(key_dir, _):
    (key_dir / "orders.state").write_bytes(b"junk")


def roll_back(key_dir, files):
    keep_only_the_keys(key_dir, files)
    restore(key_dir, files)


@pytest.mark.parametrize("fault", [lose_the_state, keep_only_the_keys, restore, roll_back])
def test_a_running_server_keeps_the_state_that_it_has_seen(fault, backup, key_dir, serve):
    server = serve(key_dir, *ON_SIGHUP)
    latest = contents(key_dir)
    fault(key_dir, backup)
    succeeded = reload(server)
    assert answer(server, "orders/1") == Code.FAILED_PRECONDITION
    assert answer(server, "orders") == "orders/2"
    assert not succeeded and "orders.state" in server.log()
    restore(key_dir, latest)
    assert reload(server)


@pytest.mark.parametrize("fault", [lose_the_state, keep_only_the_keys, restore])
def test_a_fresh_server_skips_a_name_whose_state_is_behind(fault, backup, key_dir, serve):
    keygen(key_dir, "other", "mlkem768")
    other = {name: data for name, data in contents(key_dir).items() if name.startswith("other")}
    fault(key_dir, backup)
    restore(key_dir, other)
    server = serve(key_dir)
    assert [answer(server, name) for name in ("orders/1", "orders")] == [Code.NOT_FOUND] * 2
    assert answer(server, "other") == "other/1"
    assert server.metric("pqbatch_skipped_key_files") == 1
    assert "keys recover" in server.log()
    for words in (
        ["keys", "list"],
        ["keys", "enable", "orders/1"],
        ["keygen", "--name", "orders", "--scheme", "mlkem768"],
        ["export", "--key_id", "orders", "--out", "-"],
    ):
        assert b"keys recover" in run(*words, "--key_dir", key_dir, status=1).stderr


@pytest.mark.parametrize("fault", [keep_only_the_keys, damage_the_state, restore])
def test_recovery_enables_only_what_it_is_told_to(fault, backup, key_dir, serve):
    server = serve(key_dir, *ON_SIGHUP)
    assert b"needs no recovery" in keys(key_dir, "recover", "orders/2", status=1).stderr
    fault(key_dir, backup)
    assert not reload(server)
    keys(key_dir, "recover", "orders/3", "--enable", "other/1", status=2)
    assert b"no key" in keys(key_dir, "recover", "orders/4", status=1).stderr
    keys(key_dir, "recover", "orders/3", "--enable", "orders/1")
    assert reload(server)
    for each in (server, serve(key_dir)):
        answers = [answer(each, key_id) for key_id in ("orders", "orders/1", "orders/2")]
        assert answers == ["orders/3", "orders/1", Code.FAILED_PRECONDITION]


def test_changes_to_a_stale_copy_undo_nothing(backup, key_dir, serve):
    server = serve(key_dir, *ON_SIGHUP)
    roll_back(key_dir, backup)
    for command in ("disable", "enable", "disable"):
        keys(key_dir, command, "orders/3")
    assert not reload(server)
    assert {answer(server, "orders/1"), answer(server, "orders/3")} == {Code.FAILED_PRECONDITION}
    assert answer(server, "orders") == "orders/2"
    keys(key_dir, "enable", "orders/1")
    keys(key_dir, "promote", "orders/1")
    assert reload(server)
    assert answer(server, "orders") == "orders/1"


def test_a_directory_of_format_1_keeps_its_revocations(key_dir, serve):
    shutil.copytree(ROOT / "tests/fixtures/key-files-1", key_dir, dirs_exist_ok=True)
    (key_dir / "orders.2.key").unlink()  # It is encrypted.
    latest = contents(key_dir)
    server = serve(key_dir, *ON_SIGHUP)
    lose_the_state(key_dir, None)
    assert not reload(server)
    assert answer(server, "orders/3") == Code.FAILED_PRECONDITION
    restore(key_dir, {"orders.state": state_file(b"pqbatch-state 1\nname orders\nprimary 1\n")})
    assert not reload(server)
    assert {answer(server, "orders/3"), answer(server, "orders")} == {Code.FAILED_PRECONDITION}
    restore(key_dir, latest)
    keys(key_dir, "enable", "orders/3")
    assert reload(server)
    assert answer(server, "orders/3") == "orders/3"


def test_an_id_never_comes_to_stand_for_another_key(key_dir, serve):
    keygen(key_dir, "orders", "mlkem768")
    original = contents(key_dir)
    server = serve(key_dir, *ON_SIGHUP)
    sent = server.client.Encapsulate(key_id="orders/1")
    (key_dir / "orders.1.key").unlink()
    reload(server)
    assert keygen(key_dir, "orders", "mlkem768") == "orders/1"
    assert not reload(server)
    assert answer(server, "orders/1") == Code.NOT_FOUND
    assert "another key" in server.log()
    restore(key_dir, original)
    assert reload(server)
    assert server.client.secrets("orders/1", [sent.ciphertext]) == [sent.shared_secret]


def test_an_emptied_directory_is_reported_until_the_files_return(backup, key_dir, serve):
    server = serve(key_dir, *ON_SIGHUP)
    latest = contents(key_dir)
    for path in key_dir.iterdir():
        path.unlink()
    assert [reload(server), reload(server)] == [False, False]
    assert answer(server, "orders/2") == Code.NOT_FOUND
    assert server.metric("pqbatch_missing_keys") == 3
    assert "vanished" in server.log() and "orders/1" in server.log()
    restore(key_dir, latest)
    assert reload(server)
    assert server.metric("pqbatch_missing_keys") == 0


@pytest.mark.parametrize("fault", ["damaged", "wrapped"])
def test_a_bad_file_holds_up_no_revocation(fault, key_dir, serve, tmp_path):
    for name in ("bad", "bad", "bad", "good"):
        keygen(key_dir, name, "mlkem768")
    server = serve(key_dir, *ON_SIGHUP)
    if fault == "damaged":
        (key_dir / "bad.1.key").write_bytes(b"junk")
    else:
        (tmp_path / "wrap").write_bytes(bytes(range(32)))
        keygen(key_dir, "bad", "mlkem768", "--wrapping_key_file", tmp_path / "wrap")
    keys(key_dir, "disable", "good/1")
    keys(key_dir, "disable", "bad/1")
    keys(key_dir, "destroy", "bad/2", "--yes")
    keygen(key_dir, "new", "mlkem768")
    assert not reload(server)
    assert {answer(server, "good/1"), answer(server, "bad/1")} == {Code.FAILED_PRECONDITION}
    assert answer(server, "bad/2") == Code.NOT_FOUND
    assert [answer(server, "bad/3"), answer(server, "new")] == ["bad/3", "new/1"]
    assert server.metric("pqbatch_reloads_total", source="keys", result="failed") == 1
    assert "cannot reload the keys" in server.log()


HEAD = b"pqbatch-state 1\nname k\nprimary 1\n"
ROOM = (16 << 20) - 200


def numbered(line, count):
    return b"".join(line % version for version in range(1, count + 1))


def list_under_a_cap(key_dir):
    command = ["prlimit", f"--as={512 << 20}", PQBATCH, "keys", "list", "--key_dir", key_dir]
    return subprocess.run(command, capture_output=True, timeout=120, check=False)


@pytest.mark.parametrize(
    "lines",
    [
        pytest.param(lambda: b" " * ROOM + b"\n", id="spaces"),
        pytest.param(lambda: b"destroyed 1 " + b"s" * ROOM + b" f 0\n", id="long-word"),
        pytest.param(lambda: numbered(b"destroyed %d s f 0\n", 700_000), id="many-lines"),
    ],
)
def test_a_state_file_past_a_limit_gets_a_short_refusal(lines, key_dir):
    (key_dir / "k.state").write_bytes(state_file(HEAD + lines()))
    result = list_under_a_cap(key_dir)
    assert result.returncode == 1
    assert b"k.state" in result.stderr and len(result.stderr) < 1000


@pytest.mark.parametrize("name", ["k.state", "k.1.key"])
def test_a_huge_file_gets_a_short_refusal(name, key_dir):
    (key_dir / name).touch()
    os.truncate(key_dir / name, 1 << 30)
    result = list_under_a_cap(key_dir)
    assert result.returncode == 1
    assert b"larger than the limit" in result.stderr and len(result.stderr) < 1000


def test_a_state_file_full_of_destroyed_versions_is_listed(key_dir):
    line = b"destroyed %d bikel1 " + b"f" * 64 + b" 1798183026\n"
    (key_dir / "k.state").write_bytes(state_file(HEAD + numbered(line, 168_000)))
    result = list_under_a_cap(key_dir)
    assert (result.returncode, result.stdout.count(b" destroyed ")) == (0, 168_000)


def test_a_failed_memory_lock_is_logged_once_and_counted(key_dir, serve):
    for _ in range(2):
        keygen(key_dir, "k", "mlkem768")
    # Root locks memory past any limit.
    unprivileged = ["setpriv", "--bounding-set=-ipc_lock"] if os.geteuid() == 0 else []
    server = serve(key_dir, prefix=[*unprivileged, "prlimit", "--memlock=0:0"])
    at_start = server.metric("pqbatch_memory_lock_failures_total")
    assert at_start >= 2
    wait_until(lambda: "RLIMIT_MEMLOCK" in server.log())
    keygen(key_dir, "k", "mlkem768")
    server.reload()
    assert answer(server, "k/3") == "k/3"
    assert server.metric("pqbatch_memory_lock_failures_total") > at_start
    server.stop()
    assert server.log().count("RLIMIT_MEMLOCK") == 1
