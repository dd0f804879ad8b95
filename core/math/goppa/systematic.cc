#include "core/math/goppa/systematic.h"

#include "core/math/goppa/kernels/kernels.h"

namespace pqbatch::goppa {

std::optional<Bytes> SystematicForm(const Params& params, const Polynomial& g,
                                    Permutation& permutation, uint64_t* pivots, Isa isa) {
  SecretVector<Gf> support = ReverseBits(params, permutation);
  Bytes matrix(params.matrix_bytes());
  if (!SetupKernelsFor(isa).systematic_form(params, g.data(), support.data(), pivots,
                                            matrix.data())) {
    return std::nullopt;
  }
  permutation = ReverseBits(params, support);
  return matrix;
}

}  // namespace pqbatch::goppa
