import shutil

import pytest
from harness import Server, import_key
from harness.site import Site


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    """A key directory that no test changes, and its keys."""
    directory = tmp_path_factory.mktemp("stock")
    schemes = {"orders": "mceliece348864", "billing": "mceliece348864f", "old": "mcbits4096t41"}
    return directory, {name: import_key(directory, name, schemes[name]) for name in schemes}


@pytest.fixture(scope="session")
def orders(stock):
    return stock[1]["orders"]


@pytest.fixture(scope="session")
def billing(stock):
    return stock[1]["billing"]


@pytest.fixture(scope="session")
def mcbits(stock):
    return stock[1]["old"]


@pytest.fixture
def stocked_dir(stock, key_dir):
    """A copy of the stock for one test."""
    return shutil.copytree(stock[0], key_dir, dirs_exist_ok=True)


@pytest.fixture(scope="session")
def server(stock):
    """The stock, served with default flags to the tests that need no server of their own."""
    with Server(stock[0]) as shared:
        yield shared


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "config")
