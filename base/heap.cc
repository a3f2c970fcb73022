#include "base/heap.h"

#include <array>
#include <cstdint>
#include <memory>
#include <new>

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace gpuscale {

void preferHugePages() {
  constexpr int kReserve = 1 << 30;
  constexpr int kUsualPad = 128 << 10;
  constexpr std::size_t kSmallPages = 8 << 20;  // A short run is better off without.
  using Block = std::array<char, 64 << 10>;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) return;
  }
  char* const before = static_cast<char*>(sbrk(0));
  // The heap grows only once it is full, and then by the pad.
  mallopt(M_TOP_PAD, kReserve);
  mallopt(M_TRIM_THRESHOLD, -1);
  std::array<std::unique_ptr<Block>, 64> filling;
  for (std::unique_ptr<Block>& block : filling) {
    if (sbrk(0) == before) block.reset(new (std::nothrow) Block);
  }
  mallopt(M_TOP_PAD, kUsualPad);
  if (static_cast<char*>(sbrk(0)) - before < kReserve) return;
  char* const start =
      before + kSmallPages - (reinterpret_cast<std::uintptr_t>(before) % getpagesize());
  madvise(start, kReserve - kSmallPages, MADV_HUGEPAGE);
}

}  // namespace gpuscale
