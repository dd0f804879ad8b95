"""What is sent: real requests for ghz, and a way to send the same ones and check the answers."""

import itertools
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
from harness import pb

from loadtest.target import Target

TIMEOUT_SECONDS = 60
# Decoding takes the same time for every ciphertext, so a few different ones are enough.
DISTINCT_CIPHERTEXTS = 61
HPKE = {"kdf_id": 1, "aead_id": 1, "info": b"load test"}  # HKDF-SHA256 and AES-128-GCM.


@dataclass
class Workload:
    method: str
    scheme: str
    items: int  # In one call.
    requests: list[Any]  # Calls take them in turn; a stream sends them all.

    def check(self, target: Target, number: int) -> bool:
        """Makes the call with this number, and says whether its answer is right."""
        raise NotImplementedError

    @property
    def operation(self) -> str:
        """What the metrics count its items as."""
        names = {"Decapsulate": "decapsulate", "Decrypt": "decrypt", "Encrypt": "encrypt"}
        return next((name for end, name in names.items() if self.method.endswith(end)), "keygen")


@dataclass
class Recoveries(Workload):
    secrets: list[list[bytes]]  # Or plaintexts, for each request.

    def check(self, target: Target, number: int) -> bool:
        send = getattr(target.client.stub, self.method)
        if self.method.startswith("Stream"):
            responses = send(iter(self.requests), timeout=TIMEOUT_SECONDS)
            answers = sorted((r.request_id, _secrets_of(r.batch)) for r in responses)
            return answers == list(enumerate(self.secrets))
        index = number % len(self.requests)
        response = send(self.requests[index], timeout=TIMEOUT_SECONDS)
        got = [response.shared_secret] if self.method == "Decapsulate" else _secrets_of(response)
        return got == self.secrets[index]


@dataclass
class Encryptions(Workload):
    def check(self, target: Target, number: int) -> bool:
        request = self.requests[0]
        sealed = target.client.stub.BatchEncrypt(request, timeout=TIMEOUT_SECONDS)
        messages = [result.message for result in sealed.results]
        opened = target.client.BatchDecrypt(key_id=sealed.key_id, messages=messages, hpke=HPKE)
        return _secrets_of(opened) == list(request.plaintexts)


@dataclass
class KeyGeneration(Workload):
    def check(self, target: Target, number: int) -> bool:
        stub = target.client.stub
        response = stub.GenerateEphemeralKeys(self.requests[0], timeout=TIMEOUT_SECONDS)
        key = response.keys[number % len(response.keys)]
        ciphertext, secret = encapsulate(self.scheme, key.public_key)
        answer = stub.Decapsulate(
            pb.DecapsulateRequest(key_id=key.key_id, ciphertext=ciphertext),
            metadata=[("pqbatch-route", response.route)],
            timeout=TIMEOUT_SECONDS,
        )
        return len(response.keys) == self.items and bool(answer.shared_secret == secret)


def _secrets_of(batch: Any) -> list[bytes]:
    return [getattr(result, result.DESCRIPTOR.fields[0].name) for result in batch.results]


def encapsulate(scheme: str, public_key: bytes) -> tuple[bytes, bytes]:
    """A ciphertext and its secret, made offline."""
    with tempfile.TemporaryDirectory() as directory:
        key, ciphertext, secret = (Path(directory, name) for name in ("key", "ct", "secret"))
        key.write_bytes(public_key)
        outputs = ("--ciphertext_out", ciphertext, "--secret_out", secret)
        harness.run("encapsulate", "--scheme", scheme, "--public_key", key, *outputs)
        return ciphertext.read_bytes(), secret.read_bytes()


def _encapsulations(target: Target, key_id: str, count: int) -> list[Any]:
    distinct = min(count, DISTINCT_CIPHERTEXTS)
    made = [target.client.Encapsulate(key_id=key_id) for _ in range(distinct)]
    return list(itertools.islice(itertools.cycle(made), count))


def _batch_request(made: Sequence[Any]) -> Any:
    ciphertexts = [one.ciphertext for one in made]
    return pb.BatchDecapsulateRequest(key_id=made[0].key_id, ciphertexts=ciphertexts)


def unary(target: Target, key_ids: Sequence[str]) -> Workload:
    """Decapsulate calls that go round the keys."""
    each = max(1, DISTINCT_CIPHERTEXTS // len(key_ids))
    by_key = [_encapsulations(target, key_id, each) for key_id in key_ids]
    made = [one for row in zip(*by_key, strict=True) for one in row]
    requests = [pb.DecapsulateRequest(key_id=m.key_id, ciphertext=m.ciphertext) for m in made]
    secrets = [[one.shared_secret] for one in made]
    return Recoveries("Decapsulate", target.scheme_of(key_ids[0]), 1, requests, secrets)


def batch(target: Target, key_id: str, size: int) -> Workload:
    """BatchDecapsulate calls, in several orders so that a swap of two replies shows."""
    made = _encapsulations(target, key_id, size)
    orders = [made[shift:] + made[:shift] for shift in range(min(size, 8))]
    requests = [_batch_request(order) for order in orders]
    secrets = [[one.shared_secret for one in order] for order in orders]
    return Recoveries("BatchDecapsulate", target.scheme_of(key_id), size, requests, secrets)


def stream(target: Target, key_id: str, length: int) -> Workload:
    """Streams of `length` messages, with one ciphertext each."""
    made = _encapsulations(target, key_id, length)
    requests = [
        pb.StreamDecapsulateRequest(request_id=number, batch=_batch_request([one]))
        for number, one in enumerate(made)
    ]
    secrets = [[one.shared_secret] for one in made]
    return Recoveries("StreamDecapsulate", target.scheme_of(key_id), length, requests, secrets)


def hpke(target: Target, key_id: str, size: int) -> list[Workload]:
    """BatchDecrypt, StreamDecrypt and BatchEncrypt, with `size` messages of 64 bytes a batch."""
    scheme = target.scheme_of(key_id)
    plaintexts = [number.to_bytes(64) for number in range(size)]
    sealing = pb.BatchEncryptRequest(key_id=key_id, plaintexts=plaintexts, hpke=HPKE)
    sealed = target.client.stub.BatchEncrypt(sealing, timeout=TIMEOUT_SECONDS)
    messages = [result.message for result in sealed.results]
    opening = pb.BatchDecryptRequest(key_id=sealed.key_id, messages=messages, hpke=HPKE)
    streamed = [pb.StreamDecryptRequest(request_id=number, batch=opening) for number in range(4)]
    return [
        Recoveries("BatchDecrypt", scheme, size, [opening], [plaintexts]),
        Recoveries("StreamDecrypt", scheme, 4 * size, streamed, [plaintexts] * 4),
        Encryptions("BatchEncrypt", scheme, size, [sealing]),
    ]


def key_generation(scheme: str, count: int) -> Workload:
    request = pb.GenerateEphemeralKeysRequest(scheme=scheme, count=count)
    return KeyGeneration("GenerateEphemeralKeys", scheme, count, [request])
