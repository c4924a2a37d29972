#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <vector>

namespace pipewhy {

/// Checks a property on generated cases. They are the same on every run unless RC_PARAMS is set.
template <typename Property>
void ExpectProperty(Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  EXPECT_TRUE(rc::check(property));
}

/// Within a property: a number below `end`, evenly spread from the first case on.
inline int Pick(int end) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, end)); }

template <typename T>
T PickFrom(const std::vector<T>& choices) {
  return choices[Pick(static_cast<int>(choices.size()))];
}

}  // namespace pipewhy
