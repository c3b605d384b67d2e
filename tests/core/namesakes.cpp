#define WITHOUT_DECLARATIONS
#include "core/namesakes.hpp"

// clang-format off
namespace land {
SAVEKIT_STRUCT(Unit)
    SAVEKIT_FIELD(legs),
SAVEKIT_END
}

namespace sea {
SAVEKIT_STRUCT(Unit)
    SAVEKIT_FIELD(sails),
SAVEKIT_END
}
// clang-format on
