/* libxml2's push parser gets the input a block at a time. It has no callbacks for loading a DTD or
 * looking up an entity, so only the five predefined entities exist. */
#include "intake/format/xml_stream.h"

#include "base/path.h"
#include "base/text.h"
#include "intake/memory.h"
#include "intake/scan/split.h"

#include <libxml/parser.h>
#include <string.h>

enum { ATTRIBUTE_PARTS = 5, LONGEST_TAG = 1 << 19, PUSH_BYTES = 1 << 16 };

typedef struct XmlStream {
    const char *path;
    XmlHandler handler;
    xmlParserCtxtPtr parser;
    EbbStatus status;
    EbbError *error;
    Arena arena;
    int depth;
    bool closing; /* the input is used up */
    Buffer text, attributes;
    size_t text_length;
} XmlStream;

static bool is_over(const XmlStream *stream) {
    return stream->status != EBB_OK || (stream->handler.enough && *stream->handler.enough);
}

static void refuse(XmlStream *stream, const char *cause) {
    if (!is_over(stream)) {
        stream->status = FAIL(stream->error, "%s, line %d: %s", stream->path,
                              stream->parser->input->line, cause);
    }
}

static XmlText take_text(XmlStream *stream) {
    const XmlText text = {stream->text_length ? stream->text.bytes : "", stream->text_length};
    stream->text_length = 0;
    return text;
}

static void on_text(void *context, const xmlChar *bytes, int length) {
    XmlStream *stream = context;
    const size_t total = stream->text_length + (size_t)length;
    if (is_over(stream) || length == 0) {
        return;
    }
    if (total > MAX_RECORD_BYTES) {
        refuse(stream, "a text is longer than the limit of 64 MiB.");
    } else if (total > stream->text.size && !buffer_reserve(&stream->text, total)) {
        stream->status = FAIL_MEMORY(stream->error);
    } else {
        memcpy((char *)stream->text.bytes + stream->text_length, bytes, (size_t)length);
        stream->text_length = total;
    }
}

static bool is_markup(const char *space) {
    return space && (strcmp(space, "http://www.w3.org/2001/XMLSchema-instance") == 0 ||
                     strcmp(space, (const char *)XML_XML_NAMESPACE) == 0);
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix,
                     const xmlChar *space, int space_count, const xmlChar **spaces, int count,
                     int defaulted, const xmlChar **parts) {
    (void)prefix, (void)space_count, (void)spaces, (void)defaulted;
    XmlStream *stream = context;
    if (stream->depth == DEEPEST_DOCUMENT) {
        refuse(stream, "elements are nested deeper than the limit of 100.");
    }
    const size_t room = (size_t)count * sizeof(XmlAttribute);
    if (room > stream->attributes.size && !buffer_reserve(&stream->attributes, room)) {
        stream->status = FAIL_MEMORY(stream->error);
    }
    if (is_over(stream)) {
        return;
    }
    XmlAttribute *attributes = stream->attributes.bytes;
    XmlElement element = {.name = (const char *)name,
                          .space = (const char *)space,
                          .depth = stream->depth++,
                          .line = stream->parser->input->line,
                          .attributes = attributes};
    for (int i = 0; i < count; i++, parts += ATTRIBUTE_PARTS) {
        if (!is_markup((const char *)parts[2])) {
            attributes[element.attribute_count++] = (XmlAttribute){
                (const char *)parts[0], {(const char *)parts[3], (size_t)(parts[4] - parts[3])}};
        }
    }
    const XmlText text = take_text(stream);
    if (stream->handler.start) {
        stream->status = stream->handler.start(stream->handler.context, &element, text);
    }
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix,
                   const xmlChar *space) {
    (void)prefix, (void)space;
    XmlStream *stream = context;
    const XmlElement element = {
        .name = (const char *)name, .depth = --stream->depth, .line = stream->parser->input->line};
    const XmlText text = take_text(stream);
    if (!is_over(stream) && stream->handler.end) {
        stream->status = stream->handler.end(stream->handler.context, &element, text);
    }
}

/* NOLINTBEGIN(readability-non-const-parameter): the signature is libxml2's */
static void on_entity(void *context, const xmlChar *name, int type, const xmlChar *public_id,
                      const xmlChar *system_id, xmlChar *content) {
    (void)name, (void)type, (void)public_id, (void)system_id, (void)content;
    XmlStream *stream = context;
    refuse(stream, "the document declares an entity. Entities are never expanded or fetched; write "
                   "the text in their place.");
    xmlStopParser(stream->parser);
}
/* NOLINTEND(readability-non-const-parameter) */

