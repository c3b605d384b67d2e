/* Games for which made-up values are awkward: the check must neither fail them, nor crash them,
 * nor lose sight of their faults. */
#include "schema_check.h"

/* clang-format off */
typedef enum { RESCUE, ESCORT, HUNT } Errand;
static SAVEKIT_ENUM(Errand)
    SAVEKIT_NAME(RESCUE, "rescue"), SAVEKIT_NAME(ESCORT, "escort"), SAVEKIT_NAME(HUNT, "hunt"),
SAVEKIT_END
typedef Errand Chore;
static SAVEKIT_ENUM(Chore) SAVEKIT_NAME(RESCUE, "rescue"), SAVEKIT_NAME(ESCORT, "escort"), SAVEKIT_END

typedef struct { int32_t hour; } Clock;
typedef struct { char text[8]; } ClockText;
static bool save_clock(const Clock *clock, ClockText *text, savekit_context *context) {
    (void)clock, (void)context;
    memcpy(text->text, "noon", 5);
    return true;
}
static bool load_clock(Clock *clock, const ClockText *text, savekit_context *context) {
    clock->hour = 12;
    return strcmp(text->text, "noon") == 0 || savekit_fail(context->result, "not a time");
}
static SAVEKIT_WRAPPER(ClockText) SAVEKIT_FIELD(text), SAVEKIT_END
SAVEKIT_PROXY(Clock, ClockText, save_clock, load_clock)

#define TABLE(Base, T, ...) typedef Base T; static SAVEKIT_STRUCT(T) __VA_ARGS__, SAVEKIT_END
typedef struct { Errand errand; int32_t done, needed, stars; char *title, word[12]; } Task;
TABLE(Task, Quest, SAVEKIT_FIELD(done, SAVEKIT_ID, SAVEKIT_RANGE(1, 2)), SAVEKIT_FIELD(stars))
TABLE(Task, Counted, SAVEKIT_FIELD(done), SAVEKIT_FIELD(needed))
TABLE(Task, Titled, SAVEKIT_FIELD(title))
TABLE(Task, Worded, SAVEKIT_FIELD(word))
TABLE(Task, Starred, SAVEKIT_FIELD(stars))
TABLE(Task, Sorted, SAVEKIT_FIELD_OF(errand, Errand))
TABLE(Task, Chored, SAVEKIT_FIELD_OF(errand, Chore))

typedef struct {
    int32_t gold; Clock clock; Errand errand; char name[16], initials[12];
    Task task, open[8], closed[8], few[4]; int open_count, closed_count;
} Log;
#define GOLD(...) SAVEKIT_FIELD(gold, SAVEKIT_RANGE(0, __VA_ARGS__))
TABLE(Log, Quests, SAVEKIT_LIST_OF(open, open_count, Quest), SAVEKIT_LIST_OF(closed, closed_count, Quest))
#define CLOCKED(T) TABLE(Log, T##Log, GOLD(50), SAVEKIT_FIELD_OF(clock, Clock), SAVEKIT_FIELD_OF(task, T))
CLOCKED(Counted) CLOCKED(Worded) CLOCKED(Starred) CLOCKED(Sorted)
TABLE(Log, Titles, SAVEKIT_ARRAY_OF(open, Titled))
TABLE(Log, Lengths, SAVEKIT_ARRAY_OF(open, Starred))
TABLE(Log, Errands, SAVEKIT_FIELD_OF(errand, Errand), SAVEKIT_LIST_OF(open, open_count, Sorted))
TABLE(Log, Replaced, SAVEKIT_FIELD_OF(errand, Chore, SAVEKIT_FALLBACK(RESCUE)), SAVEKIT_LIST_OF(open, open_count, Sorted))
TABLE(Log, Skipped, SAVEKIT_FIELD_OF(errand, Errand), SAVEKIT_LIST_OF(open, open_count, Chored, SAVEKIT_SKIP_UNKNOWN))
#define OPEN SAVEKIT_LIST_OF(open, open_count, Starred)
TABLE(Log, Roomy, GOLD(50), SAVEKIT_FIELD(name), OPEN)
TABLE(Log, Poorer, GOLD(40), SAVEKIT_FIELD(name), OPEN)
TABLE(Log, Clamped, SAVEKIT_FIELD(gold, SAVEKIT_RANGE(0, 40), SAVEKIT_CLAMP), SAVEKIT_FIELD(name), OPEN)
TABLE(Log, Terser, GOLD(50), SAVEKIT_FIELD(initials, SAVEKIT_KEY("name")), OPEN)
TABLE(Log, Shorter, GOLD(50), SAVEKIT_FIELD(name), SAVEKIT_LIST_OF(few, open_count, Starred, SAVEKIT_KEY("open")))

#define STEP(name, ...) static bool name(json_t *tree, void *user, savekit_result *result) { \
    int64_t n = 0; (void)tree, (void)user, (void)result, (void)n; __VA_ARGS__; return true; }
#define NUMBER(key) json_integer_value(json_object_get(tree, key))
STEP(do_nothing, (void)0)
STEP(cap_gold, if (NUMBER("gold") > 40) json_object_set_new(tree, "gold", json_integer(40)))
STEP(cut_list, while (json_array_remove(json_object_get(tree, "open"), 4) == 0) {})
STEP(refuse_stars, if (NUMBER("stars") > 1) return savekit_fail(result, "too many"))
STEP(reset_gold, json_object_set_new(tree, "gold", json_integer(5)))
STEP(reset_stars, json_object_set_new(tree, "stars", json_integer(5)))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot be in parentheses. */
#define CONVERT(name, Old, New, body) static bool name(const Old *old, New *now, savekit_context *context) { \
    (void)old, (void)now, (void)context, (body); return true; } SAVEKIT_TYPED_STEP(Old, New, name)
