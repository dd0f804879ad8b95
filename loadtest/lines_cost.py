"""Measures `pqbatch decrypt --lines`: its peak memory, and the server's CPU time for an item,
beside that of full BatchDecrypt calls with the same messages. The two take turns."""

import argparse
import base64
import filecmp
import itertools
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import harness

FULL_CALL = 4096


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(scheme: str, count: int, rounds: int, work: Path) -> None:
    key_id = harness.keygen(work / "keys", "load", scheme)
    with (work / "plain").open("wb") as plain:
        plain.writelines(base64.b64encode(os.urandom(100)) + b"\n" for _ in range(count))
    with harness.Server(work / "keys") as server:
        peaks = []

        def convert(command: str, source: str, result: str) -> None:
            key = ["--server", server.address, "--key_id", key_id]
            files = ["--in", str(work / source), "--out", str(work / result), "--force"]
            timed = ["/usr/bin/time", "--format=%M", "--output", str(work / "peak")]
            subprocess.run([*timed, harness.PQBATCH, command, "--lines", *key, *files], check=True)
            if command == "decrypt":
                peaks.append(int((work / "peak").read_text()) * 1024)

        def in_full_calls() -> None:
            with (work / "sealed").open("rb") as lines:
                while batch := [base64.b64decode(x) for x in itertools.islice(lines, FULL_CALL)]:
                    server.client.BatchDecrypt(key_id=key_id, messages=batch)

        def cost(action: Callable[[], None]) -> float:
            before = cpu_seconds(server.process.pid)
            action()
            return (cpu_seconds(server.process.pid) - before) / count * 1e6

        convert("encrypt", "plain", "sealed")
        costs = [
            (cost(lambda: convert("decrypt", "sealed", "opened")), cost(in_full_calls))
            for _ in range(rounds)
        ]
    if not filecmp.cmp(work / "plain", work / "opened", shallow=False):
        raise SystemExit("the plaintexts did not come back")
    by_lines, by_calls = map(statistics.median, zip(*costs, strict=True))
    print(
        f"{scheme}, {count} messages: {max(peaks) / 1e6:.0f} MB at most; the server takes "
        f"{by_lines:.2f} µs an item, {by_lines / by_calls:.2f} times BatchDecrypt's {by_calls:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev cost-lines", description=__doc__)
    parser.add_argument("--scheme", default="mceliece6688128f+mlkem768")
    parser.add_argument("--messages", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        measure(options.scheme, options.messages, options.rounds, Path(work))


if __name__ == "__main__":
    main()
