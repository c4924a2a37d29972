#include "report/json/parts.h"

#include "base/json_codec.h"
#include "report/controls.h"
#include "report/json.h"

namespace pipewhy {

std::string Report(const std::string& kind, Json fields) {
  Json report{{"format", "pipewhy." + kind}, {"version", 1}};
  for (auto& [name, value] : fields.get_ref<Json::object_t&>()) report[name] = std::move(value);
  return WithoutControls(Dump(report, 2)) + '\n';
}

std::string ToJson(const Problem& error) { return Report("error", {{"error", Encode(error)}}); }

}  // namespace pipewhy
