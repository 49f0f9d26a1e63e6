#include "io/gpu_config.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "io/embedded.hpp"
#include "io/files.hpp"
#include "io/value.hpp"
#include "io/yaml.hpp"

namespace smsim {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embedded_files()) {
    if (const fs::path path(file.path); path.parent_path() == folder) names.push_back(path.stem().string());
  }
  return names;
}

/// "H100-SXM", "h100_sxm" and "RTX 4090" are all understood.
std::string bare_name(std::string_view name) {
  std::string key = as_key(name);
  std::erase(key, '_');
  return key;
}

const EmbeddedFile* find_built_in(std::string_view name) {
  for (const EmbeddedFile& file : embedded_files()) {
    const fs::path path(file.path);
    const bool is_config = path.parent_path() == "configs" || path.parent_path() == "configs/generations";
    if (is_config && bare_name(path.stem().string()) == bare_name(name)) return &file;
  }
  return nullptr;
}

}  // namespace

std::vector<std::string> built_in_gpus() { return names_in("configs"); }

std::vector<std::string> built_in_generations() { return names_in("configs/generations"); }

GpuConfig::GpuConfig(const std::string& name, const fs::path& folder, const Location& asked_at,
                     const Limits& limits) {
  document_ = load(name, folder, asked_at, limits);
}

Node GpuConfig::load(const std::string& name, const fs::path& folder, const Location& asked_at,
                     const Limits& limits) {
  const EmbeddedFile* built_in = find_built_in(name);
  const fs::path path = built_in != nullptr ? fs::path(built_in->path) : (folder / name).lexically_normal();
  if (std::error_code ignored; built_in == nullptr && !fs::exists(path, ignored)) {
    throw InputError(asked_at, fmt::format("{} is neither a built-in GPU nor a file: {}", in_quotes(name),
                                           suggest(name, built_in_gpus())));
  }
  const std::string file = (built_in != nullptr ? "built-in " : "") + printable(path.string(), 4096);
  if (texts_.contains(file) || std::ssize(texts_) >= limits.depth) {
    throw InputError(asked_at,
                     fmt::format("extends: {} extends itself, directly or through others", in_quotes(name)));
  }
  const std::string& text = texts_[file] =
      built_in != nullptr ? std::string(built_in->text) : read_text(path, limits);
  Node own = parse_yaml(text, Location::in(file, 1), limits);
  if (own.kind != Node::Kind::kMap)
    throw InputError(own.where, "a GPU config has entries such as 'extends: h100-sxm' and 'sms: 114'");
  check_version(own, kConfigVersion);

  Node merged = Node::map();
  if (const Node* parent = own.find("extends"))
    merged = load(Value(*parent, "extends").text(), path.parent_path(), parent->where, limits);
  // What names a chip, or vouches for it, does not pass to one that differs from it.
  std::erase_if(merged.children,
                [](const Node& entry) { return entry.key == "title" || entry.key == "checked_on_hardware"; });
  std::erase_if(own.children, [](const Node& entry) { return entry.key == "extends"; });
  Node result = Node::map();
  result.put("version", Node::scalar(std::to_string(kConfigVersion)));
  result.merge(merged);
  result.put("name", Node::scalar(path.stem().string()));
  result.merge(own);
  result.where = own.where;
  return result;
}

std::string GpuConfig::source_of(const Node& value) const {
  if (!value.where.file) return {};
  const auto file = texts_.find(*value.where.file);
  if (file == texts_.end()) return "set by a flag";
  const std::string_view line = split(file->second, '\n').at(static_cast<std::size_t>(value.where.line - 1));
  const std::size_t comment = line.find(" # ");
  return comment == std::string_view::npos ? "" : printable(trim(line.substr(comment + 3)));
}

}  // namespace smsim
