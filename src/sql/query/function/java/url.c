#include "sql/query/function/java/url.h"

/* A part that is absent starts at NULL. */
typedef struct {
    Reader protocol, authority, userinfo, host, path, query, file, ref;
} Url;

/* Ends `text` before the first `separator`, and returns what came after that. */
static Reader cut(Reader *text, char separator)
{
    const char *at = memchr(text->at, separator, text->end - text->at);
    Reader rest = {at ? at + 1 : NULL, at ? text->end : NULL};
    text->end = at ? at : text->end;
    return rest;
}

static bool take_all(Reader *reader, const char *word, size_t length)
{
    bool seen = (size_t)(reader->end - reader->at) >= length && !memcmp(reader->at, word, length);
    reader->at += seen ? length : 0;
    return seen;
}

static bool starts_with(Reader text, const char *word)
{
    return (size_t)(text.end - text.at) >= strlen(word) &&
           g_ascii_strncasecmp(text.at, word, strlen(word)) == 0;
}

/* Java refuses a protocol for which it has no handler. */
static bool read_protocol(Reader given, Url *url)
{
    static const char *const known[] = {"http", "https", "ftp", "file", "mailto", "jar"};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        size_t length = strlen(known[i]);
        if (given.at + length == given.end && !g_ascii_strncasecmp(given.at, known[i], length))
            url->protocol = (Reader){known[i], known[i] + length};
    }
    return url->protocol.at;
}

/* It may end with a zone, after a percent sign. */
static bool is_ipv6_address(Reader text)
{
    cut(&text, '%');
    g_autofree char *address = g_strndup(text.at, text.end - text.at);
    return strchr(address, ':') && g_hostname_is_ip_address(address);
}

static bool is_port(Reader text)
{
    g_autofree char *digits = g_strndup(text.at, text.end - text.at);
    return reader_at_end(&text) || g_ascii_string_to_signed(digits, 10, -1, G_MAXINT32, NULL, NULL);
}

static bool read_authority(Url *url)
{
    Reader before = url->authority, after = cut(&before, '@');
    url->host = after.at ? after : before;
    if (after.at && memchr(after.at, '@', after.end - after.at)) {
        url->host.at = url->host.end;
        return true;
    }
    if (after.at)
        url->userinfo = before;
    Reader port = url->host;
    if (reader_take(&port, '[')) {
        Reader address = port;
        port = cut(&address, ']');
        url->host.end = port.at;
        if (!port.at || !is_ipv6_address(address) ||
            (!reader_at_end(&port) && !reader_take(&port, ':')))
            return false;
    } else {
        port = cut(&url->host, ':');
    }
    return is_port(port);
}

static bool split_protocol(Reader text, Url *url)
{
    text = reader_trimmed(text.at, text.end - text.at);
    if (starts_with(text, "url:"))
        text.at += strlen("url:");
    url->ref = cut(&text, '#');
    url->path = url->file = cut(&text, ':');
    url->host = (Reader){text.at, text.at};
    return url->file.at && read_protocol(text, url);
}

static bool read_plain_url(Reader text, Url *url)
{
    if (!split_protocol(text, url) || reader_rest_is(&url->protocol, "jar"))
        return false;
    url->query = cut(&url->path, '?');
    if (reader_rest_is(&url->protocol, "mailto")) {
        url->ref = (Reader){0};
        Reader address = reader_trimmed(url->file.at, url->file.end - url->file.at);
        return !reader_at_end(&address);
    }
    Reader share = url->path;
    if (take_all(&share, "////", 4) || !take_all(&url->path, "//", 2))
        return true;
    url->authority = url->path;
    cut(&url->authority, '/');
    url->file.at = url->path.at = url->authority.end;
    return read_authority(url);
}

/* The URL of an archive, then !/ and a name in it. Here the query starts at the last ?. */
static bool read_jar_url(Reader text, Url *url)
{
    if (!split_protocol(text, url))
        return false;
    const char *file = url->file.at, *archive_end = g_strrstr_len(file, url->file.end - file, "!/");
    const char *mark = memrchr(file, '?', url->file.end - file);
    if (mark) {
        url->query = (Reader){mark + 1, url->file.end};
        url->path.end = mark;
    }
    return archive_end && read_plain_url((Reader){file, archive_end}, &(Url){0});
}

static bool find_value(Reader query, Reader key, Reader *value)
{
    while (query.at) {
        *value = query;
        query = cut(value, '&');
        if (take_all(value, key.at, key.end - key.at) && reader_take(value, '='))
            return true;
    }
    return false;
}

bool url_find_part(Reader text, Reader name, Reader *part)
{
    Url url = {0};
    if (!(starts_with(text, "jar:") ? read_jar_url : read_plain_url)(text, &url))
        return false;
    if (take_all(&name, "QUERY:", strlen("QUERY:")))
        return find_value(url.query, name, part);
    const struct {
        const char *name;
        Reader text;
    } parts[] = {{"HOST", url.host},           {"PATH", url.path},
                 {"QUERY", url.query},         {"REF", url.ref},
                 {"FILE", url.file},           {"PROTOCOL", url.protocol},
                 {"AUTHORITY", url.authority}, {"USERINFO", url.userinfo}};
    *part = (Reader){0};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (reader_rest_is(&name, parts[i].name))
            *part = parts[i].text;
    return part->at;
}
