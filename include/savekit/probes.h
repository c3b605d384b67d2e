/* How the table macros learn a member's type, in C and in C++. Nothing here is for direct use. */
#ifndef SAVEKIT_PROBES_H
#define SAVEKIT_PROBES_H

#include "rows.h"

/* This keeps a mistake in a row from being traced through every macro here. */
#if defined(__GNUC__) && __INCLUDE_LEVEL__ && !defined(SAVEKIT_TRACE_MACROS)
#pragma GCC system_header
#endif

/* Macro arguments here are types and member names, which cannot take parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */

#define SAVEKIT_M_(m) (((savekit_self_ *)0)->m)

#ifndef __cplusplus

/* Gives `value`, or a compile error unless `ok`. Inside an expression, _Static_assert needs a struct
 * around it, which MSVC warns of (C4116). There the error is "negative subscript" instead. */
#if defined(_MSC_VER) && !defined(__clang__)
#define SAVEKIT_MUST_(ok, why, value) ((int)(0 * sizeof(char[(ok) ? 1 : -1])) + (value))
#else
#define SAVEKIT_MUST_(ok, why, value) \
    ((int)(0 * sizeof(struct { _Static_assert(ok, "savekit: " why); char savekit_unused_; } *)) + (value))
#endif

#define SAVEKIT_KIND_OF_(m) SAVEKIT_KIND_AT_(&SAVEKIT_M_(m))
#define SAVEKIT_KIND_OF_TYPE_(T) SAVEKIT_KIND_AT_((T *)0)
#define SAVEKIT_KIND_AT_(pointer) SAVEKIT_KIND_WITH_(pointer, int, unsigned)
#define SAVEKIT_KIND_WITH_(pointer, Int, Unsigned) _Generic(pointer, \
    bool *: SAVEKIT_KIND_BOOL, \
    signed char *: SAVEKIT_KIND_INT, short *: SAVEKIT_KIND_INT, Int *: SAVEKIT_KIND_INT, \
    long *: SAVEKIT_KIND_INT, long long *: SAVEKIT_KIND_INT, \
    unsigned char *: SAVEKIT_KIND_UINT, unsigned short *: SAVEKIT_KIND_UINT, \
    Unsigned *: SAVEKIT_KIND_UINT, unsigned long *: SAVEKIT_KIND_UINT, \
    unsigned long long *: SAVEKIT_KIND_UINT, \
    float *: SAVEKIT_KIND_REAL, double *: SAVEKIT_KIND_REAL, \
    char (*)[]: SAVEKIT_KIND_CHARS, char **: SAVEKIT_KIND_STRING, const char **: SAVEKIT_KIND_TEXT, \
    default: 0)

/* An enum is compatible with its integer type, but unlike that type, not with another enum. */
enum savekit_signed_probe_ { SAVEKIT_SIGNED_PROBE_ = -0x7fffffff };
enum savekit_unsigned_probe_ { SAVEKIT_UNSIGNED_PROBE_ = 0x7fffffff };
#define SAVEKIT_SAME_(pointer, T) _Generic(pointer, T *: 1, default: 0)
#define SAVEKIT_ENUM_OVER_(m, Integer, Probe) \
    (SAVEKIT_IS_(m, Integer) && SAVEKIT_SAME_((Integer *)0, Probe) && !SAVEKIT_IS_(m, Probe))
#define SAVEKIT_IS_ENUM_(m) (SAVEKIT_ENUM_OVER_(m, int, enum savekit_signed_probe_) || \
                             SAVEKIT_ENUM_OVER_(m, unsigned, enum savekit_unsigned_probe_))

/* The kind of a member that is no enum. Each mention of a wrong member is another error, so where the
 * two probes are different types this makes do with one. */
#if defined(__GNUC__) && !defined(_MSC_VER)
#define SAVEKIT_PLAIN_KIND_(m) \
    SAVEKIT_KIND_WITH_(&SAVEKIT_M_(m), enum savekit_signed_probe_, enum savekit_unsigned_probe_)
#else
#define SAVEKIT_PLAIN_KIND_(m) (SAVEKIT_IS_ENUM_(m) ? 0 : SAVEKIT_KIND_OF_(m))
#endif

#define SAVEKIT_IS_(m, T) SAVEKIT_SAME_(&SAVEKIT_M_(m), T)
#define SAVEKIT_IS_ARRAY_OF_(m, T) _Generic(&SAVEKIT_M_(m), T (*)[]: 1, default: 0)
#define SAVEKIT_IS_REF_ARRAY_(m, T) \
    _Generic(&SAVEKIT_M_(m), T *(*)[]: 1, const T *(*)[]: 1, default: 0)
