"""--lines, on encrypt, decrypt, decapsulate and rewrap."""

import contextlib
import os
import pty
import random
import re
import signal
import subprocess
from base64 import b64decode, b64encode, urlsafe_b64encode

import pytest
from harness import PQBATCH, Server, keygen, run, wait_until

HPKE = ["--hpke", "hkdf-sha256,aes-128-gcm", "--info", "why", "--associated_data", "label"]


def as_lines(values):
    return b"".join(b64encode(value) + b"\n" for value in values)


def plaintexts(count):
    chance = random.Random(count)
    return [chance.randbytes(i % 40) for i in range(count)]


def lines_command(name, server, key_id="orders"):
    return [name, "--lines", "--server", server.address, "--key_id", key_id]


@contextlib.contextmanager
def started(*arguments, **streams):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([PQBATCH, *map(str, arguments)], **pipes | streams) as process:
        try:
            yield process
        finally:
            process.kill()


def exchange(process, line):
    process.stdin.write(line)
    process.stdin.flush()
    return process.stdout.readline()


@pytest.fixture(scope="module")
def sealed(server):
    """Lines of plaintexts, and of their messages."""
    texts = [b"one", b"\xfb\xff two", b"three!"]
    results = server.client.BatchEncrypt(key_id="orders", plaintexts=texts).results
    return as_lines(texts), as_lines(result.message for result in results)


def test_decapsulate_gives_the_vectors_secrets_in_order(server, orders):
    ciphertexts, secrets = orders.batch(5000)
    result = run(*lines_command("decapsulate", server, orders.id), stdin=as_lines(ciphertexts))
    assert (result.stdout, result.stderr) == (as_lines(secrets), b"")


@pytest.mark.parametrize("flags", [[], HPKE], ids=["standard", "hpke"])
@pytest.mark.parametrize("on_server", [False, True])
def test_round_trip_in_batches(key_dir, serve, tmp_path, flags, on_server):
    keygen(key_dir, "k", "mlkem768")
    server = serve(key_dir)
    run("export", "--key_dir", key_dir, "--key_id", "k", "--format=pem", "--out", tmp_path / "pem")
    key = ["--server", server.address, "--key_id", "k"]
    key = key if on_server else ["--public_key", tmp_path / "pem"]
    texts = as_lines(plaintexts(2100))
    run("encrypt", "--lines", *key, *flags, "--out", tmp_path / "in", stdin=texts)
    messages = (tmp_path / "in").read_bytes().split()
    assert len({b64decode(message)[50:100] for message in messages}) == 2100  # Fresh secrets.
    files = ["--in", tmp_path / "in", "--out", tmp_path / "out"]
    run(*lines_command("decrypt", server, "k/1"), *flags, *files)
    assert (tmp_path / "out").read_bytes() == texts
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600
    assert 0 < server.metric("pqbatch_requests_total", method="BatchDecrypt") < 2100 / 30


def each_line(change):
    return lambda text: b"".join(change(line) + b"\n" for line in text.splitlines())


FORMS = {
    "crlf": each_line(lambda line: line + b"\r"),
    "no last line end": bytes.rstrip,
    "byte-order mark": lambda text: b"\xef\xbb\xbf" + text,
    "powershell": lambda text: text.decode().replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text.decode()).encode("utf-16-be"),
    "blanks": each_line(lambda line: b"\t " + line + b" \xc2\xa0"),
    "quotes": each_line(lambda line: b'"' + line + b'"'),
    "url-safe": each_line(lambda line: urlsafe_b64encode(b64decode(line)).rstrip(b"=")),
    "ctrl-z": lambda text: text + b"\x1a",
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_files_as_people_save_them(server, sealed, form):
    messages = run(*lines_command("encrypt", server), stdin=form(sealed[0])).stdout
    assert run(*lines_command("decrypt", server), stdin=form(messages)).stdout == sealed[0]


def test_blank_lines_at_the_end_are_no_messages_but_are_plaintexts(server, sealed):
    texts = sealed[0] + b"\n\n"
    messages = run(*lines_command("encrypt", server), stdin=texts).stdout
    assert run(*lines_command("decrypt", server), stdin=messages + b"\n \r\n").stdout == texts


def test_a_bad_line_is_named_and_the_rest_go_on(server, sealed):
    text, message = sealed[0].split()[0], sealed[1].split()[0]
    raw = b64decode(message)
    bad = {
        b"": "empty",
        b"not base64": "base64",
        message + b" " + message: "base64",
        raw.hex().encode(): "hex",
        message + b"\r" + message: "carriage return",
        message.decode().encode("utf-16-le"): "UTF-16",
        b"!NOT_FOUND": "earlier command",
        b"A" * (2 << 20): "longer than any message",
        b64encode(raw[:-1] + bytes([raw[-1] ^ 1])): "INVALID_ARGUMENT",
    }
    lines = [message] * 1020 + [line for wrong in bad for line in (wrong, message)]
    result = run(*lines_command("decrypt", server), stdin=b"\n".join(lines), status=1)
    assert result.stdout.splitlines() == [text] * 1020 + [b"!INVALID_ARGUMENT", text] * len(bad)
    *reports, total = result.stderr.decode().splitlines()
    for i, (report, cause) in enumerate(zip(reports, bad.values(), strict=True)):
        assert report.startswith(f"pqbatch: line {1021 + 2 * i}: ") and cause in report
    assert f"{len(bad)} of {len(lines)} lines" in total


