/* The sheets stand where the members of an unpacked archive would. */
#include "intake/made.h"

#include "intake/find.h"

#include <string.h>

EbbStatus made_open(const EbbOptions *options, const char *path, Delivery **delivery,
                    EbbError *error) {
    TRY(delivery_open_file(options, path, delivery, error));
    Tree *tree = &(*delivery)->tree;
    (*delivery)->single = false;
    LIST_ADD(&tree->arena, &tree->archives, (*delivery)->path);
    return arena_check(&tree->arena, error);
}

Sheet made_start(Delivery *delivery, const char *name, Names header, Spool *spool,
                 EbbError *error) {
    Sheet sheet = {.spool = spool ? spool : &delivery->tree.spool,
                   .path = arena_format(&delivery->tree.arena, "%s/%s.csv", delivery->path, name),
                   .error = error,
                   .names = header};
    EACH(column, header) {
        sheet_cell(&sheet, *column, strlen(*column));
    }
    sheet.status = sheet_end_row(&sheet);
    return sheet;
}

EbbStatus made_finish(Delivery *delivery, Sheet *sheet, EbbStatus status) {
    Tree *tree = &delivery->tree;
    InputFile file = {.path = sheet->path};
    Layout unused;
    TRY(sheet_finish(sheet, status, &tree->arena, delivery->find, &file, &unused));
    LIST_ADD(&tree->arena, &tree->members, file);
    TRY(arena_check(&tree->arena, sheet->error));
    InputFile *members = tree->members.items;
    for (size_t at = tree->members.count - 1; at > 0 && strcmp(members[at - 1].path, file.path) > 0;
         at--) {
        members[at] = members[at - 1];
        members[at - 1] = file;
    }
    return EBB_OK;
}
