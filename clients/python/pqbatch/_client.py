"""The blocking client: the gatherer behind a lock, and a thread to read each stream."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, Self

import grpc

from . import _calls
from ._attempts import Attempts, new_jitter
from ._calls import Call, Method, Outcome, T
from ._channel import INTERRUPTED, check_address, error_of, metadata, open_channel, unary_options
from ._gatherer import CLOSED, Gatherer, Item, Outbox, Request
from ._values import Encapsulation, EphemeralKey, Hpke, Key, Opened, PublicKey, Sealed
from .v1.kem_pb2_grpc import KemServiceStub


class Client:
    """A connection to HOST:PORT or unix:PATH, for all of a process's threads to share.

    `timeout` is the seconds that a call may take, retries included, unless it gives its own.
    A call that fails raises `Error`.
    """

    def __init__(
        self,
        address: str,
        *,
        credentials: grpc.ChannelCredentials | None = None,
        timeout: float = 30,
    ) -> None:
        self._channel = open_channel(grpc, check_address(address), credentials)
        self._stub = KemServiceStub(self._channel)
        self._timeout = timeout
        self._jitter = new_jitter()
        self._alone = threading.Lock()  # Held by the one call that goes past the gatherer.
        self._lock = threading.Lock()
        self._gatherer = Gatherer(self._open_stream)

    def decapsulate(
        self, key_id: str, ciphertext: bytes, *, fingerprint: str = "", timeout: float | None = None
    ) -> bytes:
        """The secret of a ciphertext, under a stored key's full id or an ephemeral key's id.

        A wrong key or a damaged ciphertext gives a wrong secret and no error. With `fingerprint`,
        the call fails unless the key has it.
        """
        return self._run(_calls.decapsulate(key_id, ciphertext, fingerprint), timeout)

    def decrypt(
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
        return self._run(call, timeout).plaintext

    def decrypt_and_export(
        self,
        key_id: str,
        message: bytes,
        *,
        associated_data: bytes = b"",
        hpke: Hpke,
        timeout: float | None = None,
    ) -> Opened:
        """The plaintext of an HPKE message, and the secret that `hpke` asks to export."""
        return self._run(_calls.decrypt(key_id, message, associated_data, hpke), timeout)

    def encrypt(
        self,
        key_id: str,
        plaintext: bytes,
        *,
        associated_data: bytes = b"",
        hpke: Hpke | None = None,
        timeout: float | None = None,
    ) -> Sealed:
        """Seals up to 1 MiB to a full id, or to a name's primary version."""
        return self._run(_calls.encrypt(key_id, plaintext, associated_data, hpke), timeout)

    def rewrap(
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
        return self._run(call, timeout)

    def encapsulate(self, key_id: str, *, timeout: float | None = None) -> Encapsulation:
        """A fresh secret and its ciphertext, for a full id or a name's primary version."""
        return self._run(_calls.encapsulate(key_id), timeout)

    def public_key(self, key_id: str, *, timeout: float | None = None) -> PublicKey:
        """The public half of a full id, or of a name's primary version."""
        return self._run(_calls.public_key(key_id), timeout)

    def list_keys(self, *, timeout: float | None = None) -> list[Key]:
        """Every stored key that the caller may use. `timeout` is for each page of 1,000."""
        keys, token = self._run(_calls.list_keys(""), timeout)
        while token:
            page, token = self._run(_calls.list_keys(token), timeout)
            keys += page
        return keys

    def generate_ephemeral_keys(
        self, scheme: str, count: int = 1, *, timeout: float | None = None
    ) -> list[EphemeralKey]:
        """Up to 512 keys, each of which `decapsulate` takes once."""
        return self._run(_calls.generate_ephemeral_keys(scheme, count), timeout)

    def close(self) -> None:
        """Ends the connection. Calls in progress, and later ones, fail with CANCELLED."""
        with self._lock:
            self._gatherer.close()
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, call: Call[T], timeout: float | None) -> T:
        attempts = Attempts(call, self._timeout if timeout is None else timeout, self._jitter)
        while True:
            seconds = attempts.seconds_left()
            outcome = self._send_alone(call, seconds) or self._gather(call, attempts.deadline)
            if isinstance(outcome, tuple):
                return call.read(*outcome)
            time.sleep(attempts.pause_after(outcome))

    def _send_alone(self, call: Call[Any], seconds: float) -> Outcome | None:
        """Makes a lone call on its own thread, since any other way wakes three more."""
        if not (self._gatherer.is_idle() and self._alone.acquire(blocking=False)):
            return None
        method = call.kind.method
        try:
            rpc = getattr(self._stub, method.name)
            response = rpc(_calls.encode([call]), seconds, metadata(call.kind))
            return _calls.outcomes(method, response, 1)[0]
        except grpc.RpcError as failure:
            return CLOSED if self._gatherer.closed else error_of(failure)
        except ValueError:  # The channel is closed.
            return CLOSED
        finally:
            self._alone.release()

    def _gather(self, call: Call[Any], deadline: float) -> Outcome | None:
        settled = threading.Lock()  # Many times cheaper than an Event.
        settled.acquire()
        item = Item(call, deadline, settled.release)
        try:
            self._tell(self._gatherer.add, item)
            settled.acquire(timeout=max(deadline - time.monotonic(), 0))
        finally:
            self._tell(self._gatherer.leave, item)
        return item.outcome

    def _tell(self, event: Callable[..., None], *args: Any) -> None:
        """Gives the gatherer an event, and sends what is then due."""
        with self._lock:
            event(*args)
            requests = self._gatherer.flush()
        for request in requests:
            rpc = getattr(self._stub, request.kind.method.name)
            with suppress(ValueError):  # The channel is closed, so the request has failed already.
                future = rpc.future(request.encode(), **unary_options(request))
                future.add_done_callback(partial(self._finish, request))

    def _finish(self, request: Request, future: grpc.Future) -> None:
        succeeded = future.code() is grpc.StatusCode.OK
        response = future.result() if succeeded else error_of(future)
        self._tell(self._gatherer.answer, request.id, response)

    def _open_stream(self, method: Method) -> Outbox:
        outbox: SimpleQueue[Request | None] = SimpleQueue()
        threading.Thread(
            target=self._read, args=(method, outbox), name="pqbatch", daemon=True
        ).start()
        return outbox

    def _read(self, method: Method, outbox: SimpleQueue[Request | None]) -> None:
        error = INTERRUPTED
        try:
            requests = (request.encode() for request in iter(outbox.get, None))
            for response in getattr(self._stub, method.stream)(requests):
                self._tell(self._gatherer.answer_from_stream, response)
        except grpc.RpcError as failure:
            error = error_of(failure)
        except ValueError:  # The channel is closed.
            pass
        finally:
            self._tell(self._gatherer.end_stream, method, outbox, error)
