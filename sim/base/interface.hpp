#pragma once

namespace smsim {

/// The base of classes that are used through a pointer: destroyed virtually, and never copied by accident.
class Interface {
 public:
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface(Interface&&) = delete;
  Interface& operator=(const Interface&) = delete;
  Interface& operator=(Interface&&) = delete;
  virtual ~Interface() = default;
};

}  // namespace smsim