/* A prefix that was never declared does no harm, since only local names count. */
static void on_error(void *context, const xmlError *fault) {
    XmlStream *stream = context;
    if (fault->level != XML_ERR_FATAL && fault->code != XML_WAR_UNDECLARED_ENTITY &&
        fault->code != XML_ERR_NO_MEMORY) {
        return;
    }
    const char *message = fault->message ? fault->message : "no reason is known";
    refuse(stream, stream->closing
                       ? "the XML ends too soon, so it may be cut off. Deliver it again, whole."
                       : arena_format(&stream->arena, "this is not well-formed XML: %.*s",
                                      (int)strcspn(message, "\n"), message));
}

static void push(XmlStream *stream, const char *bytes, size_t length) {
    stream->closing = length == 0;
    const int fault = xmlParseChunk(stream->parser, bytes, (int)length, stream->closing);
    const xmlParserInput *input = stream->parser->input;
    if (fault && (!stream->parser->wellFormed || stream->parser->disableSAX)) {
        refuse(stream, "this is not well-formed XML, or not in the encoding that it declares.");
    } else if (stream->parser->instate == XML_PARSER_START_TAG &&
               input->end - input->cur > LONGEST_TAG) {
        /* libxml2 compares each attribute with every other. */
        refuse(stream, "a tag is longer than the limit of 512 KiB, or is never closed.");
    }
}

static EbbStatus push_all(XmlStream *stream, const EbbOptions *options, InputHandle handle) {
    const int64_t size = handle.input->size;
    const char *activity = arena_format(&stream->arena, "Reading %s", path_base(stream->path));
    char bytes[PUSH_BYTES];
    for (int64_t at = 0; at < size && !is_over(stream); at += PUSH_BYTES) {
        const size_t length = size - at < PUSH_BYTES ? (size_t)(size - at) : PUSH_BYTES;
        TRY(options_progress(options, activity, (double)at / (double)size, stream->error));
        TRY(input_read(handle, at, length, bytes, stream->error));
        push(stream, bytes, length);
    }
    if (!is_over(stream)) {
        push(stream, NULL, 0);
    }
    return stream->status;
}

EbbStatus xml_stream(const EbbOptions *options, const InputFile *input, XmlHandler handler,
                     EbbError *error) {
    /* The cast is for the releases of libxml2 in which the error is not const. */
    const xmlStructuredErrorFunc report = (xmlStructuredErrorFunc)on_error;
    xmlSAXHandler callbacks = {.initialized = XML_SAX2_MAGIC,
                               .startElementNs = on_start,
                               .endElementNs = on_end,
                               .characters = on_text,
                               .ignorableWhitespace = on_text,
                               .cdataBlock = on_text,
                               .entityDecl = on_entity,
                               .serror = report};
    XmlStream stream = {.path = input->path, .handler = handler, .error = error};
    InputHandle handle;
    TRY(input_acquire(input, &handle, error));
    xmlInitParser();
    stream.parser = xmlCreatePushParserCtxt(&callbacks, &stream, NULL, 0, NULL);
    if (!stream.parser) {
        return input_release(handle, FAIL_MEMORY(error), error);
    }
    /* Without NOENT, an ampersand in an attribute would stay escaped. */
    xmlCtxtUseOptions(stream.parser, XML_PARSE_NONET | XML_PARSE_NOENT);
    /* Faults of encoding go to the thread's handler, which would print them. */
    const xmlStructuredErrorFunc handler_before = xmlStructuredError;
    void *context_before = xmlStructuredErrorContext;
    xmlSetStructuredErrorFunc(&stream, report);
    const EbbStatus status = push_all(&stream, options, handle);
    xmlSetStructuredErrorFunc(context_before, handler_before);
    xmlFreeDoc(stream.parser->myDoc);
    xmlFreeParserCtxt(stream.parser);
    buffer_free(&stream.text);
    buffer_free(&stream.attributes);
    arena_free(&stream.arena);
    return input_release(handle, status, error);
}

XmlText xml_attribute(const XmlElement *element, const char *name) {
    for (size_t i = 0; i < element->attribute_count; i++) {
        const char *own = element->attributes[i].name;
        if (*own == *name && strcmp(own, name) == 0) {
            return element->attributes[i].value;
        }
    }
    return (XmlText){0};
}

XmlText xml_trim(XmlText text) {
    while (text.length && (unsigned char)text.bytes[text.length - 1] <= ' ') {
        text.length--;
    }
    while (text.length && (unsigned char)text.bytes[0] <= ' ') {
        text.bytes++;
        text.length--;
    }
    return text;
}

bool xml_text_is(XmlText text, const char *expected) {
    return text.bytes && text.length == strlen(expected) &&
           memcmp(text.bytes, expected, text.length) == 0;
}
