"""Writes keys as Botan saves them, with its ciphertexts and secrets. See README.md."""

import hashlib
import json
import sys
from pathlib import Path

import botan3  # type: ignore[import-not-found]


def write(directory: Path, scheme: str) -> None:
    random = botan3.RandomNumberGenerator()
    if scheme.startswith("mlkem"):
        key = botan3.PrivateKey.create("ML-KEM", "ML-KEM-" + scheme.removeprefix("mlkem"), random)
    else:
        key = botan3.PrivateKey.create("ClassicMcEliece", scheme.removeprefix("mceliece"), random)
    public_key = key.get_public_key()
    secret, ciphertext = botan3.KemEncrypt(public_key, "Raw").create_shared_key(random, b"", 32)
    spki = public_key.to_der()
    facts = {
        "scheme": scheme,
        "spki_size": len(spki),
        "spki_start": spki[:64].hex(),
        "spki_sha256": hashlib.sha256(spki).hexdigest(),
        "ciphertext": ciphertext.hex(),
        "secret": secret.hex(),
    }
    (directory / f"botan-{scheme}.pem").write_text(key.to_pem())
    (directory / f"botan-{scheme}.json").write_text(json.dumps(facts, indent=2) + "\n")


if __name__ == "__main__":
    for name in sys.argv[2:]:
        write(Path(sys.argv[1]), name)
