#include "tests/constant_time/tracer.h"

#include <Zydis/Zydis.h>
#include <ucontext.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <memory_resource>
#include <span>
#include <string_view>
#include <unordered_map>

#include "tests/constant_time/code_arena.h"
#include "tests/support/require.h"

namespace pqbatch::checks {
namespace {

struct Instruction : ZydisDecodedInstruction {
  explicit Instruction(const uint8_t* code) : start(code) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    Require(ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH, this,
                                                all_operands)),
            "Zydis knows every instruction");
  }

  const uint8_t* end() const { return start + length; }
  std::span<const ZydisDecodedOperand> operands() const { return {all_operands, operand_count}; }
  bool is_direct() const { return all_operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE; }
  const uint8_t* target() const { return end() + all_operands[0].imm.value.s; }

  const uint8_t* start;
  ZydisDecodedOperand all_operands[ZYDIS_MAX_OPERAND_COUNT];
};

// The time of these depends on values that no probe reads.
void RefuseIfOpaque(const Instruction& instruction) {
  const std::string_view name = ZydisMnemonicGetString(instruction.mnemonic);
  for (const std::string_view part : {"maskmov", "sqrt", "div"}) {
    if (name.find(part) == name.npos || name == "div" || name == "idiv") continue;
    std::fprintf(stderr, "the tracer cannot tell whether this %s takes a secret\n",
                 ZydisMnemonicGetString(instruction.mnemonic));
    std::abort();
  }
}

// A fixed offset from the stack pointer or the program counter cannot be secret.
bool HasComputedAddress(const ZydisDecodedOperandMem& memory) {
  return memory.index != ZYDIS_REGISTER_NONE ||
         (memory.base != ZYDIS_REGISTER_NONE && memory.base != ZYDIS_REGISTER_RSP &&
          memory.base != ZYDIS_REGISTER_RIP);
}

class Tracer {
 public:
  static Tracer& Get() {
    static Tracer tracer;
    return tracer;
  }

  // The copy of the block at `code`. Copies push their own return addresses, so `ret` stays as is.
  uint8_t* Translate(const uint8_t* code) {
    uint8_t*& copy = copies_[code];
    if (copy != nullptr) return copy;
    arena_ = ArenaNear(code);
    copy = arena_->here();
    while (code != nullptr) code = TranslateInstruction(Instruction(code));
    return copy;
  }

  void Report(void (*report)(const Observation&)) {
    for (const Probe& probe : probes_) {
      report({probe.fault, reinterpret_cast<uintptr_t>(probe.instruction), *probe.checksum});
      *probe.checksum = 0;
    }
  }

 private:
  struct Probe {
    Fault fault;
    const uint8_t* instruction;
    uint32_t* checksum;
  };

  struct Exit {
    CodeArena* arena;
    const uint8_t* target;  // If null, the target is in rax, and rax and rcx are saved.
  };

