#include "daemon/core/checkpoint.hpp"

#include <algorithm>
#include <utility>

#include "daemon/core/following.hpp"
#include "daemon/core/listing.hpp"
#include "daemon/core/stored_fields.hpp"
#include "daemon/core/views.hpp"
#include "kernels/backend.hpp"

namespace strikeflow::core {

void fields(auto& archive, Is<Source> auto& source) { archive(source.name, source.silent); }

void fields(auto& archive, Is<Print> auto& print) {
  archive(print.top.bid, print.top.ask, print.top.bid_size, print.top.ask_size, print.index,
          print.event, print.ts);
}

void fields(auto& archive, Is<Cover> auto& cover) { archive(cover.view, cover.event); }

void fields(auto& archive, Is<Tape> auto& tape) {
  archive(tape.has_snapshot, tape.stale, tape.halted, tape.venue, tape.source, tape.stamp,
          tape.latest, tape.usable, tape.covers, tape.halted_venues);
}

void fields(auto& archive, Is<Definition> auto& definition) {
  archive(definition.right, definition.style, definition.strike, definition.expiry,
          definition.multiplier, definition.root, definition.underlying);
}

void fields(auto& archive, Is<Directory::Id> auto& id) {
  archive(id.naming, id.alias, id.defined_at);
}

void fields(auto& archive, Is<Contract> auto& contract) {
  archive(contract.strike, contract.vol, contract.multiplier, contract.right, contract.style);
}

void fields(auto& archive, Is<Quote> auto& quote) {
  archive(quote.bid, quote.ask, quote.underlying, quote.ts, quote.source, quote.standing);
}

void fields(auto& archive, Is<Slice> auto& slice) {
  archive(slice.quotes, slice.priced, slice.quoted, slice.settlement, slice.fit_event);
}

void fields(auto& archive, Is<Series> auto& series) {
  auto& underlying = series.underlying;
  archive(underlying.price, underlying.from, underlying.time, underlying.held, underlying.outdated,
          series.ticked, series.priced, series.quoted, series.quote_source, series.quotes_silent,
          series.fit_event);
}

void fields(auto& archive, Is<Chain> auto& chain) {
  auto& set = chain.set_events;
  archive(chain.parameters, set.rate, set.yield, set.dividends, set.vol);
}

void fields(auto& archive, Is<Portfolio> auto& portfolio) {
  archive(portfolio.positions, portfolio.stamp, portfolio.former_underlyings);
}

void fields(auto& archive, Is<Core> auto& core) {
  archive(core.event, core.now, core.next_purge, core.sources, core.market);
}

namespace {

void save_directory(ArchiveWriter& writer, const Core& core) {
  writer.count(core.directory.instruments().size());
  for (const auto& [symbol, instrument] : core.directory.instruments()) {
    writer(symbol, instrument.multiplier, instrument.definition != nullptr,
           instrument.tape != nullptr);
    if (instrument.definition) writer(*instrument.definition);
    if (instrument.tape) writer(*instrument.tape);
  }
  writer.count(core.directory.ids().size());
  for (const auto& [key, id] : core.directory.ids()) writer(key, id.instrument->symbol, id);
  writer.count(core.tapes.size());
  for (const Tape* tape : core.tapes) writer(tape->instrument->symbol);
}

Instrument& next_instrument(ArchiveReader& reader, Core& core) {
  return core.directory.ensure(reader.next<std::string_view>());
}

void load_directory(ArchiveReader& reader, Core& core) {
  for (std::size_t left = reader.count(); left > 0; --left) {
    Instrument& instrument = next_instrument(reader, core);
    bool has_definition = false;
    bool has_tape = false;
    reader(instrument.multiplier, has_definition, has_tape);
    if (has_definition) {
      instrument.definition = std::make_unique<Definition>(reader.next<Definition>());
    }
    if (has_tape) reader(instrument.ensure_tape());
  }
  for (std::size_t left = reader.count(); left > 0; --left) {
    const auto key = reader.next<std::uint64_t>();
    Directory::Id id{.instrument = &next_instrument(reader, core)};
    reader(id);
    core.directory.restore_id(key, std::move(id));
  }
  for (std::size_t left = reader.count(); left > 0; --left) {
    open_books(core, *core.tapes.emplace_back(&next_instrument(reader, core).ensure_tape()));
  }
}

void save_series(ArchiveWriter& writer, const Series& series) {
  writer(series.symbol, series);
  writer.count(series.slices.size());
  for (const auto& slice : series.slices) {
    writer(slice->expiry, *slice, slice->fit != nullptr);
    if (slice->fit) writer(slice->fit);
    writer.count(slice->contracts.size());
    for (const Contract& contract : slice->contracts) writer(contract.instrument->symbol, contract);
  }
}

void load_series(ArchiveReader& reader, Core& core, Chain& chain) {
  Series& series = ensure_series(core, chain, reader.next<std::string_view>());
  reader(series);
  for (std::size_t left = reader.count(); left > 0; --left) {
    Slice& slice = ensure_slice(series, reader.next<UnixNanos>());
    reader(slice);
    if (reader.next<bool>()) reader(slice.fit);
    std::vector<Contract> contracts(reader.count());
    for (Contract& contract : contracts) {
      contract.instrument = &next_instrument(reader, core);
      reader(contract);
    }
    ArchiveReader::require(slice.quotes.empty() || slice.quotes.size() == contracts.size());
    list_contracts(core, slice, std::move(contracts));
  }
}

}  // namespace

std::vector<std::byte> save_checkpoint(const Core& core, std::span<const kernels::Book> books) {
  std::vector<std::byte> bytes;
  ArchiveWriter writer{bytes};
  writer(kernels::kNumericsVersion, core);
  save_directory(writer, core);
  for (const auto& chain : core.chains) {
    writer(*chain);
    writer.count(chain->series.size());
    for (const auto& [symbol, series] : chain->series) save_series(writer, *series);
  }
  for (const auto& portfolio : core.portfolios) writer(*portfolio);
  writer.count(books.size());
  writer.raw(books);
  return bytes;
}

Checkpoint load_checkpoint(std::span<const std::byte> bytes) {
  ArchiveReader reader{bytes};
  Checkpoint checkpoint{.core = std::make_unique<Core>()};
  Core& core = *checkpoint.core;
  reader(checkpoint.numerics, core);
  for (Source& source : core.sources) source.now = core.now;
  load_directory(reader, core);
  for (const ChainSpec& spec : core.market->chains) {
    Chain& chain = *core.chains.emplace_back(std::make_unique<Chain>());
    chain.spec = &spec;
    chain.order = core.chains.size() - 1;
    reader(chain);
    for (std::size_t left = reader.count(); left > 0; --left) load_series(reader, core, chain);
  }
  for (const PortfolioSpec& spec : core.market->portfolios) {
    Portfolio& portfolio = *core.portfolios.emplace_back(std::make_unique<Portfolio>());
    portfolio.spec = &spec;
    reader(portfolio);
  }
  ArchiveReader::require(reader.count() == core.books);
  checkpoint.books.resize(core.books);
  reader.raw(std::span{checkpoint.books});
  reader.finish();
  return checkpoint;
}

}  // namespace strikeflow::core
