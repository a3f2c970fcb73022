#include "base/heap.h"

#include <cstdint>
#include <vector>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace gpuscale {

void preferHugePages() {
  constexpr int kReserve = 1 << 30;
  constexpr int kUsualPad = 128 << 10;
  constexpr std::size_t kSmallPages = 8 << 20;  // A short run is better off without.
  constexpr std::size_t kBlock = 64 << 10;
  char* const before = static_cast<char*>(sbrk(0));
  // The heap grows only once it is full, and then by the pad.
  mallopt(M_TOP_PAD, kReserve);
  mallopt(M_TRIM_THRESHOLD, -1);
  std::vector<std::vector<char>> filling(64);
  for (std::vector<char>& block : filling) {
    if (sbrk(0) == before) block.reserve(kBlock);
  }
  mallopt(M_TOP_PAD, kUsualPad);
  if (static_cast<char*>(sbrk(0)) - before < kReserve) return;
  char* const start =
      before + kSmallPages - (reinterpret_cast<std::uintptr_t>(before) % getpagesize());
  madvise(start, kReserve - kSmallPages, MADV_HUGEPAGE);
}

}  // namespace gpuscale
