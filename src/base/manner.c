#include "base/manner.h"

#include "base/json.h"

#define IMPALA "impala"

static const struct {
    const char *setting;
    const char *value;
    size_t offset;
} flags[] = {
    {FORMATTER_SETTING, "simple", offsetof(Manner, simple_patterns)},
    {FORMATTER_SETTING, "datetime", offsetof(Manner, stated_patterns)},
    {QUOTING_SETTING, "none", offsetof(Manner, regex_names)},
    {STRICT_TIMESTAMPS_SETTING, "true", offsetof(Manner, strict_timestamps)},
    {UTF8_SETTING, "true", offsetof(Manner, utf8_mode)},
    {EXPANSION_SETTING, "false", offsetof(Manner, flat_stars)},
    {UNIX_ZONE_SETTING, "true", offsetof(Manner, local_unix_time)},
    {INTEGER_SECONDS_SETTING, "true", offsetof(Manner, integer_seconds)},
    {NULLS_LAST_SETTING, "false", offsetof(Manner, low_nulls)},
    {MASKING_SETTING, "sha512", offsetof(Manner, long_mask_hashes)},
    {STRICT_INSERT_SETTING, "false", offsetof(Manner, lax_inserts)},
};

Manner manner_read(MannerTest *has_value, const void *settings)
{
    Manner manner = {.dialect = has_value(settings, DIALECT_SETTING, IMPALA) ? DIALECT_IMPALA
                                                                             : DIALECT_HIVE};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        G_STRUCT_MEMBER(bool, &manner, flags[i].offset) =
            has_value(settings, flags[i].setting, flags[i].value);
    return manner;
}

json_t *manner_to_json(Manner manner)
{
    json_t *settings = json_object();
    if (manner.dialect == DIALECT_IMPALA)
        json_object_set_new(settings, DIALECT_SETTING, json_string(IMPALA));
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (G_STRUCT_MEMBER(bool, &manner, flags[i].offset))
            json_object_set_new(settings, flags[i].setting, json_string(flags[i].value));
    return settings;
}

static bool json_has_value(const void *settings, const char *name, const char *value)
{
    return json_text_is(settings, name, value);
}

Manner manner_from_json(const json_t *settings)
{
    return manner_read(json_has_value, settings);
}
