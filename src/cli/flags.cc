#include "cli/flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "diff/tolerance.h"

namespace pipewhy {
namespace {

using Text = const std::string&;

Error Refuse(Text value, std::string remedy) {
  return {Reason::kInvalidArgument, fmt::format("cannot be '{}'", value), std::move(remedy)};
}

template <NamedEnum E>
E Choose(Text value, const std::vector<std::string>& allowed = Names<E>()) {
  const auto choice = FromName<E>(value);
  if (!choice || !Contains(allowed, value)) throw Refuse(value, Suggest(value, allowed));
  return *choice;
}

std::uint64_t CountOf(Text value, std::uint64_t least, std::uint64_t most) {
  const auto count = ParseCount(value);
  if (!count || *count < least || *count > most) {
    throw Refuse(value, fmt::format("Give a whole number from {} to {}.", least, Grouped(most)));
  }
  return *count;
}

/// Names separated by commas. A comma within a name follows a backslash.
void AddNames(Text value, std::vector<std::string>& names) {
  bool continued = false;
  for (std::string part : Split(value, ',')) {
    if (continued) {
      names.back().back() = ',';
      names.back() += part;
    } else {
      names.push_back(std::move(part));
    }
    continued = names.back().ends_with('\\');
  }
}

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
Flag Reading(Text names, Text value, Text help, Text option, Text fixed = {}) {
  return {names, value, help, [=](Text given, Arguments& a) {
            AddOption({option, value.empty() ? fixed : given}, a.read_options);
          }};
}

FlagGroup ReadingFlags() {
  return {
      "Reading",
      {Reading("--kind", "KIND", "csv, jsonl, json-document, parquet, avro, arrow or npy", "kind"),
       Reading("--source-version", "SHA256", "The digest that the file must have",
               "source_version"),
       Reading("--delimiter", "CHAR", "What separates CSV fields: a character, or 'tab'",
               "delimiter"),
       Reading("--encoding", "NAME", "Such as utf-8, utf-16, windows-1252 or shift_jis",
               "encoding"),
       Reading("--no-header", "", "The first CSV record is data", "header", "false"),
       Reading("--skip-rows", "N", "The number of lines above the CSV header", "skip_rows"),
       Reading("--null", "TEXT", "A CSV cell that means null; may be repeated", "null_markers"),
       Reading("--decimal-comma", "", "CSV numbers are written as 1.234,5", "decimal_comma",
               "true"),
       Reading("--date-format", "FORMAT", "CSV dates are written so, such as %d/%m/%Y",
               "date_format"),
       Reading("--short-rows", "", "Fields missing at the end of a CSV record are null",
               "short_rows", "true"),
       {"--max", "LIMIT=N", "Set a limit, such as field_bytes=1GiB",
        [](Text value, Arguments& a) { AddOption(Setting(value), a.read_options); }}}};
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

void SetMemoryLimit(Text value, Arguments& arguments) {
  const auto bytes = ParseSize(value);
  if (!bytes || *bytes < (1 << 20))
    throw Refuse(value, "Give a size of at least 1MiB, such as 512MiB.");
  arguments.resources.memory_limit = *bytes;
}

FlagGroup CommonFlags(const std::vector<std::string>& formats = {"text", "json"}) {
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

CommandSyntax DiffSyntax() {
  FlagGroup reading = ReadingFlags();
  for (const int side : kBothSides) {
    reading.flags.push_back(
        {side == 0 ? "--old" : "--new", "NAME=VALUE",
         "A reading option for that side alone, such as skip_rows=2",
         [side](Text value, Arguments& a) { AddOption(Setting(value), a.side_options[side]); }});
  }
  const FlagGroup rows{
      "Rows",
      {LimitFlag("How many rows of each kind to show (default: 5; as CSV, all)"),
       NoFindingsFlag(),
       {"--rows-to", "FILE", "Write all differing rows, exactly, as .csv, .jsonl or .parquet",
        [](Text value, Arguments& a) { a.rows_to = value; }}}};
  return {"diff",
          "Compare two files, folders, globs, sources or snapshots",
          "OLD NEW",
          2,
          2,
          {EqualityFlags(true), rows, reading, CommonFlags({"text", "json", "csv"})},
          "  pipewhy diff old.csv new.csv --key id\n"
          "  pipewhy diff export.csv table.parquet --profile logical\n"
          "  pipewhy diff orders@good orders\n"};
}

CommandSyntax ScanSyntax() {
  const FlagGroup capture{
      "Capture",
      {{"--retain", "LEVEL", "dataset (default): fingerprints; record: row hashes; value: the rows",
        [](Text value, Arguments& a) { a.retention = Choose<Retention>(value); }},
       {"--tag", "NAME", "Tag the new snapshots", [](Text value, Arguments& a) { a.tag = value; }},
       {"--name", "NAME", "The source's name, in place of the file's path",
        [](Text value, Arguments& a) { a.name = value; }}}};
  return {"scan",
          "Capture snapshots: of all configured sources if none is named",
          "[SOURCE|FILE ...]",
          0,
          SIZE_MAX,
          {capture, EqualityFlags(false), ReadingFlags(), CommonFlags()},
          "  pipewhy scan orders.csv --key order_id --retain value\n"
          "  pipewhy scan --tag good\n"};
}

void AddAllowances(Text value, Arguments& arguments) {
  for (const auto& name : Split(value, ',')) arguments.allowed.push_back(ParseAllowance(name));
}

CommandSyntax CheckSyntax() {
  const FlagGroup gate{
      "Options",
      {{"--against", "REF", "The baseline: a tag, latest~N or a folder (default: latest)",
        [](Text value, Arguments& a) { a.ref = value; }},
       {"--allow", "WHAT", "append, new_columns or both, for every source", AddAllowances},
       ProfileFlag(),
       LimitFlag("How many rows of each kind to show (default: 5)"),
       NoFindingsFlag()}};
  return {"check",
          "Fail if the configured sources differ from a baseline",
          "[SOURCE ...]",
          0,
          SIZE_MAX,
          {gate, CommonFlags({"text", "json", "csv", "markdown"})},
          "  pipewhy check --against good --allow append\n  pipewhy check && pipewhy scan\n"};
}

CommandSyntax LineageSyntax() {
  const FlagGroup options{"Options",
                          {{"--at", "REF", "Show the lineage that those snapshots kept",
                            [](Text value, Arguments& a) { a.ref = value; }},
                           {"--replace", "", "With import: forget what was imported before",
                            [](Text, Arguments& a) { a.force = true; }}}};
  return {"lineage",
          "Show lineage, or import it from OpenLineage or dbt",
          "[NAME | import FILE ...]",
          0,
          SIZE_MAX,
          {options, CommonFlags({"text", "json", "dot", "mermaid"})},
          "  pipewhy lineage daily_revenue\n  pipewhy lineage import target/manifest.json "
          "target/run_results.json\n"};
}

std::vector<FlagGroup> InvestigationFlags() {
  return {{"Options",
           {{"--from", "REF", "A tag, latest~N or a folder (default: latest~1)",
             [](Text value, Arguments& a) { a.refs.older = value; }},
            {"--to", "REF", "The same (default: latest)",
             [](Text value, Arguments& a) { a.refs.newer = value; }},
            ProfileFlag(),
            LimitFlag("How many incidents to show in full (default: 10)"),
            NoFindingsFlag()}},
          CommonFlags({"text", "json", "csv", "markdown", "dot"})};
}

}  // namespace

const std::vector<CommandSyntax>& Commands() {
  static const std::vector<CommandSyntax> kCommands{
      DiffSyntax(),
      {"init",
       "Write pipewhy.toml for the data in a folder",
       "[FOLDER]",
       0,
       1,
       {{"Options",
         {{"--force", "", "Replace a configuration that is there",
           [](Text, Arguments& a) { a.force = true; }}}},
        CommonFlags()},
       "  pipewhy init\n"},
      ScanSyntax(),
      {"log",
       "List snapshots, newest first",
       "[SOURCE]",
       0,
       1,
       {{"Options",
         {LimitFlag("How many to list (default: 50)"),
          {"--column", "NAME", "Say when this column first changed",
           [](Text value, Arguments& a) { a.column = value; }},
          {"-k,--key", "VALUES", "Say when the row with this key first changed",
           [](Text value, Arguments& a) { AddNames(value, a.key_values); }}}},
        CommonFlags()},
       "  pipewhy log orders\n  pipewhy log orders --column amount\n  pipewhy log orders --key "
       "1042\n"},
      {"show",
       "Describe a snapshot",
       "SNAPSHOT",
       1,
       1,
       {CommonFlags()},
       "  pipewhy show orders@latest~1\n"},
      {"tag",
       "List tags, or give one to a scan or a snapshot",
       "[NAME [REF|SNAPSHOT]]",
       0,
       2,
       {{"Options",
         {{"-d,--delete", "", "Remove the tag", [](Text, Arguments& a) { a.remove = true; }}}},
        CommonFlags()},
       "  pipewhy tag good\n  pipewhy tag good orders@latest~2\n"},
      CheckSyntax(),
      LineageSyntax(),
      {"incidents", "Group what changed under where it started", "", 0, 0, InvestigationFlags(),
       "  pipewhy incidents --from good --to latest\n  pipewhy incidents --from /backups/monday "
       "--to .\n"},
      {"why", "Follow one dataset's change to where it entered", "NAME", 1, 1, InvestigationFlags(),
       "  pipewhy why daily_revenue --from good --to latest\n"},
  };
  return kCommands;
}

}  // namespace pipewhy
