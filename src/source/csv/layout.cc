#include "source/csv/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "source/csv/guess.h"
#include "source/csv/tokenizer.h"
#include "source/encoding.h"

namespace pipewhy::csv {
namespace {

std::string ColumnName(std::size_t index) { return fmt::format("column_{}", index + 1); }

class LayoutReader {
 public:
  explicit LayoutReader(Input& input)
      : input_(input),
        text_(input.text()),
        options_(input.spec().text),
        declared_(input.spec().schema) {}

  Layout Read() {
    const auto announced = declared_ ? std::nullopt : TakeSepLine();
    SkipLines(options_.skip_rows.value_or(0));
    const Sample sample = Split(options_.delimiter ? options_.delimiter : announced);
    layout_.delimiter = sample.delimiter;
    input_.Detail("delimiter", DelimiterName(sample.delimiter));

    StateOptions();

    const std::size_t preamble = Preamble(sample);
    const auto table = std::span(sample.records).subspan(preamble);
    if (table.empty()) return WithoutRecords(sample);
    const std::size_t start = preamble == 0 ? 0 : sample.records[preamble - 1].end;
    try {
      options_.header ? ReadHeader(table[0], start, table.subspan(1)) : NumberColumns(table);
    } catch (const Error& error) {
      throw error.At(fmt::format("line {}", table[0].line));
    }
    const std::string_view taken = text_.Peek(options_.header ? table[0].end : start);
    layout_.first_line += CountLines(taken);
    text_.Skip(taken.size());
    return layout_;
  }

 private:
  /// Those that change what is read, so that a report shows when two sides had different ones.
  void StateOptions() {
    if (!options_.header) input_.Detail("header", "no header");
    if (options_.skip_rows > 0U)
      input_.Detail("skip_rows", Counted(options_.skip_rows.value_or(0), "line") + " skipped");
    if (!options_.null_markers.empty())
      input_.Detail("null_markers", "null " + Join(options_.null_markers, " or "));
    if (options_.decimal_comma) input_.Detail("decimal_comma", "decimal comma");
    if (!options_.date_formats.empty())
      input_.Detail("date_format", "dates " + Join(options_.date_formats, " or "));
    if (options_.short_rows) input_.Detail("short_rows", "short rows");
  }

  /// Excel's way to name the delimiter.
  std::optional<char> TakeSepLine() {
    std::string_view head = text_.Peek(8);
    if (head.starts_with('"')) head.remove_prefix(1);
    if (head.size() < 6 || LowerAscii(head.substr(0, 4)) != "sep=") return std::nullopt;
    const char delimiter = head[4];
    if (!IsDelimiter(delimiter) || std::string_view("\r\n\"").find(head[5]) == std::string::npos) {
      return std::nullopt;
    }
    SkipLines(1);
    return delimiter;
  }

  void SkipLines(std::uint64_t count) {
    while (count > 0) {
      const std::string_view ahead = text_.Peek(4096);
      if (ahead.empty()) return;
      const std::size_t end = ahead.find_first_of("\r\n");
      text_.Skip(std::min(end, ahead.size()));
      if (end == std::string_view::npos) continue;
      text_.Skip(text_.Peek(2) == "\r\n" ? 2 : 1);
      ++layout_.first_line;
      --count;
    }
  }

  Sample Split(std::optional<char> delimiter) {
    const auto sample = [&](char candidate) {
      return TakeSample(text_, candidate, input_.limits(), layout_.first_line);
    };
    if (delimiter || declared_) return sample(delimiter.value_or(','));
    const bool tabs = input_.extension() == ".tsv" || input_.extension() == ".tab";
    std::vector<Sample> samples{sample(tabs ? '\t' : ',')};
    // The name settles what would otherwise be a tie.
    const auto& first = samples[0].records;
    if (tabs && !first.empty() && first[0].cells.size() > 1) return samples[0];
    const std::string seen(text_.Peek(first.empty() ? 1 << 20 : first.back().end));
    for (const char candidate : {tabs ? ',' : '\t', ';', '|'}) {
      if (seen.find(candidate) != std::string::npos) samples.push_back(sample(candidate));
    }
    const Sample& best = GuessDelimiter(samples);
    const bool one_column =
        !best.records.empty() && best.records[0].cells.size() == 1 && GuessPreamble(best) == 0;
    return one_column && options_.decimal_comma && options_.header ? sample(';') : best;
  }

  std::size_t Preamble(const Sample& sample) {
    const auto& records = sample.records;
    std::size_t blanks = 0;
    while (blanks < records.size() && records[blanks].blank()) ++blanks;
    if (!options_.header) return 0;
    if (declared_ || options_.skip_rows) return blanks;
    const std::size_t preamble = GuessPreamble(sample);
    if (preamble > blanks && preamble < records.size()) {
      input_.Note(fmt::format(
          "Took line {} as the header, and left out {} above it as a title. --skip-rows overrides "
          "that.",
          records[preamble].line, Counted(records[preamble].line - records[0].line, "line")));
    }
    return preamble < records.size() ? preamble : blanks;
  }

