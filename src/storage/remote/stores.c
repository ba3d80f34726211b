#include "storage/remote/stores.h"

#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "storage/remote/keys.h"
#include "storage/remote/room.h"

#define DEFAULT_REGION "us-east-1"

static GMutex lock;
static Stores *current;

/* Gives it with no slash at its end. */
static json_t *check_url(const char *setting, const char *url, GError **error)
{
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    const char *scheme = parts ? g_uri_get_scheme(parts) : "";
    if ((!g_str_equal(scheme, "http") && !g_str_equal(scheme, "https")) || !g_uri_get_host(parts) ||
        g_uri_get_userinfo(parts) || g_uri_get_query(parts) || g_uri_get_fragment(parts)) {
        error_set(error, ERR_INVALID, "%s must be http://HOST:PORT or https://HOST:PORT", setting);
        return NULL;
    }
    size_t length = strlen(url);
    while (url[length - 1] == '/')
        length--;
    return json_stringn(url, length);
}

static bool check_root(const json_t *earlier, const Settings *settings, const char *setting,
                       const char *root, GError **error)
{
    g_auto(Address) address = {0};
    if (!address_parse(root, &address, error)) {
        g_prefix_error(error, "%s: ", setting);
        return false;
    }
    for (size_t i = 0; g_str_equal(address.scheme, "hdfs") && i < json_array_size(earlier); i++) {
        g_auto(Address) other = {0};
        address_parse(json_string_value(json_array_get(earlier, i)), &other, NULL);
        if (g_str_equal(other.scheme, "hdfs") && *other.authority && *address.authority &&
            !g_str_equal(other.authority, address.authority))
            return error_set(error, ERR_INVALID,
                             "%s: webhdfs_url serves one cluster, not both %s and %s", setting,
                             other.authority, address.authority);
    }
    const char *lacking = NULL;
    if (address.kind == STORE_S3 && !*settings->s3_endpoint && !*settings->s3_region)
        lacking = "s3_endpoint, or s3_region for Amazon's own";
    if (g_str_equal(address.scheme, "hdfs") && !*settings->webhdfs_url)
        lacking = "webhdfs_url";
    return !lacking || error_set(error, ERR_INVALID, "%s: %s needs %s", setting, root, lacking);
}

static bool add_root(json_t *roots, const Settings *settings, const char *setting, const char *root,
                     GError **error)
{
    if (address_kind(root) == STORE_NONE)
        return true;
    json_array_append_new(roots, json_string(root));
    return check_root(roots, settings, setting, root, error);
}

