module pqbatch/interop/mlkem

go 1.26
