#include "engine/diff.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/tables.h"
#include "explain/explain.h"
#include "store/refs.h"

namespace pipewhy {
namespace {

struct Side {
  Operand operand;
  std::optional<Criteria> configured;
};

Side OpenSnapshot(const Workspace& workspace, const std::string& name) {
  try {
    Snapshot snapshot = ResolveSnapshot(workspace.store, name);
    const SourceConfig* source = workspace.config.Find(snapshot.source);
    return {SnapshotOperand(std::move(snapshot), name, workspace),
            source != nullptr ? std::optional(source->criteria) : std::nullopt};
  } catch (const Error& error) {
    if (!error.LeavesUnknown()) throw;
    return {{.name = name, .failure = error.problem()}};
  }
}

Side OpenSource(const Workspace& workspace, const DiffRequest& request, int side) {
  const std::string& name = request.operands[side];
  const SourceConfig source = workspace.SourceFor(name, request.read_options[side]);
  ProtectInput(source.spec.path, request.outputs);
  const bool configured = workspace.config.Find(source.name) != nullptr;
  return {SourceOperand(source.spec, name == "-" ? "stdin" : source.spec.path, workspace.resources),
          configured ? std::optional(source.criteria) : std::nullopt};
}

}  // namespace

bool IsSnapshot(const Workspace& workspace, const std::string& operand) {
  return workspace.config.Find(operand) == nullptr && !IdentityOf(operand) &&
         NamesSnapshot(workspace.store, operand);
}

void ProtectInput(const std::string& input, const std::vector<std::string>& outputs) {
  for (const auto& output : outputs) {
    const auto existing = IdentityOf(output);
    if (!existing || !existing->regular || !(IdentityOf(input) || IsGlob(input))) continue;
    if (std::ranges::count(ListParts(input).parts, *existing, &Part::identity) > 0) {
      throw Error(Reason::kInvalidArgument,
                  fmt::format("{} is an input, so it will not be overwritten", output));
    }
  }
}

Comparison Diff(const Workspace& workspace, const DiffRequest& request) {
  if (request.operands == Sides<std::string>{"-", "-"}) {
    throw Error(Reason::kInvalidArgument, "only one side can be standard input");
  }
  Sides<Operand> operands;
  Criteria standing{.profile = workspace.config.profile};
  for (const int side : kBothSides) {
    const std::string& name = request.operands[side];
    Side opened = IsSnapshot(workspace, name) ? OpenSnapshot(workspace, name)
                                              : OpenSource(workspace, request, side);
    if (opened.configured) standing = *opened.configured;
    operands[side] = std::move(opened.operand);
    if (request.options.keep_rows && !operands[side].table && !operands[side].failure) {
      throw Error(Reason::kInvalidArgument,
                  fmt::format("{} retains no values, so rows cannot be written", name),
                  "Scan with --retain value, or ask for text or JSON.");
    }
  }
  DiffOptions options = request.options;
  options.criteria = Override(standing, options.criteria);
  options.threads = workspace.resources.threads;
  options.memory_limit = workspace.resources.memory_limit;
  return CompareAndExplain(operands, options);
}

}  // namespace pipewhy
