#include "server/core/write_limits.h"

#include "server/core/tuning.h"

static void tighten(WriteLimit *limit, int64_t most, const char *name, const char *value)
{
    if (limit->setting && limit->most <= most)
        return;
    g_free(limit->setting);
    *limit = (WriteLimit){most, g_strjoin("=", name, value, NULL)};
}

static void apply_count(WriteLimit *limit, const Variables *variables, const char *name)
{
    const char *value = variables_get(variables, name);
    if (value)
        tighten(limit, tuning_count(value), name, value);
}

WriteLimits write_limits(const Variables *variables)
{
    WriteLimits limits = {0};
    apply_count(&limits.files, variables, MAX_FILES_SETTING);
    apply_count(&limits.partitions, variables, MAX_PARTITIONS_SETTING);
    /* One process writes all partitions, so it is also the one node. */
    apply_count(&limits.partitions, variables, MAX_NODE_PARTITIONS_SETTING);
    if (tuning_is(variables_get(variables, DYNAMIC_SETTING), TUNING_OFF))
        tighten(&limits.dynamic_keys, 0, DYNAMIC_SETTING, "false");
    if (tuning_is(variables_get(variables, DYNAMIC_MODE_SETTING), "strict"))
        tighten(&limits.dynamic_keys, 1, DYNAMIC_MODE_SETTING, "strict");
    return limits;
}

void write_limits_clear(WriteLimits *limits)
{
    g_free(limits->files.setting);
    g_free(limits->partitions.setting);
    g_free(limits->dynamic_keys.setting);
    *limits = (WriteLimits){0};
}

TextCodec write_text_codec(const Variables *variables, const char **other)
{
    if (!tuning_is(variables_get(variables, COMPRESS_SETTING), TUNING_ON))
        return TEXT_PLAIN;
    const char *codec = variables_get(variables, CODEC_SETTING);
    codec = codec ? codec : variables_get(variables, OLD_CODEC_SETTING);
    if (!codec || g_str_has_suffix(codec, ".DefaultCodec") ||
        g_str_has_suffix(codec, ".DeflateCodec"))
        return TEXT_DEFLATE;
    if (g_str_has_suffix(codec, ".GzipCodec"))
        return TEXT_GZIP;
    if (other)
        *other = codec;
    return TEXT_PLAIN;
}
