#include <sys/prctl.h>
#include <sys/resource.h>

#include "cli/bench/commands.h"
#include "cli/client/commands.h"
#include "cli/keys/commands.h"
#include "cli/offline/commands.h"
#include "cli/parser.h"
#include "cli/serve/commands.h"

namespace {

// A core dump would hold private keys. The limit does not bind a dump that is piped to a program;
// the dumpable flag does, and also keeps the same user's other processes out of our memory.
void ForbidCoreDumps() {
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  prctl(PR_SET_DUMPABLE, 0);
}

}  // namespace

int main(int argc, char** argv) {
  namespace cli = pqbatch::cli;
  ForbidCoreDumps();
  cli::Command program{.name = "pqbatch", .help = "Post-quantum decapsulation in batches."};
  for (const auto group : {cli::ServeCommands, cli::KeyCommands, cli::OfflineCommands,
                           cli::ClientCommands, cli::BenchCommands}) {
    for (cli::Command& command : group()) program.subcommands.push_back(std::move(command));
  }
  return cli::ParseAndRun(program, argc, argv);
}
