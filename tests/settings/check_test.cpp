// `strikeflow check`, as a user runs it.
#include "tests/settings/workspace.hpp"
#include "tests/support/program.hpp"

namespace strikeflow::testing {
namespace {

TEST_CASE("check says what it would run, and what would go unpriced") {
  Workspace folder;
  folder.write("p.csv", "symbol,quantity,multipler\nESH4,1\nESH4 2024-03-15 C4800,2\nTotal,3\n");
  const std::string file = folder.write("es.toml", grid_chain(R"(model = "black76"
    [[view]]
    symbols = ["NQ*"]
    [[portfolio]]
    name = "desk"
    positions = "p.csv")"));
  const Finished done =
      run_strikeflow({"check", "-c", file, "--set", "chain.ES.rate=5.3", "--backend", "cpu"});
  CHECK(done.status == 0);
  for (const std::string_view part :
       {"main: connects to tcp://127.0.0.1:5555", "ES: on ESH4, priced from mid", "black76",
        "rate 5.3", "2 contracts such as", "1 expiry: 2024-03-15T13:30:00Z",
        "2 contracts would be no_vol", "no view covers ESH4", "no chain lists Total\n",
        "It would compute on cpu"}) {
    CHECK_THAT(done.out, mentions(part));
  }
  CHECK_THAT(done.err, mentions(R"(p.csv:4: symbol "Total" is read as a position)"));
  CHECK_THAT(done.err, mentions(R"(rate "5.3" means 530%; for 5.3%, write 0.053)"));
  CHECK_THAT(done.err, mentions(R"(column "multipler" is not read; did you mean "multiplier"?)"));
}

TEST_CASE("check exits 2 on a wrong configuration") {
  Workspace folder;
  const Finished done =
      run_strikeflow({"check", "-c", folder.write("typo.toml", grid_chain("yeild = 0"))});
  CHECK(done.status == 2);
  CHECK(done.out.empty());
  CHECK_THAT(done.err,
             mentions(R"(typo.toml:6: unknown key "yeild" in chain; did you mean "yield"?)"));
}

TEST_CASE("The control socket is in the user's runtime directory") {
  CHECK_THAT(run_strikeflow({"check"}, {.environment = {"XDG_RUNTIME_DIR=/run/user/77"}}).out,
             mentions("ipc:///run/user/77/strikeflow.sock"));
  CHECK_THAT(run_strikeflow({"check"}, {.environment = {"XDG_RUNTIME_DIR="}}).out,
             mentions("ipc:///tmp/strikeflow-"));
}

TEST_CASE("The host's time zone does not shift an expiry") {
  Workspace folder;
  const std::string zone = GENERATE("TZ=America/Los_Angeles", "TZ=UTC", "TZ=Pacific/Kiritimati");
  const std::string file =
      folder.write("es.toml", grid_chain("expiry_time = '16:00 America/New_York'"));
  CHECK_THAT(run_strikeflow({"check", "-c", file, "--set", "chain.ES.expiries=[1768521600]"},
                            {.environment = {zone}})
                 .out,
             mentions("1 expiry: 2026-01-16T21:00:00Z"));
}

}  // namespace
}  // namespace strikeflow::testing
