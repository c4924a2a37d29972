#include "base/pipeline.h"

#include <gtest/gtest.h>

#include <numeric>
#include <thread>
#include <vector>

#include "base/error.h"

namespace pipewhy {
namespace {

/// Tasks that each yield three numbers in sequence, after `before`, in steps that are heavy enough
/// to make tasks wait for each other.
std::vector<int> Collect(int threads, int tasks, const std::function<void(int)>& before) {
  std::vector<int> seen;
  int next = 0;
  RunPipeline(threads, [&]() -> Task {
    if (next == tasks) return {};
    return [&, task = next++](const Yield& yield) {
      before(task);
      for (int i = 3 * task; i < 3 * task + 3; ++i)
        yield({[&seen, i] { seen.push_back(i); }, 10 << 20});
    };
  });
  return seen;
}

TEST(Pipeline, StepsRunInOrderWhicheverTaskFinishesFirst) {
  std::vector<int> expected(600);
  std::iota(expected.begin(), expected.end(), 0);
  for (const int threads : {1, 2, 7}) {
    EXPECT_EQ(Collect(threads, 200,
                      [](int task) {
                        if (task % 5 == 0)
                          std::this_thread::sleep_for(std::chrono::microseconds(200));
                      }),
              expected);
  }
}

TEST(Pipeline, TheEarliestFailureIsThrownEvenIfALaterOneComesFirst) {
  try {
    Collect(4, 100, [](int task) {
      if (task == 3) std::this_thread::sleep_for(std::chrono::milliseconds(20));
      if (task >= 3) throw Error(Reason::kMalformedInput, std::to_string(task));
    });
    FAIL();
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "3");
  }
}

TEST(Pipeline, AFailingStepEndsAnEndlessSource) {
  const auto endless = []() -> Task {
    return [](const Yield& yield) { yield({[] { throw Error(Reason::kIoError, "full"); }}); };
  };
  EXPECT_THROW(RunPipeline(3, endless), Error);
}

}  // namespace
}  // namespace pipewhy
