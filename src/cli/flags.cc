#include "cli/flags.h"

#include "base/text.h"
#include "cli/shared_flags.h"
#include "cli/store_flags.h"

namespace pipewhy {
namespace {

using Text = const std::string&;

CommandSyntax DiffSyntax() {
  const FlagGroup rows{
      "Rows",
      {LimitFlag("How many rows of each kind to show (default: 5; as CSV, all)"), NoFindingsFlag(),
       RowsToFlag("Write all differing rows, exactly, as .csv, .jsonl or .parquet")}};
  return {"diff",
          "Compare two files, folders, globs, sources or snapshots",
          "OLD NEW",
          2,
          2,
          {EqualityFlags(true), rows, ReadingFlags(true), HubFlags(),
           CommonFlags({"text", "json", "csv", "html"})},
          "  pipewhy diff old.csv new.csv --key id\n"
          "  pipewhy diff export.csv table.parquet --profile logical\n"
          "  pipewhy diff orders@good orders\n"
          "  pipewhy diff hf://datasets/OWNER/NAME@v1 hf://datasets/OWNER/NAME@v2\n"};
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
          {gate, CommonFlags({"text", "json", "csv", "markdown", "html"})},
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
          CommonFlags({"text", "json", "csv", "markdown", "html", "dot"})};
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
      LogSyntax(),
      ShowSyntax(),
      TagSyntax(),
      ExportSyntax(),
      VerifySyntax(),
      PruneSyntax(),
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
