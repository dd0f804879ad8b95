#include "core/math/goppa/error_vector.h"

#include <sodium/crypto_stream_chacha20.h>

#include <algorithm>
#include <bit>

#include "core/base/constant_time.h"
#include "core/base/random.h"
#include "core/base/stage_timer.h"
#include "core/math/goppa/kernels/encoder.h"

namespace pqbatch::goppa {
namespace {

constexpr size_t kStackBytes = 8 << 10;  // More than the kernels use.

// A pass of the batch path costs about as much as so many syndromes one by one.
constexpr size_t kFewestForABatch = 60;

using Chunk = uint64_t __attribute__((vector_size(16)));

// The number of ones in each byte. Not every CPU has an instruction that counts in constant time.
template <typename T>
T OnesPerByte(T x) {
  x -= (x >> 1) & 0x5555555555555555;
  x = (x & 0x3333333333333333) + ((x >> 2) & 0x3333333333333333);
  return (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f;
}

}  // namespace

// Each round makes as many draws as ones are missing, so an error never gets too many.
void RandomErrors(const Params& params, size_t positions, Isa isa, MutableRows errors,
                  size_t count) {
  const StackWiper wiper(kStackBytes);
  const size_t t = params.error_weight;
  SecretBytes error(RoundUp(params.error_bytes(), kErrorBlockBytes));
  // Stretching a seed costs a tenth of asking the system for every draw.
  const SecretBytes seed = RandomSecret(crypto_stream_chacha20_KEYBYTES);
  uint64_t nonce = 0;
  SecretBytes random(512);
  ByteView draws;
  for (size_t i = 0; i < count; ++i) {
    std::ranges::fill(error, 0);
    for (size_t weight = 0; weight < t;) {
      if (draws.empty()) {
        crypto_stream_chacha20(random.data(), random.size(), reinterpret_cast<uint8_t*>(&++nonce),
                               seed.data());
        draws = random;
      }
      const size_t drawn = std::min(t - weight, draws.size() / 2);
      // Public: a draw that is out of range or taken is dropped, with a chance that depends only on
      // how many were kept.
      weight = Declassified(EncoderKernelsFor(isa).set_bits(
          draws.data(), drawn, std::bit_ceil(positions), positions, error.data()));
      draws = draws.subspan(2 * drawn);
    }
    std::copy_n(error.begin(), params.error_bytes(), errors[i]);
  }
  EndStage("errors");
}

SecretBytes RandomError(const Params& params, size_t positions, Isa isa) {
  SecretBytes error(params.error_bytes());
  RandomErrors(params, positions, isa, {error.data(), 0, error.size()}, 1);
  return error;
}

size_t Weight(ByteView bits) {
  constexpr uint64_t kLowBytes = 0x00ff00ff00ff00ff;
  Chunk sums{};  // 16 bits each.
  size_t i = 0;
  for (; i + sizeof(Chunk) <= bits.size(); i += sizeof(Chunk)) {
    const Chunk counts = OnesPerByte(Load<Chunk>(&bits[i]));
    sums += (counts + (counts >> 8)) & kLowBytes;
  }
  uint64_t sum = sums[0] + sums[1];
  for (; i < bits.size(); ++i) sum += OnesPerByte<uint64_t>(bits[i]);
  sum += sum >> 32;
  return (sum + (sum >> 16)) & 0xffff;
}

void Syndromes(const Params& params, ByteView matrix, Isa isa, Rows errors, MutableRows syndromes,
               size_t count) {
  const StackWiper wiper(kStackBytes);
  const EncoderKernels& kernels = EncoderKernelsFor(isa);
  for (size_t first = 0, size = 0; first < count; first += size) {
    size = count - first < kFewestForABatch ? 1 : std::min(count - first, kSyndromesAtOnce);
    if (size == 1) {
      kernels.one_syndrome(params, matrix.data(), errors[first], syndromes[first]);
    } else {
      kernels.many_syndromes(params, matrix.data(), {errors[first], errors.stride, errors.size},
                             {syndromes[first], syndromes.stride, syndromes.size}, size);
    }
  }
  EndStage("syndrome");
}

Bytes Syndrome(const Params& params, ByteView matrix, ByteView error) {
  Bytes syndrome(params.check_bytes());
  Syndromes(params, matrix, Isa::kPortable, {error.data(), 0, error.size()},
            {syndrome.data(), 0, syndrome.size()}, 1);
  return syndrome;
}

}  // namespace pqbatch::goppa
