// The encoding of values in a journal: little-endian, unpadded, each list after its length.
// A struct names its stored members once, in a `fields` function that serves both directions.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "protocol/time.hpp"

namespace strikeflow::core {

static_assert(std::endian::native == std::endian::little);

template <class T, class Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

template <class T>
concept StoredRaw = (std::is_arithmetic_v<T> || std::is_enum_v<T> || Is<T, UnixNanos> ||
                     Is<T, Nanos> || Is<T, std::chrono::seconds>) &&
                    !Is<T, bool>;

class ArchiveWriter {
 public:
  explicit ArchiveWriter(std::vector<std::byte>& out) : out_{&out} {}

  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }

  template <class T>
  void raw(std::span<T> values) {
    const auto bytes = std::as_bytes(values);
    out_->insert(out_->end(), bytes.begin(), bytes.end());
  }

  void count(std::size_t size) { put(static_cast<std::uint32_t>(size)); }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (StoredRaw<T>) {
      raw(std::span{&value, 1});
    } else {
      fields(*this, value);
    }
  }
  void put(bool value) { put(static_cast<std::uint8_t>(value)); }
  void put(std::string_view text) {
    count(text.size());
    raw(std::span{text});
  }
  void put(const std::string& text) { put(std::string_view{text}); }

  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::shared_ptr<const T>& value) {
    put(*value);
  }
  template <class T>
  void put(const std::vector<T>& values) {
    count(values.size());
    if constexpr (StoredRaw<T>) {
      raw(std::span{values});
    } else {
      for (const T& value : values) put(value);
    }
  }
  template <class Key, class T, class Less>
  void put(const std::map<Key, T, Less>& values) {
    count(values.size());
    for (const auto& [key, value] : values) (*this)(key, value);
  }

  std::vector<std::byte>* out_;
};

// A string_view that it reads points into the bytes. It throws where they run out.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::span<const std::byte> bytes) : bytes_{bytes} {}

  template <class... T>
  void operator()(T&... values) {
    (get(values), ...);
  }

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  template <class T>
  void raw(std::span<T> values) {
    if (!values.empty()) std::memcpy(values.data(), take(values.size_bytes()), values.size_bytes());
  }

  // Each item takes a byte at least, which bounds what a wrong length can allocate.
  std::size_t count() {
    const auto size = next<std::uint32_t>();
    require(size <= bytes_.size());
    return size;
  }

  void finish() const { require(bytes_.empty()); }

  static void require(bool holds) {
    if (!holds) throw std::runtime_error{"an entry of the journal is not what its kind says"};
  }

 private:
  const std::byte* take(std::size_t size) {
    require(size <= bytes_.size());
    const std::byte* taken = bytes_.data();
    bytes_ = bytes_.subspan(size);
    return taken;
  }

  template <class T>
  void get(T& value) {
    if constexpr (StoredRaw<T>) {
      raw(std::span<T>{&value, 1});
    } else {
      fields(*this, value);
    }
  }
  void get(bool& value) { value = next<std::uint8_t>() != 0; }
  void get(std::string_view& text) {
    const std::size_t size = count();
    text = {reinterpret_cast<const char*>(take(size)), size};
  }
  void get(std::string& text) { text = next<std::string_view>(); }

  template <class T>
  void get(std::optional<T>& value) {
    value = next<bool>() ? std::optional{next<T>()} : std::nullopt;
  }
  template <class T>
  void get(std::shared_ptr<const T>& value) {
    value = std::make_shared<const T>(next<T>());
  }
  template <class T>
  void get(std::vector<T>& values) {
    values.clear();
    for (std::size_t left = count(); left > 0; --left) get(values.emplace_back());
  }
  template <class Key, class T, class Less>
  void get(std::map<Key, T, Less>& values) {
    values.clear();
    for (std::size_t left = count(); left > 0; --left) get(values[next<Key>()]);
  }

  std::span<const std::byte> bytes_;
};

}  // namespace strikeflow::core
