"""The messages and the stub that protoc makes of kem.proto."""
