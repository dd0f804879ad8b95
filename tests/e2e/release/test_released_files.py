"""The keys and messages that release 835b312 stored still open."""

import shutil

import pytest
from harness import ROOT, Code, Server, failure, keygen, run

FIXTURE = ROOT / "tests/fixtures/release-835b312"
WRAPPED = ("--wrapping_key_file", FIXTURE / "wrapping-key.hex")
SERVED = ["orders/3", "orders/4", "archive/1", "hybrid/1", "old/1", "bike/1"]


def stored(key_id, suffix):
    return (FIXTURE / "sent" / f"{key_id.replace('/', '.')}.{suffix}").read_bytes()


@pytest.fixture
def released_dir(key_dir):
    return shutil.copytree(FIXTURE / "keys", key_dir, dirs_exist_ok=True)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    keys = shutil.copytree(FIXTURE / "keys", tmp_path_factory.mktemp("release") / "keys")
    with Server(keys, *WRAPPED, "--allow_reusable_qcmdpc_keys") as server:
        yield server.client


def test_keys_are_listed_as_the_release_listed_them(released_dir):
    listing = run("keys", "list", "--key_dir", released_dir).stdout
    assert listing == (FIXTURE / "keys-list.txt").read_bytes()


@pytest.mark.parametrize("key_id", SERVED)
def test_ciphertexts_give_their_secrets(client, key_id):
    response = client.Decapsulate(key_id=key_id, ciphertext=stored(key_id, "ciphertext"))
    assert response.shared_secret == stored(key_id, "secret")


@pytest.mark.parametrize("key_id", [key_id for key_id in SERVED if key_id != "bike/1"])
def test_messages_open(client, key_id):
    associated_data = b"" if key_id == "old/1" else b"invoice 7"  # McBits takes none.
    message = stored(key_id, "message")
    response = client.Decrypt(key_id=key_id, message=message, associated_data=associated_data)
    assert response.plaintext == f"for {key_id}\n".encode()


@pytest.mark.parametrize(
    ("key_id", "code"), [("orders/1", Code.NOT_FOUND), ("orders/2", Code.FAILED_PRECONDITION)]
)
def test_destroyed_and_disabled_versions_stay_so(client, key_id, code):
    error = failure(client.Decapsulate, key_id=key_id, ciphertext=stored(key_id, "ciphertext"))
    assert error.code() == code


def test_the_primary_version_stays(client):
    assert client.Encapsulate(key_id="orders").key_id == "orders/3"


def test_the_directory_can_still_be_changed(released_dir, serve):
    run("keys", "enable", "orders/2", "--key_dir", released_dir)
    assert keygen(released_dir, "orders", "mlkem768") == "orders/5"
    client = serve(released_dir, *WRAPPED).client
    secrets = client.secrets("orders/2", [stored("orders/2", "ciphertext")])
    assert secrets == [stored("orders/2", "secret")]
