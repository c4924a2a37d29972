#include "cli/shared_flags.h"

#include "cli/flag_values.h"
#include "diff/tolerance.h"

namespace pipewhy {
namespace {

using Text = const std::string&;

void AddBounds(Text value, std::optional<std::string> Tolerance::* bound, Tolerances& tolerances) {
  std::vector<std::string> items;
  AddNames(value, items);
  for (const auto& item : items) {
    const std::size_t equals = item.rfind('=');
    Tolerance& tolerance =
        equals == std::string::npos ? tolerances.all : tolerances.columns[item.substr(0, equals)];
    tolerance.*bound = ParseBound(item.substr(equals + 1));
  }
}

void AddOption(const ReadOption& option, std::vector<ReadOption>& options) {
  SourceSpec scratch;
  Apply(option, scratch);  // So that a mistake shows even if no file is read.
  options.push_back(option);
}

ReadOption Setting(Text assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) throw Refuse(assignment, "Write it as NAME=VALUE.");
  return {assignment.substr(0, equals), assignment.substr(equals + 1)};
}

/// A flag for one reading option. `fixed` is the value of one that takes none.
Flag ReadingFlag(Text names, Text value, Text help, Text option, Text fixed = {}) {
  return {names, value, help, [=](Text given, Arguments& a) {
            AddOption({option, value.empty() ? fixed : given}, a.read_options);
          }};
}

void SetMemoryLimit(Text value, Arguments& arguments) {
  const auto bytes = ParseSize(value);
  if (!bytes || *bytes < (1 << 20))
    throw Refuse(value, "Give a size of at least 1MiB, such as 512MiB.");
  arguments.resources.memory_limit = *bytes;
}

}  // namespace

FlagGroup ReadingFlags(bool for_two_sides) {
  FlagGroup reading{
      "Reading",
      {ReadingFlag("--kind", "KIND", "csv, jsonl, json-document, parquet, avro, arrow or npy",
                   "kind"),
       ReadingFlag("--source-version", "VERSION",
                   "The SHA-256 that the file must have, or the commit of a Hub dataset",
                   "source_version"),
       ReadingFlag("--delimiter", "CHAR", "What separates CSV fields: a character, or 'tab'",
                   "delimiter"),
       ReadingFlag("--encoding", "NAME", "Such as utf-8, utf-16, windows-1252 or shift_jis",
                   "encoding"),
       ReadingFlag("--no-header", "", "The first CSV record is data", "header", "false"),
       ReadingFlag("--skip-rows", "N", "The number of lines above the CSV header", "skip_rows"),
       ReadingFlag("--null", "TEXT", "A CSV cell that means null; may be repeated", "null_markers"),
       ReadingFlag("--decimal-comma", "", "CSV numbers are written as 1.234,5", "decimal_comma",
                   "true"),
       ReadingFlag("--date-format", "FORMAT", "CSV dates are written so, such as %d/%m/%Y",
                   "date_format"),
       ReadingFlag("--short-rows", "", "Fields missing at the end of a CSV record are null",
                   "short_rows", "true"),
       {"--max", "LIMIT=N", "Set a limit, such as field_bytes=1GiB",
        [](Text value, Arguments& a) { AddOption(Setting(value), a.read_options); }}}};
  if (!for_two_sides) return reading;
  for (const int side : kBothSides) {
    reading.flags.push_back(
        {side == 0 ? "--old" : "--new", "NAME=VALUE",
         "A reading option for that side alone, such as skip_rows=2",
         [side](Text value, Arguments& a) { AddOption(Setting(value), a.side_options[side]); }});
  }
  return reading;
}

FlagGroup HubFlags() {
  return {"Hugging Face datasets",
          {ReadingFlag("--cache", "FOLDER",
                       "Where downloads are kept (default: ~/.cache/pipewhy/hub)", "cache"),
           ReadingFlag("--offline", "", "Use only what is in the cache", "offline", "true"),
           ReadingFlag("--online", "", "Download, even if the configuration says offline",
                       "offline", "false"),
           ReadingFlag("--endpoint", "URL",
                       "The Hub (default: HF_ENDPOINT, or https://huggingface.co)", "endpoint"),
           ReadingFlag("--token-env", "NAME", "The environment variable that holds a token",
                       "token_env")}};
}

