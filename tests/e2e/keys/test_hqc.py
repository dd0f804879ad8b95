"""HQC's keys, whose version neither their size nor their files show."""

import json
from pathlib import Path

from harness import keygen, run
from key_tools import export, import_file

PEERS = Path(__file__).parent / "peers"
KEY = PEERS / "bc-hqc-hqc128.der"
SCHEME = "hqc1v5.1"
DOUBT = b"other version of HQC"


def test_import_warns_unless_a_known_secret_proves_the_version(
    key_dir: Path, tmp_path: Path
) -> None:
    assert DOUBT in import_file(key_dir, SCHEME, KEY, name="unproven").stderr

    facts = json.loads(KEY.with_suffix(".json").read_text())
    (tmp_path / "ct").write_text(facts["ciphertext"])
    (tmp_path / "secret").write_text(facts["secret"])
    flags = ["--check_ciphertext", tmp_path / "ct", "--check_secret", tmp_path / "secret"]
    assert import_file(key_dir, SCHEME, KEY, *flags).stderr == b""

    (tmp_path / "secret").write_text("00" * 32)
    assert DOUBT in import_file(key_dir, SCHEME, KEY, *flags, status=1).stderr


def test_export_gives_bouncy_castles_file_back(key_dir: Path) -> None:
    import_file(key_dir, SCHEME, KEY)
    assert export(key_dir, "k/1", "--private", "--format", "der") == KEY.read_bytes()


def test_an_older_versions_key_is_refused_by_name(key_dir: Path) -> None:
    result = import_file(key_dir, SCHEME, "-", stdin=bytes([200]) * 2321, status=1)
    assert b"August 2025" in result.stderr


def test_a_public_key_with_padding_bits_is_refused(key_dir: Path, tmp_path: Path) -> None:
    key = export(key_dir, keygen(key_dir, "k", SCHEME))
    flags = ["--public_key", "-", "--ciphertext_out", tmp_path / "ct", "--secret_out", "-"]
    damaged = key[:-1] + bytes([key[-1] | 0x20])
    assert (
        b"padding" in run("encapsulate", "--scheme", SCHEME, *flags, stdin=damaged, status=1).stderr
    )
    run("encapsulate", "--scheme", SCHEME, *flags, stdin=key[:-1] + b"\x1f")
