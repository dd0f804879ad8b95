"""Drives pqbatch with ghz, checks secrets alongside, and writes one HTML report."""

import argparse
import math
import os
import shlex
import signal
import sys
from pathlib import Path

import grpc

from loadtest import plots, report
from loadtest.scenarios import SCENARIOS, Section, Settings
from loadtest.target import LoadTestError, NamedServer, OwnServers, Servers, Target, Tls, progress

# The others need certain keys, or hold quota, or are meant to hurt.
NAMED_SERVER_SCENARIOS = ["unary", "batch", "stream"]
SERVE_FLAGS = ("workers", "isa", "max_batch_delay")


def names(text: str) -> list[str]:
    return text.split(",")


def seconds(text: str) -> float:
    if not 0.1 <= float(text) < math.inf:
        raise argparse.ArgumentTypeError("give a number of seconds, at least 0.1")
    return float(text)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, at least 1")
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("./dev loadtest", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--scenarios", type=names, help=f"from {','.join(SCENARIOS)}")
    add("--seconds", type=seconds, default=2, help="of each step (%(default)s)")
    add("--overload_seconds", type=seconds, default=10, help="of each overload (%(default)s)")
    add("--ephemeral_schemes", type=names, default="bikel1", help="for keygen (%(default)s)")
    add("--out", type=Path, default="loadtest.html", help="the report (%(default)s)")
    add("--plot_dir", type=Path, help="also write each plot there, as SVG")

    add = parser.add_argument_group("servers that it starts, on loopback").add_argument
    add("--scheme", default="mceliece348864f", help="(%(default)s)")
    others = "mceliece6688128f,mcbits4096t41,mlkem768"
    add("--other_schemes", type=names, default=others, help="for schemes (%(default)s)")
    add("--keys", type=positive, default=100, help="for many_keys (%(default)s)")
    half = max(1, len(os.sched_getaffinity(0)) // 2)
    add("--workers", type=positive, default=half, help="(half of the CPUs)")
    add("--isa", default="auto", help="(%(default)s)")
    add("--max_batch_delay", default="0", help="such as 1ms (%(default)s)")

    add = parser.add_argument_group("or a server that is already running").add_argument
    add("--server", help="HOST:PORT or unix:PATH")
    add("--key_id", action="append", default=[], help="a stored key to use; repeatable")
    add("--metrics", action="append", default=[], help="the /metrics URL of each replica")
    add("--tls_ca", type=Path, help="use TLS, and trust these authorities")
    add("--tls_cert", type=Path, help="the client's certificate")
    add("--tls_key", type=Path, help="the client's private key")
    return parser


def parse_arguments() -> argparse.Namespace:
    parser = make_parser()
    args = parser.parse_args()
    args.scenarios = args.scenarios or (NAMED_SERVER_SCENARIOS if args.server else list(SCENARIOS))
    if unknown := [name for name in args.scenarios if name not in SCENARIOS]:
        parser.error(f"there is no scenario {unknown[0]!r}; choose from {','.join(SCENARIOS)}")
    if args.server and not args.key_id and args.scenarios != ["keygen"]:
        parser.error("--server needs --key_id, a key that the caller may encapsulate to")
    if not args.server and (args.key_id or args.metrics or args.tls_ca):
        parser.error("--key_id, --metrics and --tls_ca need --server")
    if bool(args.tls_cert) != bool(args.tls_key) or (args.tls_cert and not args.tls_ca):
        parser.error("--tls_cert and --tls_key go together, and need --tls_ca")
    if args.out.is_dir() or not os.access(args.out.parent, os.W_OK):
        parser.error(f"cannot write {args.out}; give --out a file in a directory that exists")
    return args


def servers_of(args: argparse.Namespace) -> Servers:
    if not args.server:
        return OwnServers({f"--{flag}": str(getattr(args, flag)) for flag in SERVE_FLAGS})
    tls = Tls(args.tls_ca, args.tls_cert, args.tls_key) if args.tls_ca else None
    return NamedServer(Target(args.server, args.metrics, args.key_id, tls))


def run_scenarios(args: argparse.Namespace) -> list[Section]:
    """A scenario that cannot go on ends the run, and what was measured is still reported."""
    servers = servers_of(args)
    settings = Settings(
        scheme=args.scheme,
        other_schemes=args.other_schemes,
        ephemeral_schemes=args.ephemeral_schemes,
        keys=args.keys,
        seconds=args.seconds,
        overload_seconds=args.overload_seconds,
    )
    sections = []
    for number, name in enumerate(args.scenarios, 1):
        progress(f"[{number}/{len(args.scenarios)}] {name}")
        section = Section(name, SCENARIOS[name].__doc__ or "")
        sections.append(section)
        try:
            SCENARIOS[name](servers, settings, section)
        except grpc.RpcError as error:
            problem = f"a call ended {error.code().name}: {error.details()}"
        except LoadTestError as error:
            problem = str(error)
        except KeyboardInterrupt:
            problem = "interrupted"
        else:
            for figure, value in section.figures:
                progress(f"  {figure}: {value}")
            continue
        section.faults.append(problem)
        progress(f"  FAULT: {problem}")
        break
    return sections


def main() -> int:
    args = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that no server is left behind.
    sections = run_scenarios(args)
    if any(section.results for section in sections):
        drawn = plots.draw({section.name: section for section in sections})
        command = shlex.join(["./dev", "loadtest", *sys.argv[1:]])
        args.out.write_text(report.render(sections, drawn, command, args.server), "utf-8")
        if args.plot_dir:
            args.plot_dir.mkdir(parents=True, exist_ok=True)
            for name, svg in drawn.items():
                (args.plot_dir / f"{name}.svg").write_text(svg, "utf-8")
        progress(report.summary(sections, counts_compared=not args.server))
        print(args.out.resolve())
    return 1 if any(section.faults for section in sections) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(f"loadtest: {error}")
