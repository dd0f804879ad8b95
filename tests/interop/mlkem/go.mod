module pqbatch/tests/interop/mlkem

go 1.26
