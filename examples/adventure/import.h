/* Reading save.bin, which the adventure wrote before it used savekit. */
#ifndef ADVENTURE_IMPORT_H
#define ADVENTURE_IMPORT_H

#include <savekit.h>

/* Loads the file into the world, which a failure leaves as it was. The file is only read. */
bool adventure_import(savekit *kit, const char *path, savekit_result *result);

#endif
