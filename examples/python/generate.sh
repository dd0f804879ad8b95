#!/bin/sh
# Writes the package pqbatch.v1 beside client.py.
set -e
cd "$(dirname "$0")"
protoc -I ../../proto --python_out=. --grpc_out=. \
  --plugin=protoc-gen-grpc="$(command -v grpc_python_plugin)" pqbatch/v1/kem.proto
