/* What the table macros expand to. Nothing here is for direct use. */
#ifndef SAVEKIT_MACHINERY_H
#define SAVEKIT_MACHINERY_H

#include "probes.h"

#if defined(__GNUC__) && __INCLUDE_LEVEL__ && !defined(SAVEKIT_TRACE_MACROS)
#pragma GCC system_header /* as in probes.h */
#endif

/* Macro arguments here are types and member names, which cannot take parentheses. A member that is
 * a C++ container has its sizeof taken on purpose. */
/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-container) */
/* clang-format off */

/* The extra scan is for MSVC's old preprocessor. */
#define SAVEKIT_SCAN_(x) x
#define SAVEKIT_FIRST_(first, ...) first
#define SAVEKIT_SECOND_(first, second, ...) second
#define SAVEKIT_PICK_(which, ...) SAVEKIT_SCAN_(SAVEKIT_##which##_(__VA_ARGS__))

/* An identifier made of a prefix and a type's name, less any `struct`, `union` or `enum`. */
#define SAVEKIT_KEYWORD_struct 0,
#define SAVEKIT_KEYWORD_union 0,
#define SAVEKIT_KEYWORD_enum 0,
#define SAVEKIT_PASTE_(prefix, word) prefix##word
#define SAVEKIT_JOIN_(prefix, word) SAVEKIT_PASTE_(prefix, word)
#define SAVEKIT_NAMED_(prefix, T) SAVEKIT_JOIN_(prefix, SAVEKIT_PICK_(SECOND, SAVEKIT_KEYWORD_##T, T, 0))
#define SAVEKIT_GETTER_(T) SAVEKIT_NAMED_(savekit_type_, T)

/* A table is a function with a local typedef, so that the struct is named once. Each of its parts
 * is a block that returns its rows. */
#define SAVEKIT_BEGIN_(T, Self, form, Row) \
    const savekit_type *SAVEKIT_GETTER_(T)(void); \
    SAVEKIT_OPEN_TABLE_(T, Self, form) \
    SAVEKIT_OPEN_ROWS_(T, Row, NULL, 0)
