#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <string>

#include "util/change_detector.h"
#include "util/files.h"
#include "util/line_writer.h"
#include "util/log.h"
#include "util/testing.h"

namespace pqbatch {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;
using ::testing::ElementsAre;

TEST(LogTest, NoByteBreaksALine) {
  using std::string_literals::operator""s;
  EXPECT_EQ(
      FormatLogLine(absl::FromUnixMillis(1500), LogLevel::kWarning, "a\nb\r\x1b[2J\0\xc2\x85"s),
      "1970-01-01T00:00:01.500Z warning a\\x0ab\\x0d\\x1b[2J\\x00\\xc2\\x85\n");
}

TEST(LogTest, QuotesAndCutsACallersText) {
  EXPECT_EQ(Quoted("ab\n", 3), "'ab\\x0a'");
  EXPECT_EQ(Quoted("abcd", 3), "'abc...'");
}

constexpr std::chrono::minutes kPatience(1);

LineWriter::Options SmallBuffer() {
  return {.thread_name = "test", .buffer_bytes = 1000, .describe_gap = [](uint64_t dropped) {
            return std::to_string(dropped) + "\n";
          }};
}

TEST(LineWriterTest, AStuckReaderHoldsUpNeitherWritersNorTheEnd) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const Descriptor reader(ends[0]);
  const std::string filling(fcntl(ends[1], F_GETPIPE_SZ), 'x');
  ASSERT_TRUE(WriteAll(ends[1], "pipe", AsBytes(filling)).ok());
  LineWriter writer(Descriptor{ends[1]}, SmallBuffer());
  for (int i = 0; i < 1000; ++i) EXPECT_EQ(writer.Write("four\n"), i == 0);
  EXPECT_GE(writer.dropped_lines(), 600);  // It holds two buffers at most.
  EXPECT_FALSE(writer.Flush(std::chrono::milliseconds(10)));
  EXPECT_EQ(fcntl(ends[1], F_GETFL) & O_NONBLOCK, 0);
}

TEST(LineWriterTest, ReportsLostLinesOnceWritingWorksAgain) {
  const TemporaryDirectory directory;
  const std::string path = directory / "log";
  int failures = 0;
  LineWriter::Options options = SmallBuffer();
  options.on_failure = [&] { ++failures; };
  LineWriter writer(Descriptor(open("/dev/full", O_WRONLY)), options);
  for (int i = 0; i < 3; ++i) {
    writer.Write("lost\n");
    ASSERT_TRUE(writer.Flush(kPatience));
  }
  writer.SwitchTo(Descriptor(creat(path.c_str(), 0600)));
  writer.Write("kept\n");
  ASSERT_TRUE(writer.Flush(kPatience));
  EXPECT_EQ(AsText(ReadFile(path, 100).value()), "kept\n3\n");
  EXPECT_EQ(failures, 1);
}

TEST(FilesTest, ReadsUpToTheLimitAndNoMore) {
  const TemporaryDirectory directory;
  for (const size_t size : {0, 1, 16383, 16384, 16385, 100000}) {
    SetContents(directory / "file", std::string(size, 'x'));
    EXPECT_EQ(AsText(ReadFile(directory / "file", size).value()), std::string(size, 'x'));
    if (size == 0) continue;
    EXPECT_TRUE(Fails(ReadFile(directory / "file", size - 1), StatusCode::kInvalidArgument));
  }
}

TEST(FilesTest, NamesWhatItCannotReadAndNeverWaitsOnAPipe) {
  const TemporaryDirectory directory;
  EXPECT_TRUE(Fails(ReadFile(directory / "none", 9), StatusCode::kNotFound, directory / "none"));
  ASSERT_EQ(mkfifo((directory / "pipe").c_str(), 0600), 0);
  EXPECT_TRUE(Fails(ReadFile(directory / "pipe", 9), StatusCode::kFailedPrecondition, "regular"));
}

TEST(FilesTest, ReplacesOnlyWhenToldToAndLeavesNothingElse) {
  const TemporaryDirectory directory;
  const std::string path = directory / "file";
  ASSERT_TRUE(Succeeds(WriteFileAtomically(path, AsBytes("one"), 0600, IfExists::kFail)));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0600});
  EXPECT_TRUE(Fails(WriteFileAtomically(path, AsBytes("two"), 0600, IfExists::kFail),
                    StatusCode::kAlreadyExists, path));
  EXPECT_EQ(Contents(path), "one");
  ASSERT_TRUE(Succeeds(WriteFileAtomically(path, AsBytes("three"), 0600, IfExists::kReplace)));
  EXPECT_EQ(Contents(path), "three");
  EXPECT_THAT(ListDirectory(directory.path()).value(), ElementsAre("file"));
}

TEST(FilesTest, MakesMissingParents) {
  const TemporaryDirectory directory;
  ASSERT_TRUE(Succeeds(MakeDirectories(directory / "a/b/", 0700)));
  EXPECT_EQ(fs::status(directory / "a/b").permissions(), fs::perms{0700});
  EXPECT_TRUE(Succeeds(MakeDirectories(directory / "a/b", 0700)));
}

TEST(ChangeDetectorTest, ReportsEachChangeOnce) {
  const TemporaryDirectory directory;
  for (const std::string& watched : {directory.path(), directory / "file"}) {
    ChangeDetector detector({watched});
    EXPECT_FALSE(detector.Changed());
    SetContents(directory / "file", "one");
    EXPECT_TRUE(detector.Changed());
    EXPECT_FALSE(detector.Changed());
    SetContents(directory / "file", "longer");
    EXPECT_TRUE(detector.Changed());
    SetContents(directory / ".hidden", "x");
    EXPECT_FALSE(detector.Changed());
    fs::remove(directory / "file");
    EXPECT_TRUE(detector.Changed());
  }
}

TEST(ChangeDetectorTest, SeesKubernetesSwapItsLink) {
  const TemporaryDirectory directory;
  for (const std::string version : {"..v1", "..v2"}) {
    fs::create_directory(directory / version);
    SetContents(directory / (version + "/file"), version);
  }
  fs::create_symlink("..v1", directory / "..data");
  fs::create_symlink("..data/file", directory / "file");
  ChangeDetector of_directory({directory.path()});
  ChangeDetector of_file({directory / "file"});
  fs::create_symlink("..v2", directory / "..data_tmp");
  fs::rename(directory / "..data_tmp", directory / "..data");
  EXPECT_TRUE(of_directory.Changed());
  EXPECT_TRUE(of_file.Changed());
}

}  // namespace
}  // namespace pqbatch
