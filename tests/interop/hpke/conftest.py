"""One server for all the senders, with a key of each scheme that is named after it."""

import pytest
from harness import Server, keygen
from senders import KEMS


@pytest.fixture(scope="session")
def key_dir(tmp_path_factory):
    path = tmp_path_factory.mktemp("keys")
    for scheme in KEMS:
        keygen(path, scheme, scheme)
    keygen(path, "orders", "xwing")
    return path


@pytest.fixture(scope="session")
def server(key_dir):
    with Server(key_dir) as running:
        yield running
