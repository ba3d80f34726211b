/* XPath 1.0 on a document in a string. No file or address that the document names is read. */
#include <libxml/parser.h>
#include <libxml/xpathInternals.h>
#include <math.h>

#include "base/number.h"
#include "exec/worker/udf/functions.h"
#include "sql/query/function/java/rounding.h"

#define PARSING                                                                                    \
    (XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NOCDATA |               \
     XML_PARSE_IGNORE_ENC)
#define MAX_SHOWN 100

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathContext, xmlXPathFreeContext)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathObject, xmlXPathFreeObject)

typedef bool Answer(UdfCall *call, xmlXPathObject *found);

/* Takes the text. The library would read an exponent, and round more than once. */
static double number_in(xmlChar *text)
{
    Reader reader = reader_trimmed((char *)text, (size_t)xmlStrlen(text));
    size_t length = (size_t)(reader.end - reader.at);
    double number = NAN;
    if (strspn(reader.at, "-.0123456789") != length ||
        !number_parse_real(reader.at, length, false, &number))
        number = NAN;
    xmlFree(text);
    return number;
}

static void sum(xmlXPathParserContext *parser, int count)
{
    g_autoptr(xmlXPathObject) nodes = count == 1 ? valuePop(parser) : NULL;
    if (!nodes || nodes->type != XPATH_NODESET) {
        xmlXPathSetTypeError(parser);
        return;
    }
    double total = 0;
    for (int i = 0; i < xmlXPathNodeSetGetLength(nodes->nodesetval); i++)
        total += number_in(xmlXPathCastNodeToString(nodes->nodesetval->nodeTab[i]));
    xmlXPathReturnNumber(parser, total);
}

static void refuse(xmlXPathParserContext *parser, int count G_GNUC_UNUSED)
{
    xmlXPathSetTypeError(parser);
}

/* Those that stand in for the library's. A name's prefix is gone, so it cannot be asked for. */
static xmlXPathFunction find_function(void *has_prefixes, const xmlChar *name,
                                      const xmlChar *space G_GNUC_UNUSED)
{
    if (has_prefixes && xmlStrEqual(name, BAD_CAST "name"))
        return refuse;
    return xmlStrEqual(name, BAD_CAST "sum") ? sum : NULL;
}

/* Returns whether it had a prefix. */
static bool drop_namespace(xmlNode *node)
{
    const xmlChar *colon = xmlStrchr(node->name, ':');
    bool has_prefix = colon || (node->ns && node->ns->prefix);
    node->ns = NULL;
    if (colon) {
        g_autofree char *local = g_strdup((const char *)colon + 1);
        xmlNodeSetName(node, BAD_CAST local);
    }
    return has_prefix;
}

/* Hive's parser knows no namespaces, so that a path finds an element by its local name. */
static bool drop_namespaces(xmlNode *element)
{
    bool has_prefixes = drop_namespace(element);
    for (xmlAttr *attribute = element->properties; attribute; attribute = attribute->next)
        has_prefixes |= drop_namespace((xmlNode *)attribute);
    for (xmlNode *child = xmlFirstElementChild(element); child;
         child = xmlNextElementSibling(child))
        has_prefixes |= drop_namespaces(child);
    return has_prefixes;
}

/* The library would drop an entity that a DTD, which is not read, may declare. */
static _Thread_local bool lacks_entity;

static void note_fault(void *data G_GNUC_UNUSED, xmlError *fault)
{
    lacks_entity |= fault->code == XML_WAR_UNDECLARED_ENTITY;
}

static void *start_library(void *unused)
{
    xmlInitParser();
    return unused;
}

