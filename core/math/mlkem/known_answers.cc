#include "core/math/mlkem/known_answers.h"

#include <fstream>
#include <stdexcept>

#include "tests/support/testing.h"

namespace pqbatch::mlkem {

Bytes KnownAnswer(const std::string& name) {
  for (const char* source : {"circl.txt", "go.txt", "liboqs.txt"}) {
    std::ifstream file(std::string("core/math/mlkem/testdata/") + source);
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with(name + " ")) return FromHex(line.substr(name.size() + 1));
    }
  }
  throw std::runtime_error("core/math/mlkem/testdata has no " + name);
}

}  // namespace pqbatch::mlkem
