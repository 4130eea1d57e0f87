// The numbers, and the page that Prometheus reads.
#include "daemon/metrics/metrics.hpp"

#include <fmt/core.h>

#include <string>
#include <zmq.hpp>

#include "daemon/metrics/metrics_server.hpp"
#include "tests/support/catch.hpp"

namespace strikeflow::testing {
namespace {

using namespace std::chrono_literals;

// A STREAM socket is plain TCP; an empty frame says that the link has opened, and then closed.
std::string scrape(int port) {
  zmq::context_t context;
  zmq::socket_t socket{context, zmq::socket_type::stream};
  socket.set(zmq::sockopt::linger, 0);
  socket.set(zmq::sockopt::rcvtimeo, 20'000);
  socket.connect(fmt::format("tcp://127.0.0.1:{}", port));
  zmq::message_t peer;
  zmq::message_t data;
  const auto receive = [&] { return socket.recv(peer) && socket.recv(data); };
  REQUIRE(receive());
  socket.send(peer, zmq::send_flags::sndmore);
  socket.send(zmq::str_buffer("GET /metrics HTTP/1.0\r\n\r\n"));
  std::string page;
  while (receive() && !data.empty()) page += data.to_string_view();
  return page;
}

struct ServedMetrics {
  [[nodiscard]] double value(const std::string& series) const {
    const std::string page = scrape(server.port());
    const std::size_t found = page.find('\n' + series + ' ');
    CAPTURE(series, page);
    REQUIRE(found != std::string::npos);
    return std::stod(page.substr(found + series.size() + 2));
  }

  std::shared_ptr<Metrics> metrics =
      std::make_shared<Metrics>("cpu", std::vector<std::string>{"main", "a\"b\\\n"});
  MetricsServer server{"127.0.0.1:0", metrics};
};

TEST_CASE_METHOD(ServedMetrics, "Each number is served under its name") {
  FeedMetrics& feed = metrics->feeds[0];
  EngineMetrics& engine = metrics->engine;
  const std::vector<std::pair<Gauge<std::uint64_t>*, std::string>> numbers{
      {&feed.messages, R"(feed_messages_total{feed="main"})"},
      {&feed.records, R"(records_total{feed="main"})"},
      {&feed.ignored, R"(records_ignored_total{feed="main"})"},
      {&feed.rejected[1], R"(records_rejected_total{feed="main",reason="truncated"})"},
      {&feed.gaps, R"(feed_gaps_total{feed="main"})"},
      {&feed.lost_messages, R"(feed_lost_messages_total{feed="main"})"},
      {&feed.reconnects, R"(feed_reconnects_total{feed="main"})"},
      {&engine.events, "events_total"},
      {&engine.ticks, "ticks_total"},
      {&engine.snapshots_skipped, "snapshots_skipped_total"},
      {&engine.options_priced, "options_priced_total"},
      {&engine.books, "books"},
      {&engine.contracts, "contracts"},
      {&engine.journal_bytes, "journal_bytes"},
      {&metrics->publisher.messages[3], R"(messages_published_total{type="risk"})"}};
  for (const auto& [number, series] : numbers) {
    CHECK(value("strikeflow_" + series) == 0);
    number->set(123'456'789'012);
    CHECK(value("strikeflow_" + series) == 123'456'789'012);
  }
  feed.stale.set(true);
  engine.journal_failed.set(true);
  CHECK(value(R"(strikeflow_feed_stale{feed="main"})") == 1);
  CHECK(value("strikeflow_journal_failed") == 1);
  CHECK(value("process_resident_memory_bytes") > 1e6);
  CHECK_THAT(scrape(server.port()), mentions(R"(,backend="cpu"} 1)"));
}

TEST_CASE_METHOD(ServedMetrics, "A feed's age grows without any input") {
  metrics->feeds[0].last_heard.set(std::chrono::steady_clock::now() - 1h);
  CHECK(value(R"(strikeflow_feed_age_seconds{feed="main"})") == Approx(3600).margin(60));
}

TEST_CASE_METHOD(ServedMetrics, "A name stays text in a label") {
  CHECK(value(R"(strikeflow_records_total{feed="a\"b\\\n"})") == 0);
}

TEST_CASE_METHOD(ServedMetrics, "A histogram's buckets are cumulative, and hold their bounds") {
  for (const std::chrono::nanoseconds duration :
       {-5ns, 500'000'000ns, 500'000'001ns, 20'000'000'000ns}) {
    metrics->publisher.receive_to_publish.observe(duration);
  }
  const std::string name = "strikeflow_receive_to_publish_seconds";
  CHECK(value(name + R"(_bucket{le="0.25"})") == 1);
  CHECK(value(name + R"(_bucket{le="0.5"})") == 2);
  CHECK(value(name + R"(_bucket{le="10"})") == 3);
  CHECK(value(name + R"(_bucket{le="+Inf"})") == 4);
  CHECK(value(name + "_count") == 4);
  CHECK(value(name + "_sum") == Approx(21));
}

TEST_CASE_METHOD(ServedMetrics, "After a reload the chains that stay keep their numbers") {
  metrics->set_fitted_chains({"ES", "NQ"});
  metrics->fits().at("ES")->fits.add(3);
  metrics->fits().at("ES")->age_seconds.set(0.25);
  metrics->set_fitted_chains({"ES", "CL"});
  CHECK(value(R"(strikeflow_fits_total{chain="ES"})") == 3);
  CHECK(value(R"(strikeflow_fit_age_seconds{chain="ES"})") == 0.25);
  CHECK(value(R"(strikeflow_fit_duration_seconds_count{chain="CL"})") == 0);
  CHECK_THAT(scrape(server.port()), !mentions("NQ"));
}

TEST_CASE_METHOD(ServedMetrics, "A metrics address in use is an error that names it") {
  const std::string address = fmt::format("127.0.0.1:{}", server.port());
  CHECK_THROWS_WITH((MetricsServer{address, metrics}),
                    mentions(address + ": the address is in use"));
}

TEST_CASE("Recent quantiles are close to the true ones, and forget old periods") {
  Histogram histogram;
  RecentQuantiles recent{2};
  CHECK_FALSE(recent.advance(histogram));
  for (int micros = 1; micros <= 1000; ++micros) histogram.observe(micros * 1us);
  const Quantiles first = recent.advance(histogram).value();
  CHECK(first.count == 1000);
  CHECK(first.p50 == Approx(500e-6));
  CHECK(first.p99 == Approx(990e-6));
  CHECK(first.p999 == Approx(999e-6));

  histogram.observe(13ms);
  CHECK(recent.advance(histogram).value().count == 1001);
  CHECK(recent.advance(histogram).value().p50 == Approx(13.5e-3));
  CHECK_FALSE(recent.advance(histogram));
}

}  // namespace
}  // namespace strikeflow::testing
