#include "core/schemes/goppa/mceliece_keys.h"

#include <absl/strings/str_format.h>

#include <utility>

#include "core/base/constant_time.h"
#include "core/base/hash.h"
#include "core/math/goppa/error_vector.h"
#include "core/math/goppa/field.h"
#include "core/math/goppa/systematic.h"

namespace pqbatch {
namespace {

using goppa::Gf;

// A private key is the seed, the pivots, g without its leading one, the control bits, and s.
constexpr size_t kSeedBytes = 32;
constexpr size_t kPolynomialOffset = kSeedBytes + sizeof(uint64_t);

SchemeInfo WithKeySizes(SchemeInfo info, const goppa::Params& params) {
  info.seed_bytes = kSeedBytes;
  info.public_key_bytes = params.matrix_bytes();
  info.private_key_bytes =
      kPolynomialOffset + 2 * params.error_weight + params.control_bytes() + params.error_bytes();
  return info;
}

template <typename T>
ByteView BytesOf(const T* values, size_t count) {
  return {reinterpret_cast<const uint8_t*>(values), count * sizeof(T)};
}

// t field elements from 16-bit words.
SecretVector<Gf> ReadElements(const goppa::Params& params, const uint8_t* words) {
  const goppa::Field field(params.field_bits);
  SecretVector<Gf> elements(params.error_weight);
  for (size_t i = 0; i < elements.size(); ++i)
    elements[i] = field.Truncate(Load<Gf>(words + 2 * i));
  return elements;
}

bool HasPaddingBits(const uint8_t* bytes, size_t bits) {
  return bits % 8 != 0 && bytes[bits / 8] >> bits % 8 != 0;
}

}  // namespace

struct McElieceKeyScheme::Candidate {
  SecretBytes rejection_string;
  goppa::Polynomial g;
  goppa::Permutation permutation;
  uint64_t pivots;
  Bytes public_key;
};

McElieceKeyScheme::McElieceKeyScheme(SchemeInfo info, McElieceCode code)
    : Scheme(WithKeySizes(std::move(info), code.params)), code_(std::move(code)) {}

std::optional<McElieceKeyScheme::Candidate> McElieceKeyScheme::TrySeed(ByteView seed,
                                                                       bool semi_systematic,
                                                                       MutableByteView next_seed,
                                                                       Isa isa) const {
  const size_t order_offset = params().error_bytes();
  const size_t element_offset = order_offset + 4 * params().field_size();
  SecretBytes stream(element_offset + 2 * params().error_weight + kSeedBytes);
  constexpr uint8_t kDomain[] = {0x40};
  Shake256({kDomain, seed}, stream);
  std::ranges::copy(ByteView(stream).last(kSeedBytes), next_seed.begin());

  auto g = goppa::MinimalPolynomial(params(), code_.extension,
                                    ReadElements(params(), &stream[element_offset]), isa);
  if (!g) return std::nullopt;
  auto permutation =
      goppa::SortingPermutation({&stream[order_offset], element_offset - order_offset}, isa);
  if (!permutation) return std::nullopt;
  uint64_t pivots = goppa::kDiagonalPivots;
  auto matrix =
      goppa::SystematicForm(params(), *g, *permutation, semi_systematic ? &pivots : nullptr, isa);
  if (!matrix) return std::nullopt;
  Declassify(matrix->data(), matrix->size());  // It is the public key.
  stream.resize(order_offset);
  return Candidate{std::move(stream), *std::move(g), *std::move(permutation), pivots,
                   *std::move(matrix)};
}

SecretBytes McElieceKeyScheme::PrivateKey(ByteView seed, const Candidate& key,
                                          ByteView control_bits) const {
  return ConcatenateSecrets({seed, BytesOf(&key.pivots, 1),
                             BytesOf(key.g.data(), params().error_weight), control_bits,
                             key.rejection_string});
}

ByteView McElieceKeyScheme::ControlBitsOf(ByteView private_key) const {
  return private_key.subspan(kPolynomialOffset + 2 * params().error_weight,
                             params().control_bytes());
}

std::vector<KeyPair> McElieceKeyScheme::DoGenerateKeys(ByteView seeds, Isa isa) const {
  std::vector<KeyPair> keys;
  for (; !seeds.empty(); seeds = seeds.subspan(kSeedBytes)) {
    SecretBytes seed(seeds.begin(), seeds.begin() + kSeedBytes);
    SecretBytes next_seed(kSeedBytes);
    std::optional<Candidate> key;
    while (!(key = TrySeed(seed, code_.semi_systematic, next_seed, isa))) seed = next_seed;
    const SecretBytes control_bits = goppa::ControlBits(params(), key->permutation, isa);
    keys.push_back({std::move(key->public_key), PrivateKey(seed, *key, control_bits)});
  }
  return keys;
}

// Any g and control bits make some key that works, so only the seed can show damage. A seed that
// works without `f` gives the same key with it, and other control bits may give one permutation.
absl::StatusOr<Bytes> McElieceKeyScheme::DoDerivePublicKey(ByteView private_key, Isa isa) const {
  const ByteView seed = private_key.first(kSeedBytes);
  SecretBytes next_seed(kSeedBytes);
  if (auto key = TrySeed(seed, /*semi_systematic=*/true, next_seed, isa)) {
    const ByteView control_bits = ControlBitsOf(private_key);
    const goppa::Permutation stored = goppa::PermutationFromControlBits(params(), control_bits);
    const uint64_t intact = MaskIfBytesEqual(private_key, PrivateKey(seed, *key, control_bits)) &
                            MaskIfBytesEqual(BytesOf(stored.data(), stored.size()),
                                             BytesOf(key->permutation.data(), stored.size()));
    // Public: true of every key that we accept.
    if (Declassified(intact)) return std::move(key->public_key);
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "this is not the %s private key that the seed in its first 32 bytes gives: it is damaged, "
      "or of another scheme or round; get it again from where it was made",
      name()));
}

