#include "cli/parser.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace pqbatch::cli {
namespace {

std::optional<uint64_t> ParseSize(const std::string& text) {
  ByteCount size;
  const Command program{"program", "", {{"--size", &size, ""}}, absl::OkStatus};
  std::string name = program.name;
  std::string flag = "--size=" + text;
  char* arguments[] = {name.data(), flag.data()};
  if (ParseAndRun(program, 2, arguments) != 0) return std::nullopt;
  return size.bytes;
}

TEST(ParserTest, ReadsSizes) {
  const std::pair<const char*, uint64_t> cases[] = {
      {"0", 0},
      {"0KiB", 0},
      {"4096", 4096},
      {"010", 10},
      {"08KiB", 8 << 10},
      {"010MiB", 10 << 20},
      {" +64 KiB", 64 << 10},
      {"2GiB", 1ULL << 31},
      {"512Mi", 512 << 20},
      {"3MB", 3'000'000},
      {"18446744073709551615", UINT64_MAX},
      {"17179869183GiB", UINT64_MAX << 30},
  };
  for (const auto& [text, bytes] : cases) EXPECT_EQ(ParseSize(text), bytes) << text;
}

TEST(ParserTest, RefusesWhatIsNoSize) {
  for (const char* text : {" ", "-1", "-1b", "MiB", "1.5GiB", "0x10", "5 apples", "1KiBKiB",
                           "18446744073709551616", "17179869184GiB"}) {
    EXPECT_EQ(ParseSize(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace pqbatch::cli