Flag ProfileFlag() {
  return {"--profile", "PROFILE",
          "strict (default), or logical: by value, whatever the type or spelling",
          [](Text value, Arguments& a) { a.criteria.profile = Choose<Profile>(value); }};
}

FlagGroup EqualityFlags(bool with_tolerances) {
  FlagGroup group{
      "What counts as a difference",
      {{"-k,--key", "COLUMNS", "The columns that identify a row, or 'auto' to find one",
        [](Text value, Arguments& a) {
          a.criteria.auto_key = value == "auto";
          if (!a.criteria.auto_key) AddNames(value, a.criteria.key);
        }},
       ProfileFlag(),
       {"--ordered", "", "Row order counts", [](Text, Arguments& a) { a.criteria.ordered = true; }},
       {"--columns", "COLUMNS", "Only these columns and the key",
        [](Text value, Arguments& a) { AddNames(value, a.criteria.columns.only); }},
       {"--ignore", "COLUMNS", "All columns but these",
        [](Text value, Arguments& a) { AddNames(value, a.criteria.columns.ignore); }}}};
  if (!with_tolerances) return group;
  group.flags.push_back(
      {"--abs-tol", "[COL=]N", "Numbers may differ by this much", [](Text value, Arguments& a) {
         AddBounds(value, &Tolerance::absolute, a.criteria.tolerances);
       }});
  group.flags.push_back({"--rel-tol", "[COL=]N",
                         "Numbers may differ by this fraction of the larger",
                         [](Text value, Arguments& a) {
                           AddBounds(value, &Tolerance::relative, a.criteria.tolerances);
                         }});
  return group;
}

FlagGroup CommonFlags(const std::vector<std::string>& formats) {
  return {
      "Common",
      {{"--config", "FILE", "The configuration (default: pipewhy.toml, if it is here)",
        [](Text value, Arguments& a) { a.config = value; }},
       {"--store", "FOLDER", "Where snapshots are kept (default: .pipewhy)",
        [](Text value, Arguments& a) {
          if (value.empty()) throw Refuse(value, "Name a folder.");
          a.store = value;
        }},
       {"--format", "FORMAT", Join(formats),
        [formats](Text value, Arguments& a) { a.format = Choose<ReportFormat>(value, formats); }},
       {"-o,--output", "FILE", "Write the report there",
        [](Text value, Arguments& a) { a.output = value == "-" ? "" : value; }},
       {"--no-values", "", "Show no cell's value", [](Text, Arguments& a) { a.no_values = true; }},
       {"--color", "WHEN", "auto, always or never",
        [](Text value, Arguments& a) { a.color = Choose<ColorChoice>(value); }},
       {"--backend", "BACKEND", "auto, cpu, reference or cuda",
        [](Text value, Arguments& a) { a.resources.backend = Choose<BackendKind>(value); }},
       {"--threads", "N", "How many (default: one for each core)",
        [](Text value, Arguments& a) {
          a.resources.threads = static_cast<int>(CountOf(value, 1, 1024));
        }},
       {"--memory-limit", "SIZE", "Beyond this a diff uses temporary files (default: 1GiB)",
        SetMemoryLimit}}};
}

Flag LimitFlag(Text help) {
  return {"--limit", "N", help,
          [](Text value, Arguments& a) { a.limit = CountOf(value, 0, kUnlimited); }};
}

Flag NoFindingsFlag() {
  return {"--no-findings", "", "Do not look for the rules behind the changes",
          [](Text, Arguments& a) { a.no_findings = true; }};
}

Flag RowsToFlag(Text help) {
  return {"--rows-to", "FILE", help, [](Text value, Arguments& a) {
            if (value.empty()) throw Refuse(value, "Name a file.");
            a.rows_to = value;
          }};
}

}  // namespace pipewhy
