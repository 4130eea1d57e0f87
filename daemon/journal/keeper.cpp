#include "daemon/journal/keeper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <numeric>
#include <span>
#include <utility>

#include "daemon/journal/layout.hpp"
#include "daemon/journal/segment.hpp"
#include "daemon/support/log.hpp"

namespace strikeflow {
namespace {

// The kernel locks a file for each write, so an append may wait for one piece of a checkpoint.
constexpr std::size_t kCheckpointPieceBytes = std::size_t{128} << 10U;
constexpr Nanos kSyncEveryMin = std::chrono::milliseconds{1};

}  // namespace

JournalKeeper::JournalKeeper(JournalSettings settings, Disk& disk)
    : settings_{std::move(settings)}, disk_{&disk}, directory_{disk.lock(settings_.dir)} {
  if (!directory_) {
    throw JournalError{
        fmt::format("{}: the journal is in use by another process", settings_.dir.string())};
  }
  settings_.sync_every = std::max(settings_.sync_every, kSyncEveryMin);
  sync_due_ = std::chrono::steady_clock::now() + settings_.sync_every;
  thread_ = std::thread{[this] { run(); }};
}

JournalKeeper::~JournalKeeper() {
  {
    const std::scoped_lock lock{mutex_};
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void JournalKeeper::begin_segment(std::shared_ptr<DiskFile> file,
                                  std::vector<std::byte> checkpoint) {
  count_written(sizeof(SegmentHeader) + checkpoint.size());
  const std::scoped_lock lock{mutex_};
  new_file_ = file;
  new_checkpoint_ = Checkpoint{std::move(file), std::move(checkpoint)};
  writing_checkpoint_ = true;
  changed_.notify_all();
}

std::uint64_t JournalKeeper::bytes() const noexcept {
  const std::uint64_t deleted = deleted_bytes_;
  return std::max(written_bytes_.load(), deleted) - deleted;
}

bool JournalKeeper::sync() {
  std::unique_lock lock{mutex_};
  const std::uint64_t ticket = ++syncs_asked_;
  changed_.notify_all();
  changed_.wait(lock, [&] { return syncs_done_ >= ticket || failed_; });
  return !failed_;
}

void JournalKeeper::wait_for_checkpoint() {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return !writing_checkpoint_ || failed_; });
}

void JournalKeeper::fail(std::string_view cause) {
  {
    const std::scoped_lock lock{mutex_};
    if (failed_) return;
    failure_ = cause;
    failed_ = true;
  }
  changed_.notify_all();
  log::error("the journal has failed, and stays off until a restart: {}", cause);
}

std::string JournalKeeper::failure() const {
  const std::scoped_lock lock{mutex_};
  return failure_;
}

// A sync that failed may have dropped its pages, and a second would report success: the first
// error ends the thread.
void JournalKeeper::run() {
  try {
    while (take_turn()) {
    }
  } catch (const std::exception& error) {
    fail(error.what());
  }
  checkpoint_.reset();
}

// One piece of a checkpoint at most, so that neither a sync nor a stop waits for all of it.
bool JournalKeeper::take_turn() {
  std::unique_lock lock{mutex_};
  changed_.wait_until(lock, sync_due_, [&] {
    return writing_checkpoint_ || syncs_asked_ > syncs_done_ || stopping_ || failed_;
  });
  if (failed_) return false;
  if (new_checkpoint_) checkpoint_ = std::exchange(new_checkpoint_, std::nullopt);
  const std::uint64_t ticket = syncs_asked_;
  const bool asked = ticket > syncs_done_;
  const bool stopping = stopping_;
  lock.unlock();

  const bool finished = checkpoint_ && advance(*checkpoint_);
  if (finished) checkpoint_.reset();
  if (const auto now = std::chrono::steady_clock::now(); asked || stopping || now >= sync_due_) {
    sync_due_ = now + settings_.sync_every;
    sync_files();
  }

  lock.lock();
  syncs_done_ = ticket;
  if (finished) writing_checkpoint_ = false;
  changed_.notify_all();
  return !stopping;
}

void JournalKeeper::sync_files() {
  const std::uint64_t written = written_bytes_;
  std::shared_ptr<DiskFile> new_file;
  {
    const std::scoped_lock lock{mutex_};
    new_file.swap(new_file_);
  }
  if (written == synced_bytes_ && !new_file) return;
  if (file_) file_->sync();
  if (new_file) {
    file_ = std::move(new_file);
    file_->sync();
    directory_->sync();
  }
  synced_bytes_ = written;
}

// True once it is sealed.
bool JournalKeeper::advance(Checkpoint& checkpoint) {
  const auto rest = std::span{checkpoint.bytes}.subspan(checkpoint.written);
  const auto piece = rest.first(std::min(rest.size(), kCheckpointPieceBytes));
  checkpoint.file->write(sizeof(SegmentHeader) + checkpoint.written, piece);
  checkpoint.written += piece.size();
  if (piece.size() < rest.size()) return false;

  // A seal promises that the checkpoint and every segment before it are on the disk.
  sync_files();
  checkpoint.file->sync();
  const CheckpointSeal seal{.checksum = journal_checksum(checkpoint.bytes), .sealed = 1};
  checkpoint.file->write(offsetof(SegmentHeader, seal), stored_bytes(seal));
  checkpoint.file->sync();
  delete_old_segments(checkpoint.bytes.size());
  return true;
}

// The newest segment has just been sealed, and is all that recovery needs. It counts as full.
void JournalKeeper::delete_old_segments(std::uint64_t checkpoint_bytes) {
  const std::vector<std::filesystem::path> paths = journal_segments(settings_.dir, *disk_);
  std::vector<std::uint64_t> sizes;
  for (std::size_t index = 0; index + 1 < paths.size(); ++index) {
    sizes.push_back(disk_->open(paths[index], Disk::Access::read)->size());
  }
  std::uint64_t total =
      std::accumulate(sizes.begin(), sizes.end(),
                      sizeof(SegmentHeader) + checkpoint_bytes + settings_.segment_bytes);
  for (std::size_t index = 0; index < sizes.size() && total > settings_.keep_bytes; ++index) {
    disk_->remove(paths[index]);
    total -= sizes[index];
    deleted_bytes_ += sizes[index];
  }
}

}  // namespace strikeflow
