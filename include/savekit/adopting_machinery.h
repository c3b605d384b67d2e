/* What the macros of adopting.h expand to. Nothing here is for direct use. */
#ifndef SAVEKIT_ADOPTING_MACHINERY_H
#define SAVEKIT_ADOPTING_MACHINERY_H

#include "machinery.h"

#if defined(__GNUC__) && __INCLUDE_LEVEL__ && !defined(SAVEKIT_TRACE_MACROS)
#pragma GCC system_header /* as in probes.h */
#endif

/* Macro arguments here are types and member names, which cannot take parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */

#define SAVEKIT_MEMBER_OPTION_(id, m) \
    SAVEKIT_OPTION_(id, SAVEKIT_INTEGER_(m), offsetof(savekit_self_, m), sizeof SAVEKIT_M_(m), NULL)

/* 1 if a member points to a pointer, and 0 if to a struct. Plain C11 can only go by the size, and
 * says 2 where that is a pointer's. */
#if defined(__cplusplus)
#define SAVEKIT_TO_POINTER_(m) std::is_pointer_v<std::remove_pointer_t<SAVEKIT_T_(m)>>
#elif defined(__GNUC__) || defined(__clang__)
#define SAVEKIT_TO_POINTER_(m) (__builtin_classify_type(*SAVEKIT_M_(m)) == __builtin_classify_type((void *)0))
#else
#define SAVEKIT_TO_POINTER_(m) (sizeof *SAVEKIT_M_(m) == sizeof(void *) ? 2 : 0)
#endif

/* This ends one part of the table and begins the next: see savekit_part. */
#define SAVEKIT_BIT_FIELD_(m, kind, size, type, ...) \
            { "", 0, 0, SAVEKIT_KIND_CONTINUED, 0, 0, NULL, NULL, SAVEKIT_ALONE_, { SAVEKIT_STOP_ }, NULL, NULL } \
            SAVEKIT_END_PART_ \
            if (savekit_part_->number-- == 0) { return &savekit_type_; } \
        } \
        if (savekit_part_->number == 0) { \
            savekit_self_ *savekit_zeroed_ = (savekit_self_ *)savekit_part_->zeroed; \
            SAVEKIT_SET_ALL_BITS_(savekit_zeroed_, m); \
            savekit_part_->is_signed = (long double)savekit_zeroed_->m < 0; \
        } \
        { \
            static const savekit_field savekit_rows_[] = { \
            { #m, 0, 0, kind, SAVEKIT_SHAPE_BITS, size, type, NULL, SAVEKIT_ALONE_, { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_BITS_(m, ...) \
    SAVEKIT_BIT_FIELD_(m, SAVEKIT_IS_BOOL_(m) ? SAVEKIT_KIND_BOOL : SAVEKIT_KIND_UINT, 1, NULL, __VA_ARGS__)
#define SAVEKIT_ROW_BITS_OF_(m, T, ...) \
    SAVEKIT_BIT_FIELD_(m, SAVEKIT_KIND_TYPE, sizeof(T), SAVEKIT_GETTER_(T), __VA_ARGS__)

/* A char or an enum has no sign that all compilers agree on, so it takes that of T. */
#define SAVEKIT_AS_KIND_(m, T) SAVEKIT_MUST_( \
    SAVEKIT_KIND_OF_TYPE_(T) == SAVEKIT_KIND_TEXT ? SAVEKIT_IS_(m, char *) : SAVEKIT_IS_WHOLE_(m) && \
    SAVEKIT_KIND_OF_TYPE_(T) >= SAVEKIT_KIND_BOOL && SAVEKIT_KIND_OF_TYPE_(T) <= SAVEKIT_KIND_UINT, \
    "SAVEKIT_AS saves a char, an enum or an integer as an integer type or bool, or a char * as const char *", \
    SAVEKIT_KIND_OF_TYPE_(T) == SAVEKIT_KIND_TEXT || SAVEKIT_IS_ENUM_(m) || SAVEKIT_KIND_OF_(m) < SAVEKIT_KIND_INT ? \
    SAVEKIT_KIND_OF_TYPE_(T) : SAVEKIT_KIND_OF_(m))
#define SAVEKIT_ROW_AS_(m, T, ...) \
    { SAVEKIT_HEAD_(m, m, SAVEKIT_AS_KIND_(m, T), SAVEKIT_SHAPE_ONE, NULL), SAVEKIT_ALONE_, \
      { SAVEKIT_OPTION_(AS, SAVEKIT_KIND_OF_TYPE_(T), 0, 8 * sizeof(T), NULL), __VA_ARGS__ }, NULL, NULL }

#define SAVEKIT_PLAIN_OR_CHAR_(m, kind_of_char) SAVEKIT_MUST_( \
    SAVEKIT_IS_(m, char) || SAVEKIT_PLAIN_KIND_(m) != 0, \
    "this row takes bool, char, numbers and strings; any other type needs a table and the _OF form", \
    SAVEKIT_IS_(m, char) ? kind_of_char : SAVEKIT_KIND_OF_(m))
#define SAVEKIT_ROW_POINTERS_(m) SAVEKIT_MUST_(SAVEKIT_IS_(m, SAVEKIT_TYPE_OF_MEMBER_(savekit_self_, m[0][0]) **), \
    "this row takes a pointer to pointers", SAVEKIT_SHAPE_ROWS)
