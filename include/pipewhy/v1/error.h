#pragma once

#include <exception>
#include <string>
#include <utility>

namespace pipewhy::v1 {

/// A failure or a gap in knowledge. No member holds a cell's value.
struct Problem {
  std::string reason;  // A code such as SOURCE_NOT_FOUND, as in the JSON reports.
  std::string detail;  // Where, and what.
  std::string remedy;  // What to do. May be empty.
};

/// The one exception that the operations throw: the request is wrong, a part of the installation is
/// missing, or there is no report to give. Data that cannot be read is part of a report instead.
class Error : public std::exception {
 public:
  explicit Error(Problem problem) : problem_(std::move(problem)) {}

  const Problem& problem() const { return problem_; }
  const char* what() const noexcept override { return problem_.detail.c_str(); }

 private:
  Problem problem_;
};

}  // namespace pipewhy::v1
