"""A client of the pqbatch server. A call takes one item, and concurrent calls share batches."""

from ._async_client import AsyncClient
from ._client import Client
from ._values import (
    Decrypted,
    Encapsulation,
    Encrypted,
    EphemeralKey,
    Error,
    Hpke,
    Key,
    PublicKey,
)

__all__ = [
    "AsyncClient",
    "Client",
    "Decrypted",
    "Encapsulation",
    "Encrypted",
    "EphemeralKey",
    "Error",
    "Hpke",
    "Key",
    "PublicKey",
]
