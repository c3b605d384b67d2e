/* Describing a game's data.
 *
 *     SAVEKIT_STRUCT(Hero)
 *         SAVEKIT_FIELD(name, SAVEKIT_DEFAULT("Ada")),
 *         SAVEKIT_FIELD(health, SAVEKIT_RANGE(0, 100)),
 *         SAVEKIT_LIST_OF(bag, bag_count, Item),
 *     SAVEKIT_END
 *
 * A table stands at file scope and defines one function; write `static` before it to keep it to
 * its file. Each member supplies its own kind and size, so a row that disagrees with its struct
 * does not compile. Members without a row are not saved. */
#ifndef SAVEKIT_TABLES_H
#define SAVEKIT_TABLES_H

#include "machinery.h"

/* ---- Tables. T is a typedef name, or `struct tag`. ---- */

/* Saved as {"key": value, ...}. */
#define SAVEKIT_STRUCT(T) SAVEKIT_BEGIN_(T, T, STRUCT, savekit_field)
/* Saved as [value, ...], by position. */
#define SAVEKIT_TUPLE(T) SAVEKIT_BEGIN_(T, T, TUPLE, savekit_field)
/* A struct with one row, saved as that row's value alone: the inner list of a list of lists. */
#define SAVEKIT_WRAPPER(T) SAVEKIT_BEGIN_(T, T, WRAPPER, savekit_field)
/* A typedef of an array or a pointer. Its one row describes a member called `value`. */
#define SAVEKIT_TYPEDEF(T) \
    SAVEKIT_BEGIN_(        \
        T, struct { T value; }, WRAPPER, savekit_field)
/* An enum or integer type, saved by name. Rows: SAVEKIT_NAME. */
#define SAVEKIT_ENUM(T) SAVEKIT_BEGIN_(T, T, ENUM, savekit_name)
/* A set of bits, saved as a list of names. Rows: SAVEKIT_NAME, of one bit or of a run of them. */
#define SAVEKIT_FLAGS(T) SAVEKIT_BEGIN_(T, T, FLAGS, savekit_name)
/* A pointer type whose values are NULL or listed constants. Rows: SAVEKIT_CONSTANT. */
#define SAVEKIT_CONSTANTS(T) SAVEKIT_BEGIN_(T, T, CONSTANTS, savekit_name)
/* A function pointer type whose values are NULL or listed functions. Rows: SAVEKIT_FUNCTION. */
#define SAVEKIT_FUNCTIONS(T) SAVEKIT_BEGIN_(T, T, FUNCTIONS, savekit_name)
#define SAVEKIT_END SAVEKIT_FINISH_

/* Declares a table that stands further down, or in another file. As with any function, a table
 * that C and C++ files share is declared within `extern "C"`. */
#define SAVEKIT_DECLARE(T) extern const savekit_type *SAVEKIT_GETTER_(T)(void)

/* Saves any type T through a described type, its stand-in:
 *
 *     bool save(const T *value, StandIn *stand_in, savekit_context *context);
 *     bool load(T *value, const StandIn *stand_in, savekit_context *context);
 *
 * `save` fills a zeroed stand-in, which is never freed: point it into the value or at
 * savekit_scratch. `load` fills a zeroed (in C++, a default-constructed) value, and copies what it
 * keeps. An exception from either is a refusal, but std::bad_alloc is NO_MEMORY. A stand-in cannot
 * hold ids, references, game-owned tables or areas. */
#define SAVEKIT_PROXY(T, StandIn, save, load) SAVEKIT_PROXY_(T, StandIn, save, load, NULL)
/* The same for a C type that owns memory, which `void release(T *value, void *user)` frees. */
#define SAVEKIT_OWNING_PROXY(T, StandIn, save, load, release) \
    SAVEKIT_OWNING_PROXY_(T, StandIn, save, load, release)

SAVEKIT_BEGIN_C_
/* Zeroed memory for a proxy's `save`, freed once the value is written. If it gives NULL, return
 * false: the result already says why. It suits any type whose alignment is at most 256. */
SAVEKIT_API void *savekit_scratch(savekit_context *context, size_t size);
SAVEKIT_END_C_

/* ---- Rows of names ---- */

/* (value, "name"). Without the name, it is the value as that is written. */
#define SAVEKIT_NAME(...) SAVEKIT_NAME_ROW_(NAME, __VA_ARGS__, #__VA_ARGS__, 0)
#define SAVEKIT_CONSTANT(...) SAVEKIT_NAME_ROW_(CONSTANT, __VA_ARGS__, #__VA_ARGS__, 0)
#define SAVEKIT_FUNCTION(...) SAVEKIT_NAME_ROW_(FUNCTION, __VA_ARGS__, #__VA_ARGS__, 0)
/* A further row for a name that the value had up to and including version `until`. */
#define SAVEKIT_NAME_WAS(value, name, until) \
    { "" name, until, (uint64_t)(value), NULL, NULL, 0, 0, NULL, false }
