"""What both clients ask of gRPC."""

import re
import time
from typing import Any

import grpc

from ._calls import Kind
from ._gatherer import Request
from ._values import Error

INTERRUPTED = Error(grpc.StatusCode.UNAVAILABLE, "the RPC ended with no answer")

_OPTIONS = (
    # Only this client knows what is safe to send twice.
    ("grpc.enable_retries", 0),
    # Secrets go to the address given, whatever $http_proxy says.
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),
    # The largest response has 256 exports of 64 KiB.
    ("grpc.max_receive_message_length", 32 << 20),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # A peer whose machine vanishes closes nothing. The server allows a ping every 5 s.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
)


def check_address(address: str) -> str:
    if not address or re.match(r"(?i)(https?|grpcs?|tcp)://|\.*/", address):
        raise ValueError(
            f"the address {address!r} must be HOST:PORT or unix:PATH; for TLS, give credentials"
        )
    return address


def open_channel(api: Any, address: str, credentials: grpc.ChannelCredentials | None) -> Any:
    """`api` is grpc or grpc.aio."""
    if credentials is None:
        return api.insecure_channel(address, _OPTIONS)
    return api.secure_channel(address, credentials, _OPTIONS)


def metadata(kind: Kind) -> tuple[tuple[str, str]] | None:
    return (("pqbatch-route", kind.route),) if kind.route else None


def unary_options(request: Request) -> dict[str, Any]:
    """A request lasts as long as its most patient caller."""
    timeout = max(item.deadline for item in request.items) - time.monotonic()
    return {"timeout": timeout, "metadata": metadata(request.kind)}


def error_of(failure: grpc.RpcError) -> Error:
    reasons = [
        value for name, value in failure.trailing_metadata() or () if name == "pqbatch-reason"
    ]
    return Error(failure.code(), failure.details() or "", *reasons[:1])
