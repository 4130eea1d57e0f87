#include "kernels/cuda/tick_planner.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <utility>

namespace strikeflow::kernels::cuda {
namespace {

// These fill four warps, one for each scheduler of a multiprocessor.
constexpr std::uint32_t kFewestViewsPerTask = 9;

std::uint32_t tasks_for(std::uint32_t count, std::uint32_t per_task) {
  return (count + per_task - 1) / per_task;
}

template <class Element>
std::span<const std::byte> bytes_of(const std::vector<Element>& table) {
  return std::as_bytes(std::span{table});
}

}  // namespace

BookJob& TickPlanner::job_for(BookRange range) {
  if (std::size_t{range.first} + range.count > job_of_book_.size()) {
    throw std::logic_error{"a batch names books that do not exist"};
  }
  std::uint32_t& job = job_of_book_[range.first];
  if (job >= book_jobs_.size() || book_jobs_[job].range.first != range.first) {
    job = static_cast<std::uint32_t>(book_jobs_.size());
    book_jobs_.push_back({.range = range});
  }
  if (book_jobs_[job].range != range) throw std::logic_error{"two ranges of a batch overlap"};
  return book_jobs_[job];
}

// A counting sort by instrument, which keeps the order of each instrument's snapshots.
void TickPlanner::plan_books(const Batch& batch) {
  price_jobs_.clear();
  book_jobs_.clear();
  for (const BookRange target : batch.targets.first(batch.size)) {
    if (target.count > 0) ++job_for(target).snapshots;
  }
  for (const BookRange read : batch.reads) {
    if (read.count > 0) ++job_for(read).reads;
  }
  number_book_tasks();

  std::uint32_t index_count = 0;
  for (BookJob& job : book_jobs_) {
    job.first_index = index_count;
    index_count += std::exchange(job.snapshots, 0) + std::exchange(job.reads, 0);
  }
  indexes_.resize(index_count);
  for (std::uint32_t snapshot = 0; snapshot < batch.size; ++snapshot) {
    if (batch.targets[snapshot].count == 0) continue;
    BookJob& job = job_for(batch.targets[snapshot]);
    indexes_[job.first_index + job.snapshots++] = snapshot;
  }
  std::uint32_t place = 0;
  for (const BookRange read : batch.reads) {
    if (read.count == 0) continue;
    BookJob& job = job_for(read);
    indexes_[job.first_index + job.snapshots + job.reads++] = place;
    place += read.count;
  }
}

void TickPlanner::number_book_tasks() {
  std::uint32_t views = 0;
  for (const BookJob& job : book_jobs_) views += job.range.count;
  const std::uint32_t views_per_task =
      std::clamp(tasks_for(views, multiprocessors_), least_views, kMostViewsPerTask);

  std::uint32_t tasks = 0;
  snapshot_reads_ = 0;
  for (BookJob& job : book_jobs_) {
    job.first_task = tasks;
    tasks += tasks_for(job.range.count, views_per_task);
    snapshot_reads_ += std::size_t{tasks - job.first_task} * job.snapshots;
  }
  header_ = {.book_jobs = static_cast<std::uint32_t>(book_jobs_.size()),
             .book_tasks = tasks,
             .tasks = tasks,
             .views_per_task = static_cast<std::uint16_t>(views_per_task)};
}

void TickPlanner::add_price_job(const StripView& strip, const MarketPoint& point, double* figures) {
  if (strip.size == 0) return;
  price_jobs_.push_back({strip, point, figures, header_.tasks});
  ++header_.price_jobs;
  header_.tasks += tasks_for(strip.size, strip.solutions ? kSolvedOptionsPerTask : per_task);
}

std::size_t TickPlanner::table_bytes() const {
  return bytes_of(price_jobs_).size() + bytes_of(book_jobs_).size() + bytes_of(indexes_).size();
}

void TickPlanner::write_tables(std::byte* to) const {
  for (const auto table : {bytes_of(price_jobs_), bytes_of(book_jobs_), bytes_of(indexes_)}) {
    to = std::copy_n(table.data(), table.size(), to);
  }
}

}  // namespace strikeflow::kernels::cuda
