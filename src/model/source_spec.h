#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/declared_schema.h"
#include "model/limits.h"

namespace pipewhy {

/// Any ASCII character but NUL, a quote or a line end can separate fields.
constexpr bool IsDelimiter(char c) {
  return c != 0 && (c & 0x80) == 0 && c != '"' && c != '\r' && c != '\n';
}

/// How a text file is written. What is not given is inferred, unless the schema is declared.
struct TextOptions {
  std::optional<std::string> encoding;
  std::optional<char> delimiter;
  bool header = true;
  std::optional<std::uint64_t> skip_rows;
  std::vector<std::string> null_markers;
  bool decimal_comma = false;
  std::vector<std::string> date_formats;
  bool short_rows = false;

  static void Fields(auto& self, auto&& visit) {
    visit("encoding", self.encoding);
    visit("delimiter", self.delimiter);
    visit("header", self.header);
    visit("skip_rows", self.skip_rows);
    visit("null_markers", self.null_markers);
    visit("decimal_comma", self.decimal_comma);
    visit("date_formats", self.date_formats);
    visit("short_rows", self.short_rows);
  }
};

constexpr bool IsHubPath(std::string_view path) { return path.starts_with("hf://"); }

/// How to get a dataset from a Hugging Face Hub: see docs/huggingface.md.
struct HubOptions {
  std::optional<std::string> revision;  // Unless the path or `source_version` gives one.
  std::optional<std::string> cache;
  std::optional<std::string> endpoint;
  std::optional<std::string> token_env;  // The name of the variable, and never the token.
  bool offline = false;
  /// The caller has filled the cache. Nothing is downloaded, and a fault there is a failed read.
  bool prepared = false;
  std::uint64_t source_limit = 512 << 20;  // On the files of one revision together.
  std::uint64_t metadata_limit = 4 << 20;  // On each reply that describes them.
};

/// Where a dataset is and how to read it. Only `path` is required.
struct SourceSpec {
  std::string path;  // A file, a folder of parts, a glob, an hf:// address, or "-" for stdin.
  std::optional<std::string> kind;
  std::optional<DeclaredSchema> schema;
  std::optional<std::string> source_version;  // The SHA-256 of the bytes, or the Hub commit.
  Limits limits;
  TextOptions text;
  std::vector<std::string> masked;  // Columns that are hashed, but never stored or shown.
  HubOptions hub;  // Not among the fields, because the worker reads only what has been prepared.

  static void Fields(auto& self, auto&& visit) {
    visit("path", self.path);
    visit("kind", self.kind);
    visit("schema", self.schema);
    visit("source_version", self.source_version);
    visit("limits", self.limits);
    visit("text", self.text);
    visit("masked", self.masked);
  }
};

}  // namespace pipewhy
