#include "core/schemes/goppa/ntskem_keys.h"

#include <algorithm>
#include <optional>

#include "core/base/constant_time.h"
#include "core/base/hash.h"
#include "core/math/goppa/field.h"
#include "core/math/goppa/permutation.h"
#include "core/math/goppa/polynomial.h"
#include "core/math/goppa/systematic.h"

namespace pqbatch {
namespace {

using goppa::Gf;
using goppa::Params;

// A list is one bit string, with m bits to a value.
SecretBytes PackList(const Params& params, std::span<const Gf> values) {
  SecretBytes bytes(values.size() * params.field_bits / 8);
  size_t bit = 0;
  for (const Gf value : values) {
    for (size_t b = 0; b < params.field_bits; ++b, ++bit) {
      bytes[bit / 8] |= ((value >> b) & 1) << bit % 8;
    }
  }
  return bytes;
}

SecretVector<Gf> UnpackList(const Params& params, const uint8_t* bytes, size_t count) {
  SecretVector<Gf> values(count);
  size_t bit = 0;
  for (Gf& value : values) {
    for (size_t b = 0; b < params.field_bits; ++b, ++bit) {
      value |= ((bytes[bit / 8] >> bit % 8) & 1) << b;
    }
  }
  return values;
}

// Q from the T of (I | T), in blocks of 8 x 8 bits.
Bytes Transpose(const Params& params, ByteView matrix) {
  Bytes transposed(matrix.size());
  for (size_t row = 0; row < params.check_bytes(); ++row) {
    for (size_t column = 0; column < params.row_bytes(); ++column) {
      uint64_t block = 0;
      for (size_t i = 0; i < 8; ++i) {
        block |= uint64_t{matrix[(8 * row + i) * params.row_bytes() + column]} << 8 * i;
      }
      for (size_t i = 0; i < 8; ++i) {
        // The product gathers the lowest bit of each byte in its top byte.
        transposed[(8 * column + i) * params.check_bytes() + row] =
            ((block >> i) & 0x0101010101010101) * 0x0102040810204080 >> 56;
      }
    }
  }
  return transposed;
}

bool IsUsable(const Params& params, const goppa::Polynomial& g, Isa isa) {
  return goppa::HasNoRoot(params, g, isa) && goppa::IsSquareFree(params, g, isa);
}

// Q for this code, if it has one. With `may_swap`, entries of p may be swapped to that end.
std::optional<Bytes> PublicKey(const NtsKemLayout& layout, const goppa::Polynomial& g,
                               goppa::Permutation& p, bool may_swap, Isa isa) {
  uint64_t pivots = 0;
  std::ranges::rotate(p, p.begin() + layout.dimension());  // The engine wants part c first.
  const auto matrix = goppa::SystematicForm(layout.params, g, p, may_swap ? &pivots : nullptr, isa);
  std::ranges::rotate(p, p.end() - layout.dimension());
  if (!matrix) return std::nullopt;
  Declassify(matrix->data(), matrix->size());  // It is the public key, transposed.
  return Transpose(layout.params, *matrix);
}

SecretBytes PrivateKey(const NtsKemLayout& layout, const goppa::Polynomial& g,
                       const goppa::Permutation& p, ByteView z, ByteView public_key, Isa isa) {
  const Params& params = layout.params;
  const goppa::Field field(params.field_bits);
  const auto support = goppa::ReverseBits(params, std::span(p).last(layout.ciphertext_bits()));
  SecretVector<Gf> multipliers = goppa::Evaluate(params, g, support, isa);
  for (Gf& value : multipliers) value = field.Inverse(field.Multiply(value, value));
  return ConcatenateSecrets({PackList(params, support), PackList(params, multipliers),
                             PackList(params, p), z, public_key});
}

// G is not stored, but each multiplier gives its value at a support element.
goppa::Polynomial RecoverPolynomial(const NtsKemLayout& layout, ByteView private_key) {
  const Params& params = layout.params;
  const goppa::Field field(params.field_bits);
  auto values = UnpackList(params, &private_key[layout.list_bytes()], params.error_weight);
  for (Gf& value : values) value = field.SquareRoot(field.Inverse(value));
  return goppa::Interpolate(params, UnpackList(params, private_key.data(), params.error_weight),
                            values);
}

goppa::Permutation StoredPermutation(const NtsKemLayout& layout, ByteView private_key) {
  return UnpackList(layout.params, &private_key[2 * layout.list_bytes()], layout.params.length);
}

}  // namespace

KeyPair MakeNtsKemKey(const NtsKemLayout& layout, ByteView seed, Isa isa) {
  const Params& params = layout.params;
  const goppa::Field field(params.field_bits);
  const size_t order_bytes = 4 * params.field_size();
  SecretBytes stream(order_bytes + 2 * params.error_weight + NtsKemLayout::kHashBytes);
  for (uint64_t attempt = 0;; ++attempt) {
    uint8_t counter[sizeof attempt];
    Store(counter, attempt);
    Shake256({AsBytes("pqbatch ntskem key"), seed, counter}, stream);
    goppa::Polynomial g(params.error_weight + 1, 1);
    for (size_t i = 0; i < params.error_weight; ++i) {
      g[i] = field.Truncate(Load<Gf>(&stream[order_bytes + 2 * i]));
    }
    if (!IsUsable(params, g, isa)) continue;
    auto p = goppa::SortingPermutation(ByteView(stream).first(order_bytes), isa);
    if (!p) continue;
    auto public_key = PublicKey(layout, g, *p, /*may_swap=*/true, isa);
    if (!public_key) continue;
    SecretBytes private_key = PrivateKey(
        layout, g, *p, ByteView(stream).last(NtsKemLayout::kHashBytes), *public_key, isa);
    return {*std::move(public_key), std::move(private_key)};
  }
}

bool IsIntactNtsKemKey(const NtsKemLayout& layout, ByteView private_key, Isa isa) {
  const goppa::Polynomial g = RecoverPolynomial(layout, private_key);
  goppa::Permutation p = StoredPermutation(layout, private_key);
  if (!IsUsable(layout.params, g, isa)) return false;
  const auto public_key = PublicKey(layout, g, p, /*may_swap=*/false, isa);
  if (!public_key) return false;
  const ByteView z = private_key.subspan(layout.z_offset(), NtsKemLayout::kHashBytes);
  // Public: true of every key that we accept.
  return Declassified(goppa::MaskIfPermutation(p, isa) &
                      MaskIfBytesEqual(private_key, PrivateKey(layout, g, p, z, *public_key, isa)));
}

goppa::Decoder MakeNtsKemDecoder(const NtsKemLayout& layout, ByteView private_key, Isa isa) {
  return {layout.params,
          RecoverPolynomial(layout, private_key),
          goppa::ControlBits(layout.params, StoredPermutation(layout, private_key), isa),
          {layout.part_a_bits(), layout.ciphertext_bits()},
          isa};
}

}  // namespace pqbatch
