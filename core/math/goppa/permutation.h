// The secret permutation of the field, which orders the support: position i has the element
// Field::ElementAt(permutation[i]). Everything here takes the same time for any permutation.
#pragma once

#include <optional>
#include <span>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/math/goppa/params.h"
#include "core/simd/dispatch.h"

namespace pqbatch::goppa {

using Permutation = SecretVector<Gf>;  // Of 0 .. 2^m - 1.

// Entry i is the index of the i-th smallest of 2^m little-endian 32-bit words. None if two are
// equal, which is public.
std::optional<Permutation> SortingPermutation(ByteView words, Isa isa);

// All ones if the 2^m entries are 0 .. 2^m - 1 in some order.
uint64_t MaskIfPermutation(std::span<const Gf> entries, Isa isa);

// The control bits of a Benes network, as Classic McEliece chooses and stores them.
SecretBytes ControlBits(const Params& params, std::span<const Gf> permutation, Isa isa);
Permutation PermutationFromControlBits(const Params& params, ByteView control_bits);

// The lower of the two entries that control bit `pair` of a layer swaps.
constexpr size_t LowerEntry(size_t pair, size_t gap) { return pair + (pair & -gap); }

// Support elements from entries of a permutation, or the other way: the map is its own inverse.
SecretVector<Gf> ReverseBits(const Params& params, std::span<const Gf> values);

}  // namespace pqbatch::goppa
