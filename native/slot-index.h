#pragma once

#include <array>

namespace mlirts {

/// From an object's address to its slot, with 0 for none. Ops that are used together lie together,
/// so a table for each page of memory misses the cache far less than one hash table would.
class SlotIndex {
public:
  int32_t &operator[](const void *object) {
    if (pageOf(object) != recentPage) {
      std::unique_ptr<Table> &table = tables[pageOf(object)];
      if (!table)
        table = std::make_unique<Table>();
      recentPage = pageOf(object);
      recentTable = table.get();
    }
    return (*recentTable)[placeOf(object)];
  }

  /// Like `[]`, but makes no table for an object that has no slot.
  int32_t lookup(const void *object) {
    return pageOf(object) == recentPage || tables.contains(pageOf(object)) ? (*this)[object] : 0;
  }

private:
  // No two ops, regions, blocks or arguments start within 16 bytes of each other.
  static constexpr uintptr_t pageSize = 4096, spacing = 16;
  using Table = std::array<int32_t, pageSize / spacing>;

  static uintptr_t pageOf(const void *object) {
    return reinterpret_cast<uintptr_t>(object) / pageSize;
  }
  static uintptr_t placeOf(const void *object) {
    return reinterpret_cast<uintptr_t>(object) % pageSize / spacing;
  }

  llvm::DenseMap<uintptr_t, std::unique_ptr<Table>> tables;
  uintptr_t recentPage = 0;
  Table *recentTable = nullptr;
};

} // namespace mlirts
