#include "io/line_reader.hpp"

#include <utility>

#include <fmt/core.h>
#include <zlib.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "io/files.hpp"

namespace smsim {
namespace {

constexpr unsigned kChunk = 1U << 16U;
constexpr std::size_t kLongestLine = 1U << 20U;

}  // namespace

void LineReader::Closer::operator()(gzFile_s* file) const { gzclose(file); }

LineReader::LineReader(const std::filesystem::path& path, const Limits& limits)
    : where_(Location::in(printable(path.string()))), limit_(limits.trace_size) {
  open_input(path);  // for its messages
  file_.reset(gzopen(path.c_str(), "rb"));
  if (!file_) fail("cannot read it");
  read_more();
  if (buffer_.starts_with("\xEF\xBB\xBF")) used_ = 3;
}

bool LineReader::read_more() {
  buffer_.erase(0, std::exchange(used_, 0));
  const std::size_t kept = buffer_.size();
  if (kept > kLongestLine) fail(fmt::format("the next line is longer than {}", format_bytes(kLongestLine)));
  buffer_.resize(kept + kChunk);
  const int count = gzread(file_.get(), &buffer_[kept], kChunk);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (count < 0 || (count == 0 && status != Z_OK)) fail("the compressed data is damaged or cut off");
  buffer_.resize(kept + static_cast<std::size_t>(count));
  bytes_ += count;
  if (bytes_ > limit_)
    fail(fmt::format("the file unpacks to over the limit of {}; --max-trace-size raises it",
                     format_bytes(limit_)));
  return count > 0;
}

std::optional<std::string_view> LineReader::next() {
  std::size_t end = buffer_.find('\n', used_);
  while (end == std::string::npos && read_more()) end = buffer_.find('\n', used_);
  if (used_ >= buffer_.size()) return std::nullopt;
  end = std::min(end, buffer_.size());
  ++where_.line;
  const std::size_t begin = std::exchange(used_, std::min(end + 1, buffer_.size()));
  return trim(std::string_view(buffer_).substr(begin, end - begin));
}

std::string first_line_of(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return {};
  try {
    LineReader lines(path, {.trace_size = kChunk});
    while (const auto line = lines.next()) {
      if (!line->empty()) return std::string(*line);
    }
  } catch (const InputError&) {
    return {};  // whichever reader gets the file says what is wrong with it
  }
  return {};
}

}  // namespace smsim
