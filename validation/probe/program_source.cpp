#include "probe/program_source.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/text.hpp"

namespace smsim::probe {
namespace {

/// How to keep one chain of an op going. In the statement, {0} is the chain's variable.
struct Recipe {
  std::string_view type;
  std::string_view first;
  std::string_view statement;
  std::string_view result;
};

// Each is volatile and feeds itself, so the compiler can neither drop nor merge them.
const std::map<std::string_view, Recipe>& recipes() {
  static const std::map<std::string_view, Recipe> all{
      {"ffma",
       {"float", "seed", R"(asm volatile("fma.rn.f32 %0, %0, %1, %1;" : "+f"({0}) : "f"(seed));)", "{0}"}},
      {"fadd",
       {"float", "seed", R"(asm volatile("add.rn.f32 %0, %0, %1;" : "+f"({0}) : "f"(seed));)", "{0}"}},
      {"fmul",
       {"float", "seed", R"(asm volatile("mul.rn.f32 %0, %0, %1;" : "+f"({0}) : "f"(seed));)", "{0}"}},
      {"dfma",
       {"double", "seed", R"(asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"({0}) : "d"(wide));)", "{0}"}},
      {"shf",
       {"unsigned", "bits", R"(asm volatile("shf.l.wrap.b32 %0, %0, %0, %1;" : "+r"({0}) : "r"(bits));)",
        "{0}"}},
      {"mufu", {"float", "seed", R"(asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"({0}));)", "{0}"}},
      {"lds",
       {"unsigned", "cell", R"(asm volatile("ld.volatile.shared.u32 %0, [%0];" : "+r"({0}));)", "{0}"}},
      {"hmma",
       {"float4", "{}",
        R"(asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {{%0,%1,%2,%3}}, {{%4,%4,%4,%4}}, {{%4,%4}}, {{%0,%1,%2,%3}};" : "+f"({0}.x), "+f"({0}.y), "+f"({0}.z), "+f"({0}.w) : "r"(bits));)",
        "{0}.x + {0}.y + {0}.z + {0}.w"}},
  };
  return all;
}

class Generator {
 public:
  Generator(const Program& program, const Code& code) : program_(program), code_(code.instructions) {}

  std::string generate() {
    for (std::size_t pc = 0; pc < code_.size(); ++pc) {
      for (std::size_t end = code_.size(); end-- > pc;) {  // the outermost loop first
        const bool is_loop = code_[end].flow == Flow::kLoop || code_[end].flow == Flow::kRepeat;
        if (!is_loop || code_[end].target != static_cast<int>(pc)) continue;
        body_ += fmt::format("#pragma unroll 1\nfor ({} i = {}; i > 0; --i) {{\n",
                             code_[end].trips < (1 << 30) ? "int" : "long long", code_[end].trips);
      }
      add(code_[pc]);
    }
    for (const auto& [ring, use] : turns_) {
      if (use.second % use.first->ring_size != 0)
        refuse(*use.first, "a count that is no multiple of its chains");
    }
    return declarations_ + "start();\n" + body_ + "finish(" + result_ + ");\n";
  }

 private:
  [[noreturn]] void refuse(const Instruction& instruction, const std::string& what) const {
    throw InputError(program_.file.at_line(instruction.line), "the probe cannot generate " + what);
  }

  void add(const Instruction& instruction) {
    if (instruction.flow == Flow::kLoop || instruction.flow == Flow::kRepeat) body_ += "}\n";
    if (instruction.flow == Flow::kJump) refuse(instruction, "divergent branches");
    if (instruction.overhead) return;
    if (instruction.flow == Flow::kBarrier && instruction.barrier == 0 && instruction.barrier_warps == 0) {
      body_ += "__syncthreads();\n";
      return;
    }
    const auto found = recipes().find(instruction.name);
    if (found == recipes().end())
      refuse(instruction, in_quotes(instruction.name) +
                              "; it knows ffma, fadd, fmul, dfma, shf, mufu, lds, hmma and a plain bar");
    if (!instruction.reads.empty()) refuse(instruction, "'after'");
    if (instruction.ring_size == 0) refuse(instruction, "an entry without 'chains'");
    if (instruction.passes > 1) refuse(instruction, "bank conflicts or wide accesses");
    const Recipe& recipe = found->second;
    auto& [first, turn] = turns_.try_emplace(instruction.ring, &instruction, 0).first->second;
    const std::string variable = fmt::format("v{}", instruction.ring + (turn % instruction.ring_size));
    if (turn++ < instruction.ring_size) {
      const std::string offset = recipe.type == "float4" ? fmt::format("{{seed + {}}}", turn)
                                                         : fmt::format("{} + {} * zero", recipe.first, turn);
      declarations_ += fmt::format("{} {} = {};\n", recipe.type, variable, offset);
      result_ += " + " + fmt::format(fmt::runtime(recipe.result), variable);
    }
    body_ += fmt::format(fmt::runtime(recipe.statement), variable) + "\n";
  }

  const Program& program_;
  const std::vector<Instruction>& code_;
  std::map<int, std::pair<const Instruction*, int>> turns_;  // by ring
  std::string declarations_;
  std::string body_;
  std::string result_ = "0.f";
};

}  // namespace

std::string program_source(const Kernel& kernel) {
  const Program& program = *kernel.program;
  if (!program.written)
    throw InputError(program.file.at_line(0),
                     "the probe cannot run a listing or a trace, only a written 'body'");
  const auto names = [](const Code& code) {
    std::vector<std::string> all(code.instructions.size());
    std::ranges::transform(code.instructions, all.begin(), &Instruction::name);
    return all;
  };
  const Code& code = program.codes.front();
  if (std::ranges::any_of(program.codes, [&](const Code& other) { return names(other) != names(code); })) {
    throw InputError(program.file, "the probe cannot generate warps that run different code");
  }
  const bool reads_shared = code.totals.count[static_cast<std::size_t>(OpClass::kShared)] > 0;
  if (reads_shared && kernel.shape.shared_memory < 4)
    throw InputError(program.file, "to run 'lds', the kernel needs a 'shared_memory' of at least 4 bytes");
  return (reads_shared ? "const unsigned cell = self_pointing_cell();\n" : "") +
         Generator(program, code).generate();
}

}  // namespace smsim::probe