#define SAVEKIT_ROW_ROWS_(m, height, width, ...) \
    { SAVEKIT_HEAD_(m, m[0][0], SAVEKIT_PLAIN_OR_CHAR_(m[0][0], SAVEKIT_KIND_UINT), \
      SAVEKIT_ROW_POINTERS_(m), NULL), SAVEKIT_COUNT_(height), \
      { SAVEKIT_MEMBER_OPTION_(WIDTH, width), __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_ROWS_OF_(m, height, width, T, ...) \
    { SAVEKIT_HEAD_(m, m[0][0], SAVEKIT_TYPED_(m[0][0], T), SAVEKIT_ROW_POINTERS_(m), SAVEKIT_GETTER_(T)), \
      SAVEKIT_COUNT_(height), { SAVEKIT_MEMBER_OPTION_(WIDTH, width), __VA_ARGS__ }, \
      SAVEKIT_LIFETIME_OF_(T, true), NULL }

/* Only an array's first element has an offset. */
#define SAVEKIT_FLEXIBLE_HEAD_(m, kind, type) #m, offsetof(savekit_self_, m[0]), 0, kind, \
    SAVEKIT_SHAPE_FLEXIBLE, sizeof SAVEKIT_M_(m)[0], type, NULL
#define SAVEKIT_ROW_FLEXIBLE_(m, count, ...) \
    { SAVEKIT_FLEXIBLE_HEAD_(m, SAVEKIT_PLAIN_OR_CHAR_(m[0], SAVEKIT_KIND_BYTE), NULL), \
      SAVEKIT_COUNT_(count), { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_FLEXIBLE_OF_(m, count, T, ...) \
    { SAVEKIT_FLEXIBLE_HEAD_(m, SAVEKIT_TYPED_(m[0], T), SAVEKIT_GETTER_(T)), \
      SAVEKIT_COUNT_(count), { __VA_ARGS__ }, SAVEKIT_LIFETIME_OF_(T, true), NULL }
#define SAVEKIT_ROW_FLEXIBLE_TEXT_(m, ...) \
    { SAVEKIT_FLEXIBLE_HEAD_(m, SAVEKIT_EXACTLY_(m[0], char, SAVEKIT_KIND_STRING), NULL), \
      SAVEKIT_ALONE_, { __VA_ARGS__ }, NULL, NULL }

#define SAVEKIT_POINTS_INTO_(m, T, inner, kind) SAVEKIT_MUST_( \
    SAVEKIT_IS_(m, SAVEKIT_TYPE_OF_MEMBER_(T, inner) *) || SAVEKIT_IS_(m, const SAVEKIT_TYPE_OF_MEMBER_(T, inner) *), \
    "the pointer's type is not that of the member which the row names", kind)
#define SAVEKIT_ROW_REF_INTO_(m, T, inner, ...) \
    { SAVEKIT_HEAD_(m, m, SAVEKIT_POINTS_INTO_(m, T, inner, SAVEKIT_KIND_REF), SAVEKIT_SHAPE_ONE, SAVEKIT_GETTER_(T)), \
      SAVEKIT_ALONE_, { SAVEKIT_OPTION_(INTO, 0, offsetof(T, inner), 0, NULL), __VA_ARGS__ }, NULL, NULL }

#define SAVEKIT_CONSTANT_ARRAY_(array, first_name, name_is_pointer) \
    { #array, 0, 0, SAVEKIT_CONSTANT_(&(array)[0]), NULL, sizeof(array) / sizeof((array)[0]), \
      sizeof((array)[0]), first_name, name_is_pointer }

#define SAVEKIT_POOL_HEAD_(m, T) SAVEKIT_HEAD_(m, m[0], SAVEKIT_TYPED_(m[0], T), \
    SAVEKIT_IS_ARRAY_OF_(m, T) ? SAVEKIT_SHAPE_POOL : SAVEKIT_SHAPE_GAMES_POOL, SAVEKIT_GETTER_(T))
#define SAVEKIT_ROW_POOL_OF_(m, T, in_use, ...) \
    { SAVEKIT_POOL_HEAD_(m, T), { offsetof(T, in_use), sizeof SAVEKIT_M_(m)[0].in_use, \
      SAVEKIT_IS_WHOLE_(m[0].in_use) ? SAVEKIT_KIND_BOOL : 0 }, { 0, 0, 0 }, { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_POOL_IF_(m, T, test, ...) \
    { SAVEKIT_POOL_HEAD_(m, T), SAVEKIT_ALONE_, { __VA_ARGS__ }, NULL, SAVEKIT_TEST_(test) }

#define SAVEKIT_EMBEDDED_HEAD_(m, T, link, next, shape) #m, offsetof(savekit_self_, m), sizeof(void *), \
    SAVEKIT_POINTS_INTO_(m, T, link, SAVEKIT_KIND_TYPE), shape, sizeof(T), SAVEKIT_GETTER_(T), NULL, \
    { offsetof(T, link.next), sizeof(void *), SAVEKIT_POINTS_INTO_(m->next, T, link, 0) }, { 0, 0, 0 }
#define SAVEKIT_ROW_EMBEDDED_OF_(m, T, link, next, ...) \
    { SAVEKIT_EMBEDDED_HEAD_(m, T, link, next, SAVEKIT_SHAPE_LINKED), \
      { SAVEKIT_OPTION_(EMBEDDED, 0, offsetof(T, link), 0, NULL), __VA_ARGS__ }, SAVEKIT_LIFETIME_OF_(T, true), NULL }
#define SAVEKIT_ROW_DOUBLY_EMBEDDED_OF_(m, T, link, next, previous, ...) \
    { SAVEKIT_EMBEDDED_HEAD_(m, T, link, next, SAVEKIT_SHAPE_DOUBLY_LINKED), \
      { SAVEKIT_OPTION_(EMBEDDED, 0, offsetof(T, link), 0, NULL), \
        SAVEKIT_OPTION_(PREVIOUS, SAVEKIT_BACK_LINK_(m->previous, SAVEKIT_TYPE_OF_MEMBER_(T, link)), \
        offsetof(T, link.previous), 0, NULL), __VA_ARGS__ }, SAVEKIT_LIFETIME_OF_(T, true), NULL }

#define SAVEKIT_CASE_HEAD_(Node, name) "" name, 0, sizeof(Node), SAVEKIT_KIND_TYPE, SAVEKIT_SHAPE_ONE, \
    sizeof(Node), SAVEKIT_GETTER_(Node), NULL
#define SAVEKIT_ROW_CASE_(Node, name, tag, value, ...) \
    { SAVEKIT_CASE_HEAD_(Node, name), SAVEKIT_WITH_(tag, SAVEKIT_MUST_(SAVEKIT_IS_WHOLE_(tag), \
      "a tag must be an enum or an integer", SAVEKIT_KIND_UINT)), \
      { SAVEKIT_WHEN(tag, value), __VA_ARGS__ }, SAVEKIT_LIFETIME_OF_(Node, true), NULL }
#define SAVEKIT_ROW_CASE_IF_(Node, name, test, ...) \
    { SAVEKIT_CASE_HEAD_(Node, name), SAVEKIT_ALONE_, { __VA_ARGS__ }, SAVEKIT_LIFETIME_OF_(Node, true), \
      SAVEKIT_TEST_(test) }
#define SAVEKIT_UNSAVED_IF_(test) \
    { #test, 0, 0, SAVEKIT_KIND_UNSAVED, SAVEKIT_SHAPE_ONE, 0, NULL, NULL, SAVEKIT_ALONE_, { SAVEKIT_STOP_ }, \
      NULL, SAVEKIT_TEST_(test) }

#define SAVEKIT_GLOBAL_MEMBER_(name) SAVEKIT_TYPE_OF_GLOBAL_(name) name;
#define SAVEKIT_GLOBAL_PLACE_(name) { &(name), offsetof(savekit_self_, name), sizeof(name) },
#define SAVEKIT_GLOBALS_(T, list) \
    const savekit_type *SAVEKIT_GETTER_(T)(void); \
    typedef struct { list(SAVEKIT_GLOBAL_MEMBER_) } T; \
    SAVEKIT_OPEN_TABLE_(T, T, STRUCT) \
    static const savekit_global savekit_globals_[] = { list(SAVEKIT_GLOBAL_PLACE_) }; \
    SAVEKIT_OPEN_ROWS_(T, savekit_field, savekit_globals_, sizeof savekit_globals_ / sizeof savekit_globals_[0])

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
