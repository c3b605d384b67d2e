#include "save.h"

/* clang-format off */
SAVEKIT_ENUM(Place)
    SAVEKIT_NAME(TOWN, "town"), SAVEKIT_NAME(DUNGEON, "dungeon"),
SAVEKIT_END

SAVEKIT_ENUM(Facing)
    SAVEKIT_NAME(DOWN, "down"), SAVEKIT_NAME(LEFT, "left"),
    SAVEKIT_NAME(UP, "up"), SAVEKIT_NAME(RIGHT, "right"),
SAVEKIT_END

SAVEKIT_ENUM(Kind)
    SAVEKIT_NAME(KEY, "key"), SAVEKIT_NAME(DOOR, "door"), SAVEKIT_NAME(ENEMY, "enemy"),
SAVEKIT_END

SAVEKIT_STRUCT(Entity)
    SAVEKIT_FIELD_OF(kind, Kind, SAVEKIT_REQUIRED),
    SAVEKIT_FIELD(x, SAVEKIT_REQUIRED, SAVEKIT_RANGE(0, AREA_WIDTH)),
    SAVEKIT_FIELD(y, SAVEKIT_REQUIRED, SAVEKIT_RANGE(0, AREA_HEIGHT)),
    SAVEKIT_FIELD(as.rotation, SAVEKIT_WHEN(kind, KEY), SAVEKIT_WHEN(kind, DOOR), SAVEKIT_RANGE(-7, 7)),
    SAVEKIT_FIELD(as.enemy.health, SAVEKIT_WHEN(kind, ENEMY), SAVEKIT_RANGE(0, 100)),
    SAVEKIT_FIELD_OF(as.enemy.heading, Facing, SAVEKIT_WHEN(kind, ENEMY)),
SAVEKIT_END

SAVEKIT_STRUCT(Area)
    SAVEKIT_LIST_OF(entities, entity_count, Entity),
SAVEKIT_END

SAVEKIT_STRUCT(Stats)
    SAVEKIT_FIELD(health, SAVEKIT_DEFAULT(6), SAVEKIT_RANGE(0, 20)),
    SAVEKIT_FIELD(max_health, SAVEKIT_DEFAULT(6), SAVEKIT_RANGE(0.5, 20)),
    SAVEKIT_FIELD(speed, SAVEKIT_DEFAULT(70), SAVEKIT_RANGE(1, 150)),
    SAVEKIT_FIELD(damage, SAVEKIT_RANGE(0, 20)),
    SAVEKIT_FIELD(keys, SAVEKIT_RANGE(0, 99), SAVEKIT_CLAMP),
SAVEKIT_END

SAVEKIT_STRUCT(Quest)
    SAVEKIT_FIELD_OF(place, Place),
    SAVEKIT_FIELD(x, SAVEKIT_DEFAULT(168), SAVEKIT_RANGE(0, AREA_WIDTH)),
    SAVEKIT_FIELD(y, SAVEKIT_DEFAULT(136), SAVEKIT_RANGE(0, AREA_HEIGHT)),
    SAVEKIT_FIELD_OF(facing, Facing),
    SAVEKIT_FIELD_OF(stats, Stats),
    SAVEKIT_AREAS(areas),
SAVEKIT_END
/* clang-format on */

savekit *rpg_open_saves(const char *folder, savekit_result *result) {
    savekit_config quest = SAVEKIT_CONFIG(Quest, 1, folder);
    savekit_config area = SAVEKIT_CONFIG(Area, 1, NULL);
    savekit *kit = savekit_open(&quest, result);
    if (kit && !savekit_add_area_type(kit, "area", &area, result)) {
        savekit_close(kit);
        return NULL;
    }
    return kit;
}
