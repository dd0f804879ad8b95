"""What clients/python costs the server, and how long its lone call takes, beside the plain RPCs.

`./dev client-python cost` runs this. Each figure is a median, and the rounds take turns.
"""

import argparse
import asyncio
import tempfile
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

import grpc
import harness
from harness.api import pb, pb_grpc

import pqbatch

CALLERS = 1000
CALLS_EACH = 20
LONE_TURNS, LONE_CALLS = 10, 20  # In a round, and in a turn.

Round = Callable[[], Awaitable[None]]


class Trials:
    """Each method is one round's work, and checks its secrets."""

    def __init__(self, server: Any, key_id: str) -> None:
        self.sent = server.client.Encapsulate(key_id=key_id)
        self.fields = {"key_id": key_id, "ciphertext": self.sent.ciphertext}
        self.stub = server.client.stub
        self.async_stub = pb_grpc.KemServiceStub(grpc.aio.insecure_channel(server.address))
        self.client = pqbatch.Client(server.address)
        self.async_client = pqbatch.AsyncClient(server.address)

    def check(self, secret: bytes) -> None:
        if secret != self.sent.shared_secret:
            raise SystemExit("a wrong secret")

    async def batches(self) -> None:
        request = {"key_id": self.sent.key_id, "ciphertexts": [self.sent.ciphertext] * 256}
        for _ in range(CALLERS * CALLS_EACH // 256):
            response = self.stub.BatchDecapsulate(pb.BatchDecapsulateRequest(**request))
            self.check(response.results[-1].shared_secret)

    async def threads(self) -> None:
        start = threading.Barrier(CALLERS)

        def caller(_: int) -> None:
            start.wait()
            for _ in range(CALLS_EACH):
                self.check(self.client.decapsulate(**self.fields))

        with ThreadPoolExecutor(CALLERS) as pool:
            list(pool.map(caller, range(CALLERS)))

    async def tasks(self) -> None:
        async def caller() -> None:
            for _ in range(CALLS_EACH):
                await self.lone_async()

        await asyncio.gather(*(caller() for _ in range(CALLERS)))

    async def unary(self) -> None:
        request = pb.DecapsulateRequest(**self.fields)
        self.check(self.stub.Decapsulate(request, timeout=30).shared_secret)

    async def unary_async(self) -> None:
        request = pb.DecapsulateRequest(**self.fields)
        self.check((await self.async_stub.Decapsulate(request, timeout=30)).shared_secret)

    async def lone(self) -> None:
        self.check(self.client.decapsulate(**self.fields))

    async def lone_async(self) -> None:
        self.check(await self.async_client.decapsulate(**self.fields))


async def costs(server: Any, kinds: dict[str, Round], rounds: int) -> None:
    def counters() -> tuple[float, float, float]:
        items = server.metric("pqbatch_operations_total", operation="decapsulate")
        return items, server.metric("process_cpu_seconds_total"), time.process_time()

    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in kinds}
    for _ in range(rounds):
        for name, work in kinds.items():
            before = counters()
            await work()
            items, theirs, ours = (b - a for a, b in zip(before, counters(), strict=True))
            samples[name].append((theirs / items * 1e6, ours / items * 1e6))
    medians = {name: [*map(median, zip(*some, strict=True))] for name, some in samples.items()}
    base = next(iter(medians.values()))[0]
    print(f"{'CPU an item':28} {'server: us':>10} {'ratio':>6} {'client: us':>10}")
    for name, (theirs, ours) in medians.items():
        print(f"{name:28} {theirs:10.1f} {theirs / base:6.2f} {ours:10.1f}")


async def latency(name: str, ours: Round, unary: Round, rounds: int) -> None:
    times: dict[Round, list[float]] = {ours: [], unary: []}
    for _ in range(rounds * LONE_TURNS):
        for call, samples in times.items():
            for _ in range(LONE_CALLS):
                start = time.perf_counter()
                await call()
                samples.append((time.perf_counter() - start) * 1e6)
    a, b = map(median, times.values())
    least = " and ".join(f"{min(samples):.0f}" for samples in times.values())
    print(f"A lone call of {name}: {a:.0f} us, unary {b:.0f} us, ratio {a / b:.2f} (least {least})")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scheme", default="mceliece6688128f+mlkem768")
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    print(f"grpcio {grpc.__version__}, {args.scheme}")
    with tempfile.TemporaryDirectory() as key_dir:
        key_id = harness.keygen(key_dir, "cost", args.scheme)
        with harness.Server(key_dir, "--workers", 1) as server:
            trials = Trials(server, key_id)
            await latency("Client", trials.lone, trials.unary, args.rounds)
            await latency("AsyncClient", trials.lone_async, trials.unary_async, args.rounds)
            kinds: dict[str, Round] = {
                "BatchDecapsulate of 256": trials.batches,
                f"Client, {CALLERS} threads": trials.threads,
                f"AsyncClient, {CALLERS} tasks": trials.tasks,
            }
            await costs(server, kinds, args.rounds)
            trials.client.close()
            await trials.async_client.close()


if __name__ == "__main__":
    asyncio.run(main())
