"""Deadlines, cancelling, closing and retries: with the real server, and with a scripted one."""

import asyncio
import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from harness import Code, Server, pb, wait_until
from harness.api import pb_grpc
from harness.python_clients import Asyncio, Blocking
from test_calls import error_of

EPHEMERAL = "eph:replica:7:00ff"


@contextlib.contextmanager
def stopped(server):
    server.process.send_signal(signal.SIGSTOP)
    os.waitpid(server.process.pid, os.WUNTRACED)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def start(driver, key, count, **options):
    """Returns the calls and their right answers, once the client holds every call."""
    ciphertexts, secrets = key.batch(count)
    before = held(driver)
    calls = [driver.start("decapsulate", key.id, one, **options) for one in ciphertexts]
    wait_until(lambda: held(driver) == before + count)
    return calls, secrets


def held(driver):
    alone = isinstance(driver, Blocking) and driver.client._alone.locked()
    queues = [*driver.client._gatherer._queues.values()]
    return alone + sum(len(one.waiting) + one.away for one in queues)


def results(calls):
    return [call.result() for call in calls]


def test_calls_that_wait_share_requests_and_keep_their_own_deadlines(client, server, orders):
    def requests():
        unary = server.metric("pqbatch_requests_total", method="BatchDecapsulate")
        return unary + server.metric("pqbatch_stream_messages_total")

    before = requests()
    with stopped(server):
        calls, secrets = start(client, orders, 300)
        error = error_of(client.decapsulate, orders.id, orders.cases[0][0], timeout=0.05)
        assert str(error) == "DEADLINE_EXCEEDED: no answer in 0.05 s"
        assert error_of(client.encapsulate, "demo", timeout=0.05).code == Code.DEADLINE_EXCEEDED
    assert results(calls) == secrets
    assert requests() - before in (3, 4)  # One or two lone calls, then 256, then the rest.


def test_a_cancelled_task_disturbs_no_other_and_is_not_sent(server, orders):
    before = server.metric("pqbatch_operations_total", operation="decapsulate")
    with Asyncio(server.address) as client:
        with stopped(server):
            calls, secrets = start(client, orders, 10)
            calls[0].cancel()  # It has been sent, and the rest have not.
            wait_until(lambda: held(client) == 9)
            more, _ = start(client, orders, 5)
            for call in more:
                call.cancel()
            wait_until(lambda: held(client) == 9)
        assert results(calls[1:]) == secrets[1:]
        assert client.decapsulate(orders.id, orders.cases[0][0]) == secrets[0]
    assert server.metric("pqbatch_operations_total", operation="decapsulate") - before == 11


def test_closing_fails_the_calls_in_progress_and_later_ones(client, server, orders):
    with stopped(server):
        calls, _ = start(client, orders, 260)
        calls += [client.start("encrypt", "demo", b"") for _ in range(3)]
        wait_until(lambda: held(client) == 263)
        client.close()
        calls.append(client.start("list_keys"))
        assert {str(error_of(call.result)) for call in calls} == {"CANCELLED: the client is closed"}


def test_an_async_client_refuses_a_second_loop(server):
    with Asyncio(server.address) as driver:
        driver.list_keys()
        with pytest.raises(RuntimeError, match="another event loop"):
            asyncio.run(driver.client.list_keys())


def test_calls_outlive_a_killed_server(connect, key_dir, tmp_path, orders):
    address = f"unix:{tmp_path}/s"
    client = connect(address)
    first = Server(key_dir, "--listen", address).__enter__()
    try:
        assert client.decapsulate(orders.id, orders.cases[0][0]) == orders.cases[0][1]
        first.process.send_signal(signal.SIGSTOP)
        os.waitpid(first.process.pid, os.WUNTRACED)
        calls, secrets = start(client, orders, 300)
    finally:
        first.process.kill()
        first.process.wait()
    said = "DEADLINE_EXCEEDED: no answer in 0.1 s; the last attempt ended UNAVAILABLE"
    wait_until(lambda: str(error_of(client.list_keys, timeout=0.1)).startswith(said))
    with Server(key_dir, "--listen", address):
        assert results(calls) == secrets