#define SAVEKIT_OPEN_TABLE_(T, Self, form) \
    static const savekit_type *SAVEKIT_NAMED_(savekit_parts_of_, T)(savekit_part *savekit_part_); \
    const savekit_type *SAVEKIT_GETTER_(T)(void) { \
        savekit_part savekit_first_ = { 0, NULL, false }; \
        return SAVEKIT_NAMED_(savekit_parts_of_, T)(&savekit_first_); \
    } \
    static const savekit_type *SAVEKIT_NAMED_(savekit_parts_of_, T)(savekit_part *savekit_part_) { \
        typedef Self savekit_self_; \
        SAVEKIT_LAYOUT_(T) \
        static const char savekit_name_[] = #T; \
        enum { savekit_form_ = SAVEKIT_FORM_##form };
#define SAVEKIT_OPEN_ROWS_(T, Row, globals, global_count) \
        static const savekit_whole_table savekit_whole_ = { \
            SAVEKIT_NAMED_(savekit_parts_of_, T), globals, global_count }; \
        (void)savekit_part_; \
        { \
            static const Row savekit_rows_[] = {
#define SAVEKIT_END_PART_ \
            }; \
            static const savekit_type savekit_type_ = { savekit_name_, sizeof(savekit_self_), \
                savekit_form_, sizeof savekit_rows_ / sizeof savekit_rows_[0], savekit_rows_, \
                SAVEKIT_SIZES_, SAVEKIT_NO_LIFETIME_(savekit_self_), &savekit_whole_ };
#define SAVEKIT_FINISH_ \
            SAVEKIT_END_PART_ \
            return &savekit_type_; \
        } \
    }

#define SAVEKIT_PROXY_(T, StandIn, save, load, release) \
    const savekit_type *SAVEKIT_GETTER_(T)(void); \
    static bool SAVEKIT_NAMED_(savekit_saver_of_, T)(const void *savekit_value, void *savekit_stand_in, savekit_context *savekit_call) { \
        bool (*savekit_callback)(const T *, StandIn *, savekit_context *) = SAVEKIT_CALLBACK_(save, const T, StandIn); \
        SAVEKIT_RETURN_(savekit_callback((const T *)savekit_value, (StandIn *)savekit_stand_in, savekit_call), savekit_call) \
    } \
    static bool SAVEKIT_NAMED_(savekit_loader_of_, T)(void *savekit_value, const void *savekit_stand_in, savekit_context *savekit_call) { \
        bool (*savekit_callback)(T *, const StandIn *, savekit_context *) = SAVEKIT_CALLBACK_(load, T, const StandIn); \
        SAVEKIT_RETURN_(savekit_callback((T *)savekit_value, (const StandIn *)savekit_stand_in, savekit_call), savekit_call) \
    } \
    const savekit_type *SAVEKIT_GETTER_(T)(void) { \
        static const savekit_proxy savekit_proxy_ = { SAVEKIT_GETTER_(StandIn), NULL, \
            SAVEKIT_NAMED_(savekit_saver_of_, T), SAVEKIT_NAMED_(savekit_loader_of_, T), release, NULL, NULL, \
            SAVEKIT_LIFETIME_OF_(StandIn, true) }; \
        static const savekit_type savekit_type_ = { #T, sizeof(T), SAVEKIT_FORM_PROXY, 1, \
            &savekit_proxy_, SAVEKIT_SIZES_, SAVEKIT_LIFETIME_(T, true), NULL }; \
        return &savekit_type_; \
    }
#define SAVEKIT_OWNING_PROXY_(T, StandIn, save, load, release) \
    const savekit_type *SAVEKIT_GETTER_(T)(void); \
    static void SAVEKIT_NAMED_(savekit_releaser_of_, T)(void *savekit_value, void *savekit_user) { \
        release((T *)savekit_value, savekit_user); \
    } \
    SAVEKIT_PROXY_(T, StandIn, save, load, SAVEKIT_NAMED_(savekit_releaser_of_, T))

#define SAVEKIT_TYPED_STEP_(Old, New, convert) \
    static bool savekit_run_##convert##_(const void *savekit_old, void *savekit_now, savekit_context *savekit_call) { \
        bool (*savekit_callback)(const Old *, New *, savekit_context *) = SAVEKIT_CALLBACK_(convert, const Old, New); \
        SAVEKIT_RETURN_(savekit_callback((const Old *)savekit_old, (New *)savekit_now, savekit_call), savekit_call) \
    } \
    static savekit_typed_step savekit_typed_##convert##_(void) { \
        savekit_typed_step savekit_made = { SAVEKIT_GETTER_(Old)(), SAVEKIT_GETTER_(New)(), savekit_run_##convert##_, \
            SAVEKIT_LIFETIME_OF_(Old, true), SAVEKIT_LIFETIME_OF_(New, true) }; \
        return savekit_made; \
    }

#define SAVEKIT_OPTION_(id, kind, offset, bits, text) { SAVEKIT_OPTION_##id, kind, offset, bits, 0, text }
#define SAVEKIT_VALUE_OPTION_(id, v) { SAVEKIT_OPTION_##id, SAVEKIT_VALUE_KIND_(v), 0, \
    SAVEKIT_VALUE_BITS_(v), SAVEKIT_VALUE_REAL_(v), SAVEKIT_VALUE_TEXT_(v) }
#define SAVEKIT_STOP_ { SAVEKIT_OPTION_END, 0, 0, 0, 0, NULL }

/* The kind of an element, or a compile error that says what to write. */
#define SAVEKIT_PLAIN_(m) SAVEKIT_MUST_(SAVEKIT_PLAIN_KIND_(m) != 0, \
    "this row takes bool, numbers and strings; a struct needs a table and the _OF form, an array " \
    "SAVEKIT_ARRAY, an enum a table or SAVEKIT_AS, a lone char SAVEKIT_AS, and any other type " \
    "SAVEKIT_PROXY", \
    SAVEKIT_KIND_OF_(m))
#define SAVEKIT_INTEGER_(m) SAVEKIT_MUST_( \
    SAVEKIT_KIND_OF_(m) == SAVEKIT_KIND_INT || SAVEKIT_KIND_OF_(m) == SAVEKIT_KIND_UINT, \
    "a count must be an integer member", SAVEKIT_KIND_OF_(m))
