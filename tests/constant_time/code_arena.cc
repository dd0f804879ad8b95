#include "tests/constant_time/code_arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "tests/support/require.h"

namespace pqbatch::checks {
namespace {

constexpr intptr_t kNear = intptr_t{1} << 30;

intptr_t Distance(const void* from, const void* to) {
  return reinterpret_cast<intptr_t>(to) - reinterpret_cast<intptr_t>(from);
}

ZydisEncoderOperand RegisterOperand(ZydisRegister value) {
  ZydisEncoderOperand operand{};
  operand.type = ZYDIS_OPERAND_TYPE_REGISTER;
  operand.reg.value = value;
  return operand;
}

ZydisEncoderOperand MemoryOperand(const ZydisDecodedOperandMem& memory, uint16_t bytes) {
  ZydisEncoderOperand operand{};
  operand.type = ZYDIS_OPERAND_TYPE_MEMORY;
  operand.mem = {memory.base, memory.index, memory.scale, memory.disp.value, bytes};
  return operand;
}

}  // namespace

void WriteJump(uint8_t* exit, const uint8_t* target) {
  if (std::abs(Distance(exit, target)) < kNear) {
    exit[0] = 0xe9;  // jmp target
    Store<int32_t>(exit + 1, Distance(exit + 5, target));
  } else {
    constexpr uint8_t kJump[] = {0xff, 0x25, 0, 0, 0, 0};  // jmp [rip]
    Store(std::ranges::copy(kJump, exit).out, target);
  }
}

CodeArena::CodeArena(const uint8_t* code) {
  constexpr intptr_t kStep = intptr_t{64} << 20;
  static_assert(kCodeBytes + sizeof(Data) <= kStep);
  const intptr_t start = reinterpret_cast<intptr_t>(code) & -kStep;
  for (intptr_t below = kStep; code_ == nullptr; below += kStep) {
    Require(below < kNear - kStep, "there is free address space below the code");
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void* const mapped =
        mmap(reinterpret_cast<void*>(start - below), kStep, PROT_READ | PROT_WRITE | PROT_EXEC,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (mapped != MAP_FAILED) code_ = static_cast<uint8_t*>(mapped);
  }
  next_code_ = code_;
  data_ = reinterpret_cast<Data*>(code_ + kCodeBytes);
}

bool CodeArena::IsNear(const uint8_t* code) const {
  return std::abs(Distance(code_, code)) < kNear;
}

uint32_t* CodeArena::NewChecksum() {
  Require(checksum_count_ < std::size(data_->checksums), "there is room for a checksum");
  return &data_->checksums[checksum_count_++];
}

void CodeArena::Emit(ByteView bytes) {
  Require(next_code_ + bytes.size() <= code_ + kCodeBytes, "there is room for code");
  next_code_ = std::ranges::copy(bytes, next_code_).out;
}

uint8_t* CodeArena::EmitExit() {
  constexpr uint8_t kTrap[kExitBytes] = {0xcc};  // int3
  Emit(kTrap);
  return next_code_ - kExitBytes;
}

void CodeArena::SetOffset(uint8_t* field, const void* target) const {
  const intptr_t offset = Distance(next_code_, target);
  Require(offset == static_cast<int32_t>(offset), "data is within reach of the copied code");
  Store<int32_t>(field, offset);
}

void CodeArena::LoadRegister(ZydisRegister source) {
  if (ZydisRegisterGetClass(source) == ZYDIS_REGCLASS_MASK) {
    EmitLoad(ZYDIS_MNEMONIC_KMOVQ, ZYDIS_REGISTER_RAX, RegisterOperand(source));
  } else {
    EmitWidening(RegisterOperand(source),
                 ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, source));
  }
}

void CodeArena::LoadValue(const ZydisDecodedOperand& operand, const uint8_t* end) {
  if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) return LoadRegister(operand.reg.value);
  if (operand.mem.segment == ZYDIS_REGISTER_FS) Emit({0x64});
  EmitWidening(MemoryOperand(operand.mem, operand.size / 8), operand.size);
  if (operand.mem.base == ZYDIS_REGISTER_RIP) {
    SetOffset(next_code_ - 4, end + operand.mem.disp.value);
  }
}

void CodeArena::LoadAddress(const ZydisDecodedOperand& operand) {
  EmitLoad(ZYDIS_MNEMONIC_LEA, ZYDIS_REGISTER_RAX, MemoryOperand(operand.mem, 8));
}

void CodeArena::FoldRax(uint32_t* checksum) {
  EmitWithData({0x48, 0x89, 0x05}, data_->folded);  // mov [folded], rax
  FoldWords(1, checksum);
}

void CodeArena::FoldVector(ZydisRegister source, uint32_t* checksum) {
  const size_t bits = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, source);
  const unsigned id = static_cast<uint8_t>(ZydisRegisterGetId(source));
  const uint8_t operands = 0x05 | (id & 7) << 3;
  if (bits < 512 && id < 16) {
    const uint8_t vex = 0xfe ^ (id & 8) << 4;
    EmitWithData({0xc5, vex, 0x7f, operands}, data_->folded);  // vmovdqu [folded], ymm
  } else {
    const uint8_t evex = 0xf1 ^ (id & 8) << 4 ^ (id & 16);
    EmitWithData({0x62, evex, 0xfe, 0x48, 0x7f, operands}, data_->folded);  // vmovdqu64, zmm
  }
  FoldWords(bits / 64, checksum);
}

void CodeArena::FoldWords(size_t count, uint32_t* checksum) {
  EmitWithData({0x8b, 0x05}, checksum);  // mov eax, [checksum]
  for (size_t i = 0; i < count; ++i) {
    EmitWithData({0xf2, 0x48, 0x0f, 0x38, 0xf1, 0x05}, &data_->folded[i]);  // crc32 rax, [folded]
  }
  EmitWithData({0x89, 0x05}, checksum);  // mov [checksum], eax
}

void CodeArena::SkipExitIfRaxIs(const void* value) {
  Emit({0x48, 0xb9, 0, 0, 0, 0, 0, 0, 0, 0});  // mov rcx, -value
  Store(next_code_ - 8, Distance(value, nullptr));
  Emit({0x48, 0x8d, 0x0c, 0x08});  // lea rcx, [rax + rcx]
  Emit({0xe3, kExitBytes});        // jrcxz
}

void CodeArena::EmitWithData(std::initializer_list<uint8_t> opcode, const void* data) {
  Emit(opcode);
  Emit({0, 0, 0, 0});
  SetOffset(next_code_ - 4, data);
}

void CodeArena::EmitLoad(ZydisMnemonic mnemonic, ZydisRegister target,
                         const ZydisEncoderOperand& source) {
  ZydisEncoderRequest request{};
  request.machine_mode = ZYDIS_MACHINE_MODE_LONG_64;
  request.mnemonic = mnemonic;
  request.operand_count = 2;
  request.operands[0] = RegisterOperand(target);
  request.operands[1] = source;
  uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
  ZyanUSize size = sizeof bytes;
  Require(ZYAN_SUCCESS(ZydisEncoderEncodeInstruction(&request, bytes, &size)),
          "a probe can be encoded");
  Emit(ByteView(bytes, size));
}

void CodeArena::EmitWidening(const ZydisEncoderOperand& source, size_t bits) {
  EmitLoad(bits < 32 ? ZYDIS_MNEMONIC_MOVZX : ZYDIS_MNEMONIC_MOV,
           bits == 64 ? ZYDIS_REGISTER_RAX : ZYDIS_REGISTER_EAX, source);
}

}  // namespace pqbatch::checks
