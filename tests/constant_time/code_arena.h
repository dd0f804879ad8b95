// Memory for the tracer's copies of code, and the few instructions that it adds to them. None of
// those touches the flags or the stack.
#pragma once

#include <Zydis/Zydis.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "core/base/bytes.h"

namespace pqbatch::checks {

// A jump that is yet to be written. Until then it traps, with the program counter one byte in.
inline constexpr uint8_t kExitBytes = 14;
void WriteJump(uint8_t* exit, const uint8_t* target);

class CodeArena {
 public:
  // Near enough to `code` for copies of it to reach its data by 32-bit offsets. Never freed.
  explicit CodeArena(const uint8_t* code);
  bool IsNear(const uint8_t* code) const;

  uint8_t* here() const { return next_code_; }
  uint32_t* NewChecksum();

  void Emit(ByteView bytes);
  void Emit(std::initializer_list<uint8_t> bytes) { Emit(ByteView(bytes.begin(), bytes.size())); }
  uint8_t* EmitExit();

  // Writes at `field` the offset of `target` from here(), where the last instruction ends.
  void SetOffset(uint8_t* field, const void* target) const;

  // Probes borrow these two.
  void SaveRax() { EmitWithData({0x48, 0x89, 0x05}, &data_->rax); }
  void RestoreRax() { EmitWithData({0x48, 0x8b, 0x05}, &data_->rax); }
  void SaveRcx() { EmitWithData({0x48, 0x89, 0x0d}, &data_->rcx); }
  void RestoreRcx() { EmitWithData({0x48, 0x8b, 0x0d}, &data_->rcx); }

  // Each sets rax. `end` is where the operand's own instruction ends.
  void LoadNumber(uint8_t number) { Emit({0xb8, number, 0, 0, 0}); }
  void LoadRegister(ZydisRegister source);
  void LoadValue(const ZydisDecodedOperand& operand, const uint8_t* end);
  void LoadAddress(const ZydisDecodedOperand& operand);

  // Folds rax into a CRC-32C, and overwrites rax.
  void FoldRax(uint32_t* checksum);

  // The same for a vector register.
  void FoldVector(ZydisRegister source, uint32_t* checksum);

  // Skips the exit that follows if rax is `value`. Overwrites rcx.
  void SkipExitIfRaxIs(const void* value);

 private:
  static constexpr size_t kCodeBytes = size_t{48} << 20;
  struct Data {
    uint64_t rax, rcx, folded[8];
    uint32_t checksums[1 << 20];
  };

  void EmitWithData(std::initializer_list<uint8_t> opcode, const void* data);
  void FoldWords(size_t count, uint32_t* checksum);
  void EmitLoad(ZydisMnemonic mnemonic, ZydisRegister target, const ZydisEncoderOperand& source);
  void EmitWidening(const ZydisEncoderOperand& source, size_t bits);

  uint8_t* code_ = nullptr;
  uint8_t* next_code_;
  Data* data_;
  size_t checksum_count_ = 0;
};

}  // namespace pqbatch::checks
