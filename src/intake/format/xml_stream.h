/* Reads XML of any size as a series of elements. Names are local names, and all text is UTF-8.
 * Nothing but the input is ever opened, and a document that declares entities is refused. */
#pragma once

#include "intake/input.h"

enum { DEEPEST_DOCUMENT = 100 };

/* Not terminated. */
typedef struct XmlText {
    const char *bytes;
    size_t length;
} XmlText;

typedef struct XmlAttribute {
    const char *name;
    XmlText value;
} XmlAttribute;

typedef struct XmlElement {
    const char *name;  /* valid until the stream is closed */
    const char *space; /* the namespace, or NULL; only at the start */
    int depth;         /* the root's is 0 */
    int64_t line;
    const XmlAttribute *attributes; /* only at the start, and without xsi: and xml: ones */
    size_t attribute_count;
} XmlElement;

typedef struct XmlHandler {
    void *context;
    /* Both get the text since the tag before. */
    EbbStatus (*start)(void *context, const XmlElement *element, XmlText text);
    EbbStatus (*end)(void *context, const XmlElement *element, XmlText text);
    const bool *enough; /* if given: once it is true, the rest is left unread */
} XmlHandler;

/* Fails unless the document is whole and well formed. A handler that fails fills `error`. */
EBB_CHECKED EbbStatus xml_stream(const EbbOptions *options, const InputFile *input,
                                 XmlHandler handler, EbbError *error);

/* Its `bytes` are NULL if the element lacks the attribute. */
XmlText xml_attribute(const XmlElement *element, const char *name);
XmlText xml_trim(XmlText text);
bool xml_text_is(XmlText text, const char *expected);
