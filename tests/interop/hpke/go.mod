module pqbatch/tests/interop/hpke

go 1.26