static bool evaluate(UdfCall *call, Answer *answer)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, start_library, NULL);
    xmlSetStructuredErrorFunc(NULL, (xmlStructuredErrorFunc)note_fault);
    lacks_entity = false;
    UdfText text = udf_text(call, 0);
    g_autofree char *path = g_strndup(udf_text(call, 1).at, udf_text(call, 1).length);
    if (!text.length || !*path)
        return answer(call, NULL);
    g_autoptr(xmlDoc) document =
        xmlReadMemory(text.at, (int)MIN(text.length, INT_MAX), NULL, "UTF-8", PARSING);
    if (!document)
        return udf_fail(call, "xpath met text that is not XML, or that nests over 256 deep");
    if (document->intSubset && document->intSubset->children)
        return udf_fail(call, "xpath is not supported on XML whose DOCTYPE declares anything");
    if (lacks_entity)
        return udf_fail(call, "xpath is not supported on XML with an entity of its DTD");
    g_autoptr(xmlXPathContext) context = xmlXPathNewContext(document);
    context->node = (xmlNode *)document;
    xmlXPathRegisterFuncLookup(context, find_function,
                               GINT_TO_POINTER(drop_namespaces(xmlDocGetRootElement(document))));
    g_autoptr(xmlXPathObject) found = xmlXPathEval(BAD_CAST path, context);
    if (!found)
        return udf_fail(call, "the XPath '%.*s' is not valid, or depends on a namespace's prefix",
                        MAX_SHOWN, path);
    return answer(call, found);
}

/* An element has no value of its own. */
static bool give_values(UdfCall *call, xmlXPathObject *found)
{
    if (found && found->type != XPATH_NODESET)
        return udf_fail(call, "xpath needs a path to nodes: use xpath_string or xpath_double");
    for (int i = 0; found && i < xmlXPathNodeSetGetLength(found->nodesetval); i++) {
        xmlNode *node = found->nodesetval->nodeTab[i];
        if (node->type == XML_ELEMENT_NODE || node->type == XML_DOCUMENT_NODE)
            continue;
        xmlChar *value = xmlXPathCastNodeToString(node);
        udf_add_element(call, (char *)value, (size_t)xmlStrlen(value));
        xmlFree(value);
    }
    return true;
}

/* With the shortest digits, and no exponent. */
static void append_number(GString *out, double number)
{
    number_append_real(out, number + 0.0, false);
    if (!isfinite(number))
        return;
    size_t end = strcspn(out->str, "E");
    int places = (int)(end - strcspn(out->str, ".") - 1) - (out->str[end - 1] == '0') -
                 (out->str[end] ? (int)strtol(out->str + end + 1, NULL, 10) : 0);
    rounding_append_double(g_string_truncate(out, 0), number + 0.0, MAX(places, 0), ROUND_HALF_UP);
}

static bool give_string(UdfCall *call, xmlXPathObject *found)
{
    if (found && found->type == XPATH_NUMBER) {
        append_number(call->out, found->floatval);
    } else if (found) {
        xmlChar *text = xmlXPathCastToString(found);
        g_string_append(call->out, (char *)text);
        xmlFree(text);
    }
    return found;
}

static bool give_boolean(UdfCall *call, xmlXPathObject *found)
{
    UDF_RESULT(call, bool) = found && xmlXPathCastToBoolean(found);
    return found;
}

static bool give_number(UdfCall *call, xmlXPathObject *found)
{
    if (found)
        UDF_RESULT(call, double) = found->type == XPATH_NUMBER || found->type == XPATH_BOOLEAN
                                       ? xmlXPathCastToNumber(found)
                                       : number_in(xmlXPathCastToString(found));
    return found;
}

static bool xpath(UdfCall *call)
{
    return evaluate(call, give_values);
}

static bool xpath_string(UdfCall *call)
{
    return evaluate(call, give_string);
}

static bool xpath_boolean(UdfCall *call)
{
    return evaluate(call, give_boolean);
}

static bool xpath_number(UdfCall *call)
{
    return evaluate(call, give_number);
}

const Udf udf_xpaths[] = {
    {"hive_xpath", "ss>S", .row = xpath},
    {"hive_xpath_string", "ss>s", .row = xpath_string},
    {"hive_xpath_boolean", "ss>b", .row = xpath_boolean},
    {"hive_xpath_number", "ss>d", .row = xpath_number},
    {0},
};
