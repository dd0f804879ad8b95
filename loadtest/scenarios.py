"""The scenarios. Each fills one section of the report."""

from collections.abc import Callable
from dataclasses import dataclass, field

from loadtest import units, workloads
from loadtest.senders import Pace
from loadtest.steps import Load, Result, run_step
from loadtest.target import LoadTestError, Servers, Target

FULL_BATCH = 256
OVERLOAD_FACTOR = 10
KEY_CACHE_BYTES = 256 << 20
# So slow that a load generator on the same machine can offer ten times as much.
SLOW_SERVER = ("--workers=1", "--isa=portable")
HPKE_SCHEMES = ["xwing", "mlkem768"]
SLOW_SCHEME = "mceliece6688128f"
# Twice the 64 full batches that one caller may queue on one key, so that the rest are refused.
FLOOD_CONCURRENCY = 128


@dataclass(frozen=True)
class Settings:
    scheme: str
    other_schemes: list[str]
    ephemeral_schemes: list[str]
    keys: int
    seconds: float
    overload_seconds: float


@dataclass
class Section:
    name: str
    about: str
    results: list[Result] = field(default_factory=list)
    figures: list[tuple[str, str]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    build: str = ""  # The server's version, instruction set and workers.

    def run(self, target: Target, seconds: float, *loads: Load) -> list[Result]:
        step = run_step(target, list(loads), seconds)
        self.results += step.results
        self.faults += step.faults
        self.build = self.build or _describe(target)
        return step.results


def _describe(target: Target) -> str:
    metrics = target.scrape()
    labels = [metrics.label_values("pqbatch_build_info", label) for label in ("version", "isa")]
    if not labels[0]:
        return ""
    versions, isas = (", ".join(values) for values in labels)
    return f"pqbatch {versions}, {isas}, workers: {metrics.sum('pqbatch_workers'):.0f}"


def _warm(target: Target, workload: workloads.Workload) -> workloads.Workload:
    """Has the key prepared before anything is measured."""
    if not workload.check(target, 0):
        raise LoadTestError(f"{workload.method} gave a wrong answer for {workload.scheme}")
    return workload


def _full_batches(target: Target, key_id: str) -> workloads.Workload:
    return _warm(target, workloads.batch(target, key_id, FULL_BATCH))


def _saturating(target: Target) -> int:
    """Enough full batches in flight to keep every worker busy."""
    return min(32, max(8, 4 * round(target.scrape().sum("pqbatch_workers"))))


def unary(servers: Servers, settings: Settings, section: Section) -> None:
    """Decapsulate, with more and more calls in flight. Those that wait together share a batch."""
    with servers.open([settings.scheme]) as target:
        workload = _warm(target, workloads.unary(target, target.key_ids[:1]))
        for calls in (1, 4, 16, 64, 256, 1024):
            section.run(target, settings.seconds, Load(f"{calls} in flight", workload, Pace(calls)))


def batch(servers: Servers, settings: Settings, section: Section) -> None:
    """BatchDecapsulate, with 256 ciphertexts a call."""
    with servers.open([settings.scheme]) as target:
        workload = _full_batches(target, target.key_ids[0])
        for calls in (1, 2, 8, 32):
            section.run(target, settings.seconds, Load(f"{calls} in flight", workload, Pace(calls)))


def stream(servers: Servers, settings: Settings, section: Section) -> None:
    """StreamDecapsulate, with one ciphertext a message. A call is a whole stream of 1,024."""
    with servers.open([settings.scheme]) as target:
        workload = _warm(target, workloads.stream(target, target.key_ids[0], 1024))
        for calls in (1, 4):
            load = Load(f"{calls} in flight", workload, Pace(calls), checker=Pace(1, rate=0.5))
            section.run(target, settings.seconds, load)


def schemes(servers: Servers, settings: Settings, section: Section) -> None:
    """BatchDecapsulate at full load, with 256 ciphertexts a call, under other schemes."""
    with servers.open(settings.other_schemes) as target:
        for key_id in target.key_ids:
            workload = _full_batches(target, key_id)
            load = Load(workload.scheme, workload, Pace(_saturating(target)))
            section.run(target, settings.seconds, load)


def hpke(servers: Servers, settings: Settings, section: Section) -> None:
    """HPKE messages of 64 bytes, 256 a batch, opened and sealed at full load."""
    with servers.open(HPKE_SCHEMES) as target:
        for key_id in target.key_ids:
            for workload in workloads.hpke(target, key_id, FULL_BATCH):
                name = f"{workload.method}, {workload.scheme}"
                load = Load(name, _warm(target, workload), Pace(8), checker=Pace(1, rate=1))
                section.run(target, settings.seconds, load)


def keygen(servers: Servers, settings: Settings, section: Section) -> None:
    """GenerateEphemeralKeys, 64 keys a call. A checked call goes on to a whole handshake."""
    roomy = ("--max_ephemeral_keys=1000000", "--max_ephemeral_keys_per_caller=1000000")
    for scheme in settings.ephemeral_schemes:
        with servers.open([], *roomy) as target:
            # Unused keys count against a quota until they expire, so leave most of it alone.
            pace = Pace(4, total=256 if target.is_own else 64)
            workload = workloads.key_generation(scheme, 64)
            section.run(target, settings.seconds, Load(scheme, workload, pace, Pace(1, rate=2)))


def many_keys(servers: Servers, settings: Settings, section: Section) -> None:
    """Decapsulate, going round many keys. Few of the calls in a batch have the same key."""
    cache = f"--key_cache_size={KEY_CACHE_BYTES}"
    with servers.open([settings.scheme] * settings.keys, cache) as target:
        workload = workloads.unary(target, target.key_ids)
        name = f"{len(target.key_ids)} keys"
        wrong = sum(not workload.check(target, n) for n in range(len(workload.requests)))
        if wrong:
            section.faults.append(f"{name}: {wrong} first calls had a wrong answer")
        (result,) = section.run(target, settings.seconds, Load(name, workload, Pace(256)))
        if not target.is_own:
            return
        cached = target.scrape().sum("pqbatch_key_cache_bytes")
        section.figures += [
            ("Start-up", units.duration(target.start_seconds)),
            ("Most resident memory", units.megabytes(max(_resident(result)))),
            ("Key cache", f"{units.megabytes(cached)} of {units.megabytes(KEY_CACHE_BYTES)}"),
            ("Cache misses", units.count(result.metrics.sum("pqbatch_key_cache_misses_total"))),
        ]


def overload(servers: Servers, settings: Settings, section: Section) -> None:
    """BatchDecapsulate at ten times the peak rate: from ghz, then with every answer checked."""
    with servers.open([SLOW_SCHEME], *SLOW_SERVER) as target:
        workload = _full_batches(target, target.key_ids[0])
        load = Load("peak", workload, Pace(_saturating(target)), checker=Pace(1, rate=1))
        (peak,) = section.run(target, settings.seconds, load)
        flood = Pace(FLOOD_CONCURRENCY, OVERLOAD_FACTOR * peak.items_per_second / FULL_BATCH)
        for load in (
            Load("overload from ghz", workload, flood, may_be_refused=True),
            Load("overload, all checked", workload, None, flood, may_be_refused=True),
        ):
            (result,) = section.run(target, settings.overload_seconds, load)
            figures = _overload_figures(result, peak, settings.overload_seconds)
            section.figures += [(f"{load.name}: {name}", value) for name, value in figures]


def _resident(result: Result) -> list[float]:
    return [sample.resident_bytes for sample in result.samples]


def _overload_figures(result: Result, peak: Result, seconds: float) -> list[tuple[str, str]]:
    offered = result.counts.total() * FULL_BATCH / seconds
    goodput = f"{result.items_per_second / peak.items_per_second:.0%} of the peak"
    if peak.cpu_per_item and result.cpu_per_item:
        goodput += f"; {peak.cpu_per_item / result.cpu_per_item:.0%} for each CPU second"
    p50, p99 = (units.duration(result.calls.percentile(p, "RESOURCE_EXHAUSTED")) for p in (50, 99))
    figures = [
        ("offered", f"{offered / peak.items_per_second:.1f} times the peak"),
        ("goodput", goodput),
        ("time to refuse", f"p50 {p50}, p99 {p99}"),
    ]
    resident = _resident(result)
    if (half := len(resident) // 2) and any(resident):
        first, second = (units.megabytes(max(part)) for part in (resident[:half], resident[half:]))
        figures.append(("most memory", f"{first} in the first half, {second} in the second"))
    return figures


def quiet_key(servers: Servers, settings: Settings, section: Section) -> None:
    """A few Decapsulate calls on one key, alone and then while another key's queue is deep."""
    with servers.open([SLOW_SCHEME] * 2, *SLOW_SERVER) as target:
        if len(target.key_ids) < 2:
            raise LoadTestError("the scenario quiet_key needs a busy and a quiet --key_id")
        batches = _full_batches(target, target.key_ids[0])
        singles = _warm(target, workloads.unary(target, target.key_ids[1:2]))
        busy, quiet, rarely = Pace(48), Pace(32, rate=100), Pace(1, rate=1)
        section.run(target, settings.seconds, Load("quiet key, alone", singles, quiet))
        (alone,) = section.run(
            target, settings.seconds, Load("busy key, alone", batches, busy, rarely)
        )
        _, beside = section.run(
            target,
            2 * settings.seconds,
            Load("busy key, together", batches, busy, rarely),
            Load("quiet key, together", singles, quiet),
        )
        batch_time = alone.metrics.mean("pqbatch_batch_duration_seconds")
        p99 = beside.calls.percentile(99)
        if batch_time and p99:
            section.figures += [
                ("One full batch", units.duration(batch_time)),
                ("The quiet key's p99", f"{units.duration(p99)}, {p99 / batch_time:.1f} batches"),
            ]


Scenario = Callable[[Servers, Settings, Section], None]
SCENARIOS: dict[str, Scenario] = {
    scenario.__name__: scenario
    for scenario in (unary, batch, stream, schemes, hpke, keygen, many_keys, overload, quiet_key)
}
