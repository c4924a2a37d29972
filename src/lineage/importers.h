#pragma once

#include <nlohmann/json.hpp>

#include "lineage/imported.h"

namespace pipewhy {

/// Not Json, whose objects are slow to build when they are as large as a dbt manifest's.
using Document = nlohmann::json;

/// The member at the end of a chain of keys, or null. Real files leave out much that their
/// specifications require.
const Document& At(const Document& json, std::initializer_list<const char*> keys);
/// Empty unless it is a string.
std::string TextAt(const Document& json, std::initializer_list<const char*> keys);

void AddOpenLineageEvent(const Document& event, Imported& imported);
std::vector<std::pair<std::string, Lineage>> OpenLineageSteps(const std::vector<RunEvent>& events);
/// The events of the runs that still say something about a dataset.
std::vector<RunEvent> CurrentEvents(const std::vector<RunEvent>& events);

/// Returns false if the document is no dbt artifact.
bool AddDbtArtifact(const Document& artifact, const std::string& path, Imported& imported,
                    ImportResult& result);
std::vector<std::pair<std::string, Lineage>> DbtSteps(const Imported& imported);

}  // namespace pipewhy
