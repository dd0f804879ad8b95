// The protobuf wire format, read as views and written in one piece.
//
// Generated messages would allocate three times for each item of a batch, which costs a tenth of
// decoding it, and would leave copies of secrets in strings that nobody wipes.
#pragma once

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/base/bytes.h"
#include "server/calls/reply.h"

namespace pqbatch::wire {

using Format = google::protobuf::internal::WireFormatLite;
using Output = google::protobuf::io::CodedOutputStream;

// Calls on_bytes(field, view) or on_number(field, value) for each field of those two kinds, and
// skips the others. Returns whether the message is well-formed.
template <typename OnBytes, typename OnNumber>
bool ReadFields(ByteView message, OnBytes on_bytes, OnNumber on_number) {
  google::protobuf::io::CodedInputStream input(message.data(), static_cast<int>(message.size()));
  while (static_cast<size_t>(input.CurrentPosition()) < message.size()) {
    const uint32_t tag = input.ReadTagNoLastTag();
    const int field = Format::GetTagFieldNumber(tag);
    if (field == 0) return false;
    if (Format::GetTagWireType(tag) == Format::WIRETYPE_LENGTH_DELIMITED) {
      int size = 0;
      if (!input.ReadVarintSizeAsInt(&size) || !input.Skip(size)) return false;
      on_bytes(field, message.subspan(input.CurrentPosition() - size, size));
    } else if (Format::GetTagWireType(tag) == Format::WIRETYPE_VARINT) {
      uint64_t value = 0;
      if (!input.ReadVarint64(&value)) return false;
      on_number(field, value);
    } else if (!Format::SkipField(&input, tag)) {
      return false;
    }
  }
  return true;
}

// Writes fields, or if kWrite is false only adds up their size.
template <bool kWrite>
class Encoder {
 public:
  explicit Encoder(uint8_t* out = nullptr) : out_(out) {}

  void Number(int field, uint64_t value) {
    Varint(Format::MakeTag(field, Format::WIRETYPE_VARINT));
    Varint(value);
  }

  // The start of a field whose `size` bytes follow.
  void Header(int field, size_t size) {
    Varint(Format::MakeTag(field, Format::WIRETYPE_LENGTH_DELIMITED));
    Varint(size);
  }

  void Bytes(int field, ByteView value) {
    Header(field, value.size());
    if (kWrite && !value.empty()) std::memcpy(out_ + size_, value.data(), value.size());
    size_ += value.size();
  }

  void Text(int field, std::string_view value) { Bytes(field, AsBytes(value)); }

  // `fill` takes an encoder of either kind, and gives it the same fields each time.
  template <typename Fill>
  void Message(int field, Fill fill) {
    Encoder<false> inner;
    fill(inner);
    Header(field, inner.size());
    if constexpr (kWrite) {
      fill(*this);
    } else {
      size_ += inner.size();
    }
  }

  size_t size() const { return size_; }

 private:
  void Varint(uint64_t value) {
    if constexpr (kWrite) {
      size_ = Output::WriteVarint64ToArray(value, out_ + size_) - out_;
    } else {
      size_ += Output::VarintSize64(value);
    }
  }

  uint8_t* out_;
  size_t size_ = 0;
};

template <typename Fill>
Reply Encode(Fill fill) {
  Encoder<false> measure;
  fill(measure);
  Reply reply(measure.size());
  Encoder<true> write(reply.data());
  fill(write);
  return reply;
}

}  // namespace pqbatch::wire
