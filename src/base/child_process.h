#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace pipewhy {

using Deadline = std::chrono::steady_clock::time_point;

struct Frame {
  std::uint64_t type = 0;
  std::string payload;
};

/// One end of a socket that carries frames.
class Channel {
 public:
  Channel() = default;
  explicit Channel(File socket) : socket_(std::move(socket)) {}

  /// Returns false if the other end is gone. Both calls throw WORKER_TIMEOUT at the deadline.
  bool Send(std::uint64_t type, std::string_view payload, Deadline deadline = Deadline::max());
  /// Returns nothing if the other end is gone.
  std::optional<Frame> Receive(Deadline deadline = Deadline::max());

 private:
  bool Transfer(bool sending, char* bytes, std::size_t size, Deadline deadline);

  File socket_;
};

/// A program that runs no longer than this object and this process live.
class ChildProcess {
 public:
  /// The descriptors that the child starts with, beside /dev/null for the standard three.
  static constexpr int kChannelDescriptor = 3;
  static constexpr int kSharedDescriptor = 4;

  /// `environment` holds NAME=VALUE entries that override this process's. `shared` may be null.
  ChildProcess(const std::string& program, std::vector<std::string> environment, const File* shared,
               std::vector<std::string> arguments = {});
  ~ChildProcess() { Stop(); }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  Channel& channel() { return channel_; }

  /// Kills the child if it still runs, and says how it ended.
  std::string Stop();

 private:
  pid_t pid_ = 0;
  Channel channel_;
};

/// In the child: returns its end of the channel, and ends the process when the parent's closes.
Channel ConnectToParent();

/// In the child: makes allocations fail beyond `bytes` in all.
void LimitMemory(std::uint64_t bytes);

}  // namespace pipewhy
