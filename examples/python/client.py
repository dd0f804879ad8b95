"""Makes secrets under a stored key, and has the server recover them in one batch.

Debian's gRPC has no post-quantum key exchange, so this speaks plain gRPC: to a server on the same
machine, or to the socket of a local proxy (docs/deployment.md).
"""

import argparse
import sys

import grpc
from pqbatch.v1 import kem_pb2, kem_pb2_grpc

TIMEOUT_SECONDS = 10


def round_trip(kem: kem_pb2_grpc.KemServiceStub, key_name: str, count: int) -> None:
    # A sender would do this itself, with the public key and any library that has the scheme.
    request = kem_pb2.EncapsulateRequest(key_id=key_name)
    first = kem.Encapsulate(request, timeout=TIMEOUT_SECONDS)
    # Keep the full id, such as demo/1: decapsulation needs it, and the name may move on.
    request.key_id = first.key_id
    sent = [first] + [kem.Encapsulate(request, timeout=TIMEOUT_SECONDS) for _ in range(count - 1)]

    batch = kem_pb2.BatchDecapsulateRequest(
        key_id=first.key_id, ciphertexts=[one.ciphertext for one in sent]
    )
    results = kem.BatchDecapsulate(batch, timeout=TIMEOUT_SECONDS).results
    for number, (one, result) in enumerate(zip(sent, results, strict=True)):
        # Each item succeeds or fails alone.
        if result.HasField("error"):
            sys.exit(f"item {number}: {result.error.message}")
        if result.shared_secret != one.shared_secret:
            sys.exit(f"item {number}: the secrets differ")
    print(f"recovered {len(results)} secrets under {first.key_id}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="127.0.0.1:50051", help="HOST:PORT or unix:PATH")
    parser.add_argument("--key", default="demo", help="a stored key's name")
    args = parser.parse_args()
    with grpc.insecure_channel(args.server) as channel:
        try:
            round_trip(kem_pb2_grpc.KemServiceStub(channel), args.key, count=32)
        except grpc.RpcError as error:
            sys.exit(f"{error.code().name}: {error.details()}")


if __name__ == "__main__":
    main()
