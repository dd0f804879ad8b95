#include "server/call/messages.h"

#include <absl/strings/str_cat.h>
#include <google/protobuf/descriptor.h>

#include <algorithm>
#include <string>
#include <vector>

#include "pqbatch/v1/kem.pb.h"
#include "server/call/wire.h"

namespace pqbatch {
namespace {

using google::protobuf::Descriptor;

// The member of Request that a field goes to. At most one is set.
struct Member {
  const char* field = "";
  PerItem<ByteView> Request::* list = nullptr;
  std::string_view Request::* text = nullptr;
  int32_t Request::* number = nullptr;
};

constexpr Member kMembers[] = {
    {.field = "key_ids", .list = &Request::key_ids},
    {.field = "associated_data", .list = &Request::associated_data},
    {.field = "key_id", .text = &Request::key_id},
    {.field = "fingerprint", .text = &Request::fingerprint},
    {.field = "scheme", .text = &Request::scheme},
    {.field = "page_token", .text = &Request::page_token},
    {.field = "count", .number = &Request::count},
    {.field = "page_size", .number = &Request::page_size},
};

// A method's field numbers; 0 where it has no such field.
struct Fields {
  const Descriptor* request = nullptr;  // Or a stream request's batch.
  std::vector<Member> members;          // By the numbers of its fields.
  struct {
    int request_id = 0, batch = 0, error = 0;
  } stream_in, stream_out;
  int results = 0, output = 0, error = 0;
};

int NumberOf(const Descriptor& message, const char* name) {
  const auto* const field = message.FindFieldByName(name);
  return field == nullptr ? 0 : field->number();
}

// Steps into the message that a field holds, and returns the field's number.
int Enter(const Descriptor*& message, const char* name) {
  const auto& field = *message->FindFieldByName(name);
  message = field.message_type();
  return field.number();
}

Fields Describe(const Method& method) {
  const auto& rpc = *v1::Error::descriptor()->file()->service(0)->FindMethodByName(method.name);
  const Descriptor* request = rpc.input_type();
  const Descriptor* response = rpc.output_type();
  Fields fields;
  if (method.shape == Shape::kStream) {
    fields.stream_in = {NumberOf(*request, "request_id"), Enter(request, "batch")};
    fields.stream_out = {NumberOf(*response, "request_id"), 0, NumberOf(*response, "error")};
    fields.stream_out.batch = Enter(response, "batch");
  }
  if (method.shape != Shape::kOne) fields.results = Enter(response, "results");
  fields.output = NumberOf(*response, method.output);
  fields.error = NumberOf(*response, "error");

  fields.request = request;
  const auto add = [&](const Member& member) {
    const size_t number = NumberOf(*request, member.field);
    fields.members.resize(std::max(fields.members.size(), number + 1));
    fields.members[number] = member;
  };
  std::ranges::for_each(kMembers, add);
  add({.field = method.input, .list = &Request::inputs});
  return fields;
}

const Fields& FieldsOf(const Method& method) {
  static const auto* const kAll = [] {
    auto* const all = new std::vector<Fields>;
    for (const Method& row : AllMethods()) all->push_back(Describe(row));
    return all;
  }();
  return (*kAll)[IndexOf(method)];
}

absl::Status Malformed() {
  return absl::InvalidArgumentError(
      "the request is not a valid protobuf message; generate the client from kem.proto");
}

// Adds to what `request` holds, as protobuf merges messages.
absl::Status MergeFields(const Method& method, ByteView bytes, Request& request) {
  const std::span<const Member> members = FieldsOf(method).members;
  bool too_long = false;
  const auto on_bytes = [&](size_t field, ByteView value) {
    if (field >= members.size()) return;
    if (members[field].text != nullptr) request.*members[field].text = AsText(value);
    if (members[field].list == nullptr) return;
    PerItem<ByteView>& list = request.*members[field].list;
    if (method.shape == Shape::kOne)
      list.clear();  // Of a singular field's values, the last counts.
    too_long |= list.size() == kMaxItems;
    if (!too_long) list.push_back(value);
  };
  const auto on_number = [&](size_t field, uint64_t value) {
    if (field >= members.size() || members[field].number == nullptr) return;
    request.*members[field].number = static_cast<int32_t>(value);
  };
  if (!wire::ReadFields(bytes, on_bytes, on_number)) return Malformed();
  if (!too_long) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the call has more than ", kMaxItems, " items, which is the limit; split it into several"));
}

absl::Status ParseStreamRequest(const Method& method, ByteView bytes, Request& request) {
  const auto& fields = FieldsOf(method).stream_in;
  bool has_batch = false;
  absl::Status status;
  const auto on_bytes = [&](int field, ByteView value) {
    if (field != fields.batch) return;
    has_batch = true;
    if (status.ok()) status = MergeFields(method, value, request);
  };
  const auto on_number = [&](int field, uint64_t value) {
    if (field == fields.request_id) request.request_id = value;
  };
  if (!wire::ReadFields(bytes, on_bytes, on_number)) return Malformed();
  return has_batch ? status : absl::InvalidArgumentError("a stream's request must hold a batch");
}

template <typename Encoder>
void AddError(Encoder& out, int field, const absl::Status& status) {
  v1::Error error;
  error.set_code(status.raw_code());
  error.set_message(std::string(status.message()));
  out.Message(field, [&](auto& inner) { inner.Fields(error); });
}

template <typename Encoder>
void AddAnswer(Encoder& out, const Fields& fields, const Task& task) {
  if (!task.error.ok()) return AddError(out, fields.error, task.error);
  if (task.response != nullptr) out.Fields(*task.response);
  if (fields.output != 0) out.Bytes(fields.output, task.output);
}

template <typename Encoder>
void AddResults(Encoder& out, const Fields& fields, std::span<const Task> tasks) {
  for (const Task& task : tasks) {
    out.Message(fields.results, [&](auto& result) { AddAnswer(result, fields, task); });
  }
}

}  // namespace

absl::Status ParseRequest(const Method& method, ByteView bytes, Request& request) {
  constexpr size_t kUsualItemBytes = 64;
  if (method.shape != Shape::kOne) {
    request.inputs.reserve(std::min(bytes.size() / kUsualItemBytes, kMaxItems));
  } else if (*method.input != '\0') {
    request.inputs.resize(1);  // An empty field is not sent.
  }
  return method.shape == Shape::kStream ? ParseStreamRequest(method, bytes, request)
                                        : MergeFields(method, bytes, request);
}

std::vector<std::string> UnreadFields(const Method& method) {
  const Fields& fields = FieldsOf(method);
  std::vector<std::string> unread;
  for (int i = 0; i < fields.request->field_count(); ++i) {
    const std::string& name = fields.request->field(i)->name();
    if (std::ranges::count(fields.members, name, &Member::field) == 0) unread.push_back(name);
  }
  return unread;
}

Reply EncodeReply(const Method& method, const Request& request, const absl::Status& status,
                  std::span<const Task> tasks) {
  const Fields& fields = FieldsOf(method);
  if (method.shape == Shape::kStream) {
    return wire::Encode([&](auto& out) {
      out.Number(fields.stream_out.request_id, request.request_id);
      if (!status.ok()) return AddError(out, fields.stream_out.error, status);
      out.Message(fields.stream_out.batch, [&](auto& batch) { AddResults(batch, fields, tasks); });
    });
  }
  if (!status.ok()) return {};
  if (method.shape == Shape::kBatch) {
    return wire::Encode([&](auto& out) { AddResults(out, fields, tasks); });
  }
  return wire::Encode([&](auto& out) { AddAnswer(out, fields, tasks.front()); });
}

}  // namespace pqbatch
