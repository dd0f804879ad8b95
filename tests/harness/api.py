"""The stubs: those that clients/python ships, and Health's, generated when this is imported."""

import importlib
import shutil
import subprocess
import sys
import tempfile

import grpc

from .command import ROOT

Code = grpc.StatusCode


def _generate(proto):
    source = ROOT / "proto" / proto
    with tempfile.TemporaryDirectory() as out:
        subprocess.run(
            ["protoc", f"-I{source.parent}", f"--python_out={out}", f"--grpc_out={out}"]
            + [f"--plugin=protoc-gen-grpc={shutil.which('grpc_python_plugin')}", source],
            check=True,
        )
        sys.path.insert(0, out)
        modules = [importlib.import_module(source.stem + end) for end in ("_pb2", "_pb2_grpc")]
        sys.path.remove(out)
    return modules


# protobuf takes one definition of a message in a process, and tests use the client too.
sys.path.insert(0, str(ROOT / "clients/python"))
pb, pb_grpc = (importlib.import_module(f"pqbatch.v1.kem{end}") for end in ("_pb2", "_pb2_grpc"))
health_pb, health_grpc = _generate("grpc/health/v1/health.proto")


def failure(call, *args, **kwargs):
    """The error of a call that must fail. It has code() and details()."""
    try:
        call(*args, **kwargs)
    except grpc.RpcError as error:
        return error
    raise AssertionError("the call succeeded")


def code_of(error):
    """The status code of an Error message."""
    return next(code for code in Code if code.value[0] == error.code)