static json_t *describe_endpoint(const Settings *settings, const char *region, GError **error)
{
    if (region[strspn(region, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")]) {
        error_set(error, ERR_INVALID, "s3_region must be a name such as " DEFAULT_REGION);
        return NULL;
    }
    return *settings->s3_endpoint ? check_url("s3_endpoint", settings->s3_endpoint, error)
                                  : json_sprintf("https://s3.%s.amazonaws.com", region);
}

/* Workers start in another folder than the server may have. */
static json_t *whole_path(const char *path)
{
    g_autofree char *whole = *path ? g_canonicalize_filename(path, NULL) : g_strdup("");
    return json_string(whole);
}

char *stores_describe(const Settings *settings, const char *state_dir, GError **error)
{
    g_autoptr(json_t) roots = json_array();
    g_autoptr(json_t) name_nodes = json_array();
    for (char **root = settings->data_dirs; *root; root++)
        if (!add_root(roots, settings, "data_dirs", *root, error))
            return NULL;
    for (char **url = settings->webhdfs_url; *url; url++)
        if (json_array_append_new(name_nodes, check_url("webhdfs_url", *url, error)) != 0)
            return NULL;
    const char *region = *settings->s3_region ? settings->s3_region : DEFAULT_REGION;
    g_autoptr(json_t) endpoint = describe_endpoint(settings, region, error);
    if (!endpoint || !add_root(roots, settings, "warehouse_dir", settings->warehouse_dir, error) ||
        (*settings->s3_credentials_file && !keys_check_file(settings->s3_credentials_file, error)))
        return NULL;
    if (!json_array_size(roots))
        return g_strdup("");
    g_autofree char *cache = room_folder(settings, state_dir);
    g_autoptr(json_t) description = json_pack(
        "{sO sO ss so sO ss ss ss so sI so sI}", "roots", roots, "s3_endpoint", endpoint,
        "s3_region", region, "s3_credentials_file", whole_path(settings->s3_credentials_file),
        "webhdfs_urls", name_nodes, "webhdfs_user",
        *settings->webhdfs_user ? settings->webhdfs_user : g_get_user_name(), "webhdfs_principal",
        settings->webhdfs_principal, "own_principal", settings->kerberos_principal, "ca_file",
        whole_path(settings->storage_ca_file), "timeout_ms", (json_int_t)settings->storage_timeout,
        "cache_dir", whole_path(settings->data_cache_size ? cache : ""), "cache_bytes",
        (json_int_t)settings->data_cache_size);
    if (!description)
        error_set(error, ERR_INVALID, "The settings of S3 and HDFS must be UTF-8");
    return description ? json_dumps(description, JSON_COMPACT) : NULL;
}

static Stores *stores_new(const json_t *description)
{
    Stores *stores = g_atomic_rc_box_new(Stores);
    const json_t *roots = json_object_get(description, "roots");
    const json_t *urls = json_object_get(description, "webhdfs_urls");
    *stores = (Stores){
        .roots = g_array_new(FALSE, TRUE, sizeof(Address)),
        .spellings = json_deep_copy(roots),
        .s3_endpoint = g_strdup(json_text_of(description, "s3_endpoint")),
        .s3_region = g_strdup(json_text_of(description, "s3_region")),
        .s3_credentials_file = g_strdup(json_text_of(description, "s3_credentials_file")),
        .webhdfs_urls = g_new0(char *, json_array_size(urls) + 1),
        .webhdfs_user = g_strdup(json_text_of(description, "webhdfs_user")),
        .webhdfs_principal = g_strdup(json_text_of(description, "webhdfs_principal")),
        .own_principal = g_strdup(json_text_of(description, "own_principal")),
        .ca_file = g_strdup(json_text_of(description, "ca_file")),
        .timeout_ms = json_integer_of(description, "timeout_ms"),
        .cache_dir = g_strdup(json_text_of(description, "cache_dir")),
        .cache_bytes = json_integer_of(description, "cache_bytes"),
    };
    g_array_set_clear_func(stores->roots, (GDestroyNotify)address_clear);
    g_array_set_size(stores->roots, (guint)json_array_size(roots));
    for (guint i = 0; i < stores->roots->len; i++)
        address_parse(json_string_value(json_array_get(roots, i)),
                      &g_array_index(stores->roots, Address, i), NULL);
    for (size_t i = 0; i < json_array_size(urls); i++)
        stores->webhdfs_urls[i] = g_strdup(json_string_value(json_array_get(urls, i)));
    return stores;
}

void stores_configure(const char *description)
{
    g_autoptr(json_t) parsed = json_loads(description, 0, NULL);
    Stores *next = parsed ? stores_new(parsed) : NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_clear_pointer(&current, stores_unref);
    current = next;
}

Stores *stores_current(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return current ? g_atomic_rc_box_acquire(current) : NULL;
}

static void clear(void *data)
{
    Stores *stores = data;
    g_array_unref(stores->roots);
    json_decref(stores->spellings);
    g_free(stores->s3_endpoint);
    g_free(stores->s3_region);
    g_free(stores->s3_credentials_file);
    g_strfreev(stores->webhdfs_urls);
    g_free(stores->webhdfs_user);
    g_free(stores->webhdfs_principal);
    g_free(stores->own_principal);
    g_free(stores->ca_file);
    g_free(stores->cache_dir);
}

void stores_unref(Stores *stores)
{
    g_atomic_rc_box_release_full(stores, clear);
}

static bool key_lies_in(const char *key, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(key, folder, length) == 0 && (!length || !key[length] || key[length] == '/');
}

/* A location that names another cluster must not be read from ours. */
static bool is_same_store(const Stores *stores, const Address *root, const Address *address)
{
    const char *name = *root->authority ? root->authority : stores_hdfs_name(stores);
    return g_str_equal(root->scheme, address->scheme) &&
           (!*address->authority || g_str_equal(name, address->authority));
}

Reach stores_reach(const Stores *stores, const Address *address)
{
    Reach reach = REACH_OUTSIDE;
    for (guint i = 0; stores && i < stores->roots->len; i++) {
        const Address *root = &g_array_index(stores->roots, Address, i);
        if (is_same_store(stores, root, address) && key_lies_in(root->key, address->key))
            return REACH_ON_THE_WAY;
        if (is_same_store(stores, root, address) && key_lies_in(address->key, root->key))
            reach = REACH_INSIDE;
    }
    return reach;
}

const char *stores_hdfs_name(const Stores *stores)
{
    for (guint i = 0; stores && i < stores->roots->len; i++) {
        const Address *root = &g_array_index(stores->roots, Address, i);
        if (g_str_equal(root->scheme, "hdfs") && *root->authority)
            return root->authority;
    }
    return "";
}

char *stores_named_node(const Address *address)
{
    return g_strconcat(*address->scheme == 's' ? "https://" : "http://", address->authority, NULL);
}

const char *stores_root_over(const Stores *stores, const char *path)
{
    g_auto(Address) address = {0};
    if (!stores || !address_parse(path, &address, NULL))
        return NULL;
    for (guint i = 0; i < stores->roots->len; i++) {
        const Address *root = &g_array_index(stores->roots, Address, i);
        if (is_same_store(stores, root, &address) && key_lies_in(address.key, root->key))
            return json_string_value(json_array_get(stores->spellings, i));
    }
    return NULL;
}
