#pragma once

// The arguments of an operation, as the engine takes them.

#include "bridge.h"
#include "engine/scan.h"

namespace pipewhy::python {

/// From pipewhy._options.Criteria.
Criteria CriteriaOf(nb::handle criteria);
/// From that and pipewhy._options.Display, but for its limit.
DiffOptions OptionsOf(nb::handle criteria, nb::handle display);
std::optional<std::uint64_t> LimitOf(nb::handle display);

/// One dataset of a request, as pipewhy._targets.Target describes it.
class Target {
 public:
  /// `workspace` and `target` must outlive it.
  Target(const Workspace& workspace, std::shared_ptr<Call> call, nb::handle target);

  /// What the command line would take for it.
  std::string operand() const { return path_.value_or(name_); }
  const std::vector<ReadOption>& options() const { return options_; }
  /// Nothing if `operand` says it all. Call it within `call->Run`.
  std::optional<Operand> Open();
  GivenSource Given() const;

 private:
  std::vector<std::string> Masked() const;
  std::shared_ptr<LiveTable> Table(const std::vector<std::string>& masked) const;

  const Workspace& workspace_;
  std::shared_ptr<Call> call_;
  nb::handle target_;
  std::string name_;
  std::optional<std::string> path_;
  std::optional<std::string> store_;
  std::vector<ReadOption> options_;
  std::vector<std::string> files_;
  bool opens_;
  std::optional<SourceSpec> spec_;
  FolderLock pin_;
};

}  // namespace pipewhy::python
