#include <arrow/c/abi.h>

#include "base/pipeline.h"
#include "bridge.h"
#include "diff/tolerance.h"
#include "engine/arrow_export.h"
#include "engine/diff.h"
#include "engine/history.h"
#include "engine/incidents.h"
#include "engine/scan.h"
#include "engine/stored_table.h"
#include "engine/tables.h"
#include "report/graphs.h"
#include "report/json.h"
#include "report/row_batches.h"
#include "report/text.h"

namespace pipewhy::python {
namespace {

/// A result's JSON, its text, and its text in colour.
template <typename Result>
nb::tuple Report(const Result& result) {
  Page plain({});
  Page colored({.color = true});
  Write(result, plain);
  Write(result, colored);
  return nb::make_tuple(ToBytes(ToJson(result)), ToBytes(plain.text()), ToBytes(colored.text()));
}

template <NamedEnum E>
std::optional<E> ChoiceOf(nb::handle name, const std::string& what) {
  return name.is_none() ? std::nullopt : std::optional(Choose<E>(StringOf(name), what));
}

/// From pairs of a column, or None for all, and a number as text.
void ReadBounds(nb::handle pairs, std::optional<std::string> Tolerance::* bound, Tolerances& out) {
  for (const nb::handle pair : pairs) {
    const auto column = OptionalStringOf(pair[0]);
    (column ? out.columns[*column] : out.all).*bound = ParseBound(StringOf(pair[1]));
  }
}

Criteria CriteriaOf(nb::handle given) {
  Criteria criteria{.profile = ChoiceOf<Profile>(given.attr("profile"), "profile"),
                    .key = StringsOf(given.attr("key")),
                    .auto_key = nb::cast<bool>(given.attr("auto_key")),
                    .ordered = nb::cast<bool>(given.attr("ordered")),
                    .columns = {StringsOf(given.attr("columns")), StringsOf(given.attr("ignore"))}};
  ReadBounds(given.attr("abs_tol"), &Tolerance::absolute, criteria.tolerances);
  ReadBounds(given.attr("rel_tol"), &Tolerance::relative, criteria.tolerances);
  return criteria;
}

Workspace OpenWorkspace(nb::handle config, bool find_config, nb::handle store,
                        const std::string& backend, std::optional<int> threads,
                        nb::handle memory_limit) {
  Resources resources{Choose<BackendKind>(backend, "backend"), threads.value_or(AvailableCores())};
  if (resources.threads < 1 || resources.threads > 1024)
    throw Error(Reason::kInvalidArgument, "threads must be between 1 and 1024");
  if (const auto size = OptionalStringOf(memory_limit))
    resources.memory_limit = ParseSize(*size).value_or(0);
  if (resources.memory_limit < (1 << 20))
    throw Error(Reason::kInvalidArgument, "memory_limit must be a size of at least 1MiB");
  const auto path = OptionalStringOf(config);
  return {path || find_config ? Config::Load(path) : Config(), OptionalStringOf(store), resources};
}

/// One dataset of a request, as pipewhy._targets.Target describes it.
class Target {
 public:
  Target(const Workspace& workspace, std::shared_ptr<Call> call, nb::handle target)
      : workspace_(workspace),
        call_(std::move(call)),
        target_(target),
        name_(StringOf(target.attr("name"))),
        path_(OptionalStringOf(target.attr("path"))),
        store_(OptionalStringOf(target.attr("store"))),
        options_(ReadOptionsOf(target.attr("options"))),
        opens_(!target.attr("open").is_none()) {
    if (!opens_ && nb::cast<bool>(target.attr("exact"))) spec_ = SpecOf(target);
  }

  const std::vector<ReadOption>& options() const { return options_; }
  /// If it is not given by a name that the command line would take.
  std::optional<Operand> Open() {
    if (spec_) return SourceOperand(*spec_, name_, workspace_.resources);
    if (!opens_ && !store_) return std::nullopt;
    try {
      if (opens_) return Operand{.name = name_, .table = Table({})};
      const Workspace own(Config(), store_, workspace_.resources);
      pin_ = own.store.Pin();
      return SnapshotOperand(own.store.Load(path()), name_, own);
    } catch (const Error& error) {
      if (!error.LeavesUnknown()) throw;
      return Operand{name_, error.problem()};
    }
  }
  std::string path() const { return path_.value_or(name_); }

  GivenSource Given() const {
    GivenSource given{.name = name_,
                      .location = path_.value_or(""),
                      .spec = spec_,
                      .key = StringsOf(target_.attr("key"))};
    if (path_ && !spec_) {
      const SourceConfig source = SelectSources(workspace_, {*path_}, options_).front();
      if (name_ == path_) given.name = source.name;
      given.location = source.written_path;
      given.spec = source.spec;
    }
    if (const nb::object inputs = target_.attr("inputs"); !inputs.is_none())
      given.inputs = StringsOf(inputs);
    if (opens_) {
      given.descriptor = OptionalStringOf(target_.attr("descriptor"));
      given.open = [self = *this](const auto& masked) { return self.Table(masked); };
    }
    return given;
  }

 private:
  std::shared_ptr<LiveTable> Table(const std::vector<std::string>& masked) const {
    return OpenTable(call_, target_, name_, masked, workspace_.resources);
  }

