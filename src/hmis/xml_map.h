/* How the records of HMIS XML correspond to the files of HMIS CSV. */
#pragma once

#include "script/plan.h"

/* One type of record. */
typedef struct XmlKind {
    const char *element;
    const char *id; /* the child that identifies a record */
    Names columns;  /* that it alone fills */
} XmlKind;

typedef enum XmlShape {
    XML_WHOLE,      /* a record is a row */
    XML_FRAGMENTED, /* the record named like the file is the row, and others add columns to it */
    XML_MERGED      /* the records of one enrollment, date and stage make a row */
} XmlShape;

typedef struct XmlFile {
    const Import *import;
    const Source *source;
    const char *key;
    Names columns;
    Names shared; /* the columns that no one kind owns */
    XmlShape shape;
    LIST(XmlKind) kinds;
} XmlFile;

typedef LIST(XmlFile) XmlFiles;

/* One for each source of the bundled rules. */
XmlFiles xml_files(Arena *arena, const Plan *rules);
XmlFile *xml_file(XmlFiles files, const char *name);

/* The name that the tables know an element by. */
const char *xml_meaning(const char *element);

/* The columns that the schema of FY2022, or else FY2024, has no element for; and its missing files,
 * as "Name.*". */
Names xml_lacking(Arena *arena, bool is_2022);

/* A list of names that is written with spaces between them. */
Names xml_words(Arena *arena, const char *text);
