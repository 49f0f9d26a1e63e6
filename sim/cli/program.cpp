#include "cli/program.hpp"

#include <cerrno>
#include <cstdio>
#include <new>
#include <system_error>

#include <fmt/core.h>

#include "base/error.hpp"
#include "io/files.hpp"

namespace smsim {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw RunError("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void warn(std::string_view message) { fmt::print(stderr, "warning: {}\n", message); }

int run_program(std::string_view name, const std::function<int()>& work) noexcept {
  const auto complain = [&](std::string_view message, int status) {
    for (const std::string_view part : {name, std::string_view(": "), message, std::string_view("\n")})
      (void)std::fwrite(part.data(), 1, part.size(), stderr);
    return status;
  };
  try {
    remove_unfinished_outputs_on_interrupt();
    return work();
  } catch (const InputError& error) {
    return complain(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", 1);
  } catch (const std::exception& error) {
    return complain(error.what(), 1);
  }
}

}  // namespace smsim
