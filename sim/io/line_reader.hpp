#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "io/limits.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace smsim {

/// Reads a large text file line by line, unpacking it if it is gzipped.
class LineReader {
 public:
  LineReader(const std::filesystem::path& path, const Limits& limits);

  /// Trimmed, and valid until the next call. Nothing at the end.
  std::optional<std::string_view> next();
  [[nodiscard]] const Location& where() const { return where_; }
  [[noreturn]] void fail(const std::string& message) const { throw InputError(where_, message); }

 private:
  struct Closer {
    void operator()(gzFile_s* file) const;
  };
  bool read_more();

  Location where_;
  std::unique_ptr<gzFile_s, Closer> file_;
  std::int64_t limit_;
  std::int64_t bytes_ = 0;
  std::string buffer_;
  std::size_t used_ = 0;
};

/// The first line that is not blank, to tell a file's format by. Empty for a pipe, which cannot be read
/// twice.
std::string first_line_of(const std::filesystem::path& path);

}  // namespace smsim