/* Some MSVC releases take char and signed char for one type, so no _Generic may list both. */
#define SAVEKIT_IS_ARRAY_(m) _Generic(&SAVEKIT_M_(m), \
    bool (*)[]: 1, char (*)[]: 1, short (*)[]: 1, int (*)[]: 1, \
    long (*)[]: 1, long long (*)[]: 1, unsigned char (*)[]: 1, unsigned short (*)[]: 1, \
    unsigned (*)[]: 1, unsigned long (*)[]: 1, unsigned long long (*)[]: 1, float (*)[]: 1, \
    double (*)[]: 1, char (*)[][sizeof SAVEKIT_M_(m)[0]]: 1, char *(*)[]: 1, \
    const char *(*)[]: 1, default: SAVEKIT_IS_ARRAY_OF_(m, signed char))
/* Only through arrays is an element's address a constant that offsetof can give. */
#define SAVEKIT_IS_INLINE_(m, element) (offsetof(savekit_self_, m element) == offsetof(savekit_self_, m))

#define SAVEKIT_TYPE_OF_GLOBAL_(name) __typeof__(name)
#define SAVEKIT_IS_BOOL_(m) _Generic(SAVEKIT_M_(m), bool: 1, default: 0)
#define SAVEKIT_SET_ALL_BITS_(zeroed, m) ((zeroed)->m--)
#define SAVEKIT_TYPE_OF_MEMBER_(T, m) __typeof__(((T *)0)->m)
#define SAVEKIT_NAME_IS_POINTER_(name) _Generic(&(name), char **: 1, const char **: 1, \
    char *const *: 1, const char *const *: 1, char (*)[]: 0, const char (*)[]: 0)
#define SAVEKIT_IF_TEXT_(v, yes, no) _Generic((v), char *: yes, const char *: yes, default: no)
#define SAVEKIT_VALUE_KIND_(v) _Generic((v), char *: SAVEKIT_KIND_TEXT, \
    const char *: SAVEKIT_KIND_TEXT, float: SAVEKIT_KIND_REAL, double: SAVEKIT_KIND_REAL, \
    unsigned long: SAVEKIT_KIND_UINT, unsigned long long: SAVEKIT_KIND_UINT, \
    default: SAVEKIT_KIND_INT)
#define SAVEKIT_VALUE_BITS_(v) \
    (uint64_t)_Generic((v), char *: 0, const char *: 0, float: 0, double: 0, default: (v))
#define SAVEKIT_VALUE_REAL_(v) (double)SAVEKIT_IF_TEXT_(v, 0, (v))
#define SAVEKIT_VALUE_TEXT_(v) SAVEKIT_IF_TEXT_(v, (v), NULL)

#define SAVEKIT_TO_(T, p) _Generic((p), T *: (p))
#define SAVEKIT_TO_CONST_(T, p) _Generic((p), T *: (p), const T *: (p))
#define SAVEKIT_CONSTANT_(p) _Generic(1 ? (p) : (savekit_self_)0, savekit_self_: (p))
#define SAVEKIT_FUNCTION_(f) _Generic((f), savekit_self_: (f))
#define SAVEKIT_CALLBACK_(f, T, StandIn) _Generic((f), bool (*)(T *, StandIn *, savekit_context *): (f))
#define SAVEKIT_TEST_(f) _Generic((f), bool (*)(const void *): (f))
#define SAVEKIT_LAYOUT_(T)
#define SAVEKIT_ALIGNMENT_(T) _Alignof(T)
#define SAVEKIT_LIFETIME_(T, proxied) SAVEKIT_NO_LIFETIME_(T)
#define SAVEKIT_LIFETIME_OF_(T, allocated) NULL

#else

#include <new>
#include <type_traits>
#include <utility>

