#ifndef EXAMPLES_RPG_H
#define EXAMPLES_RPG_H

void godot_saves_from_five_commits_import(void **state);
void an_empty_godot_area_stays_empty(void **state);
void a_bad_godot_save_is_explained_and_saves_nothing(void **state);

#endif