goppa::Decoder McElieceKeyScheme::MakeDecoder(ByteView private_key, Isa isa) const {
  goppa::Polynomial g = ReadElements(params(), &private_key[kPolynomialOffset]);
  g.push_back(1);
  return {params(), g, ControlBitsOf(private_key), {0, params().check_bits()}, isa};
}

Encapsulation McElieceKeyScheme::DoEncapsulate(ByteView public_key, Isa /*isa*/) const {
  const SecretBytes error = goppa::RandomError(params(), params().length);
  return EncapsulateError(error, goppa::Syndrome(params(), public_key, error));
}

// An error in the first mt positions is its own syndrome, whatever the public key is.
absl::StatusOr<Encapsulation> McElieceKeyScheme::DoEncapsulateToSelf(const PrivateKeyRef& /*key*/,
                                                                     Isa /*isa*/) const {
  const SecretBytes error = goppa::RandomError(params(), params().check_bits());
  return EncapsulateError(error, Bytes(error.begin(), error.begin() + params().check_bytes()));
}

absl::Status McElieceKeyScheme::DoCheckCiphertext(ByteView ciphertext) const {
  if (!HasPaddingBits(ciphertext.data(), params().check_bits())) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "the ciphertext has padding bits set in byte %d, which %s leaves zero; send it exactly as "
      "encapsulation made it",
      params().check_bits() / 8, name()));
}

absl::Status McElieceKeyScheme::DoCheckPublicKey(ByteView public_key) const {
  for (size_t row = 0; row < params().check_bits(); ++row) {
    if (HasPaddingBits(&public_key[row * params().row_bytes()],
                       params().length - params().check_bits())) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "the public key has padding bits set in row %d, which %s leaves zero; it is damaged, so "
          "get it again",
          row, name()));
    }
  }
  return absl::OkStatus();
}

}  // namespace pqbatch
