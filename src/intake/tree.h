/* Folders and files, on disk or in zip archives. An archive on disk counts as a folder, and is
 * unpacked when it is first listed. */
#pragma once

#include "intake/format/zip.h"

/* Starts with `options` alone set. */
typedef struct Tree {
    const EbbOptions *options;
    Arena arena;
    Names archives;     /* that have been unpacked */
    InputFiles members; /* of those, in the order of their paths */
    Spool spool;
} Tree;

void tree_close(Tree *tree);

/* Takes a file for an archive, whatever it is called. */
EBB_CHECKED EbbStatus tree_unpack(Tree *tree, const char *path, EbbError *error);
/* Whether the path is an archive that has been unpacked, or lies in one. */
bool tree_is_unpacked(const Tree *tree, const char *path);

bool tree_is_folder(const Tree *tree, const char *path);

/* The paths of a folder's entries, in natural order, without hidden files and lock files. */
EBB_CHECKED EbbStatus tree_list(Tree *tree, Arena *arena, const char *folder, Names *paths,
                                EbbError *error);

/* As input_open, and allows `spool` as much unpacking as the file's size on disk earns. */
EBB_CHECKED EbbStatus tree_open(const Tree *tree, Arena *arena, const char *path, Spool *spool,
                                InputFile *input, EbbError *error);

/* Natural order, in which part-9 comes before part-10. */
void tree_sort(Names paths);
bool tree_sorted_have(Names paths, const char *path);
