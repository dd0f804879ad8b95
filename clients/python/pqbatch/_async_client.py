"""The asyncio client: the gatherer on the event loop, and a task for each RPC."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, Self

import grpc

from . import _calls
from ._attempts import Attempts, new_jitter
from ._calls import Call, Method, T
from ._channel import INTERRUPTED, check_address, error_of, open_channel, unary_options
from ._gatherer import Gatherer, Item, Outbox, Request
from ._values import Encapsulation, EphemeralKey, Hpke, Key, Opened, PublicKey, Sealed
from .v1.kem_pb2_grpc import KemServiceStub


class AsyncClient:
    """A connection to HOST:PORT or unix:PATH, for all of one event loop's tasks to share.

    `timeout` is the seconds that a call may take, retries included, unless it gives its own.
    A call that fails raises `Error`. Cancelling a call disturbs no other.
    """

    def __init__(
        self,
        address: str,
        *,
        credentials: grpc.ChannelCredentials | None = None,
        timeout: float = 30,
    ) -> None:
        # A channel belongs to a loop, and there may be none yet.
        self._open_channel = partial(open_channel, grpc.aio, check_address(address), credentials)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._channel: Any = None
        self._stub: Any = None
        self._timeout = timeout
        self._jitter = new_jitter()
        self._tasks: set[asyncio.Task[None]] = set()
        self._gatherer = Gatherer(self._open_stream)

    async def decapsulate(
        self, key_id: str, ciphertext: bytes, *, fingerprint: str = "", timeout: float | None = None
    ) -> bytes:
        """The secret of a ciphertext, under a stored key's full id or an ephemeral key's id.

        A wrong key or a damaged ciphertext gives a wrong secret and no error. With `fingerprint`,
        the call fails unless the key has it.
        """
        return await self._run(_calls.decapsulate(key_id, ciphertext, fingerprint), timeout)

    async def decrypt(
        self,
        key_id: str,
        message: bytes,
        *,
        associated_data: bytes = b"",
        hpke: Hpke | None = None,
        timeout: float | None = None,
    ) -> bytes:
        """The plaintext of a message. HPKE and McBits need the full id; others take a name too."""
        call = _calls.decrypt(key_id, message, associated_data, hpke)
        return (await self._run(call, timeout)).plaintext

    async def decrypt_and_export(
        self,
        key_id: str,
        message: bytes,
        *,
        associated_data: bytes = b"",
        hpke: Hpke,
        timeout: float | None = None,
    ) -> Opened:
        """The plaintext of an HPKE message, and the secret that `hpke` asks to export."""
        return await self._run(_calls.decrypt(key_id, message, associated_data, hpke), timeout)

    async def encrypt(
        self,
        key_id: str,
        plaintext: bytes,
        *,
        associated_data: bytes = b"",
        hpke: Hpke | None = None,
        timeout: float | None = None,
    ) -> Sealed:
        """Seals up to 1 MiB to a full id, or to a name's primary version."""
        return await self._run(_calls.encrypt(key_id, plaintext, associated_data, hpke), timeout)

    async def rewrap(
        self,
        key_id: str,
        message: bytes,
        *,
        destination_key_id: str = "",
        associated_data: bytes = b"",
        hpke: Hpke | None = None,
        timeout: float | None = None,
    ) -> Sealed:
        """Moves a message to another key, by default its name's primary version."""
        call = _calls.rewrap(key_id, message, destination_key_id, associated_data, hpke)
        return await self._run(call, timeout)

    async def encapsulate(self, key_id: str, *, timeout: float | None = None) -> Encapsulation:
        """A fresh secret and its ciphertext, for a full id or a name's primary version."""
        return await self._run(_calls.encapsulate(key_id), timeout)

    async def public_key(self, key_id: str, *, timeout: float | None = None) -> PublicKey:
        """The public half of a full id, or of a name's primary version."""
        return await self._run(_calls.public_key(key_id), timeout)

    async def list_keys(self, *, timeout: float | None = None) -> list[Key]:
        """Every stored key that the caller may use. `timeout` is for each page of 1,000."""
        keys, token = await self._run(_calls.list_keys(""), timeout)
        while token:
            page, token = await self._run(_calls.list_keys(token), timeout)
            keys += page
        return keys

    async def generate_ephemeral_keys(
        self, scheme: str, count: int = 1, *, timeout: float | None = None
    ) -> list[EphemeralKey]:
        """Up to 512 keys, each of which `decapsulate` takes once."""
        return await self._run(_calls.generate_ephemeral_keys(scheme, count), timeout)

    async def close(self) -> None:
        """Ends the connection. Calls in progress, and later ones, fail with CANCELLED."""
        self._gatherer.close()
        if self._channel is not None:
            await self._channel.close()
        if self._tasks:
            await asyncio.wait(self._tasks)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _run(self, call: Call[T], timeout: float | None) -> T:
        loop = asyncio.get_running_loop()
        self._loop = self._loop or loop
        if loop is not self._loop:
            raise RuntimeError("this AsyncClient belongs to another event loop; make one for each")
        attempts = Attempts(call, self._timeout if timeout is None else timeout, self._jitter)
        while True:
            settled: asyncio.Future[None] = loop.create_future()
            item = Item(call, attempts.deadline, partial(_wake, settled))
            timer = loop.call_later(attempts.seconds_left(), item.wake)
            try:
                self._tell(self._gatherer.add, item)
                await settled
            finally:
                timer.cancel()
                self._tell(self._gatherer.leave, item)
            if isinstance(item.outcome, tuple):
                return call.read(*item.outcome)
            await asyncio.sleep(attempts.pause_after(item.outcome))

    def _tell(self, event: Callable[..., None], *args: Any) -> None:
        """Gives the gatherer an event, and sends what is then due."""
        event(*args)
        for request in self._gatherer.flush():
            rpc = self._rpc(request.kind.method.name)(request.encode(), **unary_options(request))
            self._start(self._finish(request, rpc))

    def _rpc(self, name: str) -> Any:
        if self._channel is None:
            self._channel = self._open_channel()
            self._stub = KemServiceStub(self._channel)
        return getattr(self._stub, name)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work, name="pqbatch")
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _finish(self, request: Request, rpc: Awaitable[Any]) -> None:
        response = INTERRUPTED
        try:
            response = await rpc
        except grpc.RpcError as failure:
            response = error_of(failure)
        finally:
            self._tell(self._gatherer.answer, request.id, response)

    def _open_stream(self, method: Method) -> Outbox:
        outbox: asyncio.Queue[Request | None] = asyncio.Queue()
        self._start(self._read(method, outbox, self._rpc(method.stream)(_encoded(outbox))))
        return outbox

    async def _read(self, method: Method, outbox: Outbox, stream: AsyncIterable[Any]) -> None:
        error = INTERRUPTED
        try:
            async for response in stream:
                self._tell(self._gatherer.answer_from_stream, response)
        except grpc.RpcError as failure:
            error = error_of(failure)
        finally:
            self._tell(self._gatherer.end_stream, method, outbox, error)


async def _encoded(outbox: asyncio.Queue[Request | None]) -> AsyncIterator[Any]:
    while request := await outbox.get():
        yield request.encode()


def _wake(settled: asyncio.Future[None]) -> None:
    if not settled.done():
        settled.set_result(None)
