#include "io/csv.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/units.hpp"

namespace smsim {
namespace {

bool needs_apostrophe(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string csv_text(std::string_view text) {
  std::string cell = needs_apostrophe(text) ? "'" : "";
  if (text.find_first_of(",;\t\"\r\n") == std::string_view::npos && trim(text) == text)
    return cell.append(text);
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return '"' + cell + '"';
}

CsvReader::CsvReader(std::string_view text, Location file) : rest_(text), where_(std::move(file)) {
  if (rest_.starts_with("sep=") && rest_.size() > 5) {  // Excel's own hint
    rest_.remove_prefix(6);
    ++next_line_;
  }
  const std::string_view start = trim(rest_);
  const std::string_view first_line = start.substr(0, start.find('\n'));
  separator_ =
      std::ranges::max({',', ';', '\t'}, {}, [&](char c) { return std::ranges::count(first_line, c); });
  if (!next()) fail("the file is empty; its first line should name the columns");
  for (const std::string& name : cells_) header_.push_back(as_key(name));
  while (header_.back().empty()) header_.pop_back();
}

std::optional<std::size_t> CsvReader::find_column(std::string_view name) const {
  const auto found = std::ranges::find(header_, as_key(name));
  if (found == header_.end()) return std::nullopt;
  if (std::ranges::count(header_, *found) > 1) fail(fmt::format("two columns are named {}", in_quotes(name)));
  return static_cast<std::size_t>(found - header_.begin());
}

std::size_t CsvReader::column(std::string_view name) const {
  const std::optional<std::size_t> found = find_column(name);
  if (!found)
    fail(fmt::format("the header has no column {}; it has {}", in_quotes(name),
                     printable(join(header_, ", "))));
  return *found;
}

bool CsvReader::next() {
  while (read_row()) {
    if (std::ranges::all_of(cells_, &std::string::empty)) continue;
    while (!header_.empty() && cells_.size() > header_.size() && cells_.back().empty()) cells_.pop_back();
    if (!header_.empty() && cells_.size() != header_.size()) {
      fail(fmt::format("this row has {}, but the header has {}", count_of(std::ssize(cells_), "cell"),
                       header_.size()));
    }
    return true;
  }
  return false;
}

bool CsvReader::read_row() {
  if (rest_.empty()) return false;
  where_.line = next_line_++;
  cells_.clear();
  while (true) {
    std::string& cell = cells_.emplace_back();
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (rest_.starts_with('"')) read_quoted(cell);
    const auto* const end = std::ranges::find_if(rest_, [&](char c) { return c == separator_ || c == '\n'; });
    cell += trim(std::string_view(rest_.begin(), end));
    const bool last = end == rest_.end() || *end == '\n';
    rest_ = std::string_view(end == rest_.end() ? end : end + 1, rest_.end());
    if (last) return true;
  }
}

void CsvReader::read_quoted(std::string& cell) {
  for (bool first = true; rest_.starts_with('"'); first = false) {
    const std::size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) fail("a quoted cell never ends; is the file cut off?");
    if (!first) cell += '"';
    cell += rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
  }
  next_line_ += static_cast<int>(std::ranges::count(cell, '\n'));
}

std::string_view CsvReader::text(std::size_t column) const {
  const std::string_view cell = cells_[column];
  return cell.starts_with('\'') && needs_apostrophe(cell) ? cell.substr(1) : cell;
}

template <class Parse>
auto CsvReader::number(std::size_t column, Parse parse) const {
  try {
    return parse(cells_[column]);
  } catch (const InputError& error) {
    fail(fmt::format("{}: {}", printable(header_[column]), error.what()));
  }
}

std::int64_t CsvReader::integer(std::size_t column, std::int64_t least, std::int64_t most) const {
  const std::int64_t value = number(column, parse_integer);
  if (value < least || value > most) {
    fail(fmt::format("{}: must be from {} to {}, not {}", header_[column], with_commas(least),
                     with_commas(most), with_commas(value)));
  }
  return value;
}

double CsvReader::real(std::size_t column) const { return number(column, parse_real); }

}  // namespace smsim
