"""cryptography_sender.py KEY.pem KEM KDF AEAD INFO <plaintext >message, by the library's names."""

import sys
from pathlib import Path

from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.serialization import load_pem_public_key

path, kem, kdf, aead, info = sys.argv[1:]
key = load_pem_public_key(Path(path).read_bytes())
suite = hpke.Suite(getattr(hpke.KEM, kem), getattr(hpke.KDF, kdf), getattr(hpke.AEAD, aead))
sys.stdout.buffer.write(suite.encrypt(sys.stdin.buffer.read(), key, info=info.encode()))
