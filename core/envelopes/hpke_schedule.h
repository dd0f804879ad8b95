// HPKE's key schedule, from a KEM's secret to a message's key, nonce and export, across lanes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/base/bytes.h"
#include "core/envelopes/hpke_options.h"
#include "core/simd/dispatch.h"

namespace pqbatch::hpke {

// Keeps what the messages of one batch share. For one thread.
class KeySchedule {
 public:
  // Requires options that have passed CheckOptions, and that outlive the result.
  static std::unique_ptr<KeySchedule> For(uint16_t kem_id, const HpkeOptions& options, Isa isa);
  virtual ~KeySchedule() = default;

  // Sets out[i] to key || nonce || export, for i < count.
  //   secrets  secret
  //   infos    public; if its stride is 0, the row must stay unchanged while this object lives
  //   out      secret
  virtual void Run(Rows secrets, Rows infos, MutableRows out, size_t count) = 0;
};

}  // namespace pqbatch::hpke
