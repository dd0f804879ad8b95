#!/bin/sh
# Writes the package pqbatch/v1 beside main.go, with the plugins that go.mod names.
set -e
cd "$(dirname "$0")"
GOBIN=$PWD/bin go install tool
PATH=$PWD/bin:$PATH protoc -I ../../proto --go_out=. --go-grpc_out=. pqbatch/v1/kem.proto
