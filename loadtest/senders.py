"""The two sources of load: ghz, which is fast, and the checker, which reads the answers."""

import itertools
import json
import os
import re
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import grpc
import harness

from loadtest.target import LoadTestError, Target
from loadtest.workloads import TIMEOUT_SECONDS, Workload


@dataclass
class Calls:
    """What one sender saw. Status codes are spelt as in the metrics."""

    seconds: float = 0
    counts: dict[str, int] = field(default_factory=dict)
    latencies: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    wrong: int = 0  # Of the calls that ended OK. Only the checker knows.

    def percentile(self, percent: float, code: str = "OK") -> float | None:
        ordered = sorted(self.latencies[code])
        if not ordered:
            return None
        return ordered[min(len(ordered) - 1, int(len(ordered) * percent / 100))]


@dataclass(frozen=True)
class Pace:
    concurrency: int  # The most calls in flight.
    rate: float | None = None  # Calls a second; otherwise each follows an answer at once.
    total: int | None = None  # Make so many calls, however long they take.


def _varint(number: int) -> bytes:
    if number < 0x80:
        return bytes([number])
    return bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def _code_name(go_name: str) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", go_name).upper()
    return "CANCELLED" if name == "CANCELED" else name


def _ghz_flags(target: Target, workload: Workload, pace: Pace, seconds: float) -> list[str]:
    flags = [
        f"--proto={harness.ROOT}/proto/pqbatch/v1/kem.proto",
        f"--call=pqbatch.v1.KemService/{workload.method}",
        f"--concurrency={pace.concurrency}",
        f"--connections={min(pace.concurrency, 4)}",
        f"--timeout={TIMEOUT_SECONDS}s",
        "--duration-stop=wait",
        "--count-errors",
        "--disable-template-data",
        "--disable-template-functions",
        "--max-recv-message-size=16MB",
        "--format=json",
    ]
    # Never both: given any duration, even --max-duration, ghz ignores --total.
    flags.append(f"--total={pace.total}" if pace.total else f"--duration={seconds}s")
    if pace.rate:
        flags.append(f"--rps={max(1, round(pace.rate))}")
    if target.tls is None:
        return [*flags, "--insecure"]
    files = {"cacert": target.tls.ca, "cert": target.tls.cert, "key": target.tls.key}
    return flags + [f"--{name}={path}" for name, path in files.items() if path]


def run_ghz(target: Target, workload: Workload, pace: Pace, seconds: float) -> Calls:
    with tempfile.TemporaryDirectory() as directory:
        payload = Path(directory, "requests")
        encoded = [request.SerializeToString() for request in workload.requests]
        payload.write_bytes(b"".join(_varint(len(one)) + one for one in encoded))
        flags = _ghz_flags(target, workload, pace, seconds)
        done = subprocess.run(
            ["ghz", *flags, f"--binary-file={payload}", target.address],
            # ghz's go.mod is older than X25519MLKEM768, which turns it off. Its own heap is small,
            # so by default it would collect garbage all the time.
            env={"GODEBUG": "tlsmlkem=1", "GOGC": "400", **os.environ},
            capture_output=True,
            check=False,
        )
    if done.returncode != 0:
        raise LoadTestError(f"ghz failed: {done.stderr.decode(errors='replace').strip()}")
    report = json.loads(done.stdout)
    counts = {_code_name(name): n for name, n in report["statusCodeDistribution"].items()}
    calls = Calls(report["total"] / 1e9, counts)
    names = {name: _code_name(name) for name in report["statusCodeDistribution"]}
    for detail in report["details"] or []:
        calls.latencies[names[detail["status"]]].append(detail["latency"] / 1e9)
    return calls


def run_checker(target: Target, workload: Workload, pace: Pace, stop: threading.Event) -> Calls:
    """Calls at `pace.rate`, at least once, until it is stopped."""
    assert pace.rate
    interval = 1 / pace.rate
    numbers = itertools.count()
    outcomes: list[tuple[str, float, bool]] = []
    start = time.monotonic()

    def send() -> None:
        for number in numbers:
            if number > 0 and stop.wait(max(0, start + number * interval - time.monotonic())):
                return
            sent = time.monotonic()
            try:
                code, right = "OK", workload.check(target, number)
            except grpc.RpcError as error:
                code, right = error.code().name, True
            outcomes.append((code, time.monotonic() - sent, right))

    with ThreadPoolExecutor(pace.concurrency) as pool:
        for thread in [pool.submit(send) for _ in range(pace.concurrency)]:
            thread.result()
    calls = Calls(time.monotonic() - start)
    for code, latency, right in outcomes:
        calls.counts[code] = calls.counts.get(code, 0) + 1
        calls.latencies[code].append(latency)
        calls.wrong += not right
    return calls
