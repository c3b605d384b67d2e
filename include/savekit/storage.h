/* Keeping slots somewhere other than the file system. */
#ifndef SAVEKIT_STORAGE_H
#define SAVEKIT_STORAGE_H

#include "config.h"

#endif
