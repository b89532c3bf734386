/* Typed arrays of pointers, and loops over arrays. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Each `item` of a typed array or a GPtrArray, which may be NULL and may grow meanwhile. */
#define PW_FOREACH(Type, item, array)                                                              \
    for (__auto_type item##_array = (array); item##_array; item##_array = NULL)                    \
        for (unsigned item##_at = 0, item##_once = 1; item##_once; item##_once = 0)                \
            for (__typeof__(Type) *(item);                                                         \
                 item##_at < item##_array->len && ((item) = item##_array->pdata[item##_at], true); \
                 item##_at++)

/* Likewise for a GArray: `item` points into it. */
#define PW_FOREACH_VALUE(Type, item, array)                                                        \
    for (__typeof__(Type) *(item) = (void *)(array)->data;                                         \
         (item) && (item) < (__typeof__(Type) *)(void *)(array)->data + (array)->len; (item)++)

/* A GPtrArray whose items the compiler checks. `untyped` is for GLib's other functions.
 * PREFIX_new() makes one that owns its items, and PREFIX_borrowing() one that does not. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types
#define PW_DEFINE_ARRAY(Array, prefix, Item, free_item)                                            \
    typedef union {                                                                                \
        GPtrArray untyped;                                                                         \
        struct {                                                                                   \
            Item **pdata;                                                                          \
            unsigned len;                                                                          \
        };                                                                                         \
    } Array;                                                                                       \
    G_GNUC_UNUSED static inline Array *prefix##_new(void)                                          \
    {                                                                                              \
        return (Array *)g_ptr_array_new_with_free_func((GDestroyNotify)free_item);                 \
    }                                                                                              \
    G_GNUC_UNUSED static inline Array *prefix##_borrowing(void)                                    \
    {                                                                                              \
        return (Array *)g_ptr_array_new();                                                         \
    }                                                                                              \
    G_GNUC_UNUSED static inline void prefix##_append(Array *array, Item *item)                     \
    {                                                                                              \
        g_ptr_array_add(&array->untyped, (void *)item);                                            \
    }                                                                                              \
    G_GNUC_UNUSED static inline Array *prefix##_ref(const Array *array)                            \
    {                                                                                              \
        return (Array *)g_ptr_array_ref((GPtrArray *)array);                                       \
    }                                                                                              \
    G_GNUC_UNUSED static inline void prefix##_unref(Array *array)                                  \
    {                                                                                              \
        g_ptr_array_unref(&array->untyped);                                                        \
    }                                                                                              \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(Array, prefix##_unref)
// NOLINTEND(bugprone-macro-parentheses)
