/* The library takes a writer's zone for a file's name, which Java's PST and GMT+08:00 are not. */
#include <dlfcn.h>
#include <string>

#include "exec/worker/scan/orc/module/host.h"

static std::string FileOfZone(const std::string &given)
{
    const Zone *zone = zone_find_as_java(given.data(), given.size());
    const char *name = zone ? zone_name(zone) : nullptr;
    if (!name)
        return given;
    /* For a name in its own list of aliases, it frees a zone that another thread may be using. */
    if (*name != '+' && *name != '-')
        return std::string("./") + name;
    /* These files have the sign the other way round. */
    return g_str_has_suffix(name, ":00")
               ? (*name == '+' ? "Etc/GMT-" : "Etc/GMT+") + std::to_string(std::stoi(name + 1))
               : given;
}

namespace orc
{

class Timezone;

/* The module is searched before the library, so the library's own calls come here. */
const Timezone &getTimezoneByName(const std::string &zone)
{
    static const auto original = [] {
        Dl_info own{};
        dladdr(reinterpret_cast<void *>(&getTimezoneByName), &own);
        return reinterpret_cast<decltype(&getTimezoneByName)>(dlsym(RTLD_NEXT, own.dli_sname));
    }();
    return original(FileOfZone(zone));
}

} // namespace orc
