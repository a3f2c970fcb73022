#pragma once

#include "base/document/field.h"
#include "gpu/cards.h"

namespace gpuscale::provider {

/// A group's `gpu`. Throws InputError, also for a set-up that no real node could have.
gpu::Cards decodeCards(const Field& field);

}  // namespace gpuscale::provider
