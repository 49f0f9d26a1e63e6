#pragma once

#include <span>
#include <string_view>

namespace smsim {

struct EmbeddedFile {
  std::string_view path;  ///< from the top of the source tree
  std::string_view text;
};

/// The files that are built into the program, sorted by path. cmake/embed.cmake writes the definition.
std::span<const EmbeddedFile> embedded_files();

}  // namespace smsim
