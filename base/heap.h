#pragma once

namespace gpuscale {

/// Asks the system to back the next GiB of the main thread's heap with huge pages, as it is used. A
/// large simulation reads its memory at random, and so spends less on finding its pages. It is for
/// programs to call, and does nothing where the allocator or the kernel will not have it.
void preferHugePages();

}  // namespace gpuscale