  Tracer() {
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int, siginfo_t*, void* context) {
      greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
      --registers[REG_RIP];  // Runs the exit again, which by then is a jump.
      Get().Connect(Load<uint8_t*>(&registers[REG_RIP]), Load<uint8_t*>(&registers[REG_RAX]));
    };
    sigaction(SIGTRAP, &action, nullptr);
  }

  // An indirect exit grows a chain of comparisons, one for each target that it has had.
  void Connect(uint8_t* at, const uint8_t* rax) {
    const Exit exit = exits_.at(at);
    if (exit.target != nullptr) return WriteJump(at, Translate(exit.target));
    arena_ = exit.arena;
    WriteJump(at, arena_->here());
    arena_->SkipExitIfRaxIs(rax);
    EmitExit(nullptr);
    arena_->RestoreRcx();
    arena_->RestoreRax();
    EmitExit(rax);
  }

  CodeArena* ArenaNear(const uint8_t* code) {
    for (CodeArena& arena : arenas_) {
      if (arena.IsNear(code)) return &arena;
    }
    return &arenas_.emplace_back(code);
  }

  void EmitExit(const uint8_t* target) { exits_[arena_->EmitExit()] = {arena_, target}; }

  uint32_t* NewProbe(Fault fault, const Instruction& instruction) {
    probes_.push_back({fault, instruction.start, arena_->NewChecksum()});
    return probes_.back().checksum;
  }

  template <typename LoadRax>
  void EmitProbe(uint32_t* checksum, LoadRax load) {
    arena_->SaveRax();
    load();
    arena_->FoldRax(checksum);
    arena_->RestoreRax();
  }

  // Returns the next instruction of the block, or null.
  const uint8_t* TranslateInstruction(const Instruction& instruction) {
    RefuseIfOpaque(instruction);
    ProbeMemory(instruction);
    ProbeDivision(instruction);
    switch (instruction.meta.category) {
      case ZYDIS_CATEGORY_COND_BR:
        EmitBranch(instruction);
        return nullptr;
      case ZYDIS_CATEGORY_CALL:
      case ZYDIS_CATEGORY_UNCOND_BR:
        EmitCallOrJump(instruction);
        return nullptr;
      default:
        EmitCopy(instruction);
        const bool ends = instruction.meta.category == ZYDIS_CATEGORY_RET ||
                          instruction.mnemonic == ZYDIS_MNEMONIC_UD2;
        return ends ? nullptr : instruction.end();
    }
  }

  void ProbeMemory(const Instruction& instruction) {
    if (instruction.mnemonic == ZYDIS_MNEMONIC_NOP) return;
    const auto probe = [&](auto load) { EmitProbe(NewProbe(Fault::kAddress, instruction), load); };
    for (const ZydisDecodedOperand& operand : instruction.operands()) {
      if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY || operand.mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
        continue;
      }
      if (operand.mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
        ProbeGather(instruction, operand.mem);
      } else if (HasComputedAddress(operand.mem)) {
        probe([&] { arena_->LoadAddress(operand); });
      }
      // A mask or a repeat count also decides which bytes are touched.
      if (instruction.avx.mask.reg > ZYDIS_REGISTER_K0) {
        probe([&] { arena_->LoadRegister(instruction.avx.mask.reg); });
      }
      if (instruction.meta.category == ZYDIS_CATEGORY_STRINGOP &&
          (instruction.attributes &
           (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))) {
        probe([&] { arena_->LoadRegister(ZYDIS_REGISTER_RCX); });
      }
    }
  }

  // Or a scatter. In AVX2's form, the third operand is the mask.
  void ProbeGather(const Instruction& instruction, const ZydisDecodedOperandMem& memory) {
    uint32_t* const checksum = NewProbe(Fault::kAddress, instruction);
    if (memory.base != ZYDIS_REGISTER_NONE) {
      EmitProbe(checksum, [&] { arena_->LoadRegister(memory.base); });
    }
    arena_->SaveRax();
    arena_->FoldVector(memory.index, checksum);
    if (instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX) {
      arena_->FoldVector(instruction.operands()[2].reg.value, checksum);
    }
    arena_->RestoreRax();
  }

  void ProbeDivision(const Instruction& instruction) {
    if (instruction.mnemonic != ZYDIS_MNEMONIC_DIV && instruction.mnemonic != ZYDIS_MNEMONIC_IDIV) {
      return;
    }
    uint32_t* const checksum = NewProbe(Fault::kDivision, instruction);
    for (const ZydisDecodedOperand& operand : instruction.operands()) {
      if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) == 0) continue;
      EmitProbe(checksum, [&] { arena_->LoadValue(operand, instruction.end()); });
    }
  }

  void EmitBranch(const Instruction& instruction) {
    uint32_t* const checksum = NewProbe(Fault::kBranch, instruction);
    const bool is_long = instruction.opcode_map == ZYDIS_OPCODE_MAP_0F;
    const uint8_t short_opcode = is_long ? instruction.opcode - 0x10 : instruction.opcode;
    arena_->Emit({short_opcode, 0});
    uint8_t* const not_taken = arena_->here();
    EmitProbe(checksum, [&] { arena_->LoadNumber(1); });
    EmitExit(instruction.end());
    not_taken[-1] = arena_->here() - not_taken;
    EmitProbe(checksum, [&] { arena_->LoadNumber(2); });
    EmitExit(instruction.target());
  }

  void EmitCallOrJump(const Instruction& instruction) {
    if (!instruction.is_direct()) {
      const auto load = [&] { arena_->LoadValue(instruction.operands()[0], instruction.end()); };
      EmitProbe(NewProbe(Fault::kBranch, instruction), load);
      arena_->SaveRcx();
      load();
    }
    if (instruction.meta.category == ZYDIS_CATEGORY_CALL) {
      arena_->Emit({0xe8, kExitBytes, 0, 0, 0});  // Calls the second exit; returns to the first.
      EmitExit(instruction.end());
    }
    EmitExit(instruction.is_direct() ? instruction.target() : nullptr);
  }

  void EmitCopy(const Instruction& instruction) {
    uint8_t* const copy = arena_->here();
    arena_->Emit(ByteView(instruction.start, instruction.length));
    if (instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE) {
      arena_->SetOffset(copy + instruction.raw.disp.offset,
                        instruction.end() + instruction.raw.disp.value);
    }
  }

  // The traced code may trap in the middle of malloc, so the tracer has memory of its own.
  static inline std::byte buffer[64 << 20];
  std::pmr::monotonic_buffer_resource memory_{buffer, sizeof buffer,
                                              std::pmr::null_memory_resource()};
  std::pmr::deque<CodeArena> arenas_{&memory_};
  std::pmr::deque<Probe> probes_{&memory_};
  std::pmr::unordered_map<const uint8_t*, uint8_t*> copies_{&memory_};
  std::pmr::unordered_map<const uint8_t*, Exit> exits_{&memory_};
  CodeArena* arena_ = nullptr;  // The one being written.
};

void Call(const std::function<void()>& operation) { operation(); }

}  // namespace

void Trace(const std::function<void()>& operation, void (*report)(const Observation&)) {
  Tracer& tracer = Tracer::Get();
  uint8_t* const copy = tracer.Translate(reinterpret_cast<const uint8_t*>(Call));
  reinterpret_cast<decltype(&Call)>(copy)(operation);
  tracer.Report(report);
}

}  // namespace pqbatch::checks
