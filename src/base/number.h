/* Numbers to and from JSON text: exact, shortest, and the same in every locale. */
#ifndef SVK_NUMBER_H
#define SVK_NUMBER_H

#include "base/compiler.h"

/* A writer may scribble on this many bytes at `out`, whatever length it ends up with. */
#define SVK_NUMBER_ROOM 48

/* Each returns the end of the text, and writes no NUL. Reals must be finite. They get the fewest
 * digits that read back the same, and always a point or an exponent: 0.1, 3.0, -0.0, 1e16, 1.5e-7.
 * An exponent is used below 1e-5 and from 1e16 up. */
char *svk_write_uint(char *out, uint64_t value);
char *svk_write_int(char *out, int64_t value);
char *svk_write_float(char *out, float value);
char *svk_write_double(char *out, double value);

/* A reader may look this many bytes past the first byte that is not part of the number. */
#define SVK_NUMBER_PADDING 32

/* Each reads one number in JSON's grammar, of any length, and returns its end; or NULL if `text`
 * does not start with one. Reals are correctly rounded, and become infinite when too large. */
const char *svk_read_float(const char *text, float *value);
const char *svk_read_double(const char *text, double *value);

typedef struct svk_whole {
    uint64_t magnitude;
    bool negative;
    enum { SVK_WHOLE_EXACT, SVK_WHOLE_FRACTION, SVK_WHOLE_OVERFLOW } fit;
} svk_whole;

/* Reads any spelling of a whole number (9, 9.0, 0.9e1) exactly. `fit` says if it is not one, or
 * if its magnitude needs more than 64 bits. */
const char *svk_read_whole(const char *text, svk_whole *value);

/* The double nearest to the float's shortest decimal, so that 0.1f gives 0.1. */
double svk_widen_float(float value);

#endif
