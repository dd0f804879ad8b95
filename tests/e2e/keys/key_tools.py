"""What the tests of stored keys share."""

import hashlib
import struct
from dataclasses import dataclass

from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from harness import run


def import_file(key_dir, scheme, path, *flags, name="k", **options):
    return run(
        "import", "--key_dir", key_dir, "--name", name, "--scheme", scheme, path, *flags, **options
    )


def export(key_dir, key_id, *flags):
    return run("export", "--key_dir", key_dir, "--key_id", key_id, "--out", "-", *flags).stdout


def keys(key_dir, *words, **options):
    return run("keys", *words, "--key_dir", key_dir, **options)


def listing(key_dir):
    """Maps each id to its scheme, state, primary mark, creation time and fingerprint."""
    rows = [line.split() for line in keys(key_dir, "list").stdout.decode().splitlines()[1:]]
    return {row[0]: row[1:] for row in rows}


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def mark(key_dir, name):
    """The name of the file that marks the generation of this name's state."""
    generation = (key_dir / f"{name}.state").read_text().splitlines()[2].split()[1]
    return f"{name}.{generation}.mark"


@dataclass
class KeyFile:
    """The key file as docs/formats.md describes it, with none of pqbatch's code."""

    FIXED = struct.Struct("<8sHHq32s32s")

    protection: int
    created: int
    sha256: bytes
    sha3: bytes
    id: bytes
    scheme: bytes
    parameters: bytes
    body: bytes
    generation: bytes  # Empty in format 1.

    @classmethod
    def parse(cls, data):
        assert hashlib.sha256(data[:-32]).digest() == data[-32:]
        magic, version, *values = cls.FIXED.unpack_from(data)
        assert magic == b"PQBATCHK"
        generation = data[cls.FIXED.size :][: {1: 0, 2: 8}[version]]
        rest = data[cls.FIXED.size + len(generation) : -32]
        while rest:
            end = 4 + int.from_bytes(rest[:4], "little")
            values.append(rest[4:end])
            rest = rest[end:]
        return cls(*values, generation)

    def encode(self):
        version = 2 if self.generation else 1
        data = self.FIXED.pack(
            b"PQBATCHK", version, self.protection, self.created, self.sha256, self.sha3
        )
        data += self.generation
        for field in (self.id, self.scheme, self.parameters, self.body):
            data += len(field).to_bytes(4, "little") + field
        return data + hashlib.sha256(data).digest()

    def decrypt(self, wrapping_key):
        key_id, salt = self.parameters[:16], self.parameters[16:]
        assert key_id == hashlib.shake_256(b"pqbatch wrapping key id 1" + wrapping_key).digest(16)
        key = hashlib.shake_256(b"pqbatch key file 1" + wrapping_key + salt).digest(32)
        header = self.encode()[: -len(self.body) - 32]
        return ChaCha20Poly1305(key).decrypt(bytes(12), self.body, header)
