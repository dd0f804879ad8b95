#include "cli/parser.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <CLI/CLI.hpp>
#include <iostream>

namespace pqbatch::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

// An option that `parse` reads from text, and whose errors say that it takes `expected`.
CLI::Option* AddParsed(CLI::App& app, const Flag& flag, const char* expected,
                       const std::function<bool(const std::string&)>& parse) {
  const auto read = [=, name = flag.name](const std::string& text) {
    if (parse(text)) return;
    throw CLI::ValidationError(
        absl::StrCat(name, " takes ", expected, ", not '", absl::Utf8SafeCHexEscape(text), "'"));
  };
  return app.add_option_function<std::string>(flag.name, read, flag.help);
}

CLI::Option* Add(CLI::App& app, const Flag& flag, bool* value) {
  return app.add_flag(flag.name, *value, flag.help);
}

CLI::Option* Add(CLI::App& app, const Flag& flag, std::string* value) {
  return app.add_option(flag.name, *value, flag.help)->default_str(*value);
}

CLI::Option* Add(CLI::App& app, const Flag& flag, std::vector<std::string>* value) {
  return app.add_option(flag.name, *value, flag.help)->allow_extra_args(flag.name[0] != '-');
}

CLI::Option* Add(CLI::App& app, const Flag& flag, uint64_t* value) {
  const auto parse = [value](const std::string& text) { return absl::SimpleAtoi(text, value); };
  return AddParsed(app, flag, "a whole number, 0 or more", parse)
      ->type_name("N")
      ->default_str(absl::StrCat(*value));
}

CLI::Option* Add(CLI::App& app, const Flag& flag, ByteCount* value) {
  const auto parse = [value](const std::string& text) {
    // CLI11 would read 010 as octal, wrap a negative number around, and take a unit alone.
    std::string size(absl::StripPrefix(absl::StripAsciiWhitespace(text), "+"));
    while (size.starts_with('0') && absl::ascii_isdigit(size[1])) size.erase(0, 1);
    try {
      return absl::ascii_isdigit(size[0]) && CLI::AsSizeValue(/*kb_is_1000=*/true)(size).empty() &&
             absl::SimpleAtoi(size, &value->bytes);
    } catch (const CLI::ValidationError&) {
      return false;
    }
  };
  const bool in_mebibytes = value->bytes > 0 && value->bytes % (1 << 20) == 0;
  return AddParsed(app, flag, "a size such as 4096, 64KiB, 512MiB or 2GiB", parse)
      ->type_name("SIZE")
      ->default_str(in_mebibytes ? absl::StrCat(value->bytes >> 20, "MiB")
                                 : absl::StrCat(value->bytes));
}

CLI::Option* Add(CLI::App& app, const Flag& flag, absl::Duration* value) {
  const auto parse = [value](const std::string& text) {
    return absl::ParseDuration(text, value) && *value >= absl::ZeroDuration() &&
           *value < absl::InfiniteDuration();
  };
  return AddParsed(app, flag, "a time such as 0, 200us, 5s or 10m", parse)
      ->type_name("TIME")
      ->default_str(absl::FormatDuration(*value));
}

// When the parser meets a command that can run, `chosen` points to it.
void Describe(const Command& command, CLI::App& app, const Command** chosen) {
  for (const Flag& flag : command.flags) {
    std::visit([&](auto* value) { Add(app, flag, value)->required(flag.required); }, flag.value);
  }
  if (command.run) app.callback([&command, chosen] { *chosen = &command; });
  if (!command.subcommands.empty()) app.require_subcommand(1);
  for (const Command& subcommand : command.subcommands) {
    CLI::App* const child = app.add_subcommand(subcommand.name, subcommand.help);
    child->fallthrough(!command.flags.empty());
    Describe(subcommand, *child, chosen);
  }
}

}  // namespace

int ParseAndRun(const Command& program, int argc, char** argv) {
  CLI::App app(program.help, program.name);
  const Command* chosen = nullptr;
  Describe(program, app, &chosen);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    // A misspelt word is the likelier cause of whatever else is missing.
    const std::vector<std::string> unknown = app.remaining(/*recurse=*/true);
    std::string path = program.name;
    for (const CLI::App* level = &app; !level->get_subcommands().empty();) {
      level = level->get_subcommands().front();
      absl::StrAppend(&path, " ", level->get_name());
    }
    std::cerr << program.name << ": "
              << (unknown.empty() ? error.what() : "unknown argument '" + unknown.front() + "'")
              << "; see `" << path << " --help`\n";
    return kWrongUsage;
  }
  const absl::Status status = chosen->run();
  if (status.ok()) return 0;
  std::cerr << program.name << ": " << status.message() << '\n';
  return IsUsageError(status) ? kWrongUsage : kFailed;
}

}  // namespace pqbatch::cli