#define SAVEKIT_EXACTLY_(m, T, kind) \
    SAVEKIT_MUST_(SAVEKIT_IS_(m, T), "the member's type is not the one that the row names", kind)
#define SAVEKIT_TYPED_(m, T) SAVEKIT_EXACTLY_(m, T, SAVEKIT_KIND_TYPE)
#define SAVEKIT_POINTS_(m, T) SAVEKIT_MUST_(SAVEKIT_IS_(m, T *) || SAVEKIT_IS_(m, const T *) || \
    SAVEKIT_IS_(m, void *), "a reference must be a pointer to the type that the row names", SAVEKIT_KIND_REF)
#define SAVEKIT_BACK_LINK_(m, T) SAVEKIT_MUST_(SAVEKIT_IS_(m, T *) || SAVEKIT_IS_(m, T **), \
    "the backward link must point to a node, or to a node's forward link", SAVEKIT_IS_(m, T **))
#define SAVEKIT_IS_WHOLE_(m) (SAVEKIT_KIND_OF_(m) == SAVEKIT_KIND_INT || SAVEKIT_IS_ENUM_(m) || \
    SAVEKIT_KIND_OF_(m) == SAVEKIT_KIND_UINT || SAVEKIT_IS_(m, bool) || SAVEKIT_IS_(m, char))
#define SAVEKIT_BYTE_(m) SAVEKIT_MUST_(SAVEKIT_IS_(m, unsigned char) || SAVEKIT_IS_(m, char), \
    "a blob must be of char or uint8_t", SAVEKIT_KIND_BYTE)

#define SAVEKIT_FIXED_(is_array) \
    SAVEKIT_MUST_(is_array, "this row takes an array; a pointer needs a count", SAVEKIT_SHAPE_FIXED)
#define SAVEKIT_COUNTED_(is_array) ((is_array) ? SAVEKIT_SHAPE_BOUNDED : SAVEKIT_SHAPE_HEAP)
#define SAVEKIT_OWNING_(is_array) \
    SAVEKIT_MUST_(!(is_array), "this row takes a pointer", SAVEKIT_SHAPE_POINTER)

#define SAVEKIT_ALONE_ { 0, 0, 0 }, { 0, 0, 0 }
#define SAVEKIT_WITH_(m, kind) { offsetof(savekit_self_, m), sizeof SAVEKIT_M_(m), kind }, { 0, 0, 0 }
#define SAVEKIT_COUNT_(m) SAVEKIT_WITH_(m, SAVEKIT_INTEGER_(m))
#define SAVEKIT_FLAG_(m) SAVEKIT_WITH_(m, \
    SAVEKIT_MUST_(SAVEKIT_IS_WHOLE_(m), "a flag must be a bool or an integer", SAVEKIT_KIND_BOOL))
#define SAVEKIT_HEAD_(m, element, kind, shape, type) #m, offsetof(savekit_self_, m), \
    sizeof SAVEKIT_M_(m), kind, shape, sizeof SAVEKIT_M_(element), type, NULL

#define SAVEKIT_RANK_2_ [0][0]
#define SAVEKIT_RANK_3_ [0][0][0]
#define SAVEKIT_RANK_4_ [0][0][0][0]
#define SAVEKIT_SIZES_2_(m) { 0, 0, 0 }, { sizeof SAVEKIT_M_(m)[0], 0, 0 }
#define SAVEKIT_SIZES_3_(m) { 0, 0, 0 }, { sizeof SAVEKIT_M_(m)[0], sizeof SAVEKIT_M_(m)[0][0], 0 }
#define SAVEKIT_SIZES_4_(m) { 0, 0, 0 }, \
    { sizeof SAVEKIT_M_(m)[0], sizeof SAVEKIT_M_(m)[0][0], sizeof SAVEKIT_M_(m)[0][0][0] }

#define SAVEKIT_NAME_ROW_(form, ...) SAVEKIT_SCAN_(SAVEKIT_NAME_ROW_WITH_(SAVEKIT_##form##_WAS, __VA_ARGS__))
#define SAVEKIT_NAME_ROW_WITH_(row, value, name, ...) row(value, name, 0)

