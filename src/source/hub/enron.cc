#include "source/hub/enron.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "model/field.h"
#include "source/parquet/reader.h"

namespace pipewhy {
namespace {

constexpr std::uint64_t kPublishedRecords = 517'401;
constexpr std::array<std::string_view, 3> kPublishedDigests{
    "97165e587875e3e57715c14f63547fedbf664f748de1124122d4d2952c56a9fc",
    "c14be60e6c1be0c7a80d20dc8a6769d587988ba5260368868f7944d83a364e7a",
    "79d1b6b9d73461289a84aecdbfbbf1a242fedb21c57a28b57ea07a2d171e1cf7"};

SchemaPtr EnronSchema() {
  const auto& text = arrow::utf8();
  const auto texts = arrow::list(text);
  return arrow::schema({{"message_id", text},
                        {"subject", text},
                        {"from", text},
                        {"to", texts},
                        {"cc", texts},
                        {"bcc", texts},
                        {"date", arrow::timestamp(arrow::TimeUnit::MICRO, "UTC")},
                        {"body", text},
                        {"file_name", text}});
}

bool Fits(const arrow::Field& found, const arrow::Field& expected) {
  const std::string type = TypeName(found);
  const bool in_utc = type == "timestamp[us]" || type == "timestamp[us, +00:00]" ||
                      type == "timestamp[us, Etc/UTC]";
  return found.name() == expected.name() &&
         (in_utc ? "timestamp[us, UTC]" : type) == TypeName(expected);
}

class EnronReader final : public Reader {
 public:
  explicit EnronReader(Input& input) : shard_(OpenParquet(input)) {
    const SchemaPtr found = shard_->schema();
    if (found->num_fields() != schema_->num_fields()) {
      throw Error(Reason::kSchemaMismatch,
                  fmt::format("it has {} fields, and not the nine of a mail", found->num_fields()));
    }
    for (int i = 0; i < schema_->num_fields(); ++i) {
      const arrow::Field& expected = *schema_->field(i);
      if (Fits(*found->field(i), expected)) continue;
      throw Error(Reason::kSchemaMismatch, fmt::format("field {} is not '{}' of type {}", i + 1,
                                                       expected.name(), TypeName(expected)));
    }
  }

  SchemaPtr schema() const override { return schema_; }

  Chunk NextChunk() override {
    Chunk chunk = shard_->NextChunk();
    if (!chunk) return {};
    return [this, chunk = std::move(chunk)](const Emit& emit) {
      chunk([&](const Batch& read) {
        const Batch mails = Retyped(*read);
        for (std::int64_t row = 0; row < mails->num_rows(); row += kEnronBatchRows) {
          emit(mails->Slice(row, kEnronBatchRows));
        }
      });
    };
  }

 private:
  /// The types differ at most in the zone and in the name of a list's item, so no byte changes.
  Batch Retyped(const arrow::RecordBatch& batch) const {
    arrow::ArrayVector columns;
    for (int i = 0; i < batch.num_columns(); ++i) {
      columns.push_back(Unwrap(batch.column(i)->View(schema_->field(i)->type())));
    }
    return arrow::RecordBatch::Make(schema_, batch.num_rows(), std::move(columns));
  }

  std::unique_ptr<Reader> shard_;
  SchemaPtr schema_ = EnronSchema();
};

}  // namespace

SourceSpec EnronSpec() {
  SourceSpec spec{.path = "hf://datasets/corbt/enron-emails/data/train-*.parquet",
                  .kind = kEnronKind};
  spec.limits.Set(Limit::kBatchRecords, 65'536);
  spec.limits.Set(Limit::kBatchWords, 1'048'576);
  return spec;
}

void CheckEnronRevision(const HubManifest& manifest, Revision& revision) {
  const auto& files = manifest.files;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string shard = fmt::format("data/train-{:05}-of-{:05}", i, files.size());
    if (!files[i].path.starts_with(shard)) {
      throw Error(Reason::kSourceNotFound, "the revision's files are not a whole set of shards");
    }
  }
  revision.declared_records = manifest.train_records;
  if (std::ranges::equal(files, kPublishedDigests, {}, &HubFile::digest)) {
    revision.declared_records = kPublishedRecords;
  } else if (manifest.commit == kEnronRevision) {
    // Not an error: these digests were never checked against the Hub itself.
    revision.notes.emplace_back("The shards are not those that were published for this commit.");
  }
}

std::unique_ptr<Reader> OpenEnron(Input& input) { return std::make_unique<EnronReader>(input); }

}  // namespace pipewhy
