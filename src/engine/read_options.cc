#include "engine/read_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "source/encoding.h"
#include "source/formats.h"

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
  static const std::map<std::string, char> kNamed{{"tab", '\t'},  {"\\t", '\t'},
                                                  {"comma", ','}, {"semicolon", ';'},
                                                  {"pipe", '|'},  {"space", ' '}};
  if (const auto named = kNamed.find(LowerAscii(option.value)); named != kNamed.end())
    return named->second;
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
  static const std::map<std::string, std::string> kAliases{
      {"json", "json-document"}, {"ndjson", "jsonl"}, {"feather", "arrow"}, {"ipc", "arrow"}};
  const auto alias = kAliases.find(option.value);
  return FormatOfKind(alias != kAliases.end() ? alias->second : option.value).kind;
}

[[noreturn]] void RefuseUnknown(const std::string& name) {
  std::vector<std::string> known = Names<Limit>();
  for (const auto& [other, shape] : ReadOptionShapes()) known.push_back(other);
  throw Error(Reason::kInvalidConfiguration, fmt::format("there is no setting or limit '{}'", name),
              Suggest(name, known));
}

}  // namespace

const std::vector<std::pair<std::string, OptionShape>>& ReadOptionShapes() {
  static const std::vector<std::pair<std::string, OptionShape>> kShapes{
      {"kind", OptionShape::kText},         {"source_version", OptionShape::kText},
      {"encoding", OptionShape::kText},     {"delimiter", OptionShape::kText},
      {"header", OptionShape::kFlag},       {"skip_rows", OptionShape::kCount},
      {"null_markers", OptionShape::kList}, {"decimal_comma", OptionShape::kFlag},
      {"date_format", OptionShape::kList},  {"short_rows", OptionShape::kFlag}};
  return kShapes;
}

void Apply(const ReadOption& option, SourceSpec& spec) {
  std::string name = option.name;
  std::replace(name.begin(), name.end(), '-', '_');
  TextOptions& text = spec.text;
  if (const auto limit = FromName<Limit>(name)) {
    spec.limits.Set(*limit, SizeOf(option));
  } else if (name == "kind") {
    spec.kind = KindOf(option);
  } else if (name == "source_version") {
    CheckSourceVersion(option.value);
    spec.source_version = option.value;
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
  } else {
    RefuseUnknown(option.name);
  }
  if (spec.kind && spec.schema && *spec.kind != spec.schema->kind) {
    throw Error(
        Reason::kInvalidConfiguration,
        fmt::format("the kind is {}, but the schema is for {}", *spec.kind, spec.schema->kind));
  }
}

}  // namespace pipewhy
