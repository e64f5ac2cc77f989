/* The files in the `pages` folders, which the build makes part of the library. */
#pragma once

typedef struct Asset {
    const char *name, *text;
} Asset;

/* Ends with an entry that has no name. */
extern const Asset ASSETS[];
