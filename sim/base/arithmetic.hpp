#pragma once

#include <concepts>
#include <cstdint>

namespace smsim {

template <std::integral T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <std::integral T>
constexpr T round_up(T value, T granule) {
  return divide_up(value, granule) * granule;
}

/// The high half of a 64-bit product.
constexpr std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::uint64_t>((static_cast<Wide>(a) * b) >> 64U);
}

/// How much of a resource one block or warp takes. "How many fit?" is asked several times for every block,
/// so the division is done once, here.
class Need {
 public:
  static constexpr int kUnlimited = 1 << 20;

  constexpr Need() = default;
  constexpr explicit Need(int amount)
      : amount_(amount),
        if_nothing_(amount > 0 ? 0 : kUnlimited),
        inverse_(amount > 0 ? (kOne / static_cast<std::uint64_t>(amount)) + 1 : 0) {}

  [[nodiscard]] constexpr int amount() const { return amount_; }
  /// Exact for amounts and `free` from 0 to 2^21.
  [[nodiscard]] constexpr int fits_in(int free) const {
    return static_cast<int>((static_cast<std::uint64_t>(free) * inverse_) >> kShift) + if_nothing_;
  }

 private:
  static constexpr unsigned kShift = 42;
  static constexpr std::uint64_t kOne = std::uint64_t{1} << kShift;
  int amount_ = 0;
  int if_nothing_ = kUnlimited;
  std::uint64_t inverse_ = 0;
};

}  // namespace smsim
