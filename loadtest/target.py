"""The server under test: one that is started here, or one that the user names."""

import contextlib
import re
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import grpc
import harness
from prometheus_client.parser import text_string_to_metric_families


class LoadTestError(Exception):
    """Ends the run. Its text is for the user."""


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Metrics:
    """One scrape of every replica, or the difference of two."""

    series: dict[tuple[str, frozenset[tuple[str, str]]], float]

    def sum(self, name: str, **labels: str) -> float:
        wanted = set(labels.items())
        return sum(v for (n, found), v in self.series.items() if n == name and wanted <= found)

    def label_values(self, name: str, label: str) -> list[str]:
        return sorted({dict(found)[label] for n, found in self.series if n == name})

    def mean(self, histogram: str) -> float | None:
        count = self.sum(f"{histogram}_count")
        return self.sum(f"{histogram}_sum") / count if count else None

    def __sub__(self, earlier: "Metrics") -> "Metrics":
        return Metrics({key: v - earlier.series.get(key, 0) for key, v in self.series.items()})


@dataclass(frozen=True)
class Tls:
    ca: Path
    cert: Path | None
    key: Path | None

    def credentials(self) -> Any:
        files = (self.ca, self.key, self.cert)
        return grpc.ssl_channel_credentials(*(f.read_bytes() if f else None for f in files))


@dataclass
class Target:
    address: str
    metrics_urls: Sequence[str]
    key_ids: Sequence[str]
    tls: Tls | None = None
    # Known only for a server of our own, which also has no other callers.
    start_seconds: float | None = None
    client: Any = field(init=False)

    def __post_init__(self) -> None:
        self.client = harness.Client(self.address, self.tls.credentials() if self.tls else None)

    @property
    def is_own(self) -> bool:
        return self.start_seconds is not None

    def scheme_of(self, key_id: str) -> str:
        return str(self.client.GetPublicKey(key_id=key_id).scheme)

    def scrape(self) -> Metrics:
        metrics = Metrics({})
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for url in self.metrics_urls:
            try:
                with opener.open(url, timeout=30) as response:
                    text = response.read().decode()
            except (OSError, ValueError) as error:
                raise LoadTestError(f"cannot read metrics from {url}: {error}") from error
            for family in text_string_to_metric_families(text):
                for sample in family.samples:
                    key = (sample.name, frozenset(sample.labels.items()))
                    metrics.series[key] = metrics.series.get(key, 0) + sample.value
        return metrics


class Servers(Protocol):
    def open(
        self, schemes: Sequence[str], *flags: str
    ) -> contextlib.AbstractContextManager[Target]:
        """A target with a key of each of `schemes`, served with `flags`, as far as it can be."""


@dataclass
class OwnServers:
    """Starts a server on loopback for each scenario. `flags` yield to the scenario's."""

    flags: dict[str, str]

    @contextlib.contextmanager
    def open(self, schemes: Sequence[str], *flags: str) -> Iterator[Target]:
        merged = self.flags | dict(flag.split("=", 1) for flag in flags)
        with tempfile.TemporaryDirectory() as key_dir, contextlib.ExitStack() as stack:
            try:
                key_ids = _make_keys(key_dir, schemes)
                start = time.monotonic()
                arguments = [f"{name}={value}" for name, value in merged.items()]
                server = stack.enter_context(harness.Server(key_dir, *arguments))
            except AssertionError as error:  # The harness's way to pass on what pqbatch said.
                raise LoadTestError(re.sub(r"^pqbatch: ", "", str(error).strip())) from error
            url = f"http://{server.metrics_address}/metrics"
            target = Target(server.address, [url], key_ids, start_seconds=time.monotonic() - start)
            stack.callback(target.client.close)
            yield target


@dataclass
class NamedServer:
    """Has the keys and flags that its operator gave it."""

    target: Target

    @contextlib.contextmanager
    def open(self, schemes: Sequence[str], *flags: str) -> Iterator[Target]:
        yield self.target


def _make_keys(key_dir: str, schemes: Sequence[str]) -> list[str]:
    key_ids = []
    for number, scheme in enumerate(schemes, 1):
        key_ids.append(harness.keygen(key_dir, f"load-{number}", scheme))
        if number % 100 == 0:
            progress(f"  made {number} of {len(schemes)} keys")
    return key_ids
