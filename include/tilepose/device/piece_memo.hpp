// Checking and planning 32 pieces takes longer than moving 16 MB, and programs repeat their calls. So the launches of
// the latest calls are kept, and a call with the very same arguments, pointers included, only makes them again.
#pragma once

#include "tilepose/device/piece_table.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// All that a call's verdict and launches depend on, as words.
class piece_key {
 public:
  static constexpr std::size_t capacity = 3700;  // 128 jobs of three axes
  enum class caller { grouped_permute, redistribution };

  piece_key(caller kind, const plan_options& options) {
    add(kind, options.target, options.pipeline, options.max_blocks);
    std::uint64_t aim[(sizeof(tuning) + 7) / 8] = {};
    __builtin_memcpy(aim, &options.aim, sizeof(tuning));
    for (const std::uint64_t word : aim) add(word);
  }

  template <class... Numbers>
  void add(Numbers... numbers) {
    if (std::uint64_t* word = room_for(sizeof...(numbers))) ((*word++ = static_cast<std::uint64_t>(numbers)), ...);
  }
  void add(const index_list& values) {
    std::uint64_t* word = room_for(1 + (values.end() - values.begin()));
    if (word == nullptr) return;
    *word = values.size();
    for (const std::int64_t value : values) *++word = value;
  }

 private:
  friend class piece_memo;

  std::uint64_t* room_for(std::size_t count) {
    size_ += count;
    return size_ <= capacity ? words_ + (size_ - count) : nullptr;
  }
  [[nodiscard]] std::uint64_t hash() const {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < size_; ++i) sum = sum * 33 + words_[i];
    return sum;
  }

  std::size_t size_ = 0;
  std::uint64_t words_[capacity];
};

/// The launches of one call.
struct kept_launches {
  static constexpr int capacity = 4;

  int count;  // past the capacity if some are missing
  piece_launch launches[capacity];

  void add(const piece_launch& launch) {
    if (count < capacity) launches[count] = launch;
    count = lesser(count, capacity) + 1;
  }
  void give_up() { count = capacity + 1; }
};

/// Any number of threads may share one, and none waits. It is empty when all its bytes are 0, as a static one's are.
class piece_memo {
 public:
  static constexpr std::uint32_t capacity = 64;

  /// Makes the launches that were kept for the key. Otherwise make(kept) makes the whole call, and adds its launches
  /// to `kept` unless that is null.
  template <class Make>
  status recall(const piece_key& key, const piece_tables& tables, const call_options& options, Make make) {
    if (key.size_ > piece_key::capacity || options.description != nullptr) return make(nullptr);
    slot& place = slot_for(key.hash());
    if (__atomic_test_and_set(&place.busy, __ATOMIC_ACQUIRE)) return make(nullptr);  // another thread has it
    const std::size_t key_bytes = key.size_ * sizeof key.words_[0];
    status result;
    if (place.key_bytes == key_bytes && __builtin_memcmp(place.key, key.words_, key_bytes) == 0) {
      for (int i = 0; i < place.kept.count && result.ok(); ++i) result = place.kept.launches[i].run(tables, options);
    } else {
      place.kept.count = 0;
      result = make(&place.kept);
      place.key_bytes = result.ok() && place.kept.count <= kept_launches::capacity ? key_bytes : 0;
      __builtin_memcpy(place.key, key.words_, place.key_bytes);
    }
    __atomic_clear(&place.busy, __ATOMIC_RELEASE);
    return result;
  }

  static piece_memo& of_the_process() {
    static piece_memo shared;
    return shared;
  }

 private:
  struct slot {
    bool busy;
    std::size_t key_bytes;
    std::uint64_t key[piece_key::capacity];
    kept_launches kept;
  };

  /// The one that last had this hash, or else the oldest. Only its key tells what it holds.
  slot& slot_for(std::uint64_t hash) {
    for (std::uint32_t i = 0; i < capacity; ++i) {
      if (__atomic_load_n(&hashes_[i], __ATOMIC_RELAXED) == hash) return slots_[i];
    }
    const std::uint32_t oldest = __atomic_fetch_add(&turns_, 1, __ATOMIC_RELAXED) % capacity;
    __atomic_store_n(&hashes_[oldest], hash, __ATOMIC_RELAXED);
    return slots_[oldest];
  }

  std::uint32_t turns_;
  std::uint64_t hashes_[capacity];
  slot slots_[capacity];
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
