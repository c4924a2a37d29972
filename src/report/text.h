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
/// Such as "512 bytes" or "1.5 MiB".
std::string SizeText(std::uint64_t bytes);
/// A time of capture, to the second.
std::string TimeText(const std::string& captured_at);

}  // namespace pipewhy
