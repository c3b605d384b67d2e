/* Compiled as C and as C++. With nothing defined it must compile; with any one WRONG_ macro, which
 * misdeclared.py finds here, it must not. */
#include <savekit.h>

/* Classes with an operator[], which have a pointer's size and are no pointers. */
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Winvalid-offsetof" /* for the unique_ptr */
#include <array>
#include <memory>
typedef std::array<int, 2> Pair;
typedef std::unique_ptr<uint8_t[]> Bytes;
#else
typedef struct Pair {
    int both[2];
} Pair, Bytes;
#endif

typedef enum Mood { GLAD, SAD } Mood;
typedef enum Slope { DOWN = -1, UP = 1 } Slope;

typedef struct Part {
    int id;
    struct Part *next;
    struct Game *owner;
} Part;

typedef const Part *PartPointer;
typedef void (*Handler)(void);

typedef struct Game {
    int number, array[2], *pointer, grid[2][2], *rows[2];
    const int constant[1];
    char letter, *text;
    int8_t offsets[2];
    bool flag;
    float real;
    long double wide, **wide_rows;
    unsigned bits : 3;
    void *anything;
    size_t count;
    Pair pair;
    Bytes bytes;
    Mood mood, moods[2];
    Slope slope;
    Part part, parts[2], *list;
} Game;

void handle(void);
int handle_number(int number);
bool save_mood(const Slope *slope, Mood *mood, savekit_context *context);
bool load_mood(Slope *slope, const Mood *mood, savekit_context *context);
extern const Part some_part;
extern const int some_number;

/* clang-format off */
SAVEKIT_ENUM(Mood)
    SAVEKIT_NAME(GLAD, "glad"),
    SAVEKIT_NAME_WAS(GLAD, "happy", 1),
#ifdef WRONG_NAME_THAT_IS_NOT_TEXT
    SAVEKIT_NAME("sad", SAD),
#endif
SAVEKIT_END

SAVEKIT_STRUCT(Part)
    SAVEKIT_FIELD(id, SAVEKIT_ID),
SAVEKIT_END

SAVEKIT_CONSTANTS(PartPointer)
    SAVEKIT_CONSTANT(&some_part, "part"),
    SAVEKIT_CONSTANT_WAS(&some_part, "piece", 1),
#ifdef WRONG_CONSTANT_OF_ANOTHER_TYPE
    SAVEKIT_CONSTANT(&some_number, "number"),
#endif
SAVEKIT_END

SAVEKIT_FUNCTIONS(Handler)
    SAVEKIT_FUNCTION(handle, "handle"),
    SAVEKIT_FUNCTION_WAS(handle, "react", 1),
#ifdef WRONG_FUNCTION_OF_ANOTHER_TYPE
    SAVEKIT_FUNCTION(handle_number, "number"),
#endif
SAVEKIT_END

#ifdef WRONG_PROXY_CALLBACKS_SWAPPED
SAVEKIT_PROXY(Slope, Mood, load_mood, save_mood)
#else
SAVEKIT_PROXY(Slope, Mood, save_mood, load_mood)
#endif

SAVEKIT_STRUCT(Game)
    SAVEKIT_FIELD(number),
    SAVEKIT_ARRAY(array),
    SAVEKIT_ARRAY(offsets),
    SAVEKIT_GRID(grid, 2),
    SAVEKIT_LIST(pointer, count),
    SAVEKIT_OPTIONAL(real, flag),
    SAVEKIT_FIELD_OF(mood, Mood),
    SAVEKIT_ARRAY_OF(parts, Part),
    SAVEKIT_LINKED_OF(list, Part, next),
    SAVEKIT_DROPPED("gone"),
    SAVEKIT_BITS(bits),
    SAVEKIT_AS(letter, uint8_t),
    SAVEKIT_AS(slope, int8_t),
    SAVEKIT_AS(text, const char *),
    SAVEKIT_REF_INTO(pointer, Part, id),
    SAVEKIT_POOL_OF(parts, Part, id),
#if defined(WRONG_MEMBER_THAT_IS_ABSENT)
    SAVEKIT_FIELD(absent),
#elif defined(WRONG_PLAIN_ENUM)
    SAVEKIT_FIELD(mood),
#elif defined(WRONG_PLAIN_SIGNED_ENUM)
    SAVEKIT_FIELD(slope),
#elif defined(WRONG_PLAIN_ARRAY_OF_ENUMS)
    SAVEKIT_ARRAY(moods),
#elif defined(WRONG_PLAIN_STRUCT)
    SAVEKIT_FIELD(part),
#elif defined(WRONG_PLAIN_POINTER)
    SAVEKIT_FIELD(anything),
#elif defined(WRONG_PLAIN_CHAR)
    SAVEKIT_FIELD(letter),
#elif defined(WRONG_LONG_DOUBLE)
    SAVEKIT_FIELD(wide),
#elif defined(WRONG_BIT_FIELD)
    SAVEKIT_FIELD(bits),
#elif defined(WRONG_CONST_MEMBER)
    SAVEKIT_ARRAY(constant),
