// What a request says about its messages' envelope, for the operations that seal and open them.
#pragma once

#include <absl/status/status.h>

#include <cstddef>

#include "core/envelopes/envelope.h"
#include "core/envelopes/hpke_options.h"
#include "server/operations/operation.h"

namespace pqbatch {

// Whether the lists that go with the inputs have an entry for each. `inputs` names them in errors.
absl::Status CheckBindings(const Request& request, const char* inputs);

Binding BindingOf(const Request& request, const Task& task);

// Plans for the task's export, and for hashing what all items share.
void PlanHpke(const Request& request, Task& task);

// The key that the request's messages are for, with its `hpke` if it has one.
class RequestAddressee {
 public:
  RequestAddressee(const Request& request, const StoredKey& key, Isa isa = Isa::kPortable);
  RequestAddressee(const RequestAddressee&) = delete;
  RequestAddressee& operator=(const RequestAddressee&) = delete;

  const Addressee& operator*() const { return addressee_; }

 private:
  const HpkeOptions hpke_;
  const Addressee addressee_;
};

}  // namespace pqbatch
