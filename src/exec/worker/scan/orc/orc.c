#include "exec/worker/scan/orc/orc.h"

#include <dlfcn.h>

#include "base/error.h"
#include "base/tzfile.h"
#include "exec/worker/runtime/sandbox.h"
#include "exec/worker/scan/decoded/decoded.h"
#include "exec/worker/scan/stored/external.h"
#include "table/acid.h"
#include "table/properties.h"

#define MODULE_FILE "penstock-orc.so"
#define LIBRARY_FOLDER "orc"
#define POSITIONAL_PROPERTY "orc.force.positional.evolution"

static const FileFormat format;

static char *beside_program(const char *name)
{
    g_autofree char *program = file_link_target("/proc/self/exe");
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    return g_build_filename(folder, name, NULL);
}

void orc_prepare_module(void)
{
    g_autofree char *module = beside_program(MODULE_FILE);
    g_autofree char *libraries = beside_program(LIBRARY_FOLDER);
    sandbox_admit(module, false);
    sandbox_admit(libraries, false);
    /* The library's own default may be a folder of the machine that built it. */
    g_setenv("TZDIR", TZFILE_FOLDER, TRUE);
}

const void *orc_module_find(const char *name, GError **error)
{
    static void *module;
    g_autofree char *path = module ? NULL : beside_program(MODULE_FILE);
    if (!module && !file_exists(path)) {
        error_set(error, ERR_UNSUPPORTED, "this build of Penstock has no ORC module");
        error_hint(error, "Build it where micromamba is installed, or with --with-orc.");
        return NULL;
    }
    module = module ? module : dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const void *found = module ? dlsym(module, name) : NULL;
    if (!found)
        error_set(error, ERR_UNSUPPORTED, "the ORC module cannot be loaded: %s", dlerror());
    return found;
}

static bool open_file(const char *path, const ReadOptions *options, StoredFile *file,
                      GError **error)
{
    const Decoder *decoder = orc_module_find("orc_decoder", error);
    if (decoder)
        return decoded_open(&format, decoder, path, options, file, error);
    g_prefix_error(error, "Cannot read %s: ", options->table ? options->table : path);
    return false;
}

static const FileFormat format = {"ORC", open_file, decoded_project, decoded_append_scan};

static char *relation(const Duck *duck G_GNUC_UNUSED, const ScanFiles *files,
                      const GPtrArray *filters, GError **error)
{
    const char *forced = properties_find_folded(files->table->properties, POSITIONAL_PROPERTY);
    Matching matching = !forced                                   ? MATCH_AS_FITS
                        : g_ascii_strcasecmp(forced, "true") == 0 ? MATCH_BY_POSITION
                                                                  : MATCH_UNLESS_MADE_UP;
    ReadOptions options = {.is_transactional = table_is_transactional(files->table),
                           .matching = matching};
    return external_relation(&format, options, files, filters, error);
}

const Scanner orc_scanner = {
    .files = &format,
    .set_up = decoded_set_up,
    .relation = relation,
    .explain = decoded_explain,
    .end_query = decoded_end_query,
};
