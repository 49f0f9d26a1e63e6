#pragma once

#include <memory>
#include <stdexcept>
#include <string>

namespace smsim {

/// Where a value came from. The file name is shared because every parsed value carries one.
struct Location {
  std::shared_ptr<const std::string> file;
  int line = 0;  // from 1; 0 when the value has no line, such as one given by a flag

  static Location in(std::string name, int line = 0) {
    return {std::make_shared<const std::string>(std::move(name)), line};
  }
  [[nodiscard]] Location at_line(int other) const { return {file, other}; }
  /// "file:line: ", or as much of it as is known.
  [[nodiscard]] std::string prefix() const {
    if (!file) return {};
    return line > 0 ? *file + ":" + std::to_string(line) + ": " : *file + ": ";
  }
};

/// The user's input or usage is wrong: exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const Location& where, const std::string& message) : runtime_error(where.prefix() + message) {}
};

/// The input was fine but the work could not be done, as in a deadlock or a failed write: exit status 1.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace smsim