#elif defined(WRONG_ARRAY_AS_FIELD)
    SAVEKIT_FIELD(array),
#elif defined(WRONG_POINTER_AS_ARRAY)
    SAVEKIT_ARRAY(pointer),
#elif defined(WRONG_POINTER_AS_ARRAY_OF)
    SAVEKIT_ARRAY_OF(list, Part),
#elif defined(WRONG_ARRAY_AS_POINTER)
    SAVEKIT_POINTER(array),
#elif defined(WRONG_POINTERS_AS_GRID)
    SAVEKIT_GRID(rows, 2),
#elif defined(WRONG_GRID_AS_ARRAY)
    SAVEKIT_ARRAY(grid),
#elif defined(WRONG_OTHER_STRUCT)
    SAVEKIT_FIELD_OF(part, Mood),
#elif defined(WRONG_OTHER_ENUM)
    SAVEKIT_FIELD_OF(slope, Mood),
#elif defined(WRONG_OTHER_ELEMENT)
    SAVEKIT_LIST_OF(pointer, count, Part),
#elif defined(WRONG_COUNT_THAT_IS_REAL)
    SAVEKIT_LIST(pointer, real),
#elif defined(WRONG_CAPACITY_THAT_IS_REAL)
    SAVEKIT_LIST(pointer, count, SAVEKIT_CAPACITY(real)),
#elif defined(WRONG_PRESENCE_THAT_IS_REAL)
    SAVEKIT_OPTIONAL(number, real),
#elif defined(WRONG_LIST_THAT_IS_A_CLASS)
    SAVEKIT_LIST(pair, count),
#elif defined(WRONG_BLOB_THAT_IS_A_CLASS)
    SAVEKIT_BLOB(bytes, count),
#elif defined(WRONG_BACK_LINK_TO_ANOTHER_TYPE)
    SAVEKIT_DOUBLY_LINKED_OF(list, Part, next, owner),
#elif defined(WRONG_BLOB_OF_INTS)
    SAVEKIT_BLOB(pointer, count),
#elif defined(WRONG_REFERENCE_TO_ANOTHER_TYPE)
    SAVEKIT_REF(pointer, Part),
#elif defined(WRONG_REFERENCE_THAT_IS_A_VALUE)
    SAVEKIT_REF(part, Part),
#elif defined(WRONG_LINK_TO_ANOTHER_TYPE)
    SAVEKIT_LINKED_OF(list, Part, owner),
#elif defined(WRONG_TABLE_THAT_IS_INLINE)
    SAVEKIT_TABLE_OF(parts, count, Part),
#elif defined(WRONG_EXTRAS_THAT_ARE_NOT_TEXT)
    SAVEKIT_EXTRAS(pointer),
#elif defined(WRONG_REAL_AS_A_WHOLE_NUMBER)
    SAVEKIT_AS(real, int),
#elif defined(WRONG_NUMBER_AS_TEXT)
    SAVEKIT_AS(number, const char *),
#elif defined(WRONG_ARRAY_AS_ROW_POINTERS)
    SAVEKIT_ROWS(grid, count, number),
#elif defined(WRONG_ROW_POINTERS_OF_LONG_DOUBLE)
    SAVEKIT_ROWS(wide_rows, count, number),
#elif defined(WRONG_POINTER_AS_FLEXIBLE)
    SAVEKIT_FLEXIBLE(pointer, count),
#elif defined(WRONG_REFERENCE_INTO_ANOTHER_TYPE)
    SAVEKIT_REF_INTO(text, Part, id),
#elif defined(WRONG_POOL_OF_ANOTHER_TYPE)
    SAVEKIT_POOL_OF(array, Part, id),
#elif defined(WRONG_TEST_OF_ANOTHER_TYPE)
    SAVEKIT_POOL_IF(parts, Part, handle_number),
#elif defined(WRONG_EMBEDDED_LINK_OF_ANOTHER_TYPE)
    SAVEKIT_EMBEDDED_OF(list, Game, number, next),
#elif defined(WRONG_AREAS_THAT_ARE_NOT_AREAS)
    SAVEKIT_AREAS(anything),
#endif
SAVEKIT_END
/* clang-format on */

savekit_status copy_game(savekit *kit, const Game *from, Game *to);
savekit_status copy_game(savekit *kit, const Game *from, Game *to) {
    savekit_save(kit, "slot", SAVEKIT_FROM(Game, from), NULL);
#if defined(WRONG_SOURCE_OF_ANOTHER_TYPE)
    savekit_save(kit, "slot", SAVEKIT_FROM(Part, from), NULL);
#elif defined(WRONG_TARGET_THAT_IS_CONST)
    savekit_load(kit, "slot", SAVEKIT_INTO(Game, from), NULL);
#elif defined(WRONG_TARGET_THAT_IS_A_POINTERS_ADDRESS)
    savekit_load(kit, "slot", SAVEKIT_REPLACE(Game, &to), NULL);
#endif
    return savekit_load(kit, "slot", SAVEKIT_INTO(Game, to), NULL);
}
