"""Which calls leave together, and when. It has no threads, locks, clocks or sockets.

A request leaves when it is full, or when every earlier call of its kind has returned to its caller.
So a lone call leaves at once, and under load batches fill with no timer. Waiting for the return,
and not just for the answer, matters in Python: waking a batch's callers takes longer than the
server takes over their items, and their next calls would leave in many small requests.
"""

import itertools
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol

import grpc

from ._calls import Call, Kind, Method, Outcome, T, encode, error_in, outcomes
from ._values import Error

REQUEST_ITEMS = 256  # One pass of the server's decoder.
REQUEST_BYTES = 1 << 20  # A larger call goes alone.
# Past either of these, unanswered requests hold back the rest.
WINDOW_REQUESTS = 256
WINDOW_BYTES = 16 << 20
# A stream stays with one replica, so it is replaced now and then to spread the load.
STREAM_REQUESTS = 4096

CLOSED = Error(grpc.StatusCode.CANCELLED, "the client is closed")


@dataclass(eq=False, slots=True)
class Item(Generic[T]):
    """One attempt at a call. `wake` is called once, when it has its outcome."""

    call: Call[T]
    deadline: float
    wake: Callable[[], object]
    outcome: Outcome | None = None
    queue: "_Queue | None" = None  # From `add` to `leave`.


class Outbox(Protocol):
    """What a stream has yet to write. None ends it."""

    def put_nowait(self, request: "Request | None", /) -> None: ...


@dataclass(eq=False, slots=True)
class Request:
    id: int
    kind: Kind
    items: list[Item[Any]]
    size: int
    outbox: Outbox | None = None

    def encode(self) -> Any:
        calls = [item.call for item in self.items]
        return encode(calls, self.id if self.kind.method.stream else None)


@dataclass(eq=False, slots=True)
class _Queue:
    """The calls of one kind."""

    kind: Kind
    most: int  # Items in a request.
    waiting: OrderedDict[Item[Any], None] = field(default_factory=OrderedDict)
    waiting_bytes: int = 0
    away: int = 0  # Calls that were sent, and have not returned to their callers.

    def is_due(self) -> bool:
        full = len(self.waiting) >= self.most or self.waiting_bytes >= REQUEST_BYTES
        return full or (bool(self.waiting) and self.away == 0)

    def take(self) -> tuple[list[Item[Any]], int]:
        items: list[Item[Any]] = []
        size = 0
        for item in itertools.islice(self.waiting, self.most):
            if items and size + item.call.size > REQUEST_BYTES:
                break
            items.append(item)
            size += item.call.size
        for item in items:
            del self.waiting[item]
        self.waiting_bytes -= size
        self.away += len(items)
        return items, size

    def put_back(self, items: list[Item[Any]]) -> None:
        for item in reversed(items):
            self.waiting[item] = None
            self.waiting.move_to_end(item, last=False)
            self.waiting_bytes += item.call.size
        self.away -= len(items)


class Gatherer:
    """Call `flush` after each method that changes it."""

    def __init__(self, open_stream: Callable[[Method], Outbox]) -> None:
        self._open_stream = open_stream
        self._queues: dict[Kind, _Queue] = {}
        self._turns: OrderedDict[_Queue, None] = OrderedDict()  # Those that may be due.
        self._unanswered: dict[int, Request] = {}
        self._unanswered_bytes = 0
        self._streams: dict[Method, tuple[Outbox, int]] = {}  # With the requests that it has had.
        self._ids = itertools.count()
        self.closed = False

    def is_idle(self) -> bool:
        return not (self._queues or self.closed)

    def add(self, item: Item[Any]) -> None:
        if self.closed:
            return _settle(item, CLOSED)
        kind = item.call.kind
        queue = self._queues.get(kind)
        if queue is None:
            queue = self._queues[kind] = _Queue(kind, REQUEST_ITEMS if kind.method.columns else 1)
        item.queue = queue
        queue.waiting[item] = None
        queue.waiting_bytes += item.call.size
        self._review(queue)

    def leave(self, item: Item[Any]) -> None:
        """Its caller has the outcome, or has given up. If it is not yet sent, it never will be."""
        queue, item.queue = item.queue, None
        if queue is None:
            return
        if item in queue.waiting:
            del queue.waiting[item]
            queue.waiting_bytes -= item.call.size
        else:
            queue.away -= 1
        self._review(queue)

    def flush(self) -> list[Request]:
        """Puts what is due on its stream, and returns the requests that need an RPC each."""
        unary = []
        while self._turns and self._has_room():
            queue, _ = self._turns.popitem(last=False)
            request = Request(next(self._ids), queue.kind, *queue.take())
            self._review(queue)
            self._unanswered[request.id] = request
            self._unanswered_bytes += request.size
            if request.kind.method.stream:
                self._write(request)
            else:
                unary.append(request)
        return unary

    def answer(self, request_id: int, response: Any) -> None:
        """Ends a request with its response, or with an Error."""
        request = self._unanswered.pop(request_id, None)
        if request is None:
            return
        self._unanswered_bytes -= request.size
        if isinstance(response, Error):
            self._fail(request, response)
        else:
            answers = outcomes(request.kind.method, response, len(request.items))
            for item, outcome in zip(request.items, answers, strict=True):
                _settle(item, outcome)

    def answer_from_stream(self, response: Any) -> None:
        failed = response.HasField("error")
        self.answer(response.request_id, error_in(response) if failed else response.batch)

    def end_stream(self, method: Method, outbox: Outbox, error: Error) -> None:
        """Fails what a stream has left unanswered. The next request opens another."""
        outbox.put_nowait(None)
        if method in self._streams and self._streams[method][0] is outbox:
            del self._streams[method]
        for request in list(self._unanswered.values()):
            if request.outbox is outbox:
                self.answer(request.id, error)

    def close(self) -> None:
        """Fails every call, and all later ones."""
        self.closed = True
        for request_id in list(self._unanswered):
            self.answer(request_id, CLOSED)
        for queue in list(self._queues.values()):
            for item in list(queue.waiting):
                _settle(item, CLOSED)
                self.leave(item)

    def _review(self, queue: _Queue) -> None:
        if queue.is_due():
            self._turns[queue] = None
            return
        self._turns.pop(queue, None)
        if not queue.waiting and queue.away == 0:
            del self._queues[queue.kind]

    def _has_room(self) -> bool:
        return len(self._unanswered) < WINDOW_REQUESTS and self._unanswered_bytes < WINDOW_BYTES

    def _write(self, request: Request) -> None:
        method = request.kind.method
        is_open = method in self._streams
        outbox, written = self._streams.pop(method) if is_open else (self._open_stream(method), 0)
        request.outbox = outbox
        outbox.put_nowait(request)
        if written + 1 < STREAM_REQUESTS:
            self._streams[method] = outbox, written + 1
        else:
            outbox.put_nowait(None)

    def _fail(self, request: Request, error: Error) -> None:
        if error.reason != "too_large" or len(request.items) == 1:
            for item in request.items:
                _settle(item, error)
        elif items := [item for item in request.items if item.queue]:
            # The server's queue is smaller than the batch, which is no one call's fault.
            queue = self._queues[request.kind]
            queue.most = min(queue.most, len(request.items) // 2)
            queue.put_back(items)
            self._review(queue)


def _settle(item: Item[Any], outcome: Outcome) -> None:
    item.outcome = outcome
    item.wake()
