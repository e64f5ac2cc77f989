/* Gives an XML document, or what a stylesheet makes of it, to the flattener. An attribute is like a
 * child element, and an element's value is its text. */
#include "intake/format/documents.h"

#include "intake/format/flatten.h"
#include "intake/format/xml_stream.h"
#include "intake/format/xslt.h"

#include <inttypes.h>

typedef struct XmlWalk {
    const Conversion *conversion;
    const InputFile *input;
    Flattener *flattener;
    EbbError *error;
    Branch *at;
    const Branch *guessed; /* the rows, where the source does not name them */
    bool is_leaf;          /* no element has started in the open one */
    bool has_attributes;
} XmlWalk;

/* Unless the source says, the rows are the root's children. */
static EbbStatus guess_rows(XmlWalk *walk, Branch *branch) {
    const Outline *outline = flatten_outline(walk->flattener);
    if (branch->is_row || branch->omitted || outline_names_rows(outline)) {
        return EBB_OK;
    }
    if (walk->guessed) {
        return FAIL(walk->error,
                    "both <%s> and <%s> could be the rows. Choose with --rows, or ROWS in DEFINE "
                    "SOURCE.",
                    walk->guessed->name, branch->name);
    }
    outline_make_row(outline, branch);
    walk->guessed = branch;
    return EBB_OK;
}

/* Beside elements, spaces are only layout. */
static EbbStatus take_mixed_text(const XmlWalk *walk, XmlText text) {
    text = xml_trim(text);
    return text.length ? flatten_value(walk->flattener, walk->at, text.bytes, text.length) : EBB_OK;
}

static EbbStatus enter(XmlWalk *walk, const XmlElement *element, XmlText text) {
    TRY(take_mixed_text(walk, text));
    walk->at->has_elements = true;
    TRY(flatten_child(walk->flattener, walk->at, element->name, strlen(element->name), &walk->at));
    if (element->depth == 1) {
        TRY(guess_rows(walk, walk->at));
    }
    TRY(flatten_enter(walk->flattener, walk->at));
    walk->is_leaf = true;
    walk->has_attributes = element->attribute_count > 0;
    for (size_t i = 0; i < element->attribute_count; i++) {
        const XmlAttribute *attribute = &element->attributes[i];
        Branch *branch = NULL;
        TRY(flatten_child(walk->flattener, walk->at, attribute->name, strlen(attribute->name),
                          &branch));
        if (!branch->is_row) {
            TRY(flatten_value(walk->flattener, branch, attribute->value.bytes,
                              attribute->value.length));
        }
    }
    return EBB_OK;
}

static EbbStatus leave(XmlWalk *walk, XmlText text) {
    const bool is_layout = text.length && text.bytes[0] == '\n' && xml_trim(text).length == 0;
    if (walk->is_leaf && !walk->has_attributes) {
        TRY(flatten_value(walk->flattener, walk->at, text.bytes, is_layout ? 0 : text.length));
    } else if (walk->is_leaf && text.length && !is_layout) {
        TRY(flatten_value(walk->flattener, walk->at, text.bytes, text.length));
    } else {
        TRY(take_mixed_text(walk, text));
    }
    TRY(flatten_leave(walk->flattener, walk->at));
    walk->at = walk->at->parent;
    walk->is_leaf = false;
    return EBB_OK;
}

static EbbStatus placed(const XmlWalk *walk, const XmlElement *element, EbbStatus status) {
    return status == EBB_OK ? EBB_OK
                            : FAIL(walk->error, "%s, line %" PRId64 ": %s", walk->input->path,
                                   element->line, walk->error->message);
}

static EbbStatus on_start(void *context, const XmlElement *element, XmlText text) {
    return placed(context, element, enter(context, element, text));
}

static EbbStatus on_end(void *context, const XmlElement *element, XmlText text) {
    return placed(context, element, leave(context, text));
}

static EbbStatus walk_document(Flattener *flattener, void *context) {
    XmlWalk *walk = context;
    walk->flattener = flattener;
    walk->at = &flatten_outline(flattener)->top;
    TRY(flatten_enter(flattener, walk->at));
    TRY(xml_stream(walk->conversion->options, walk->input,
                   (XmlHandler){.context = walk, .start = on_start, .end = on_end}, walk->error));
    return flatten_leave(flattener, walk->at);
}

EbbStatus xml_convert(const Conversion *conversion, Sheet *sheet, EbbError *error) {
    XmlWalk walk = {.conversion = conversion, .input = conversion->input, .error = error};
    Spool spool = {0};
    InputFile transformed;
    EbbStatus status = EBB_OK;
    if (conversion->source->stylesheet) {
        status = xslt_apply(conversion, &spool, &transformed, error);
        walk.input = &transformed;
    }
    if (status == EBB_OK) {
        status = flatten_document(conversion, sheet, walk_document, &walk, error);
    }
    spool_close(&spool);
    return status;
}
