// Two types of one name, whose tables are in a file that does not see these declarations.
#ifndef CORE_NAMESAKES_HPP
#define CORE_NAMESAKES_HPP

#include <savekit.h>

namespace land {
struct Unit {
    int legs;
};
#ifndef WITHOUT_DECLARATIONS
SAVEKIT_DECLARE(Unit);
#endif
} // namespace land

namespace sea {
struct Unit {
    int sails;
};
#ifndef WITHOUT_DECLARATIONS
SAVEKIT_DECLARE(Unit);
#endif
} // namespace sea

#endif
