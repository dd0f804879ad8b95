"""What programs can rely on, one fact to a line: RPCs, fields, commands, flags and metrics.

To record a release, run this in its tree, from the root:
PYTHONPATH=.:tests /usr/bin/python3 tests/e2e/release/interface.py >interface.txt
"""

import contextlib
import re
import tempfile
from pathlib import Path

from google.protobuf import descriptor_pb2
from harness import PQBATCH, Server, health_pb, keygen, pb
from harness.site import ALICE, Site

from tools.flag_tables import commands

Field = descriptor_pb2.FieldDescriptorProto
# Their values belong to a build, a machine or a histogram's tuning.
OPEN_LABELS = {"version", "isa", "le"}


def type_facts(scope, messages, enums):
    for enum in enums:
        for value in enum.value:
            yield f"enum {scope}.{enum.name}.{value.name} = {value.number}"
    for message in messages:
        name = f"{scope}.{message.name}"
        for field in message.field:
            kind = field.type_name[1:] or Field.Type.Name(field.type).removeprefix("TYPE_").lower()
            if field.label == Field.LABEL_REPEATED:
                kind = "repeated " + kind
            if field.HasField("oneof_index"):
                kind += " in " + message.oneof_decl[field.oneof_index].name
            yield f"field {name}.{field.name} = {field.number} {kind}"
        yield from type_facts(name, message.nested_type, message.enum_type)


def api_facts():
    for module in (pb, health_pb):
        file = descriptor_pb2.FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
        for service in file.service:
            for rpc in service.method:
                request = "stream " * rpc.client_streaming + rpc.input_type[1:]
                response = "stream " * rpc.server_streaming + rpc.output_type[1:]
                yield f"rpc {file.package}.{service.name}/{rpc.name} {request} -> {response}"
        yield from type_facts(file.package, file.message_type, file.enum_type)


def command_facts():
    for command, flags in commands(PQBATCH):
        yield f"command {command}"
        for flag in flags:
            yield f"flag {command} {flag.name} {flag.type}".strip()


def call_every_rpc(client):
    """Some series appear only on first use."""
    sent = client.Encapsulate(key_id="orders")
    batch = dict(key_id=sent.key_id, ciphertexts=[sent.ciphertext])
    client.Decapsulate(key_id=sent.key_id, ciphertext=sent.ciphertext)
    client.BatchDecapsulate(**batch)
    list(client.stream([batch]))
    message = client.Encrypt(key_id="orders", plaintext=b"hello").message
    client.Decrypt(key_id="orders", message=message)
    client.BatchDecrypt(key_id="orders", messages=[message])
    client.GetPublicKey(key_id="orders")
    client.ListKeys()
    client.GenerateEphemeralKeys(scheme="bikel1", count=1)


def metric_facts(text):
    for name, kind in re.findall(r"^# TYPE (\S+) (\S+)$", text, re.MULTILINE):
        yield f"metric {name} {kind}"
    for name, labels in re.findall(r"^(\w+)\{(.*)\} ", text, re.MULTILINE):
        for label, value in re.findall(r'(\w+)="(.*?)"', labels):
            yield f"label {name} {label}" + ("" if label in OPEN_LABELS else f"={value}")


@contextlib.contextmanager
def used_server(directory):
    """A server with every feature on, that has answered every RPC and has reloaded."""
    site = Site(directory / "config")
    keygen(directory / "keys", "orders", "mlkem768")
    flags = [*site.flags(), "--audit_log", directory / "audit", "--ephemeral_pool_size", 1]
    with Server(directory / "keys", *flags) as server:
        call_every_rpc(server.connect(credentials=site.credentials(ALICE)))
        server.reload()
        yield server


def facts(server):
    return {*api_facts(), *command_facts(), *metric_facts(server.metrics_text())}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, used_server(Path(scratch)) as running:
        print(*sorted(facts(running)), sep="\n")