def test_a_small_queue_at_the_server_fails_no_call_that_fits(connect, key_dir, orders):
    with Server(key_dir, "--max_queued_items", 16, "--max_queued_bytes", "1MiB") as server:
        client = connect(server.address)
        with stopped(server):
            calls, secrets = start(client, orders, 100)
        assert results(calls) == secrets
        assert server.metric("pqbatch_stream_messages_total", code="RESOURCE_EXHAUSTED")
        assert error_of(client.encrypt, "demo", bytes(1 << 20)).reason == "too_large"


class Scripted(pb_grpc.KemServiceServicer):
    """Fails an RPC for each (code, reason) in `faults`, and then answers."""

    def __init__(self):
        self.faults = []
        self.routes = []  # One for each RPC.

    def _begin(self, context):
        self.routes.append(dict(context.invocation_metadata()).get("pqbatch-route"))
        if self.faults:
            code, reason = self.faults.pop(0)
            context.set_trailing_metadata([("pqbatch-reason", reason)] if reason else [])
            context.abort(code, "scripted")

    def BatchDecapsulate(self, request, context):
        self._begin(context)
        return pb.BatchDecapsulateResponse(results=[{"shared_secret": b"secret"}])

    def StreamDecapsulate(self, requests, context):
        request = next(requests)
        batch = self.BatchDecapsulate(request.batch, context)
        yield pb.StreamDecapsulateResponse(request_id=request.request_id, batch=batch)

    def ListKeys(self, request, context):
        token = request.page_token + "x"
        return pb.ListKeysResponse(
            keys=[{"key_id": token}], next_page_token=token * (token < "xxx")
        )


@pytest.fixture
def scripted(connect):
    script = Scripted()
    server = grpc.server(ThreadPoolExecutor(4))
    pb_grpc.add_KemServiceServicer_to_server(script, server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    yield script, connect(f"127.0.0.1:{port}")
    server.stop(None).wait()


LOST = [(code, "") for code in (Code.UNAVAILABLE, Code.CANCELLED, Code.INTERNAL, Code.UNKNOWN)]
QUEUE_FULL = (Code.RESOURCE_EXHAUSTED, "queue_full")


def test_a_stored_keys_call_is_sent_until_it_is_answered(scripted):
    script, client = scripted
    script.faults = [*LOST, QUEUE_FULL]
    assert client.decapsulate("a/1", b"") == b"secret"
    assert script.routes == [None] * 6
    assert client.decapsulate("a/1", b"") == b"secret"  # Though that stream has ended.


def test_an_ephemeral_keys_call_is_sent_again_only_if_it_was_refused(scripted):
    script, client = scripted
    for sent, fault in enumerate(LOST, 1):
        script.faults = [fault]
        error = error_of(client.decapsulate, EPHEMERAL, b"")
        assert error.code == fault[0] and "may be spent" in error.message
        assert len(script.routes) == sent
    script.faults = [QUEUE_FULL]
    assert client.decapsulate(EPHEMERAL, b"") == b"secret"
    assert script.routes == ["replica:7"] * 6


def test_a_refusal_that_will_stand_is_not_tried_again(scripted):
    script, client = scripted
    for reason in ("too_large", "key_quota", ""):
        script.faults = [(Code.RESOURCE_EXHAUSTED, reason)]
        assert error_of(client.decapsulate, "a/1", b"").reason == reason


def test_retries_slow_down(scripted):
    script, client = scripted
    script.faults = [QUEUE_FULL] * 1000
    assert error_of(client.decapsulate, "a/1", b"", timeout=0.3).code == Code.DEADLINE_EXCEEDED
    assert len(script.routes) <= 6


def test_list_keys_reads_every_page(scripted):
    assert [key.key_id for key in scripted[1].list_keys()] == ["x", "xx", "xxx"]
