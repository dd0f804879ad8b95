#include <sys/prctl.h>
#include <sys/resource.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "cli/bench/commands.h"
#include "cli/client/commands.h"
#include "cli/keys/commands.h"
#include "cli/manual/commands.h"
#include "cli/offline/commands.h"
#include "cli/parser.h"
#include "cli/serve/commands.h"
#include "core/base/version.h"
#include "util/standard_streams.h"

namespace {

// A core dump would hold private keys. The limit does not bind a dump that is piped to a program;
// the dumpable flag does, and also keeps the same user's other processes out of our memory.
void ForbidCoreDumps() {
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  prctl(PR_SET_DUMPABLE, 0);
}

// Other commands wait for the reader of their messages, as any filter does. A server must not.
std::vector<pqbatch::cli::Command> ServeCommandsWithBufferedLog() {
  std::vector<pqbatch::cli::Command> commands = pqbatch::cli::ServeCommands();
  for (pqbatch::cli::Command& command : commands) {
    command.run = [run = command.run] {
      pqbatch::BufferStandardError();
      return run();
    };
  }
  return commands;
}

}  // namespace

int main(int argc, char** argv) {
  namespace cli = pqbatch::cli;
  if (!pqbatch::ReserveStandardDescriptors()) return EXIT_FAILURE;
  ForbidCoreDumps();
  cli::Command program{.name = "pqbatch",
                       .help = "Post-quantum decapsulation in batches.",
                       .version = std::string("pqbatch ") + pqbatch::kVersion};
  for (const auto group : {ServeCommandsWithBufferedLog, cli::KeyCommands, cli::OfflineCommands,
                           cli::ClientCommands, cli::BenchCommands}) {
    for (cli::Command& command : group()) program.subcommands.push_back(std::move(command));
  }
  program.subcommands.push_back(cli::ManualCommand(program));
  program.subcommands.push_back(cli::CompletionCommand(program));
  const int status = cli::ParseAndRun(program, argc, argv);
  pqbatch::FlushStandardError();
  return status;
}