def test_the_largest_plaintexts_pass_and_a_larger_one_is_pointed_to_age(server):
    largest = as_lines([bytes(1 << 20)]) * 5
    too_large = bytes((1 << 20) + 1)
    command = lines_command("encrypt", server)
    result = run(*command, stdin=largest + as_lines([too_large]), status=1)
    *messages, failed = result.stdout.splitlines(keepends=True)
    assert failed == b"!INVALID_ARGUMENT\n"
    assert run(*lines_command("decrypt", server), stdin=b"".join(messages)).stdout == largest
    command.remove("--lines")
    for error in result.stderr, run(*command, stdin=too_large, status=1).stderr:
        assert b"age-plugin-pqbatch" in error and b"docs/large-files.md" in error


def test_long_associated_data_makes_smaller_batches(server, tmp_path):
    (tmp_path / "label").write_bytes(bytes(300_000))
    label = ["--associated_data_file", tmp_path / "label"]
    texts = as_lines(plaintexts(40))
    messages = run(*lines_command("encrypt", server), *label, stdin=texts).stdout
    assert run(*lines_command("decrypt", server), *label, stdin=messages).stdout == texts


def test_a_small_queue_fails_no_line(stock, serve, orders):
    server = serve(stock[0], "--max_queued_items", 300)
    ciphertexts, secrets = orders.batch(4096)
    command = [*lines_command("decapsulate", server, orders.id), "--timeout", "60s"]
    assert run(*command, stdin=as_lines(ciphertexts)).stdout == as_lines(secrets)


def test_a_fault_of_every_line_stops_the_run_and_leaves_no_file(server, sealed, tmp_path):
    command = [*lines_command("decrypt", server, "absent/1"), "--out", tmp_path / "out"]
    with started(*command) as process:  # Its input never ends.
        assert exchange(process, sealed[1]) == b""
        assert process.wait() == 1
        assert b"stopped at line 1: NOT_FOUND" in process.stderr.read()
    assert list(tmp_path.iterdir()) == []


def test_an_interrupted_run_leaves_no_plaintext(server, sealed, tmp_path):
    with started(*lines_command("decrypt", server), "--out", tmp_path / "out") as process:
        process.stdin.write(sealed[1])
        process.stdin.flush()
        wait_until(lambda: any(path.stat().st_size for path in tmp_path.iterdir()))
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 1
    assert list(tmp_path.iterdir()) == []


def test_the_input_is_never_replaced(server, sealed, tmp_path):
    (tmp_path / "file").write_bytes(sealed[1])
    files = ["--in", tmp_path / "file", "--out", tmp_path / "file", "--force"]
    run(*lines_command("decrypt", server), *files, status=2)
    assert (tmp_path / "file").read_bytes() == sealed[1]


def test_no_input_gives_no_output(server):
    assert run(*lines_command("decrypt", server)).stdout == b""
    run(*lines_command("decrypt", server), "--associated_data_file", "-", status=2)


def test_a_run_outlasts_a_restart_and_keeps_to_one_version(key_dir, tmp_path):
    keygen(key_dir, "k", "mlkem768")
    keygen(key_dir, "k", "mlkem768")
    address = f"unix:{tmp_path}/socket"
    command = ["encrypt", "--lines", "--server", address, "--key_id", "k", "--timeout", "60s"]
    with started(*command) as process:
        with Server(key_dir, "--listen", address):
            first = exchange(process, b"AA==\n")
        run("keys", "promote", "k/2", "--key_dir", key_dir)
        process.stdin.write(b"AQ==\n")
        process.stdin.flush()
        with Server(key_dir, "--listen", address) as server:
            second, errors = process.communicate()
            assert (process.returncode, errors) == (0, b"pqbatch: encrypted to k/1\n")
            opened = run(*lines_command("decrypt", server, "k/1"), stdin=first + second)
    assert opened.stdout == b"AA==\nAQ==\n"


def test_a_terminal_gets_a_progress_bar(server, sealed, tmp_path):
    (tmp_path / "in").write_bytes(sealed[1])
    screen, terminal = pty.openpty()
    command = [*lines_command("decrypt", server), "--in", tmp_path / "in"]
    with started(*command, stderr=terminal) as process:
        os.close(terminal)
        assert process.communicate()[0] == sealed[0]
    with open(screen, "rb") as shown:
        assert re.search(rb"\[#{24}\] 100%  3 lines, \d+ a second", shown.readline())


def test_memory_does_not_grow_with_a_line(server):
    """150 MB with no line end, which is refused as one line."""
    with started(*lines_command("decrypt", server)) as process:
        for _ in range(150):
            process.stdin.write(b"A" * 1_000_000)
        assert process.stdout.readline() == b"!INVALID_ARGUMENT\n"
        with open(f"/proc/{process.pid}/status") as status:
            assert int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) < 100_000


@pytest.mark.parametrize("flags", [[], HPKE], ids=["standard", "hpke"])
def test_rewrap(key_dir, serve, flags):
    for name, scheme in [("k", "mlkem768"), ("k", "xwing"), ("other", "mlkem512")]:
        keygen(key_dir, name, scheme)
    run("keys", "promote", "k/2", "--key_dir", key_dir)
    server = serve(key_dir)
    texts = as_lines(plaintexts(300))
    old = run(*lines_command("encrypt", server, "k/1"), *flags, stdin=texts).stdout
    command = [*lines_command("rewrap", server, "k/1"), *flags]
    result = run(*command, stdin=b"AAAA\n" + old, status=1)
    failed, new = result.stdout.split(b"\n", 1)
    assert failed == b"!INVALID_ARGUMENT" and b"encrypted to k/2\n" in result.stderr
    assert run(*lines_command("decrypt", server, "k/2"), *flags, stdin=new).stdout == texts

    command.remove("--lines")
    one = run(*command, "--destination_key_id", "other", stdin=old.split()[20]).stdout
    opened = run("decrypt", "--server", server.address, "--key_id", "other/1", *flags, stdin=one)
    assert opened.stdout == plaintexts(300)[20]
