"""One step of a scenario: loads that run together, and what the server's metrics say of them."""

import threading
import time
from collections import Counter
from concurrent import futures
from dataclasses import dataclass

from loadtest import units
from loadtest.senders import Calls, Pace, run_checker, run_ghz
from loadtest.target import Metrics, Target, progress
from loadtest.workloads import Workload

SAMPLE_SECONDS = 1


@dataclass(frozen=True)
class Load:
    name: str
    workload: Workload
    ghz: Pace | None  # Without it, the checker is the whole load.
    checker: Pace = Pace(concurrency=1, rate=10)
    may_be_refused: bool = False


@dataclass(frozen=True)
class Sample:
    seconds: float  # Since the step began.
    resident_bytes: float
    items: float  # Decapsulated since the step began.


@dataclass
class Result:
    load: Load
    ghz: Calls | None
    checker: Calls
    # These two cover all the loads of the step.
    metrics: Metrics
    samples: list[Sample]

    @property
    def calls(self) -> Calls:
        """The sender whose latencies count."""
        return self.ghz or self.checker

    @property
    def counts(self) -> Counter[str]:
        return Counter(self.checker.counts) + Counter(self.ghz.counts if self.ghz else {})

    @property
    def items(self) -> int:
        return self.counts["OK"] * self.load.workload.items

    @property
    def items_per_second(self) -> float:
        senders = filter(None, (self.ghz, self.checker))
        return self.load.workload.items * sum(s.counts.get("OK", 0) / s.seconds for s in senders)

    @property
    def cpu_per_item(self) -> float | None:
        """Keys count when they are made, which may be before or after they are handed out."""
        done = self.metrics.sum("pqbatch_operations_total", operation=self.load.workload.operation)
        return self.metrics.sum("process_cpu_seconds_total") / done if done else None

    @property
    def batch_fill(self) -> float | None:
        if self.load.workload.operation in ("keygen", "encrypt"):
            return None
        return self.metrics.mean("pqbatch_batch_size")


@dataclass
class Step:
    results: list[Result]
    faults: list[str]  # Wrong answers, failed calls, and metrics that disagree with the senders.


def run_step(target: Target, loads: list[Load], seconds: float) -> Step:
    stop = threading.Event()
    before = target.scrape()
    with futures.ThreadPoolExecutor(2 * len(loads)) as pool:
        try:
            checkers = [
                pool.submit(run_checker, target, x.workload, x.checker, stop) for x in loads
            ]
            runs = [
                pool.submit(run_ghz, target, x.workload, x.ghz, seconds) if x.ghz else None
                for x in loads
            ]
            samples = _watch(target, before, [run for run in runs if run], seconds)
        finally:
            stop.set()
    metrics = target.scrape() - before
    results = [
        Result(load, run.result() if run else None, checker.result(), metrics, samples)
        for load, run, checker in zip(loads, runs, checkers, strict=True)
    ]
    faults = [fault for result in results for fault in _call_faults(result)]
    if target.is_own:
        faults += _count_faults(results, metrics)
    for result in results:
        progress(
            f"  {result.load.name:<44} {units.count(result.items_per_second):>9} items/s"
            f"  p99 {units.duration(result.calls.percentile(99)):>8}"
            f"  CPU/item {units.duration(result.cpu_per_item):>8}"
        )
    for fault in faults:
        progress(f"  FAULT: {fault}")
    return Step(results, faults)


def _watch(
    target: Target, before: Metrics, runs: list[futures.Future[Calls]], seconds: float
) -> list[Sample]:
    """Samples the server until the runs of ghz end, or for `seconds` if there are none."""
    start = time.monotonic()
    samples: list[Sample] = []
    while True:
        if runs:
            finished = not futures.wait(runs, SAMPLE_SECONDS).not_done
        else:
            time.sleep(min(SAMPLE_SECONDS, seconds))
            finished = time.monotonic() - start >= seconds
        now = target.scrape()
        done = (now - before).sum("pqbatch_operations_total", operation="decapsulate")
        resident = now.sum("process_resident_memory_bytes")
        samples.append(Sample(time.monotonic() - start, resident, done))
        if finished:
            return samples
        if len(samples) % 10 == 0:
            progress(f"  ... {samples[-1].seconds:.0f} s")


def _call_faults(result: Result) -> list[str]:
    name = result.load.name
    allowed = {"OK", "RESOURCE_EXHAUSTED"} if result.load.may_be_refused else {"OK"}
    faults = [f"{name}: {n} calls ended {c}" for c, n in result.counts.items() if c not in allowed]
    if result.checker.wrong:
        faults.append(f"{name}: {result.checker.wrong} checked calls had a wrong answer")
    if not result.counts["OK"]:
        faults.append(f"{name}: no call succeeded")
    return faults


def _count_faults(results: list[Result], metrics: Metrics) -> list[str]:
    sent: Counter[tuple[str, str]] = Counter()
    for result in results:
        sent.update({(result.load.workload.method, c): n for c, n in result.counts.items()})
    pairs = {
        f"{method} calls that ended {code}": (
            count,
            metrics.sum("pqbatch_requests_total", method=method, code=code),
        )
        for (method, code), count in sent.items()
    }
    operation = results[0].load.workload.operation
    if operation == "keygen":
        states = ("outstanding", "used", "expired")
        done = sum(metrics.sum("pqbatch_ephemeral_keys", state=state) for state in states)
    else:
        done = metrics.sum("pqbatch_operations_total", operation=operation)
    pairs["items"] = (sum(result.items for result in results), done)
    return [
        f"{results[0].load.name}: the senders count {ours} {what}, and the metrics {theirs:.0f}"
        for what, (ours, theirs) in pairs.items()
        if ours != theirs
    ]