namespace savekit_detail {
template <class T> constexpr int kind() {
    if constexpr (std::is_same_v<T, bool>) { return SAVEKIT_KIND_BOOL; }
    else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) { return SAVEKIT_KIND_REAL; }
    else if constexpr (std::is_same_v<T, char *>) { return SAVEKIT_KIND_STRING; }
    else if constexpr (std::is_same_v<T, const char *>) { return SAVEKIT_KIND_TEXT; }
    else if constexpr (std::is_array_v<T> && std::is_same_v<std::remove_extent_t<T>, char>) { return SAVEKIT_KIND_CHARS; }
    else if constexpr (!std::is_integral_v<T> || std::is_const_v<T> || std::is_same_v<T, char>) { return 0; }
    else { return std::is_signed_v<T> ? SAVEKIT_KIND_INT : SAVEKIT_KIND_UINT; }
}
template <class T> constexpr int value_kind(T) {
    if constexpr (std::is_pointer_v<T>) { return SAVEKIT_KIND_TEXT; }
    else if constexpr (std::is_floating_point_v<T>) { return SAVEKIT_KIND_REAL; }
    else { return std::is_unsigned_v<T> ? SAVEKIT_KIND_UINT : SAVEKIT_KIND_INT; }
}
template <class T> constexpr uint64_t bits([[maybe_unused]] T value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) { return static_cast<uint64_t>(value); }
    else { return 0; }
}
template <class T> constexpr double real([[maybe_unused]] T value) {
    if constexpr (std::is_floating_point_v<T>) { return static_cast<double>(value); }
    else { return 0; }
}
template <class T> constexpr const char *text([[maybe_unused]] T value) {
    if constexpr (std::is_pointer_v<T>) { return value; }
    else { return nullptr; }
}
template <class T> constexpr T as(T value) { return value; }
template <class T> T one_less(T value) { return static_cast<T>(static_cast<long long>(value) - 1); }
template <class T> constexpr bool name_is_pointer() {
    static_assert(std::is_convertible_v<T, const char *>, "savekit: a name must be text");
    return std::is_pointer_v<T>;
}
template <class T> constexpr bool is_array() {
    static_assert(std::is_array_v<T> || std::is_pointer_v<T>,
        "savekit: this row takes a C array or a plain pointer; save a class through SAVEKIT_PROXY");
    return std::is_array_v<T>;
}

/* Runs `work`, and gives what savekit_lifetime says for an exception. */
template <class Work> savekit_status attempt(Work work) noexcept {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try { work(); }
    catch (const std::bad_alloc &) { return SAVEKIT_NO_MEMORY; }
    catch (...) { return SAVEKIT_MISUSE; }
#else
    work();
#endif
    return SAVEKIT_OK;
}
/* A proxy refuses a value by throwing, but a lack of memory says nothing against the value. */
template <class Call> bool call_proxy(savekit_result *result, Call call) noexcept {
    bool accepted = false;
    savekit_status thrown = attempt([&] { accepted = call(); });
    if (thrown == SAVEKIT_NO_MEMORY) {
        savekit_fail(result, "its proxy ran out of memory");
        result->status = SAVEKIT_NO_MEMORY;
    } else if (thrown != SAVEKIT_OK) { savekit_fail(result, "its proxy or step threw an exception"); }
    return accepted;
}
template <class T> void destroy(void *first, size_t count) {
    for (size_t i = 0; i < count; i++) { static_cast<T *>(first)[i].~T(); }
}
template <class T> savekit_status construct(void *first, size_t count) {
    size_t made = 0;
    savekit_status status =
        attempt([&] { for (; made < count; made++) { ::new (static_cast<T *>(first) + made) T(); } });
    if (status != SAVEKIT_OK) { destroy<T>(first, made); }
    return status;
}
template <class T> savekit_status move(void *to, void *from) {
    return attempt([&] { *static_cast<T *>(to) = std::move(*static_cast<T *>(from)); });
}
/* An assignment may keep the old memory, as std::string's does, so it is the second choice. */
template <class T> savekit_status reset(void *object) {
    if constexpr (std::is_nothrow_default_constructible_v<T>) {
        destroy<T>(object, 1);
        return construct<T>(object, 1);
    } else { return attempt([&] { *static_cast<T *>(object) = T(); }); }
}
/* A constructor that can run at compile time has no effect outside its object. */
template <class T, int = (static_cast<void>(T()), 0)> constexpr bool only_initialises(int) { return true; }
template <class T> constexpr bool only_initialises(...) { return false; }
template <class T> struct boxed { T value; };
template <class T, bool proxied> constexpr savekit_lifetime lifetime() {
    constexpr bool plain = std::is_trivially_copyable_v<T>;
    if constexpr (plain && std::is_trivially_default_constructible_v<T>) { return {}; }
    else if constexpr (!proxied && std::is_array_v<T>) { return lifetime<boxed<T>, false>(); }
    else if constexpr (!proxied && !std::is_default_constructible_v<T>) {
        if constexpr (plain || !std::is_destructible_v<T>) { return {}; }
        else { return {nullptr, &destroy<T>, nullptr, nullptr, false}; }
    }
    else if constexpr (plain) { return {&construct<T>, nullptr, nullptr, nullptr, only_initialises<T>(0)}; }
    else if constexpr (!proxied) { return {&construct<T>, &destroy<T>, nullptr, nullptr, false}; }
    else { return {&construct<T>, &destroy<T>, &move<T>, &reset<T>, false}; }
}
template <class T> inline constexpr savekit_lifetime element_lifetime = lifetime<T, false>();
/* Naming a destructor needs every member's type complete, so only what savekit allocates does. */
template <class T, bool allocated> constexpr const savekit_lifetime *lifetime_of() {
    if constexpr (allocated) { return &element_lifetime<T>; }
    else { return nullptr; }
}
}

