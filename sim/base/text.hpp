#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace smsim {

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
/// A name as keys are spelled: "Round-Robin" becomes "round_robin".
std::string as_key(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// 36864 becomes "36,864".
std::string with_commas(std::int64_t number);
/// "1 block", "2,048 blocks".
std::string count_of(std::int64_t number, std::string_view noun);

/// User text made safe for a terminal: control characters and broken UTF-8 are shown as escapes,
/// and text beyond `most` characters is cut.
std::string printable(std::string_view text, std::size_t most = 200);
/// printable(), in quotes.
std::string in_quotes(std::string_view text);
bool is_utf8(std::string_view text);
void append_utf8(std::string& text, char32_t code);
/// How many characters UTF-8 text has.
std::size_t width_of(std::string_view text);

/// The end of a message about an unknown name: the nearest known name if one is close, and the list.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

}  // namespace smsim
