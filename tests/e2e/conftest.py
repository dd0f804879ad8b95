"""Fixtures for every end-to-end test. They run the binary that $PQBATCH names."""

import contextlib

import pytest

pytest.register_assert_rewrite("harness")

from harness import Server  # noqa: E402


@pytest.fixture
def key_dir(tmp_path):
    path = tmp_path / "keys"
    path.mkdir()
    return path


@pytest.fixture
def serve():
    """serve(key_dir, *flags) starts a Server, which must exit cleanly at the end of the test."""
    with contextlib.ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(Server(*args, **options))