#define SAVEKIT_CONSTANT_WAS(pointer, name, until) \
    { "" name, until, 0, SAVEKIT_CONSTANT_(pointer), NULL, 0, 0, NULL, false }
#define SAVEKIT_FUNCTION_WAS(function, name, until) \
    { "" name, until, 0, NULL, (void (*)(void))SAVEKIT_FUNCTION_(function), 0, 0, NULL, false }

/* ---- Rows of members. Options may follow the arguments shown. The plain forms take bool,
 * integers, float, double, char[N], char * and const char *; the _OF forms take a type that has
 * a table. ---- */

/* (member), (member, T) */
#define SAVEKIT_FIELD(...) SAVEKIT_ROW_(FIELD, __VA_ARGS__)
#define SAVEKIT_FIELD_OF(...) SAVEKIT_ROW_(FIELD_OF, __VA_ARGS__)
/* (member), (member, T): every element of an array. */
#define SAVEKIT_ARRAY(...) SAVEKIT_ROW_(ARRAY, __VA_ARGS__)
#define SAVEKIT_ARRAY_OF(...) SAVEKIT_ROW_(ARRAY_OF, __VA_ARGS__)
/* (member, rank), (member, rank, T): an array of 2, 3 or 4 dimensions. For more, nest a
 * SAVEKIT_TYPEDEF. */
#define SAVEKIT_GRID(...) SAVEKIT_ROW_(GRID, __VA_ARGS__)
#define SAVEKIT_GRID_OF(...) SAVEKIT_ROW_(GRID_OF, __VA_ARGS__)
/* (member, count), (member, count, T): the first `count` of an array, or of an owned block. */
#define SAVEKIT_LIST(...) SAVEKIT_ROW_(LIST, __VA_ARGS__)
#define SAVEKIT_LIST_OF(...) SAVEKIT_ROW_(LIST_OF, __VA_ARGS__)
/* (member, count, T): a list saved as an object. T's first row is the key: text, an integer or an
 * enum. The value is the other rows if T is a struct, or the second row if it is a tuple. */
#define SAVEKIT_MAP_OF(...) SAVEKIT_ROW_(MAP_OF, __VA_ARGS__)
/* (first, T, next): a singly linked list that owns its nodes. T's table leaves `next` out. */
#define SAVEKIT_LINKED_OF(...) SAVEKIT_ROW_(LINKED_OF, __VA_ARGS__)
/* (first, T, next, previous): the same with two links. A load sets both, and NULL at each end. */
#define SAVEKIT_DOUBLY_LINKED_OF(...) SAVEKIT_ROW_(DOUBLY_LINKED_OF, __VA_ARGS__)
/* (member, present), (member, present, T): null unless the bool or integer `present` is set. */
#define SAVEKIT_OPTIONAL(...) SAVEKIT_ROW_(OPTIONAL, __VA_ARGS__)
#define SAVEKIT_OPTIONAL_OF(...) SAVEKIT_ROW_(OPTIONAL_OF, __VA_ARGS__)
/* (member), (member, T): NULL, or an owning pointer to one value. */
#define SAVEKIT_POINTER(...) SAVEKIT_ROW_(POINTER, __VA_ARGS__)
#define SAVEKIT_POINTER_OF(...) SAVEKIT_ROW_(POINTER_OF, __VA_ARGS__)
/* (member, size): bytes in an array or an owned block. (member): a whole array of bytes. */
#define SAVEKIT_BLOB(...) SAVEKIT_ROW_(BLOB, __VA_ARGS__)
#define SAVEKIT_FIXED_BLOB(...) SAVEKIT_ROW_(FIXED_BLOB, __VA_ARGS__)
/* (member, T): NULL, or a pointer to a T elsewhere in the state. It is saved as the T's
 * SAVEKIT_ID or, if it has none, as a number that savekit gives it.
 * (member, count, T): a list of those. */
#define SAVEKIT_REF(...) SAVEKIT_ROW_(REF, __VA_ARGS__)
#define SAVEKIT_REFS(...) SAVEKIT_ROW_(REFS, __VA_ARGS__)
/* (member, count, T): a pointer to rows that the game owns, such as a static array. Set both
 * members before a load, which matches rows by SAVEKIT_ID and changes only their other listed
 * members. Give savekit_config.new_game too. Rows with no id are matched by position. */
#define SAVEKIT_TABLE_OF(...) SAVEKIT_ROW_(TABLE_OF, __VA_ARGS__)
/* (member): a savekit_areas; see areas.h. */
#define SAVEKIT_AREAS(...) SAVEKIT_ROW_(AREAS, __VA_ARGS__)
/* A `char *` that keeps this struct's unknown keys, as the text of a JSON object, or NULL. */
#define SAVEKIT_EXTRAS(member) SAVEKIT_ROW_(EXTRAS, member)
/* A key that older saves have and the game no longer wants. */
#define SAVEKIT_DROPPED(key) SAVEKIT_DROPPED_(key)

