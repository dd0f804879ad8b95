// What the three KEMs do alike with X25519.
#pragma once

#include <cstddef>
#include <vector>

#include "core/base/random.h"
#include "core/math/curve25519/x25519.h"
#include "core/schemes/scheme.h"

namespace pqbatch {

// A key pair for each scalar.
inline std::vector<KeyPair> X25519Keys(ByteView scalars, Isa isa) {
  using curve25519::kBytes;
  std::vector<KeyPair> keys(scalars.size() / kBytes);
  Bytes bytes(scalars.size());
  const MutableRows points{bytes.data(), kBytes, kBytes};
  curve25519::PublicPoints(isa, {scalars.data(), kBytes, kBytes}, points, keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    keys[i] = {Bytes(points[i], points[i + 1]),
               ConcatenateSecrets({scalars.subspan(i * kBytes, kBytes)})};
  }
  return keys;
}

// The senders' side of `count` exchanges with one receiver, each under a fresh scalar.
inline void ExchangeWith(ByteView receiver_point, Isa isa, MutableRows sender_points,
                         MutableRows products, size_t count) {
  using curve25519::kBytes;
  const SecretBytes random = RandomSecret(count * kBytes);
  const Rows scalars{random.data(), kBytes, kBytes};
  curve25519::PublicPoints(isa, scalars, sender_points, count);
  curve25519::Multiply(isa, scalars, std::vector<ByteView>(count, receiver_point), products);
}

}  // namespace pqbatch
