/* In C++ because the engine's C interface has no file systems. */
#include "exec/worker/scan/parquet/overlay.h"

#include <duckdb.hpp>
#include <memory>

namespace
{

using namespace duckdb;

struct Handle : FileHandle {
    Handle(FileSystem &system, const string &name, FileOpenFlags mode, const Overlay &overlay)
        : FileHandle(system, name, mode), file(nullptr, overlay.close)
    {
        g_autoptr(GError) error = nullptr;
        file.reset(overlay.open(name.c_str(), &size, &error));
        if (!file)
            Fail(error);
    }

    void Close() override
    {
    }

    [[noreturn]] void Fail(const GError *cause) const
    {
        throw IOException("The file '" + path + "' " + cause->message);
    }

    std::unique_ptr<OverlaidFile, void (*)(OverlaidFile *)> file;
    int64_t size = 0;
};

class OverlayFileSystem : public FileSystem
{
  public:
    explicit OverlayFileSystem(Overlay given) : overlay(given)
    {
    }

    string GetName() const override
    {
        return "OverlayFileSystem";
    }

    bool CanHandleFile(const string &path) override
    {
        return overlay.covers(path.c_str());
    }

    vector<OpenFileInfo> Glob(const string &pattern, FileOpener *opener) override
    {
        return local->Glob(pattern, opener);
    }

    unique_ptr<FileHandle> OpenFile(const string &path, FileOpenFlags flags,
                                    optional_ptr<FileOpener> /* opener */) override
    {
        return make_uniq<Handle>(*this, path, flags, overlay);
    }

    void Read(FileHandle &handle, void *buffer, int64_t length, idx_t location) override
    {
        auto &ours = static_cast<Handle &>(handle);
        g_autoptr(GError) error = nullptr;
        if (!overlay.read(ours.file.get(), buffer, length, static_cast<int64_t>(location), &error))
            ours.Fail(error);
    }

    int64_t GetFileSize(FileHandle &handle) override
    {
        return static_cast<Handle &>(handle).size;
    }

    /* It serves only the engine's caches, which are off. */
    timestamp_t GetLastModifiedTime(FileHandle & /* handle */) override
    {
        return timestamp_t(0);
    }

    bool CanSeek() override
    {
        return true;
    }

    bool OnDiskFile(FileHandle & /* handle */) override
    {
        return true;
    }

  private:
    Overlay overlay;
    unique_ptr<FileSystem> local = CreateLocal();
};

} // namespace

bool overlay_register(duckdb_connection connection, Overlay overlay)
{
    try {
        ClientContext &context = *reinterpret_cast<Connection *>(connection)->context;
        FileSystem::GetFileSystem(context).RegisterSubSystem(make_uniq<OverlayFileSystem>(overlay));
        return true;
    } catch (const std::exception &) {
        return false;
    }
}
