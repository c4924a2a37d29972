#include "source/part_schemas.h"

#include <arrow/type.h>
#include <fmt/core.h>

#include <algorithm>

#include "source/part_reader.h"

namespace pipewhy {
namespace {

/// A writer gives the type null to a column, or to a list's items, if a part has no value there.
FieldPtr Merge(const FieldPtr& known, const FieldPtr& field) {
  if (known->Equals(field, true) || field->type()->id() == arrow::Type::NA) return known;
  if (known->type()->id() == arrow::Type::NA) return field;
  if (known->type()->id() == arrow::Type::LIST && field->type()->id() == arrow::Type::LIST) {
    const FieldPtr item = Merge(known->type()->field(0), field->type()->field(0));
    return item ? known->WithType(arrow::list(item)) : nullptr;
  }
  return nullptr;
}

}  // namespace

SchemaPtr MergeSchemas(const SchemaPtr& earlier, const SchemaPtr& own, const Part& part) {
  SchemaPtr all = Union(earlier, own);
  const auto shared =
      static_cast<std::size_t>(earlier->num_fields() + own->num_fields() - all->num_fields());
  const std::size_t partitions = PartitionValues(part).size();
  if (earlier->num_fields() > 0 && shared <= partitions && all != earlier &&
      static_cast<std::size_t>(earlier->num_fields()) > partitions) {
    throw Error(Reason::kSchemaMismatch, "it has no column in common with the earlier parts",
                "It may lack its header, or be no part at all. Choose the parts with a glob.");
  }
  for (const FieldPtr& field : own->fields()) {
    const int index = all->GetFieldIndex(field->name());
    const FieldPtr known = all->field(index);
    const FieldPtr merged = Merge(known, field);
    if (!merged) {
      throw Error(Reason::kSchemaMismatch,
                  fmt::format("column '{}' is stored as {} here, but as {} in an earlier part",
                              field->name(), field->type()->ToString(), known->type()->ToString()),
                  "Parts must agree on types. Use a glob to read those that do.");
    }
    if (merged != known) all = Unwrap(all->SetField(index, merged));
  }
  return all;
}

SchemaPtr UnifyParts(const Dataset& dataset, Reading& reading) {
  if (IsJson(dataset.kind) && !dataset.spec.schema) return nullptr;
  SchemaPtr all = arrow::schema({});
  std::vector<std::pair<const Part*, int>> widths;
  for (const Part& part : dataset.listing.parts) {
    const SchemaPtr own = PartReader(dataset, part, false, nullptr).schema();
    if (!own) continue;
    widths.emplace_back(&part, own->num_fields());
    try {
      all = MergeSchemas(all, own, part);
    } catch (const Error& error) {
      throw error.At(dataset.NameOf(part));
    }
  }
  const auto narrow =
      std::ranges::find_if(widths, [&](auto width) { return width.second < all->num_fields(); });
  if (narrow != widths.end()) {
    reading.Note(fmt::format("Some parts lack columns, which were read as null. One is {}.",
                             narrow->first->relative));
  }
  return all;
}

}  // namespace pipewhy
