#pragma once
#include <cstdlib>
inline unsigned knob(const char* name, unsigned usual) {
  const char* v = std::getenv(name);
  return v ? std::atoi(v) : usual;
}
