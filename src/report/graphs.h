#pragma once

// Reports on lineage, incidents and checks. Names stay text in every one of these formats.

#include <cstdint>
#include <map>
#include <string>

#include "model/investigation.h"
#include "report/page.h"

namespace pipewhy {

void Write(const LineageView& view, Page& page);
void Write(const ImportResult& result, Page& page);
/// Shows the first `limit` incidents in full.
void Write(const Investigation& investigation, Page& page, std::uint64_t limit = 10);
/// Writes nothing if all is well.
void Write(const CheckResult& result, Page& page);

std::string ToJson(const LineageView& view);
std::string ToJson(const ImportResult& result);
std::string ToJson(const Investigation& investigation);
std::string ToJson(const CheckResult& result);

/// The JSON report is in the graph's attribute `pipewhy_metadata_base64`.
std::string ToDot(const LineageView& view);
std::string ToDot(const Investigation& investigation);
std::string ToMermaid(const LineageView& view);

std::string ToMarkdown(const Investigation& investigation, std::uint64_t limit);
std::string ToMarkdown(const CheckResult& result);

/// The table of incidents under the empty name, and its companions under theirs.
std::map<std::string, std::string> ToCsvFiles(const Investigation& investigation);
std::string ToCsv(const CheckResult& result);

/// What changed, in a line: the findings if there are any, and else the counts. Findings whose
/// briefs are in `first` lead.
std::string Brief(const DiffResult& diff, const std::vector<std::string>& first = {});
/// The first sentences of the report.
std::string Headline(const Investigation& investigation);
/// "Lineage coverage: PARTIAL (REASON)".
std::string ContextText(const LineageContext& context);
/// A tree's line, indented.
std::string Branch(const TreeLine& line);

inline constexpr const char* kExportContext = "cli-export-context-v2";

}  // namespace pipewhy