CONVERT(divide, Counted, Starred, now->stars = old->done / old->needed)
CONVERT(is_unlucky, Counted, Starred, now->stars = old->done + (old->needed == 13))
CONVERT(measure, Titled, Starred, now->stars = (int32_t)strlen(old->title))
CONVERT(look_up, Worded, Sorted, now->errand = strcmp(old->word, "hunt") == 0 ? HUNT : RESCUE)
CONVERT(forget_word, Worded, Sorted, now->errand = HUNT)

static size_t steps_run;
TABLE(Task, Wide, SAVEKIT_FIELD(done), SAVEKIT_FIELD(needed), SAVEKIT_FIELD(stars), SAVEKIT_FIELD(word))
CONVERT(keep_one, Starred, Starred, steps_run++)
CONVERT(keep_four, Wide, Wide, steps_run++)
/* clang-format on */

#define LOG(T, version) open_log(SAVEKIT_TYPE(T), version)

static savekit *open_log(const savekit_type *type, int version) {
    savekit_config config = savekit_config_(type, version, NULL);
    return must_open(&config);
}

static savekit *with_step(savekit *kit, const char *list, savekit_step *step) {
    assert_int_equal(savekit_register_list_migration(kit, 1, list, step), SAVEKIT_OK);
    return kit;
}

static savekit *with_typed(savekit *kit, savekit_typed_step step) {
    assert_int_equal(savekit_register_typed_step(kit, 1, step.new_type, step), SAVEKIT_OK);
    return kit;
}

void lists_share_their_few_ids(void **state) {
    release_kit(*state, LOG(Quests, 1));
    expect_finding(*state, with_step(LOG(Quests, 2), "closed", do_nothing), NULL);
    expect_finding(*state, with_step(LOG(Quests, 2), "closed", reset_stars),
                   "closed[].stars: the step from version 1 overwrites");
}

void made_up_text_is_never_null(void **state) {
    release_kit(*state, LOG(Titles, 1));
    expect_finding(*state, with_typed(LOG(Lengths, 2), SAVEKIT_TYPED(measure)), NULL);
}

void a_fussy_proxy_hides_nothing(void **state) {
    release_kit(*state, LOG(WordedLog, 1));
    expect_finding(*state, with_typed(LOG(SortedLog, 2), SAVEKIT_TYPED(forget_word)),
                   "Sorted.word: the typed step from version 1");
}

void a_fussy_step_hides_nothing(void **state) {
    release_kit(*state, LOG(Roomy, 1));
    savekit *kit = with_step(LOG(Roomy, 2), "open", refuse_stars);
    expect_finding(*state, with_step(kit, NULL, reset_gold),
                   "gold: the step from version 1 overwrites");
}

void a_step_may_divide_by_a_value_or_look_for_one(void **state) {
    release_kit(*state, LOG(CountedLog, 1));
    expect_finding(*state, with_typed(LOG(StarredLog, 2), SAVEKIT_TYPED(divide)), NULL);
    expect_finding(*state, with_typed(LOG(StarredLog, 2), SAVEKIT_TYPED(is_unlucky)), NULL);
    release_kit(*state, LOG(WordedLog, 1));
    expect_finding(*state, with_typed(LOG(SortedLog, 2), SAVEKIT_TYPED(look_up)), NULL);
}

void a_name_that_is_skipped_or_replaced_is_reported(void **state) {
    static const char lost[] = "Chore: version 1 has \"hunt\"";
    release_kit(*state, LOG(Errands, 1));
    expect_finding(*state, with_step(LOG(Replaced, 2), NULL, do_nothing), lost);
    expect_finding(*state, with_step(LOG(Skipped, 2), NULL, do_nothing), lost);
    savekit *kit = LOG(Skipped, 2);
    savekit_register_move(kit, 1, SAVEKIT_TYPE(Chore), "hunt", "escort");
    expect_finding(*state, kit, NULL);
}

void a_cut_that_no_step_sees_to_is_reported(void **state) {
    release_kit(*state, LOG(Roomy, 1));
    expect_finding(*state, with_step(LOG(Poorer, 2), NULL, do_nothing), "gold: saves of version 1");
    expect_finding(*state, with_step(LOG(Terser, 2), NULL, do_nothing), "name: saves of version 1");
    expect_finding(*state, with_step(LOG(Shorter, 2), NULL, do_nothing),
                   "open: saves of version 1");
    expect_finding(*state, with_step(LOG(Poorer, 2), NULL, cap_gold), NULL);
    expect_finding(*state, with_step(LOG(Clamped, 2), NULL, do_nothing), NULL);
    expect_finding(*state, with_step(LOG(Shorter, 2), NULL, cut_list), NULL);
}

static size_t runs_to_check(const char *folder, savekit_typed_step step) {
    release_kit(folder, open_log(step.old_type, 1));
    steps_run = 0;
    expect_finding(folder, with_typed(open_log(step.new_type, 2), step), NULL);
    return steps_run;
}

/* Else the time would be that of a whole save for each of its fields. */
void values_that_are_carried_over_are_not_probed(void **state) {
    assert_int_equal(runs_to_check(*state, SAVEKIT_TYPED(keep_four)),
                     runs_to_check(*state, SAVEKIT_TYPED(keep_one)));
}