/* The appended stop lets a row have no options. */
#define SAVEKIT_ROW_(form, ...) SAVEKIT_SCAN_(SAVEKIT_ROW_##form##_(__VA_ARGS__, SAVEKIT_STOP_))

#define SAVEKIT_ROW_FIELD_(m, ...) \
    { SAVEKIT_HEAD_(m, m, SAVEKIT_PLAIN_(m), SAVEKIT_SHAPE_ONE, NULL), SAVEKIT_ALONE_, { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_FIELD_OF_(m, T, ...) \
    { SAVEKIT_HEAD_(m, m, SAVEKIT_TYPED_(m, T), SAVEKIT_SHAPE_ONE, SAVEKIT_GETTER_(T)), \
      SAVEKIT_ALONE_, { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_ARRAY_(m, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_PLAIN_(m[0]), SAVEKIT_FIXED_(SAVEKIT_IS_ARRAY_(m)), NULL), \
      SAVEKIT_ALONE_, { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_ARRAY_OF_(m, T, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_TYPED_(m[0], T), SAVEKIT_FIXED_(SAVEKIT_IS_ARRAY_OF_(m, T)), \
      SAVEKIT_GETTER_(T)), SAVEKIT_ALONE_, { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_GRID_(m, rank, ...) \
    { SAVEKIT_HEAD_(m, m SAVEKIT_RANK_##rank##_, SAVEKIT_PLAIN_(m SAVEKIT_RANK_##rank##_), \
      SAVEKIT_FIXED_(SAVEKIT_IS_INLINE_(m, SAVEKIT_RANK_##rank##_)), NULL), \
      SAVEKIT_SIZES_##rank##_(m), { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_GRID_OF_(m, rank, T, ...) \
    { SAVEKIT_HEAD_(m, m SAVEKIT_RANK_##rank##_, SAVEKIT_TYPED_(m SAVEKIT_RANK_##rank##_, T), \
      SAVEKIT_FIXED_(SAVEKIT_IS_INLINE_(m, SAVEKIT_RANK_##rank##_)), SAVEKIT_GETTER_(T)), \
      SAVEKIT_SIZES_##rank##_(m), { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_LIST_(m, count, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_PLAIN_(m[0]), SAVEKIT_COUNTED_(SAVEKIT_IS_ARRAY_(m)), NULL), \
      SAVEKIT_COUNT_(count), { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_LIST_OF_(m, count, T, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_TYPED_(m[0], T), SAVEKIT_COUNTED_(SAVEKIT_IS_ARRAY_OF_(m, T)), \
      SAVEKIT_GETTER_(T)), SAVEKIT_COUNT_(count), { __VA_ARGS__ }, \
      SAVEKIT_LIFETIME_OF_(T, !SAVEKIT_IS_ARRAY_OF_(m, T)), NULL }
#define SAVEKIT_ROW_MAP_OF_(m, count, T, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_TYPED_(m[0], T), \
      SAVEKIT_IS_ARRAY_OF_(m, T) ? SAVEKIT_SHAPE_BOUNDED_MAP : SAVEKIT_SHAPE_HEAP_MAP, \
      SAVEKIT_GETTER_(T)), SAVEKIT_COUNT_(count), { __VA_ARGS__ }, \
      SAVEKIT_LIFETIME_OF_(T, !SAVEKIT_IS_ARRAY_OF_(m, T)), NULL }
#define SAVEKIT_ROW_LINKED_OF_(m, T, next, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_EXACTLY_(m, T *, SAVEKIT_KIND_TYPE), SAVEKIT_SHAPE_LINKED, \
      SAVEKIT_GETTER_(T)), { offsetof(T, next), sizeof(T *), SAVEKIT_EXACTLY_(m->next, T *, 0) }, \
      { 0, 0, 0 }, { __VA_ARGS__ }, \
      SAVEKIT_LIFETIME_OF_(T, true), NULL }
#define SAVEKIT_ROW_DOUBLY_LINKED_OF_(m, T, next, previous, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_EXACTLY_(m, T *, SAVEKIT_KIND_TYPE), SAVEKIT_SHAPE_DOUBLY_LINKED, \
      SAVEKIT_GETTER_(T)), { offsetof(T, next), sizeof(T *), SAVEKIT_EXACTLY_(m->next, T *, 0) }, \
      { 0, 0, 0 }, { SAVEKIT_OPTION_(PREVIOUS, SAVEKIT_BACK_LINK_(m->previous, T), \
      offsetof(T, previous), 0, NULL), __VA_ARGS__ }, \
      SAVEKIT_LIFETIME_OF_(T, true), NULL }
#define SAVEKIT_ROW_OPTIONAL_(m, present, ...) \
    { SAVEKIT_HEAD_(m, m, SAVEKIT_PLAIN_(m), SAVEKIT_SHAPE_FLAGGED, NULL), \
      SAVEKIT_FLAG_(present), { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_OPTIONAL_OF_(m, present, T, ...) \
    { SAVEKIT_HEAD_(m, m, SAVEKIT_TYPED_(m, T), SAVEKIT_SHAPE_FLAGGED, SAVEKIT_GETTER_(T)), \
      SAVEKIT_FLAG_(present), { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_POINTER_(m, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_PLAIN_(m[0]), SAVEKIT_OWNING_(SAVEKIT_IS_ARRAY_(m)), NULL), \
      SAVEKIT_ALONE_, { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_POINTER_OF_(m, T, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_EXACTLY_(m, T *, SAVEKIT_KIND_TYPE), SAVEKIT_SHAPE_POINTER, \
      SAVEKIT_GETTER_(T)), SAVEKIT_ALONE_, { __VA_ARGS__ }, \
      SAVEKIT_LIFETIME_OF_(T, true), NULL }
#define SAVEKIT_ROW_BLOB_(m, count, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_BYTE_(m[0]), SAVEKIT_COUNTED_(SAVEKIT_IS_ARRAY_(m)), NULL), \
      SAVEKIT_COUNT_(count), { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_FIXED_BLOB_(m, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_BYTE_(m[0]), SAVEKIT_FIXED_(SAVEKIT_IS_ARRAY_(m)), NULL), \
      SAVEKIT_ALONE_, { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_REF_(m, T, ...) \
    { SAVEKIT_HEAD_(m, m, SAVEKIT_POINTS_(m, T), SAVEKIT_SHAPE_ONE, SAVEKIT_GETTER_(T)), \
      SAVEKIT_ALONE_, { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_REFS_(m, count, T, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_POINTS_(m[0], T), SAVEKIT_COUNTED_(SAVEKIT_IS_REF_ARRAY_(m, T)), \
      SAVEKIT_GETTER_(T)), SAVEKIT_COUNT_(count), { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_TABLE_OF_(m, count, T, ...) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_EXACTLY_(m, T *, SAVEKIT_KIND_TYPE), SAVEKIT_SHAPE_TABLE, \
      SAVEKIT_GETTER_(T)), SAVEKIT_COUNT_(count), { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_AREAS_(m, ...) \
    { SAVEKIT_HEAD_(m, m, SAVEKIT_EXACTLY_(m, savekit_areas, SAVEKIT_KIND_AREAS), SAVEKIT_SHAPE_ONE, NULL), \
      SAVEKIT_ALONE_, { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_ROW_EXTRAS_(m, ...) \
    { SAVEKIT_HEAD_(m, m, SAVEKIT_EXACTLY_(m, char *, SAVEKIT_KIND_EXTRAS), SAVEKIT_SHAPE_ONE, NULL), \
      SAVEKIT_ALONE_, { __VA_ARGS__ }, NULL, NULL }
#define SAVEKIT_DROPPED_(key) \
    { "" key, 0, 0, SAVEKIT_KIND_DROPPED, SAVEKIT_SHAPE_ONE, 0, NULL, NULL, SAVEKIT_ALONE_, { SAVEKIT_STOP_ }, NULL, NULL }

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-container) */

static inline savekit_source savekit_source_(const savekit_type *type, const void *data) {
    savekit_source source = {type, data};
    return source;
}

static inline savekit_target savekit_target_(const savekit_type *type, void *data, bool replace) {
    savekit_target target = {type, data, replace};
    return target;
}

#endif
