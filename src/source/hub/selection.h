#pragma once

#include <string>
#include <vector>

#include "source/hub/manifest.h"
#include "source/parts.h"

namespace pipewhy {

/// Fills in the manifest's files and notes with the data among `listed` that its selection matches:
/// the Parquet files if there are any, and otherwise those of the other formats. Throws if there
/// are none.
void SelectFiles(const std::vector<HubFile>& listed, HubManifest& manifest);

/// Where the parts are of several splits or subsets, labels each with its own, so that a row that
/// moves from one to another is a difference.
void LabelSplits(std::vector<Part>& parts);

}  // namespace pipewhy
