"""Files are copied, deleted and restored in a seeded order, under a server that is in use."""

import contextlib
import random
import shutil

import grpc
import pytest
from harness import Code, keygen
from harness.load import Load
from key_tools import contents, keys

IDS = [f"{name}/{version}" for name in "ab" for version in (1, 2, 3)]
REVOKED = {"a/1", "b/1", "b/2"}
PRIMARIES = {"a": "a/2", "b": "b/3"}


def make_keys(directory):
    for key_id in IDS:
        keygen(directory, key_id[0], "mlkem768")


@contextlib.contextmanager
def refusal_allowed():
    try:
        yield
    except grpc.RpcError as error:
        assert error.code() in (Code.NOT_FOUND, Code.FAILED_PRECONDITION)


def disturb(key_dir, backups, rng):
    backup = rng.choice(backups)
    name = rng.choice(sorted(backup))
    action = rng.choice(["copy", "copy", "delete", "delete", "cut", "restore", "replace"])
    if action == "delete":
        (key_dir / name).unlink(missing_ok=True)
    elif action == "cut":
        (key_dir / name).write_bytes(backup[name][:40])
    elif action == "copy":
        (key_dir / name).write_bytes(backup[name])
    else:
        if action == "replace":
            for path in list(key_dir.iterdir()):
                path.unlink()
        for name in rng.sample(sorted(backup), len(backup)):
            (key_dir / name).write_bytes(backup[name])


@pytest.mark.parametrize("seed", range(3))
def test_no_order_makes_a_revoked_key_answer_or_gives_a_wrong_secret(
    seed, key_dir, serve, tmp_path
):
    make_keys(tmp_path / "impostors")
    make_keys(key_dir)
    server = serve(key_dir, "--reload_interval", "5ms")
    sent = {key_id: server.client.Encapsulate(key_id=key_id) for key_id in IDS}
    backups = [contents(tmp_path / "impostors"), contents(key_dir)]
    for command in (
        ["promote", "a/2"],
        ["disable", "a/1"],
        ["promote", "b/3"],
        ["disable", "b/1"],
        ["destroy", "b/2", "--yes"],
    ):
        keys(key_dir, *command)
        backups.append(contents(key_dir))
    # Of two reloads, the second cannot have begun before the last command.
    server.reload()
    server.reload()
    answered = set()

    def decapsulate():
        for key_id, each in sent.items():
            with refusal_allowed():
                reply = server.client.Decapsulate(key_id=key_id, ciphertext=each.ciphertext)
                assert key_id not in REVOKED
                assert reply.shared_secret == each.shared_secret
                answered.add(key_id)

    def send():
        for name, primary in PRIMARIES.items():
            with refusal_allowed():
                assert server.client.Encapsulate(key_id=name).key_id == primary

    rng = random.Random(seed)
    with Load(decapsulate, send) as load:
        for _ in range(40):
            disturb(key_dir, backups, rng)
            server.reload()
            load.advance()
        shutil.rmtree(key_dir)
        key_dir.mkdir()
        for name, data in backups[-1].items():
            (key_dir / name).write_bytes(data)
        server.reload()
        server.reload()
    answered.clear()
    decapsulate()
    assert answered == set(IDS) - REVOKED
    assert server.metric("pqbatch_last_reload_successful", source="keys") == 1
