"""Makes secrets under a stored key, and has the server recover them: a task for each."""

import argparse
import asyncio
import sys
from pathlib import Path

import grpc

import pqbatch

COUNT = 32


async def round_trip(client: pqbatch.AsyncClient, key_name: str) -> str:
    # A sender would do this itself, with the public key and any library that has the scheme.
    sent = await client.encapsulate(key_name)
    # Use the full id, such as demo/1, since the name may move on. Concurrent calls share batches.
    if await client.decapsulate(sent.key_id, sent.ciphertext) != sent.shared_secret:
        sys.exit("the secrets differ")
    return sent.key_id


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="127.0.0.1:50051", help="HOST:PORT or unix:PATH")
    parser.add_argument("--key", default="demo", help="a stored key's name")
    parser.add_argument("--ca", type=Path, help="for TLS: the server's authority, as PEM")
    parser.add_argument("--cert", type=Path, help="with --ca: your certificate, then its key")
    args = parser.parse_args()
    credentials = None
    if args.ca:
        identity = args.cert.read_bytes() if args.cert else None
        credentials = grpc.ssl_channel_credentials(args.ca.read_bytes(), identity, identity)

    async with pqbatch.AsyncClient(args.server, credentials=credentials, timeout=10) as client:
        key_ids = await asyncio.gather(*(round_trip(client, args.key) for _ in range(COUNT)))
    print(f"recovered {len(key_ids)} secrets under {key_ids[0]}")


if __name__ == "__main__":
    try:
        asyncio.run(main())
    except pqbatch.Error as error:
        sys.exit(str(error))