  const Workspace& workspace_;
  std::shared_ptr<Call> call_;
  nb::handle target_;  // An argument of the call, so it outlives this.
  std::string name_;
  std::optional<std::string> path_;
  std::optional<std::string> store_;
  std::vector<ReadOption> options_;
  bool opens_;
  std::optional<SourceSpec> spec_;
  FolderLock pin_;
};

struct RowsView {
  std::shared_ptr<DifferingRows> rows;
};

nb::capsule StreamRows(const RowsView& view, nb::handle change) {
  const RowBatches batches(*view.rows, ChoiceOf<Change>(change, "change"), false);
  auto stream = std::make_unique<BatchStream>(
      [batches, rows = view.rows](const BatchStream::Sink& sink) { batches.ForEach(sink); });
  nb::capsule capsule = ArrowCapsule<ArrowArrayStream>("arrow_array_stream");
  ExportStream(batches.schema(), std::move(stream), static_cast<ArrowArrayStream*>(capsule.data()));
  return capsule;
}

nb::tuple RunDiff(const Workspace& workspace, nb::handle older, nb::handle newer,
                  nb::handle criteria, std::uint64_t samples, bool values, bool findings) {
  const auto call = std::make_shared<Call>();
  std::array targets{Target(workspace, call, older), Target(workspace, call, newer)};
  DiffRequest request{.options = {.criteria = CriteriaOf(criteria),
                                  .samples = samples,
                                  .show_values = values,
                                  .findings = findings,
                                  .suggest_key = findings,
                                  .keep_rows = true},
                      .rows_optional = true};
  Comparison comparison;
  call->Run([&] {
    for (const int side : kBothSides) {
      request.operands[side] = targets.at(side).path();
      request.read_options[side] = targets.at(side).options();
      request.opened[side] = targets.at(side).Open();
    }
    comparison = Diff(workspace, request);
  });
  std::optional<RowsView> rows;
  if (comparison.rows) rows = {comparison.rows};
  return nb::make_tuple(Report(comparison.result), rows);
}

std::string RunFingerprint(const Workspace& workspace, nb::handle data, nb::handle criteria) {
  const auto call = std::make_shared<Call>();
  Target target(workspace, call, data);
  const Criteria given = CriteriaOf(criteria);
  std::string fingerprint;
  call->Run([&] {
    fingerprint = Fingerprint(workspace, target.path(), target.Open(), target.options(), given);
  });
  return fingerprint;
}

nb::tuple RunScan(const Workspace& workspace, nb::handle given, nb::handle criteria,
                  nb::handle retain, std::optional<std::uint64_t> sketch_bytes, nb::handle tag) {
  const auto call = std::make_shared<Call>();
  ScanRequest request{.tag = OptionalStringOf(tag),
                      .retention = ChoiceOf<Retention>(retain, "retain"),
                      .sketch_bytes = sketch_bytes,
                      .criteria = CriteriaOf(criteria)};
  for (const nb::handle target : given)
    request.given.push_back(Target(workspace, call, target).Given());
  ScanResult result;
  call->Run([&] { result = Scan(workspace, request); });
  nb::list snapshots;
  for (const Snapshot& snapshot : result.snapshots) {
    HistoryEntry entry{snapshot};
    if (result.tag) entry.tags = {*result.tag};
    snapshots.append(Report(entry));
  }
  return nb::make_tuple(Report(result), snapshots);
}

nb::tuple RunInvestigation(const Workspace& workspace, nb::handle older, nb::handle newer,
                           nb::handle target, nb::handle criteria, bool values, bool findings) {
  const InvestigationRequest request{
      {StringOf(older), StringOf(newer)},
      OptionalStringOf(target),
      {.criteria = CriteriaOf(criteria), .show_values = values, .findings = findings}};
  const Investigation result = Released([&] { return Investigate(workspace, request); });
  return nb::make_tuple(Report(result), result.conclusive);
}

nb::tuple RunShow(const Workspace& workspace, nb::handle name) {
  const std::string snapshot = StringOf(name);
  return Report(Released([&] { return Show(workspace, snapshot); }));
}

nb::list RunLog(const Workspace& workspace, nb::handle source) {
  const auto name = OptionalStringOf(source);
  const History history = Released([&] { return Log(workspace, name, kUnlimited); });
  nb::list entries;
  for (const HistoryEntry& entry : history.entries) entries.append(Report(entry));
  return entries;
}

/// The files of a folder or a glob, unless it is a configured source.
nb::list PartsOf(const Workspace& workspace, nb::handle name) {
  const std::string path = StringOf(name);
  nb::list parts;
  if (workspace.config.Find(workspace.SourceFor(path, {}).name) != nullptr) return parts;
  try {
    for (const Part& part : Released([&] { return ListParts(path); }).parts) {
      if (!part.relative.empty()) parts.append(ToList({part.path, part.relative}));
    }
  } catch (const Error& error) {
    if (!error.LeavesUnknown()) throw;  // Any other, a read on this machine meets and reports.
  }
  return parts;
}

}  // namespace

void BindSession(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<RowsView>(module, "Rows").def("stream", &StreamRows, any);
  nb::class_<Workspace>(module, "Session")
      .def_static("open", &OpenWorkspace, any, any, any, any, any, any)
      .def_prop_ro("store", [](const Workspace& self) { return ToBytes(self.store.root()); })
      .def_prop_ro("memory_limit",
                   [](const Workspace& self) { return self.resources.memory_limit; })
      .def("diff", &RunDiff)
      .def("fingerprint", &RunFingerprint)
      .def("scan", &RunScan, any, any, any, any, any)
      .def("investigate", &RunInvestigation, any, any, any, any, any, any)
      .def("show", &RunShow)
      .def("log", &RunLog, any)
      .def("parts", &PartsOf);
}

}  // namespace pipewhy::python