/* ---- Options, up to 8 in a row. On an array, a list or an optional, a range is for each
 * element; so is an array's default. ---- */

/* The value when a save lacks the key. Otherwise it is zero, empty or NULL; and where a range or
 * an enum rules zero out, the key is required. */
#define SAVEKIT_DEFAULT(value) SAVEKIT_VALUE_OPTION_(DEFAULT, value)
/* Inclusive bounds, checked on save and on load. NaN is outside every range. */
#define SAVEKIT_MIN(value) SAVEKIT_VALUE_OPTION_(MIN, value)
#define SAVEKIT_MAX(value) SAVEKIT_VALUE_OPTION_(MAX, value)
#define SAVEKIT_RANGE(low, high) SAVEKIT_MIN(low), SAVEKIT_MAX(high)
/* Moves a value into its range instead of refusing it. */
#define SAVEKIT_CLAMP SAVEKIT_OPTION_(CLAMP, 0, 0, 0, NULL)
/* A save that lacks the key is INVALID. */
#define SAVEKIT_REQUIRED SAVEKIT_OPTION_(REQUIRED, 0, 0, 0, NULL)
/* The key in the file. The default is the member's name, after any last dot. */
#define SAVEKIT_KEY(key) SAVEKIT_OPTION_(KEY, 0, 0, 0, "" key)
/* The key that this row had up to and including version `until`. */
#define SAVEKIT_WAS(key, until) SAVEKIT_OPTION_(WAS, 0, 0, until, "" key)
/* This text or integer identifies its struct, and is unique among those in one state. */
#define SAVEKIT_ID SAVEKIT_OPTION_(ID, 0, 0, 0, NULL)
/* The row exists only while the member `tag`, an enum or an integer in an earlier row, has this
 * value. Repeat the option for more values. A struct has one tag at most. */
#define SAVEKIT_WHEN(tag, value) \
    SAVEKIT_OPTION_(WHEN, 0, offsetof(savekit_self_, tag), (uint64_t)(value), NULL)
/* A member that a load sets to the number of elements that the list's block has room for. */
#define SAVEKIT_CAPACITY(member)                                                         \
    SAVEKIT_OPTION_(CAPACITY, SAVEKIT_INTEGER_(member), offsetof(savekit_self_, member), \
                    sizeof SAVEKIT_M_(member), NULL)
/* A row of the root struct that savekit_load_summary reads. */
#define SAVEKIT_SUMMARY SAVEKIT_OPTION_(SUMMARY, 0, 0, 0, NULL)
/* JSON leaves the key out while the value is zero, false, empty or NULL. */
#define SAVEKIT_OMIT_EMPTY SAVEKIT_OPTION_(OMIT_EMPTY, 0, 0, 0, NULL)
/* On a list, a map or a table: a load leaves out each element that has a name which the game lacks,
 * and each row that the game's table lacks. References to them become NULL. */
#define SAVEKIT_SKIP_UNKNOWN SAVEKIT_OPTION_(SKIP_UNKNOWN, 0, 0, 0, NULL)
/* The same, but they are kept in this `char *`, and a load that knows them puts them back. The
 * member starts as NULL and has no row of its own. */
#define SAVEKIT_KEEP_UNKNOWN(member)                                                     \
    SAVEKIT_OPTION_(KEEP_UNKNOWN, SAVEKIT_EXACTLY_(member, char *, SAVEKIT_KIND_STRING), \
                    offsetof(savekit_self_, member), 0, NULL)
/* On a row of an enum, flags or named pointers: what a name that the game lacks becomes. Give the
 * value, or its name as a string. 0 is no flag, or NULL. */
#define SAVEKIT_FALLBACK(value) SAVEKIT_VALUE_OPTION_(FALLBACK, value)

/* ---- Passing state. The pointer's type is checked against T. ---- */

/* State to save. */
#define SAVEKIT_FROM(T, pointer) \
    savekit_source_(SAVEKIT_GETTER_(T)(), SAVEKIT_TO_CONST_(T, pointer))
/* State to fill. What it held is overwritten and not freed, so it may be uninitialised;
 * but a C++ object in it must have been constructed. */
#define SAVEKIT_INTO(T, pointer) \
    savekit_target_(SAVEKIT_GETTER_(T)(), SAVEKIT_TO_(T, pointer), false)
/* Live state to load over. On success only, what it owned is freed as by savekit_release. */
#define SAVEKIT_REPLACE(T, pointer) \
    savekit_target_(SAVEKIT_GETTER_(T)(), SAVEKIT_TO_(T, pointer), true)

#endif
