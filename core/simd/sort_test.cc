#include "core/simd/sort.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/testing.h"

namespace pqbatch::simd {
namespace {

template <typename T>
void ExpectSorts(size_t limit) {
  TestRandom random(2);
  for (const Isa isa : SupportedIsas()) {
    for (size_t count = 16; count <= 1024; count *= 4) {
      for (size_t lists = 1; lists <= count; lists *= 2) {
        std::vector<T> values(count);
        std::vector<std::vector<T>> expected(lists);
        for (size_t i = 0; i < count; ++i) {
          expected[i % lists].push_back(values[i] = random.Below(limit));
        }
        for (auto& list : expected) std::ranges::sort(list);
        Sort(isa, std::span(values), lists);
        for (size_t i = 0; i < count; ++i) {
          ASSERT_EQ(values[i], expected[i % lists][i / lists])
              << ExactIsaName(isa) << ", " << count << " values in " << lists << " lists";
        }
      }
    }
  }
}

TEST(SortTest, Sorts32BitValues) { ExpectSorts<int32_t>(INT32_MAX); }
TEST(SortTest, Sorts64BitValues) { ExpectSorts<int64_t>(INT64_MAX); }
TEST(SortTest, KeepsEqualValues) { ExpectSorts<int32_t>(5); }

}  // namespace
}  // namespace pqbatch::simd
