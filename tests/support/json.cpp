#include "tests/support/json.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <iomanip>
#include <limits>
#include <sstream>

namespace strikeflow::testing {

template <class Element>
Json Json::convert(const Element& element) {
  Json json;
  if (element.is_object()) {
    json.kind_ = Kind::object;
    for (const auto field : simdjson::dom::object{element}) {
      json.keys_.emplace_back(field.key);
      json.items_.push_back(convert(field.value));
    }
  } else if (element.is_array()) {
    json.kind_ = Kind::array;
    for (const auto item : simdjson::dom::array{element}) json.items_.push_back(convert(item));
  } else if (element.is_string()) {
    json.kind_ = Kind::text;
    json.text_ = element.get_string().value();
  } else if (element.is_number()) {
    json.kind_ = Kind::number;
    json.number_ = element.get_double().value();
  } else if (element.is_bool()) {
    json.kind_ = Kind::flag;
    json.number_ = element.get_bool().value() ? 1 : 0;
  }
  return json;
}

Json::Json(std::string_view document) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (parser.parse(document.data(), document.size()).get(root) != simdjson::SUCCESS) {
    throw std::runtime_error{fmt::format("not JSON: {:.400}", document)};
  }
  *this = convert(root);
}

void Json::expect(bool holds, std::string_view what) const {
  if (holds) return;
  std::ostringstream shown;
  shown << *this;
  throw std::runtime_error{fmt::format("expected {} in {:.600}", what, shown.str())};
}

bool Json::has(std::string_view key) const { return std::ranges::find(keys_, key) != keys_.end(); }

const Json& Json::operator[](std::string_view key) const {
  expect(has(key), key);
  return items_[static_cast<std::size_t>(std::ranges::find(keys_, key) - keys_.begin())];
}

bool Json::flag() const {
  expect(kind_ == Kind::flag, "true or false");
  return number_ != 0;
}

double Json::number() const {
  expect(kind_ == Kind::number, "a number");
  return number_;
}

std::uint64_t Json::count() const { return static_cast<std::uint64_t>(number()); }

const std::string& Json::text() const {
  expect(kind_ == Kind::text, "text");
  return text_;
}

const std::vector<Json>& Json::items() const {
  expect(kind_ == Kind::array || kind_ == Kind::object, "an array or an object");
  return items_;
}

std::vector<double> Json::numbers() const {
  std::vector<double> all(size());
  std::ranges::transform(items_, all.begin(), [](const Json& item) {
    return item.is_null() ? std::numeric_limits<double>::quiet_NaN() : item.number();
  });
  return all;
}

std::vector<std::string> Json::texts() const {
  std::vector<std::string> all(size());
  std::ranges::transform(items_, all.begin(), &Json::text);
  return all;
}

bool Json::contains(const Json& wanted) const {
  if (kind_ != wanted.kind_) return false;
  if (kind_ == Kind::object) {
    return std::ranges::all_of(wanted.keys_, [&](const std::string& key) {
      return has(key) && (*this)[key].contains(wanted[key]);
    });
  }
  return number_ == wanted.number_ && text_ == wanted.text_ &&
         std::ranges::equal(items_, wanted.items_,
                            [](const Json& got, const Json& part) { return got.contains(part); });
}

Json Json::without(std::initializer_list<std::string_view> keys) const {
  expect(kind_ == Kind::object, "an object");
  Json rest;
  rest.kind_ = Kind::object;
  for (std::size_t index = 0; index < keys_.size(); ++index) {
    if (std::ranges::find(keys, keys_[index]) != keys.end()) continue;
    rest.keys_.push_back(keys_[index]);
    rest.items_.push_back(items_[index]);
  }
  return rest;
}

std::ostream& operator<<(std::ostream& out, const Json& json) {
  using Kind = Json::Kind;
  if (json.kind_ == Kind::null) return out << "null";
  if (json.kind_ == Kind::flag) return out << (json.flag() ? "true" : "false");
  if (json.kind_ == Kind::number) return out << fmt::to_string(json.number_);
  if (json.kind_ == Kind::text) return out << std::quoted(json.text_);
  const bool object = json.kind_ == Kind::object;
  out << (object ? '{' : '[');
  for (std::size_t index = 0; index < json.items_.size(); ++index) {
    if (index > 0) out << ',';
    if (object) out << std::quoted(json.keys_[index]) << ':';
    out << json.items_[index];
  }
  return out << (object ? '}' : ']');
}

std::vector<Json> json_lines(std::string_view text) {
  std::vector<Json> values;
  std::istringstream lines{std::string{text}};
  for (std::string line; std::getline(lines, line);) values.emplace_back(line);
  return values;
}

}  // namespace strikeflow::testing
