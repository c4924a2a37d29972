#include "base/text.h"
#include "cli/commands.h"
#include "cli/shared_flags.h"

namespace pipewhy {
namespace {

using enum Offer;
using enum ReportFormat;
using Text = const std::string&;

Parameter RefOrFolder() { return {"REF", {kRefs, kFolders}}; }
Parameter DatasetName() { return {"NAME", {kConfiguredSources, kCapturedSources}}; }

void AddAllowances(Text value, Arguments& arguments) {
  for (const auto& name : Split(value, ',')) arguments.allowed.push_back(ParseAllowance(name));
}

CommandSyntax CheckSyntax() {
  const FlagGroup options{
      "Options",
      {{"--against", RefOrFolder(),
        "The baseline: a tag, latest~N, or a folder with a copy of the data (default: latest)",
        [](Text value, Arguments& a) { a.ref = value; }},
       {"--allow",
        {"WHAT", {}, Names<Allowance>()},
        "Let this pass in every source: append, new_columns, or both with a comma",
        AddAllowances},
       ProfileFlag(),
       LimitFlag("How many rows of each kind to show (default: 5; in HTML, up to 200)"),
       NoFindingsFlag()}};
  return {.name = "check",
          .summary = "Fail if the configured sources differ from a baseline",
          .details =
              "Keys, ignored columns and tolerances come from the configuration. It saves "
              "nothing, and as text it prints nothing if all is well. The exit status is 1 "
              "for a difference that is not allowed, and 4 if a source cannot be checked.",
          .operands = {{"SOURCE", {kConfiguredSources}}},
          .last_repeats = true,
          .groups = {options, CommonFlags({kText, kJson, kCsv, kMarkdown, kHtml})},
          .examples = {{"Let new rows pass, but no other change",
                        "pipewhy check --against good --allow append"},
                       {"Move the baseline only after a pass", "pipewhy check && pipewhy scan"},
                       {"Write a comment for a pull request",
                        "pipewhy check orders --format markdown -o comment.md"}},
          .run = RunCheck};
}

CommandSyntax LineageSyntax() {
  const FlagGroup options{"Options",
                          {{"--at",
                            {"REF", {kRefs}},
                            "Show the lineage as the snapshots of a tag or latest~N kept it",
                            [](Text value, Arguments& a) { a.ref = value; }}}};
  return {.name = "lineage",
          .summary = "Show what each dataset is made from",
          .details =
              "With a name, it shows what lies upstream and downstream of that dataset. The "
              "exit status is 4 if the lineage is incomplete. See also `pipewhy help "
              "lineage import`.",
          .operands = {DatasetName()},
          .groups = {options, CommonFlags({kText, kJson, kDot, kMermaid})},
          .examples = {{"Show one dataset's place", "pipewhy lineage daily_revenue"},
                       {"Draw the graph as it was", "pipewhy lineage --at good --format mermaid"}},
          .run = RunLineage};
}

CommandSyntax ImportSyntax() {
  const FlagGroup options{
      "Options", {{"--replace", {}, "Forget what was imported before", [](Text, Arguments& a) {
                     a.replace = true;
                   }}}};
  return {.name = "lineage import",
          .summary = "Import lineage from dbt or OpenLineage",
          .details =
              "Each FILE holds OpenLineage events, or is dbt's manifest.json or "
              "run_results.json, or is a folder of these. Import before you scan, because a "
              "snapshot keeps the lineage of its time.",
          .operands = {{"FILE", {kFiles}}},
          .required = 1,
          .last_repeats = true,
          .groups = {options, CommonFlags()},
          .examples = {{"After dbt build", "pipewhy lineage import target"},
                       {"Start afresh from a folder of events",
                        "pipewhy lineage import --replace events"}},
          .run = RunLineageImport};
}

std::vector<FlagGroup> InvestigationFlags() {
  return {{"Options",
           {{"--from", RefOrFolder(),
             "Before: a tag, latest~N, or a folder with a copy of the data (default: latest~1)",
             [](Text value, Arguments& a) { a.refs.older = value; }},
            {"--to", RefOrFolder(), "After: the same, or . for the data as it is (default: latest)",
             [](Text value, Arguments& a) { a.refs.newer = value; }},
            ProfileFlag(),
            LimitFlag("How many incidents to show in full (default: 10)"),
            NoFindingsFlag()}},
          CommonFlags({kText, kJson, kCsv, kMarkdown, kHtml, kDot})};
}

CommandSyntax IncidentsSyntax() {
  return {
      .name = "incidents",
      .summary = "Group all that changed under where it started",
      .details =
          "The exit status is 1 if there is an incident, and 4 if a dataset is "
          "unavailable or its lineage is incomplete.",
      .groups = InvestigationFlags(),
      .examples = {{"Between the last two scans", "pipewhy incidents"},
                   {"With a backup, and no snapshots", "pipewhy incidents --from backup --to ."},
                   {"Write a page to attach to a ticket",
                    "pipewhy incidents --from good --format html -o report.html"}},
      .run = RunInvestigation};
}

CommandSyntax WhySyntax() {
  return {.name = "why",
          .summary = "Follow one dataset's change to where it entered",
          .details =
              "The exit status is 1 if there is an incident, and 4 if the dataset or one "
              "upstream of it is unavailable or has incomplete lineage.",
          .operands = {DatasetName()},
          .required = 1,
          .groups = InvestigationFlags(),
          .examples = {{"Since the scan that was tagged good",
                        "pipewhy why daily_revenue --from good --to latest"},
                       {"Write a page to attach to a ticket",
                        "pipewhy why daily_revenue --from good --format html -o report.html"}},
          .run = RunInvestigation};
}

}  // namespace

std::vector<CommandSyntax> PipelineCommands() {
  return {CheckSyntax(), IncidentsSyntax(), WhySyntax(), LineageSyntax(), ImportSyntax()};
}

}  // namespace pipewhy
