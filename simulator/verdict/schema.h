#pragma once

#include "base/document/field.h"
#include "cel/type.h"
#include "cel/value.h"

namespace gpuscale::simulator {

/// What expectations can read of a result's JSON.
const cel::Type& resultType();

/// Those parts of a result, of this run or an earlier one. Throws InputError if it is none.
cel::Value toCel(const Field& result);

}  // namespace gpuscale::simulator
