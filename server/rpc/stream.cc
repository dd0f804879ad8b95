#include "server/rpc/stream.h"

#include <absl/time/clock.h>

#include <list>
#include <memory>
#include <optional>
#include <utility>

#include "server/calls/calls.h"
#include "server/rpc/convert.h"

namespace pqbatch {
namespace {

// A stream stops reading while this much is unanswered, or answered and unsent, and HTTP/2's flow
// control then holds the client back. It is several batches, and within a caller's default share of
// the queue.
constexpr size_t kWindowMessages = 1024;
constexpr size_t kWindowBytes = 512 << 10;

}  // namespace

class Streams::Stream final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  Stream(Streams& owner, Backend& backend, grpc::CallbackServerContext& context, Caller caller)
      : owner_(owner),
        backend_(backend),
        context_(context),
        caller_(std::move(caller)),
        deadline_(DeadlineOf(context)) {}

  void Begin() {
    const absl::Status refusal = backend_.gate.closed()
                                     ? ShuttingDown()
                                     : Authenticate(backend_.policy.Get().get(), caller_);
    if (!refusal.ok()) AuditRefusal(refusal);
    const std::lock_guard lock(mutex_);
    if (!refusal.ok()) end_ = refusal;
    Advance();
  }

  // Reads no more, and finishes once the accepted requests are answered.
  void End(const absl::Status& status) {
    const std::lock_guard lock(mutex_);
    if (!end_) end_ = status;
    Advance();
  }

 private:
  struct Message;
  using Messages = std::list<std::shared_ptr<Message>>;

  struct Message final : Responder {
    Message(Stream& stream, grpc::Slice request) : stream(stream), request(std::move(request)) {}

    void Respond(const absl::Status& status, Reply reply) override {
      const grpc::Slice pieces[] = {
          ToSlice(EncodeStreamEnvelope(envelope.request_id, status, reply.size())),
          ToSlice(std::move(reply))};
      grpc::ByteBuffer(pieces, std::size(pieces)).Swap(&response);
      stream.OnAnswered(place);
    }

    Stream& stream;
    const grpc::Slice request;
    StreamEnvelope envelope;
    std::unique_ptr<Call> call;
    grpc::ByteBuffer response;
    Messages::iterator place;
  };

  void OnReadDone(bool ok) override {
    if (!ok) return End(absl::OkStatus());
    const auto message = std::make_shared<Message>(*this, Flatten(incoming_));
    const absl::Status fault = ParseStreamEnvelope(View(message->request), message->envelope);
    message->call = NewCall({backend_, Method::kStreamDecapsulate, caller_, deadline_, *message});
    {
      const std::lock_guard lock(mutex_);
      if (end_) return;
      message->place = running_.insert(running_.end(), message);
      held_bytes_ += message->request.size();
    }
    message->call->Start(message->envelope.batch, fault);
    const std::lock_guard lock(mutex_);
    reading_ = false;
    Advance();
  }

  void OnAnswered(Messages::iterator message) {
    const std::lock_guard lock(mutex_);
    answered_.splice(answered_.end(), running_, message);
    Advance();
  }

  void OnWriteDone(bool ok) override {
    std::shared_ptr<Message> sent;  // Destroyed after the lock is released.
    const std::lock_guard lock(mutex_);
    sent = std::move(answered_.front());
    answered_.pop_front();
    held_bytes_ -= sent->request.size();
    writing_ = false;
    if (!ok) Break();
    Advance();
  }

  void OnCancel() override {
    Messages running;
    {
      const std::lock_guard lock(mutex_);
      Break();
      running = running_;
      Advance();
    }
    for (const auto& message : running) message->call->Cancel();
  }

  void OnDone() override {
    {
      const std::lock_guard lock(owner_.mutex_);
      owner_.open_.erase(this);
    }
    // Whoever called Finish may not have let go of the mutex yet.
    {
      const std::lock_guard lock(mutex_);
    }
    delete this;
  }

  void Break() {
    broken_ = true;
    end_ = absl::CancelledError();
  }

  // Starts whichever of writing, reading and finishing is now possible. Requires the lock.
  void Advance() {
    if (finished_) return;
    if (broken_ && !writing_) answered_.clear();
    if (!writing_ && !answered_.empty()) {
      writing_ = true;
      grpc::WriteOptions options;
      if (answered_.size() > 1) options.set_buffer_hint();  // One system call sends them all.
      StartWrite(&answered_.front()->response, options);
    }
    const size_t held = running_.size() + answered_.size();
    if (!end_ && !reading_ && held < kWindowMessages && held_bytes_ < kWindowBytes) {
      reading_ = true;
      StartRead(&incoming_);
    }
    if (end_ && held == 0) {
      finished_ = true;
      if (context_.IsCancelled()) Break();
      backend_.metrics->CountCall(Method::kStreamDecapsulate, end_->code());
      Finish(ToGrpc(*end_));
    }
  }

  void AuditRefusal(const absl::Status& status) const {
    if (backend_.audit_log == nullptr) return;
    backend_.audit_log->Record({.time = absl::Now(),
                                .identity = caller_.identity(),
                                .peer = caller_.peer,
                                .method = MethodName(Method::kStreamDecapsulate),
                                .key_id = "",
                                .items = 0,
                                .code = CodeName(status.code())});
  }

  Streams& owner_;
  Backend& backend_;
  const grpc::CallbackServerContext& context_;
  const Caller caller_;
  const batching::Time deadline_;
  grpc::ByteBuffer incoming_;

  std::mutex mutex_;  // Guards all below.
  Messages running_;
  Messages answered_;  // The first may be being written.
  size_t held_bytes_ = 0;
  std::optional<absl::Status> end_;
  bool reading_ = false;
  bool writing_ = false;
  bool broken_ = false;  // Nothing reaches the client any more.
  bool finished_ = false;
};

grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* Streams::Open(
    Backend& backend, grpc::CallbackServerContext& context, Caller caller) {
  auto* const stream = new Stream(*this, backend, context, std::move(caller));
  const std::lock_guard lock(mutex_);
  open_.insert(stream);
  stream->Begin();
  return stream;
}

void Streams::Drain() {
  const std::lock_guard lock(mutex_);
  for (Stream* stream : open_) stream->End(ShuttingDown());
}

}  // namespace pqbatch