  Layout WithoutRecords(const Sample& sample) {
    if (sample.failure) throw Error(*sample.failure);
    if (options_.skip_rows > 0U) {
      throw Error(
          Reason::kMalformedInput,
          fmt::format("nothing is left after skipping {}", Counted(layout_.first_line - 1, "line")),
          "Lower --skip-rows.");
    }
    if (declared_ && options_.header) throw Error(Reason::kSchemaMismatch, "there is no header");
    text_.Skip(sample.records.empty() ? 0 : sample.records.back().end);
    if (!text_.Peek(1).empty()) {
      throw Error(Reason::kAmbiguousInput, "no header was found among the first lines",
                  "Say how many lines come before it with --skip-rows.");
    }
    input_.Note("The file is empty.");
    if (declared_) NumberColumns({});
    return layout_;
  }

  void NumberColumns(std::span<const SampleRecord> table) {
    if (declared_) {
      for (const DeclaredField& field : declared_->fields) layout_.names.push_back(field.name);
    } else {
      const auto first =
          std::find_if(table.begin(), table.end(), [](auto& r) { return !r.blank(); });
      const std::size_t width = first == table.end() ? 1 : first->cells.size();
      for (std::size_t i = 0; i < width; ++i) layout_.names.push_back(ColumnName(i));
    }
    layout_.most_fields = layout_.names.size();
  }

  void ReadHeader(const SampleRecord& header, std::size_t start,
                  std::span<const SampleRecord> rows) {
    const Limits& limits = input_.limits();
    if (!header.well_quoted) throw TextAfterQuote();
    limits.Check(Limit::kRecordBytes, header.end - start, "the header");
    limits.Check(Limit::kFieldCount, header.cells.size(), "the number of columns");
    for (const auto& name : header.cells) {
      limits.Check(Limit::kFieldBytes, name.size(), "a column's name");
      if (!IsUtf8(name)) throw NotUtf8();
    }
    layout_.names = header.cells;
    layout_.most_fields = header.cells.size();
    if (declared_) return CheckDeclared(*declared_);
    DropTrailingColumns(header, rows);
    NameTheUnnamed();
    try {
      CheckColumnNames(layout_.names);
    } catch (const Error& error) {
      // If the header was lost, a name may be a masked value.
      const bool masks = !input_.spec().masked.empty();
      throw Error(error.reason(), masks ? "a name is repeated or is not UTF-8" : error.what(),
                  error.problem().remedy +
                      " If this line is not a header, use --no-header or --skip-rows.");
    }
  }

  void CheckDeclared(const DeclaredSchema& declared) const {
    const auto& fields = declared.fields;
    const auto& names = layout_.names;
    std::size_t i = 0;
    while (i < names.size() && i < fields.size() && names[i] == fields[i].name) ++i;
    if (i == names.size() && i == fields.size()) return;
    // What stands there instead may be a value, if the header is missing.
    throw Error(Reason::kSchemaMismatch,
                i < fields.size()
                    ? fmt::format("column {} of the header is not '{}'", i + 1, fields[i].name)
                    : fmt::format("the header has {} columns, and {} are declared", names.size(),
                                  fields.size()),
                "The header must list the declared fields in order. With a declared schema nothing "
                "is guessed, so set delimiter or skip_rows if the file needs them.");
  }

  void DropTrailingColumns(const SampleRecord& header, std::span<const SampleRecord> rows) {
    std::size_t used = std::max<std::size_t>(header.extent(), 1);
    std::size_t narrowest = SIZE_MAX;
    std::size_t widest = 0;
    for (const SampleRecord& row : rows) {
      if (row.blank()) continue;
      used = std::max(used, row.extent());
      narrowest = std::min(narrowest, row.cells.size());
      widest = std::max(widest, row.cells.size());
    }
    // An extra empty field in some rows only may be a value pushed along by a stray delimiter.
    if (narrowest == widest && used <= header.cells.size()) {
      layout_.most_fields = std::max(layout_.most_fields, widest);
    }
    layout_.names.resize(std::min(used, header.cells.size()));
    if (layout_.most_fields > layout_.names.size()) {
      input_.Note(fmt::format("Left out {} at the end, with no name and no values.",
                              Counted(layout_.most_fields - layout_.names.size(), "column")));
    }
  }

  void NameTheUnnamed() {
    auto& names = layout_.names;
    std::vector<std::string> given;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!names[i].empty()) continue;
      std::string name = ColumnName(i);
      while (Contains(names, name)) name += '_';
      given.push_back(names[i] = name);
    }
    if (given.empty()) return;
    input_.Note(fmt::format(
        "The header has no name for {}{}. If the real header is further down, use --skip-rows.",
        given[0], given.size() > 1 ? fmt::format(" and {} more", given.size() - 1) : ""));
  }

  Input& input_;
  ByteStream& text_;
  const TextOptions& options_;
  const std::optional<DeclaredSchema>& declared_;
  Layout layout_;
};

}  // namespace

Layout ReadLayout(Input& input) { return LayoutReader(input).Read(); }

}  // namespace pipewhy::csv
