#pragma once

#include <string>

#include "model/upkeep.h"
#include "report/page.h"

namespace pipewhy {

void Write(const VerifyResult& result, Page& page);
void Write(const PruneResult& result, Page& page);
void Write(const ExportResult& result, Page& page);

std::string ToJson(const VerifyResult& result);
std::string ToJson(const PruneResult& result);
std::string ToJson(const ExportResult& result);

}  // namespace pipewhy
