"""These tests run the binary that $PQBATCH names."""

import contextlib

import pytest

pytest.register_assert_rewrite("harness")

from harness import Server, import_key, keygen  # noqa: E402
from harness.python_clients import DRIVERS  # noqa: E402


@pytest.fixture(scope="session")
def key_dir(tmp_path_factory):
    directory = tmp_path_factory.mktemp("keys")
    for name, scheme in [("demo", "mlkem768"), ("mail", "xwing"), ("mail", "xwing")]:
        keygen(directory, name, scheme)
    return directory


@pytest.fixture(scope="session", autouse=True)
def orders(key_dir):
    return import_key(key_dir, "orders", "mceliece348864")


@pytest.fixture(scope="session", autouse=True)
def mcbits(key_dir):
    return import_key(key_dir, "old", "mcbits4096t41")


@pytest.fixture(scope="session")
def server(key_dir):
    with Server(key_dir, "--ephemeral_pool_size", 16) as started:
        yield started


@pytest.fixture(params=DRIVERS)
def connect(request):
    """connect(address) gives a client of each kind in turn."""
    with contextlib.ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(request.param(*args, **options))


@pytest.fixture
def client(connect, server):
    return connect(server.address)
