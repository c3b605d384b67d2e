/* Tables for the real saves of six other games. */
#ifndef CORE_OTHER_GAMES_H
#define CORE_OTHER_GAMES_H

#include <savekit.h>

/* These have a row for every key. */
SAVEKIT_DECLARE(Puzzle);
SAVEKIT_DECLARE(MonsterWorld);
SAVEKIT_DECLARE(Campaign);

/* These have a row for each shape that the save uses, and leave more of the same to extras. */
SAVEKIT_DECLARE(Skirmish);
SAVEKIT_DECLARE(Roguelike);
SAVEKIT_DECLARE(Empire);

#endif
