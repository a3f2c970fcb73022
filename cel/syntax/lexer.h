#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "cel/syntax/source.h"
#include "cel/value.h"

namespace gpuscale::cel {

struct Token {
  enum class Category : std::uint8_t {
    kName,
    kSymbol,   ///< An operator, `in` included, or punctuation.
    kInteger,  ///< Its value is a uint, as only the parser knows whether a sign belongs to it.
    kLiteral,  ///< Any other.
    kEnd,
  };

  Category category = Category::kEnd;
  Range range;
  std::string_view text;  ///< Points into the Source.
  Value value;
};

/// The last token is the only kEnd. Throws CompileError.
std::vector<Token> tokenize(const Source& source);

}  // namespace gpuscale::cel
