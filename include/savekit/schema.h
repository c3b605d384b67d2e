/* Learning in CI, not from players, that a change breaks their saves. */
#ifndef SAVEKIT_SCHEMA_H
#define SAVEKIT_SCHEMA_H

#include "config.h"

#endif
