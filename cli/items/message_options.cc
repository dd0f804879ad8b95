#include "cli/items/message_options.h"

#include "cli/io/flags.h"
#include "cli/io/input.h"
#include "core/base/status.h"

namespace pqbatch::cli {
namespace {

constexpr size_t kMaxAssociatedDataBytes = 4 << 20;

}  // namespace

std::vector<Flag> MessageOptions::Flags() {
  return {{"--associated_data", &associated_data_,
           "Text that a message is bound to but does not carry. Both ends must give it."},
          {"--associated_data_file", &associated_data_file_, "The same, from a file."},
          {"--hpke", &suite_, "For HPKE messages: KDF,AEAD, such as hkdf-sha256,aes-128-gcm."},
          {"--info", &info_, "With --hpke, HPKE's info. Both ends must give it."}};
}

absl::Status MessageOptions::Load() {
  if (!suite_.empty()) {
    ASSIGN_OR_RETURN(hpke_, SuiteOfFlag(suite_));
  } else if (!info_.empty()) {
    return UsageError("--info is HPKE's, so it needs --hpke KDF,AEAD");
  }
  if (associated_data_file_.empty()) return absl::OkStatus();
  if (!associated_data_.empty()) {
    return UsageError("give --associated_data or --associated_data_file, not both");
  }
  ASSIGN_OR_RETURN(const auto bytes, ReadInput(associated_data_file_, kMaxAssociatedDataBytes));
  associated_data_ = AsText(bytes);
  return absl::OkStatus();
}

}  // namespace pqbatch::cli