#define SAVEKIT_MUST_(ok, why, value) ([] { static_assert(ok, "savekit: " why); }(), (value))
#define SAVEKIT_T_(m) std::remove_reference_t<decltype(SAVEKIT_M_(m))>
#define SAVEKIT_KIND_OF_(m) savekit_detail::kind<SAVEKIT_T_(m)>()
#define SAVEKIT_PLAIN_KIND_(m) SAVEKIT_KIND_OF_(m)
#define SAVEKIT_KIND_OF_TYPE_(T) savekit_detail::kind<T>()
#define SAVEKIT_TYPE_OF_GLOBAL_(name) decltype(::name)
#define SAVEKIT_IS_BOOL_(m) (std::is_same_v<SAVEKIT_T_(m), bool>)
/* A bool or an enum has no `--`, and assigning to any other bit-field trips -Wconversion. */
#define SAVEKIT_SET_ALL_BITS_(zeroed, m) [](auto *savekit_object_) { \
        using savekit_bits_ = std::remove_reference_t<decltype(savekit_object_->m)>; \
        if constexpr (std::is_enum_v<savekit_bits_> || std::is_same_v<savekit_bits_, bool>) { \
            savekit_object_->m = savekit_detail::one_less<savekit_bits_>(savekit_object_->m); \
        } else { \
            savekit_object_->m--; \
        } \
    }(zeroed)
#define SAVEKIT_TYPE_OF_MEMBER_(T, m) std::remove_reference_t<decltype(((T *)0)->m)>
#define SAVEKIT_NAME_IS_POINTER_(name) savekit_detail::name_is_pointer<std::remove_reference_t<decltype(name)>>()
#define SAVEKIT_IS_ENUM_(m) std::is_enum_v<SAVEKIT_T_(m)>
#define SAVEKIT_IS_(m, T) (std::is_same_v<SAVEKIT_T_(m), T>)
#define SAVEKIT_IS_ARRAY_(m) savekit_detail::is_array<SAVEKIT_T_(m)>()
#define SAVEKIT_IS_ARRAY_OF_(m, T) SAVEKIT_IS_ARRAY_(m)
#define SAVEKIT_IS_REF_ARRAY_(m, T) SAVEKIT_IS_ARRAY_(m)
#define SAVEKIT_IS_INLINE_(m, element) \
    (std::is_same_v<std::remove_all_extents_t<SAVEKIT_T_(m)>, std::remove_all_extents_t<SAVEKIT_T_(m element)>>)
#define SAVEKIT_VALUE_KIND_(v) savekit_detail::value_kind(v)
#define SAVEKIT_VALUE_BITS_(v) savekit_detail::bits(v)
#define SAVEKIT_VALUE_REAL_(v) savekit_detail::real(v)
#define SAVEKIT_VALUE_TEXT_(v) savekit_detail::text(v)
#define SAVEKIT_TO_(T, p) savekit_detail::as<T *>(p)
#define SAVEKIT_TO_CONST_(T, p) savekit_detail::as<const T *>(p)
#define SAVEKIT_CONSTANT_(p) savekit_detail::as<savekit_self_>(p)
#define SAVEKIT_FUNCTION_(f) savekit_detail::as<savekit_self_>(f)
#define SAVEKIT_CALLBACK_(f, T, StandIn) (f)
#define SAVEKIT_TEST_(f) (f)
#define SAVEKIT_LAYOUT_(T) static_assert(!std::is_polymorphic_v<T>, \
    "savekit: " #T " has virtual functions; save it through SAVEKIT_PROXY");
#define SAVEKIT_ALIGNMENT_(T) alignof(T)
#define SAVEKIT_LIFETIME_(T, proxied) alignof(T), savekit_detail::lifetime<T, proxied>()
#define SAVEKIT_LIFETIME_OF_(T, allocated) (savekit_detail::lifetime_of<T, (allocated)>())

#endif

/* The last two members of a savekit_type, as SAVEKIT_LIFETIME_ is, for a type that needs none. */
#define SAVEKIT_NO_LIFETIME_(T) SAVEKIT_ALIGNMENT_(T), { NULL, NULL, NULL, NULL, false }

/* An exception must not unwind through the library. */
#ifdef __cplusplus
#define SAVEKIT_RETURN_(call, context) \
    return savekit_detail::call_proxy(context->result, [&] { return call; });
#else
#define SAVEKIT_RETURN_(call, context) return call;
#endif

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
