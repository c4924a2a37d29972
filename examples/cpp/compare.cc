// Compares two datasets by value: compare OLD NEW [KEY...]

#include <pipewhy/pipewhy.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc < 3) {
    std::cerr << "usage: compare OLD NEW [KEY...]\n";
    return 2;
  }
  try {
    const pipewhy::DiffReport report = pipewhy::Diff(
        argv[1], argv[2], {.key = {argv + 3, argv + argc}, .profile = pipewhy::Profile::kLogical});
    if (report.verdict == pipewhy::Verdict::kUnknown) {
      for (const auto& unknown : report.unknowns) std::cerr << unknown.detail << '\n';
      return 4;
    }
    if (report.rows.changed) std::cout << "changed rows: " << *report.rows.changed << "\n\n";
    std::cout << report.text;
    return report.verdict == pipewhy::Verdict::kSame ? 0 : 1;
  } catch (const pipewhy::Error& error) {
    std::cerr << error.problem().reason << ": " << error.what() << '\n';
    return 2;
  }
}
