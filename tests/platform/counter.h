/* The smallest state there is, for tests whose subject is the platform. */
#ifndef PLATFORM_COUNTER_H
#define PLATFORM_COUNTER_H

#include "support/checks.h"

savekit *counter_open(const char *folder);
savekit_status counter_save(savekit *kit, int value, savekit_result *result);
savekit_status counter_load(savekit *kit, int *value, savekit_result *result);

/* These fail the test unless the call succeeds. */
void must_save_counter(savekit *kit, int value);
int must_load_counter(savekit *kit);

/* The slot that these use, and its file. */
#define COUNTER_SLOT "partie n\xC2\xB0 1"
#define COUNTER_FILE COUNTER_SLOT ".json"

#endif
