#include "source/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const pipewhy::FuzzInput input(data, size);
  pipewhy::SourceSpec spec;
  spec.text.header = !input.Has(2);
  spec.text.short_rows = input.Has(3);
  spec.text.decimal_comma = input.Has(4);
  if (input.Has(4)) spec.text.date_formats = {"%d/%m/%Y", "%d.%m.%y %H:%M %z"};
  if (input.Has(5)) spec.text.skip_rows = 1;
  if (input.Has(6)) spec.schema = pipewhy::FuzzSchema("csv", size);
  return FuzzReader(input, "csv", spec);
}
