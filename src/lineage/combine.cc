#include "lineage/combine.h"

#include <algorithm>
#include <utility>

#include "base/lists.h"

namespace pipewhy {
namespace {

/// Takes on another step's doubts and code.
void Absorb(const Lineage& step, Lineage& into) {
  for (const auto& reason : step.reasons) into.Limit(step.coverage, reason);
  into.code_texts.insert(step.code_texts.begin(), step.code_texts.end());
}

/// Something is known as soon as there is an edge.
void Settle(Lineage& lineage) {
  if (lineage.coverage == Coverage::kUnknown && !lineage.inputs.empty())
    lineage.coverage = Coverage::kPartial;
}

void AddDeclared(const DeclaredDataset& source, LineageGraph& graph) {
  const Lineage& declared = source.lineage;
  const auto [node, fresh] = graph.try_emplace(source.name, declared);
  Lineage& lineage = node->second;
  if (!fresh && declared.coverage != Coverage::kUnknown) {
    // The user knows what a job may have failed to report, but not better than what it did report.
    const bool root = declared.coverage == Coverage::kComplete && declared.inputs.empty();
    const bool fed =
        std::ranges::any_of(lineage.inputs, [&](auto& input) { return input.from != source.name; });
    lineage.coverage = declared.coverage;
    lineage.reasons = declared.reasons;
    if (root && fed) lineage.Limit(Coverage::kPartial, "DECLARED_ROOT_HAS_INPUTS");
    for (LineageInput input : declared.inputs) {
      // Naming an input takes nothing from what the import knows of its columns.
      if (std::ranges::count(lineage.inputs, input.from, &LineageInput::from) > 0)
        input.columns.emplace();
      lineage.Add(input);
    }
  }
  for (LineageInput& input : lineage.inputs) {
    if (const auto read = source.reads.find(input.from); read != source.reads.end())
      input.columns = read->second;
  }
}

}  // namespace

LineageGraph Combine(const std::vector<DeclaredDataset>& sources, const Imported& imported) {
  const auto nodes = MatchImported(sources, imported);
  const auto node_of = [&](const std::string& id) {
    return nodes.contains(id) ? nodes.at(id) : id;
  };
  LineageGraph graph;
  for (auto& [output, step] : imported.Steps()) {
    Lineage& lineage = graph.try_emplace(node_of(output), Lineage::Complete()).first->second;
    Absorb(step, lineage);
    for (LineageInput& input : step.inputs) {
      input.from = node_of(input.from);
      lineage.Add(input);
    }
    Settle(lineage);
  }
  for (const DeclaredDataset& source : sources) AddDeclared(source, graph);
  return graph;
}

Lineage Contract(const LineageGraph& graph, const std::string& name,
                 const std::set<std::string>& sources) {
  Lineage contracted = graph.at(name);
  std::vector<LineageInput> pending = std::exchange(contracted.inputs, {});
  std::set<std::string> passed;
  for (std::size_t i = 0; i < pending.size(); ++i) {
    const LineageInput edge = pending[i];
    const auto step = graph.find(edge.from);
    if (sources.contains(edge.from) || step == graph.end() || step->second.inputs.empty()) {
      contracted.Add(edge);
    } else if (passed.insert(edge.from).second) {
      Absorb(step->second, contracted);
      for (LineageInput further : step->second.inputs) {
        AddMissing(further.evidence, edge.evidence);
        further.via = edge.via;
        further.via.insert(further.via.begin(), edge.from);
        pending.push_back(std::move(further));
      }
    }
  }
  Settle(contracted);
  return contracted;
}

}  // namespace pipewhy
