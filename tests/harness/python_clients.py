"""Both clients of clients/python behind one face, so that a test runs with either."""

import asyncio
import functools
import threading
from concurrent.futures import ThreadPoolExecutor

import pqbatch

from .server import PATIENCE


@functools.cache
def event_loop():
    """One for all tests, since gRPC has one poller for all loops."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


class _Driver:
    """driver.decrypt(...) makes a call. driver.start("decrypt", ...) returns its future."""

    def __getattr__(self, method):
        return lambda *args, **options: self.start(method, *args, **options).result(2 * PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Blocking(_Driver):
    def __init__(self, address, timeout=PATIENCE, **options):
        self.client = pqbatch.Client(address, timeout=timeout, **options)
        self._threads = ThreadPoolExecutor(1000)

    def start(self, method, *args, **options):
        return self._threads.submit(getattr(self.client, method), *args, **options)


class Asyncio(_Driver):
    def __init__(self, address, timeout=PATIENCE, **options):
        self.client = pqbatch.AsyncClient(address, timeout=timeout, **options)

    def start(self, method, *args, **options):
        call = getattr(self.client, method)(*args, **options)
        return asyncio.run_coroutine_threadsafe(call, event_loop())


DRIVERS = [Blocking, Asyncio]
