#include "engine/read_options.h"

#include <fmt/core.h>

#include <map>

#include "base/lists.h"
#include "base/text.h"
#include "source/encoding.h"
#include "source/formats.h"
#include "source/hub/address.h"

namespace pipewhy {
namespace {

Error Invalid(const ReadOption& option, std::string remedy) {
  return {Reason::kInvalidConfiguration,
          fmt::format("{} cannot be '{}'", option.name, option.value), std::move(remedy)};
}

bool FlagOf(const ReadOption& option) {
  if (option.value != "true" && option.value != "false")
    throw Invalid(option, "Use true or false.");
  return option.value == "true";
}

std::uint64_t SizeOf(const ReadOption& option) {
  const auto size = ParseSize(option.value);
  if (!size) throw Invalid(option, "Give a whole number, such as 1000 or 64MiB.");
  return *size;
}

char DelimiterOf(const ReadOption& option) {
  if (option.value == "tab" || option.value == "\\t") return '\t';
  if (option.value.size() == 1 && IsDelimiter(option.value[0])) return option.value[0];
  throw Invalid(option, "Give one ASCII character other than a quote or a line end, or 'tab'.");
}

std::string DateFormatOf(const ReadOption& option) {
  const auto has = [&](const char* field) { return option.value.find(field) != std::string::npos; };
  if (!has("%Y") && !has("%y") && !has("%F") && !has("%D")) {
    throw Invalid(option,
                  "Give a strptime format with a year, such as %d/%m/%Y or '%d.%m.%Y %H:%M'.");
  }
  // strptime would read these and then drop what they say.
  if (has("%Z") || has("%f") || ((has("%p") || has("%P")) && !has("%I") && !has("%l")) ||
      (has("%M") && !has("%H") && !has("%I") && !has("%k") && !has("%l"))) {
    throw Invalid(
        option,
        "%Z and %f are not supported, %p needs %I, and %M needs an hour. %z reads an offset.");
  }
  return option.value;
}

std::string KindOf(const ReadOption& option) {
  if (Contains(FormatKinds(), option.value)) return option.value;
  // The nearest spelling would mislead: "json" is more often a document than lines.
  throw Error(Reason::kInvalidConfiguration, fmt::format("unknown kind '{}'", option.value),
              option.value == "json" ? "Did you mean 'json-document', or 'jsonl'?"
                                     : Suggest(option.value, FormatKinds()));
}

std::string VersionOf(const ReadOption& option, const std::string& path) {
  // A flag is first checked on its own, when either form may be meant.
  if (IsHubPath(path) || (path.empty() && IsCommit(option.value))) {
    CheckCommit(option.value);
  } else if (path.empty() && !IsSha256(option.value)) {
    throw Invalid(option,
                  "Give a SHA-256 digest, which is 64 lowercase hexadecimal digits, or for a Hub "
                  "dataset a commit, which is 40.");
  } else {
    CheckSourceVersion(option.value);
  }
  return option.value;
}

/// Returns false if it is not a setting for Hub datasets.
bool ApplyToHub(const ReadOption& option, HubOptions& hub) {
  const std::string& name = option.name;
  static const std::map<std::string, std::optional<std::string> HubOptions::*> kTexts{
      {"revision", &HubOptions::revision},
      {"cache", &HubOptions::cache},
      {"endpoint", &HubOptions::endpoint},
      {"token_env", &HubOptions::token_env}};
  if (const auto text = kTexts.find(name); text != kTexts.end()) {
    if (option.value.empty() || (name == "revision" && !StaysWithin(option.value))) {
      throw Invalid(option, "");
    }
    hub.*text->second = option.value;
  } else if (name == "offline") {
    hub.offline = FlagOf(option);
  } else if (name == "source_limit" || name == "metadata_limit") {
    if (SizeOf(option) == 0) throw Invalid(option, "Give a positive number of bytes.");
    (name == "source_limit" ? hub.source_limit : hub.metadata_limit) = SizeOf(option);
  } else {
    return false;
  }
  return true;
}

}  // namespace

const std::vector<std::pair<std::string, OptionShape>>& ReadOptionShapes() {
  static const std::vector<std::pair<std::string, OptionShape>> kShapes{
      {"kind", OptionShape::kText},          {"source_version", OptionShape::kText},
      {"encoding", OptionShape::kText},      {"delimiter", OptionShape::kText},
      {"header", OptionShape::kFlag},        {"skip_rows", OptionShape::kCount},
      {"null_markers", OptionShape::kList},  {"decimal_comma", OptionShape::kFlag},
      {"date_format", OptionShape::kList},   {"short_rows", OptionShape::kFlag},
      {"revision", OptionShape::kText},      {"cache", OptionShape::kText},
      {"endpoint", OptionShape::kText},      {"token_env", OptionShape::kText},
      {"offline", OptionShape::kFlag},       {"source_limit", OptionShape::kSize},
      {"metadata_limit", OptionShape::kSize}};
  return kShapes;
}

std::vector<std::string> ReadOptionNames() {
  std::vector<std::string> names;
  for (const auto& [name, shape] : ReadOptionShapes()) names.push_back(name);
  AddMissing(names, Names<Limit>());
  return names;
}

void Apply(const ReadOption& option, SourceSpec& spec) {
  const std::string& name = option.name;
  TextOptions& text = spec.text;
  if (const auto limit = FromName<Limit>(name)) {
    spec.limits.Set(*limit, SizeOf(option));
  } else if (name == "kind") {
    spec.kind = KindOf(option);
  } else if (name == "source_version") {
    spec.source_version = VersionOf(option, spec.path);
  } else if (name == "encoding") {
    CheckEncodingName(option.value);
    text.encoding = option.value;
  } else if (name == "delimiter") {
    text.delimiter = DelimiterOf(option);
  } else if (name == "header") {
    text.header = FlagOf(option);
  } else if (name == "skip_rows") {
    text.skip_rows = SizeOf(option);
  } else if (name == "null_markers") {
    text.null_markers.push_back(option.value);
  } else if (name == "decimal_comma") {
    text.decimal_comma = FlagOf(option);
  } else if (name == "date_format") {
    text.date_formats.push_back(DateFormatOf(option));
  } else if (name == "short_rows") {
    text.short_rows = FlagOf(option);
  } else if (!ApplyToHub(option, spec.hub)) {
    throw Error(Reason::kInvalidConfiguration,
                fmt::format("there is no setting or limit '{}'", name),
                Suggest(name, ReadOptionNames()));
  }
  if (spec.kind && spec.schema && *spec.kind != spec.schema->kind) {
    throw Error(
        Reason::kInvalidConfiguration,
        fmt::format("the kind is {}, but the schema is for {}", *spec.kind, spec.schema->kind));
  }
}

}  // namespace pipewhy
