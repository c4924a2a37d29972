#pragma once

#include <string>
#include <vector>

#include "model/diff_result.h"
#include "model/results.h"
#include "report/page.h"

namespace pipewhy {

void Write(const DiffResult& result, Page& page);
void Write(const ScanResult& result, Page& page);
void Write(const History& history, Page& page);
void Write(const HistoryEntry& entry, Page& page);
void Write(const std::vector<TagListing>& tags, Page& page);
void Write(const InitResult& result, Page& page);

/// Such as "csv, delimiter ';', windows-1252".
std::string Summary(const Reading& reading);

}  // namespace pipewhy
