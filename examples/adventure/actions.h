/* What the player can do in the world. Each takes the rest of the line, and prints the outcome. */
#ifndef ADVENTURE_ACTIONS_H
#define ADVENTURE_ACTIONS_H

void look(const char *tag);
void go(const char *tag);
void take(const char *tag);
void drop(const char *tag);
void put(const char *phrase); /* "key in box" */
void inventory(const char *ignored);

#endif
