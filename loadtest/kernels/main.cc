#include "cli/bench/commands.h"
#include "cli/parser.h"

int main(int argc, char** argv) {
  pqbatch::cli::Command bench = pqbatch::cli::BenchCommands().front();
  bench.name = "pqbatch_bench";
  return pqbatch::cli::ParseAndRun(bench, argc, argv);
}
