#include "daemon/transport/keys.hpp"

#include <zmq.h>

#include <array>
#include <cstddef>
#include <stdexcept>

#include "daemon/support/errors.hpp"

namespace strikeflow {
namespace {

constexpr std::size_t kKeyCharacters = 40;
using KeyText = std::array<char, kKeyCharacters + 1>;

}  // namespace

KeyPair make_key_pair() {
  KeyText public_key{};
  KeyText secret_key{};
  if (zmq_curve_keypair(public_key.data(), secret_key.data()) != 0) {
    throw std::runtime_error{"cannot make keys: this libzmq was built without CURVE"};
  }
  return {public_key.data(), secret_key.data()};
}

std::string public_key_of(const std::string& secret_key) {
  KeyText public_key{};
  if (secret_key.size() != kKeyCharacters ||
      zmq_curve_public(public_key.data(), secret_key.c_str()) != 0) {
    throw UsageError{"a secret key is 40 characters of Z85, as `strikeflow keygen` writes it"};
  }
  return public_key.data();
}

}  // namespace strikeflow
