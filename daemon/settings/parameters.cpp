#include "daemon/settings/parameters.hpp"

#include <cmath>
#include <map>

#include "daemon/settings/expiries.hpp"
#include "daemon/support/log.hpp"

namespace strikeflow::config {
namespace {

// Such values are possible, but far more often they are percentages without their sign.
void warn_if_above(const Value& value, double number, double usual_most) {
  if (std::abs(number) > usual_most) {
    log::warning("{}means {:g}%; for {:g}%, write {:g}", value.subject(), 100 * number, number,
                 number / 100);
  }
}

double read_rate(const Value& value) {
  const double rate = value.number();
  warn_if_above(value, rate, 1);
  return rate;
}

double read_vol(const Value& value, Model model) {
  const double vol = value.not_negative();
  if (model != Model::bachelier) warn_if_above(value, vol, 5);
  return vol;
}

// A date and a value.
std::span<const Value> dated_pair(const Value& item, std::string_view example) {
  if (item.kind != Value::Kind::list || item.children.size() != 2) {
    refuse_at(item.origin, R"({} takes pairs, as in [["2024-03-15", {}]])", item.key, example);
  }
  return item.children;
}

std::vector<DatedValue> in_time_order(const std::map<UnixNanos, double>& values) {
  std::vector<DatedValue> ordered;
  ordered.reserve(values.size());
  for (const auto& [time, value] : values) ordered.push_back({.time = time, .value = value});
  return ordered;
}

RateCurve read_rate_curve(const Value& value, const ChainSpec& chain) {
  if (value.kind == Value::Kind::single) return {{.time = UnixNanos{}, .value = read_rate(value)}};
  std::map<UnixNanos, double> rates;
  for (const Value& item : value.items()) {
    const std::span<const Value> pair = dated_pair(item, "0.053");
    if (!rates.emplace(read_day_start(pair[0], chain), read_rate(pair[1])).second) {
      pair[0].refuse("is given twice");
    }
  }
  if (rates.empty()) value.refuse("is empty");
  return in_time_order(rates);
}

std::vector<DatedValue> read_dividends(const Value& value, const ChainSpec& chain) {
  std::map<UnixNanos, double> amounts;  // A special dividend may share a regular one's date.
  for (const Value& item : value.items()) {
    const std::span<const Value> pair = dated_pair(item, "0.24");
    amounts[read_day_start(pair[0], chain)] += pair[1].not_negative();
  }
  return in_time_order(amounts);
}

// For a key that takes a word in place of a number.
bool is_word(const Value& value, std::string_view word) {
  if (value.is(word)) return true;
  if (!parse_number(value.text())) value.refuse("must be a number or \"{}\"", word);
  return false;
}

}  // namespace

ParameterChange read_parameters(const Value& table, const ChainSpec& chain) {
  ParameterChange change{.chain = chain.name};
  ChainParameters& values = change.values;
  const auto check_model = [&](const Value& value, bool has_effect) {
    if (has_effect && chain.model != Model::bsm) {
      value.refuse("is for bsm only, and chain {} is {}", quote(chain.name), name_of(chain.model));
    }
  };
  if (const Value* vol = table.find("vol")) {
    change.sets_vol = true;
    values.vol_from_surface = is_word(*vol, "surface");
    if (!values.vol_from_surface) values.vol = read_vol(*vol, chain.model);
  }
  if (const Value* rate = table.find("rate")) {
    change.sets_rate = true;
    values.rate = read_rate_curve(*rate, chain);
  }
  if (const Value* yield = table.find("yield")) {
    change.sets_yield = true;
    values.yield = is_word(*yield, "implied") ? std::nullopt : std::optional{read_rate(*yield)};
    check_model(*yield, values.yield != 0.0);
  }
  if (const Value* dividends = table.find("dividends")) {
    change.sets_dividends = true;
    values.dividends = read_dividends(*dividends, chain);
    check_model(*dividends, !values.dividends.empty());
    if (chain.steps != 0 && !values.dividends.empty()) {
      dividends->refuse("cannot be priced on a tree, and chain {} has steps", quote(chain.name));
    }
  }
  return change;
}

}  // namespace strikeflow::config
