#include "cli/store_flags.h"

#include "cli/flag_values.h"
#include "cli/shared_flags.h"
#include "fingerprint/sketch.h"

namespace pipewhy {
namespace {

using Text = const std::string&;

void SetSketchBytes(Text value, Arguments& arguments) {
  const auto bytes = ParseSize(value);
  if (!bytes) throw Refuse(value, "Give a size, such as 1MiB.");
  CheckSketchBytes(*bytes);
  arguments.sketch_bytes = bytes;
}

}  // namespace

CommandSyntax ScanSyntax() {
  const FlagGroup capture{
      "Capture",
      {{"--retain", "LEVEL", "dataset (default): fingerprints; record: row hashes; value: the rows",
        [](Text value, Arguments& a) { a.retention = Choose<Retention>(value); }},
       {"--sketch-bytes", "SIZE", "A larger sketch tells more differing rows (default: 128KiB)",
        SetSketchBytes},
       {"--tag", "NAME", "Tag the new snapshots", [](Text value, Arguments& a) { a.tag = value; }},
       {"--name", "NAME", "The source's name, in place of the file's path",
        [](Text value, Arguments& a) { a.name = value; }}}};
  return {"scan",
          "Capture snapshots: of all configured sources if none is named",
          "[SOURCE|FILE ...]",
          0,
          SIZE_MAX,
          {capture, EqualityFlags(false), ReadingFlags(false), HubFlags(), CommonFlags()},
          "  pipewhy scan orders.csv --key order_id --retain value\n"
          "  pipewhy scan --tag good\n"};
}

CommandSyntax LogSyntax() {
  return {"log",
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
          "1042\n"};
}

CommandSyntax ShowSyntax() {
  const FlagGroup options{"Options",
                          {RowsToFlag("Write the retained records, as .csv, .jsonl or .parquet")}};
  return {"show",
          "Describe a snapshot, or give its records back",
          "SNAPSHOT",
          1,
          1,
          {options, CommonFlags()},
          "  pipewhy show orders@latest~1\n  pipewhy show orders@good --rows-to orders.parquet\n"};
}

CommandSyntax TagSyntax() {
  return {"tag",
          "List tags, or give one to a scan or a snapshot",
          "[NAME [REF|SNAPSHOT]]",
          0,
          2,
          {{"Options",
            {{"-d,--delete", "", "Remove the tag", [](Text, Arguments& a) { a.remove = true; }}}},
           CommonFlags()},
          "  pipewhy tag good\n  pipewhy tag good orders@latest~2\n"};
}

CommandSyntax ExportSyntax() {
  return {
      "export",
      "Write a snapshot's fingerprints and sketch as one small file, for diff elsewhere",
      "SNAPSHOT [FILE]",
      1,
      2,
      {CommonFlags()},
      "  pipewhy export orders@latest orders.pwsnap\n  pipewhy diff orders.pwsnap orders.csv\n"};
}

CommandSyntax VerifySyntax() {
  return {"verify",
          "Check every byte of the store, and name the snapshots that damage affects",
          "",
          0,
          0,
          {CommonFlags()},
          "  pipewhy verify\n"};
}

CommandSyntax PruneSyntax() {
  const FlagGroup policy{
      "Policy (tagged snapshots and each source's newest always stay)",
      {{"--keep-last", "N", "Keep the last N snapshots of each source",
        [](Text value, Arguments& a) { a.prune.keep_last = CountOf(value, 1, kUnlimited); }},
       {"--keep-within", "PERIOD", "Keep those of the last 36h, 90d, 2y or the like",
        [](Text value, Arguments& a) { a.prune.keep_within = SecondsOf(value); }},
       {"--keep-tagged", "", "Keep those that are tagged; alone, little else",
        [](Text, Arguments& a) { a.prune.keep_tagged = true; }}}};
  const FlagGroup options{
      "Options",
      {{"-n,--dry-run", "", "Say what would go, and remove nothing",
        [](Text, Arguments& a) { a.prune.dry_run = true; }},
       {"--damaged", "", "Give up all that `verify` finds damaged, even if it is tagged",
        [](Text, Arguments& a) { a.prune.damaged = true; }}}};
  return {"prune",
          "Remove leftovers, and with a policy, the snapshots that it does not keep",
          "",
          0,
          0,
          {policy, options, CommonFlags()},
          "  pipewhy prune\n  pipewhy prune --keep-last 10 --keep-within 90d --dry-run\n"};
}

}  // namespace pipewhy
