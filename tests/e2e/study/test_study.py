"""pqbatch-study, as its users run it."""

import os
import pty
import subprocess

import pytest
from harness import ROOT, run

PROGRAM = ROOT / "bazel-bin/study/pqbatch-study"


def study(directory, command, scheme, *flags, status=0, stdin=b"hello", stderr=subprocess.PIPE):
    result = subprocess.run(
        [PROGRAM, command, "--scheme", scheme, *flags],
        cwd=directory,
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=stderr,
        timeout=120,
    )
    assert result.returncode == status, result.stderr
    return result


def make_key(directory, scheme, **options):
    return study(
        directory, "keygen", scheme, "--private_key", "sk", "--public_key", "pk", **options
    )


@pytest.mark.parametrize("scheme", ["glp512", "cfs12t6"])
def test_only_a_good_signature_is_valid(tmp_path, scheme):
    assert b"protects nothing" in make_key(tmp_path, scheme).stderr
    assert (tmp_path / "sk").stat().st_mode & 0o777 == 0o600
    good = study(tmp_path, "sign", scheme, "--private_key", "sk").stdout

    def verify(signature, **options):
        (tmp_path / "sig").write_bytes(signature)
        return study(
            tmp_path, "verify", scheme, "--public_key", "pk", "--signature", "sig", **options
        )

    assert verify(good).stdout == b"valid\n"
    assert verify(good.hex().encode() + b"\r\n").stdout == b"valid\n"
    assert b"not valid" in verify(good, stdin=b"other", status=1).stderr
    assert b"not valid" in verify(bytes([good[0] ^ 1]) + good[1:], status=1).stderr
    for malformed in b"", good[:-1], good + good:
        assert b"has %d bytes" % len(good) in verify(malformed, status=1).stderr


def test_a_key_is_not_overwritten(tmp_path):
    make_key(tmp_path, "glp512")
    first = (tmp_path / "sk").read_bytes()
    assert b"--force" in make_key(tmp_path, "glp512", status=1).stderr
    assert (tmp_path / "sk").read_bytes() == first


def test_a_terminal_sees_progress(tmp_path):
    ours, theirs = pty.openpty()
    make_key(tmp_path, "cfs12t6", stderr=theirs)
    os.close(theirs)
    assert b"0 codes tried" in os.read(ours, 4096)
    os.close(ours)


def test_bench_reports_each_operation(tmp_path):
    lines = study(tmp_path, "bench", "glp512", "--time", "1ms").stdout.decode().splitlines()
    assert [line.split()[0] for line in lines[1:]] == ["keygen", "prepare", "sign", "verify"]


def test_no_key_directory_takes_such_a_key(tmp_path):
    flags = ["--key_dir", tmp_path, "--name", "k", "--scheme", "glp512"]
    assert b"unknown scheme" in run("keygen", *flags, status=2).stderr
