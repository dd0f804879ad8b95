#include "server/operations/envelope_request.h"

#include <absl/strings/str_cat.h>

#include "core/base/status.h"

namespace pqbatch {
namespace {

absl::Status CheckOneEach(size_t given, const char* list, size_t items, const char* inputs) {
  if (given == 0 || given == items) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("there are ", given, " ", list, " for ", items,
                                                 " ", inputs, "; give one for each, or none"));
}

}  // namespace

absl::Status CheckBindings(const Request& request, const char* inputs) {
  const size_t items = request.inputs.size();
  RETURN_IF_ERROR(CheckOneEach(request.associated_data.size(), "associated_data", items, inputs));
  RETURN_IF_ERROR(CheckOneEach(request.infos.size(), "infos", items, inputs));
  if (request.info.empty() || request.infos.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError("both info and infos are set; set only one of them");
}

Binding BindingOf(const Request& request, const Task& task) {
  return {request.associated_data.empty() ? ByteView() : request.associated_data[task.index],
          request.infos.empty() ? AsBytes(request.info) : request.infos[task.index]};
}

void PlanHpke(const Request& request, Task& task) {
  task.exported_bytes = request.export_length;
  task.other_bytes += request.info.size() + request.psk.size() + request.psk_id.size() +
                      request.export_context.size();
}

RequestAddressee::RequestAddressee(const Request& request, const StoredKey& key, Isa isa)
    : hpke_{.kdf_id = static_cast<uint32_t>(request.kdf_id),
            .aead_id = static_cast<uint32_t>(request.aead_id),
            .psk = AsBytes(request.psk),
            .psk_id = AsBytes(request.psk_id),
            .export_context = AsBytes(request.export_context),
            .export_length = static_cast<uint32_t>(request.export_length)},
      addressee_{*key.scheme, key.id, request.has_hpke ? &hpke_ : nullptr, isa} {}

}  // namespace pqbatch
