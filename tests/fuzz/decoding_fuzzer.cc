// Every Goppa path against the naive decoder, on every instruction set.
//
// An input picks a code, an instruction set and a batch size. The rest is taken both as a received
// word and as a list of error positions, cut to the weights on either side of t.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>
#include <optional>
#include <vector>

#include "core/math/goppa/decoder.h"
#include "core/math/goppa/error_vector.h"
#include "core/math/goppa/naive_decoder.h"
#include "core/math/goppa/systematic.h"
#include "core/simd/isa.h"
#include "tests/support/require.h"
#include "tests/support/testing.h"

namespace pqbatch::goppa {
namespace {

using checks::Require;

// Small codes run far faster, so they get most inputs.
constexpr Params kSmallCodes[] = {
    {12, 88, 3}, {13, 101, 3}, {12, 200, 8}, {13, 333, 17}, {12, 500, 33}};
constexpr Params kLargeCodes[] = {{12, 4096, 41},  {12, 3488, 64},  {13, 1000, 65}, {13, 4608, 96},
                                  {13, 6960, 119}, {13, 6688, 128}, {13, 8192, 136}};

struct Code {
  explicit Code(const Params& params) : params(params), range{0, params.check_bits()} {
    TestRandom random(params.length);
    while (!TryToDraw(random)) {
    }
    naive.emplace(params, g, permutation);
    const SecretBytes control_bits = ControlBits(params, permutation, BestIsa());
    for (const Isa isa : SupportedIsas())
      decoders.emplace_back(params, g, control_bits, range, isa);
  }

  // Position 0 gets the support element zero, the root that a locator of low degree has too.
  bool TryToDraw(TestRandom& random) {
    g.assign(params.error_weight + 1, 1);
    for (size_t i = 0; i < params.error_weight; ++i) g[i] = random.Below(params.field_size());
    if (!HasNoRoot(params, g, BestIsa()) || !IsSquareFree(params, g, BestIsa())) return false;
    permutation.resize(params.field_size());
    std::iota(permutation.begin(), permutation.end(), 0);
    for (size_t i = 2; i < permutation.size(); ++i) {
      std::swap(permutation[i], permutation[1 + random.Below(i)]);
    }
    uint64_t pivots = 0;
    const bool can_move_pivots = params.length >= params.check_bits() + 32;
    matrix = SystematicForm(params, g, permutation, can_move_pivots ? &pivots : nullptr, BestIsa());
    return matrix.has_value();
  }

  Params params;
  WordRange range;
  Polynomial g;
  Permutation permutation;
  std::optional<Bytes> matrix;
  std::optional<NaiveDecoder> naive;
  std::vector<Decoder> decoders;
};

// A position that is taken gives way to the next free one, so short inputs make runs of errors.
Bytes ErrorAt(const Params& params, ByteView positions, size_t weight) {
  Bytes error(params.error_bytes());
  for (size_t i = 0; i < weight; ++i) {
    size_t at = 2 * i + 1 < positions.size() ? Load<uint16_t>(&positions[2 * i]) : 0;
    for (at %= params.length; (error[at / 8] >> at % 8) & 1;) at = (at + 1) % params.length;
    error[at / 8] |= 1 << at % 8;
  }
  return error;
}

struct Case {
  Bytes word;
  std::optional<Bytes> error;
};

void AddCases(const Code& code, ByteView input, std::vector<Case>& cases) {
  const size_t t = code.params.error_weight;
  for (const size_t weight : {t, t - 1, t + 1, input.size() / 2 % (2 * t)}) {
    const Bytes error = ErrorAt(code.params, input, weight);
    const Bytes word = Syndrome(code.params, *code.matrix, error);
    cases.push_back({word, code.naive->Decode(word, code.range)});
    if (weight == t) Require(cases.back().error == error, "the naive decoder finds t errors");
  }
  Bytes raw(input.begin(), input.end());
  raw.resize(code.params.check_bytes());
  cases.push_back({raw, code.naive->Decode(raw, code.range)});
}

// A pass costs as much for few words as for many, so a cheap code takes the input at many offsets.
std::vector<Case> MakeCases(const Code& code, ByteView input) {
  const size_t offsets =
      std::min<size_t>(10, 20'000 / (code.params.length * code.params.error_weight));
  std::vector<Case> cases;
  for (size_t i = 0; i <= std::min(offsets, input.size()); ++i)
    AddCases(code, input.subspan(i), cases);
  return cases;
}

// The cases repeat until there are `count` words.
void RequireAgreement(const Decoder& decoder, Path path, const std::vector<Case>& cases,
                      size_t count, size_t error_bytes) {
  std::vector<ByteView> words(count);
  for (size_t i = 0; i < count; ++i) words[i] = cases[i % cases.size()].word;
  Bytes errors(count * error_bytes);
  std::vector<uint64_t> decoded(count, 1);
  Decoder::Decode(std::vector(count, &decoder), words, {errors.data(), error_bytes, error_bytes},
                  decoded.data(), path);
  for (size_t i = 0; i < count; ++i) {
    const std::optional<Bytes>& error = cases[i % cases.size()].error;
    Require(decoded[i] == (error ? ~uint64_t{0} : 0), "a path accepts what the naive decoder does");
    Require(!error || std::memcmp(error->data(), &errors[i * error_bytes], error_bytes) == 0,
            "a path finds the same error as the naive decoder");
  }
}

// The costly choices hang on a hash of the whole input, or the fuzzer would settle on them.
void Fuzz(ByteView bytes) {
  static auto& codes = *new std::map<size_t, Code>;  // By length.
  const size_t hash = std::hash<std::string_view>()(AsText(bytes));
  FuzzedDataProvider input(bytes.data(), bytes.size());
  const Params params =
      hash % 16 == 0 ? input.PickValueInArray(kLargeCodes) : input.PickValueInArray(kSmallCodes);
  const Code& code = codes.try_emplace(params.length, params).first->second;
  const Decoder& decoder = code.decoders[input.ConsumeIntegral<uint8_t>() % code.decoders.size()];
  const size_t count = input.ConsumeIntegralInRange<size_t>(1, hash / 16 % 8 == 0 ? 520 : 70);
  const std::vector<Case> cases = MakeCases(code, input.ConsumeRemainingBytes<uint8_t>());
  RequireAgreement(decoder, Path::kSingle, cases, cases.size(), code.params.error_bytes());
  RequireAgreement(decoder, hash / 128 % 4 == 0 ? Path::kAcrossKeys : Path::kBatch, cases,
                   std::max(count, cases.size()), code.params.error_bytes());
}

}  // namespace
}  // namespace pqbatch::goppa

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  pqbatch::goppa::Fuzz({data, size});
  return 0;
}
