/* What the files of `savekit salvage` share.
 *
 * The damaged file is read into memory. The code for its format prints the members that are intact
 * to `body`, and reports the rest. salvage.c then puts a header and a checksum around the body.
 * Damage is never a failure here: a function returns false only for trouble such as a limit. */
#ifndef CLI_SALVAGE_H
#define CLI_SALVAGE_H

#include "cli/dangling.h"

typedef struct salvage {
    const svk_env *env;
    savekit_result *result;
    svk_text file;             /* SVK_SCAN_PADDING zeros follow it. */
    const svk_contract *rules; /* From --schema, or NULL. */
    int given_version;         /* From --version, or 0. */

    svk_header header; /* OUT's. Its version is 0 until it is known. */
    char version_key[SVK_VERSION_KEY_MAX + 1];
    /* OUT's table of large integers comes from the first of these that there is, or `rules`. */
    svk_buffer head;  /* A JSON save's text up to the end of its header. */
    svk_plan plan;    /* A binary save's own. */
    svk_printer body; /* Inside the root's braces. */
    bool has_values;  /* Some value has been printed. */
    bool verified;    /* Checksums vouch for the whole file. */

    svk_printer report;
    bool lost;
} salvage;

/* ---- Each format ---- */

bool salvage_looks_binary(svk_text file);
bool salvage_binary(salvage *job);
bool salvage_json(salvage *job);

/* ---- For both, from salvage_report.c ---- */

/* Once the header has been read: takes a lost version from the options, or fails. */
bool salvage_settle_version(salvage *job);

/* Starts a line of the report with `words`, then the path, or "the save" if that is NULL. */
void report_start(salvage *job, const char *words, const path_step *path);
/* Ends the line. Nothing from a save may be passed to these but as a path. */
void report_end(salvage *job, const char *format, ...) SAVEKIT_PRINTF_(2, 3);
void report_note(salvage *job, const char *text);

/* Starts a line about a loss: "missing: ", then `words` and the path. */
void report_loss(salvage *job, const char *words, const path_step *path);
void report_missing(salvage *job, const path_step *path);
void report_missing_key(salvage *job, svk_text key, const path_step *object);
void report_missing_field(salvage *job, const svk_field *field, const path_step *record);

/* A step for a key from the save. */
path_step salvage_step(svk_text key, const path_step *outer);

/* Prints one JSON value or, within an array, several with commas between. The text keeps its layout
 * unless `respell` is set or it has control characters. */
bool salvage_copy(salvage *job, svk_text json, bool respell);

#endif
