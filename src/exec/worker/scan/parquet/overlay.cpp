/* In C++ because the engine's C interface has no file systems. */
#include "exec/worker/scan/parquet/overlay.h"

#include <duckdb.hpp>
#include <memory>

namespace
{

using namespace duckdb;

class Handle : public FileHandle
{
  public:
    Handle(FileSystem &system, const string &name, FileOpenFlags mode, const Overlay &overlay)
        : FileHandle(system, name, mode), file(nullptr, overlay.close), read(overlay.read)
    {
        g_autoptr(GError) error = nullptr;
        file.reset(overlay.open(name.c_str(), &size, &error));
        if (!file)
            Fail(error);
    }

    void Close() override
    {
    }

    void ReadAt(void *buffer, int64_t length, int64_t offset)
    {
        g_autoptr(GError) error = nullptr;
        if (!read(file.get(), buffer, length, offset, &error))
            Fail(error);
    }

    int64_t Size() const
    {
        return size;
    }

  private:
    [[noreturn]] void Fail(const GError *cause) const
    {
        throw IOException("The file '" + path + "' " + cause->message);
    }

    std::unique_ptr<OverlaidFile, decltype(Overlay::close)> file;
    decltype(Overlay::read) read;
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
        if (overlay.is_remote(pattern.c_str()))
            return {OpenFileInfo(pattern)};
        return local->Glob(pattern, opener);
    }

    unique_ptr<FileHandle> OpenFile(const string &path, FileOpenFlags flags,
                                    optional_ptr<FileOpener> /* opener */) override
    {
        return make_uniq<Handle>(*this, path, flags, overlay);
    }

    void Read(FileHandle &handle, void *buffer, int64_t length, idx_t location) override
    {
        static_cast<Handle &>(handle).ReadAt(buffer, length, static_cast<int64_t>(location));
    }

    int64_t GetFileSize(FileHandle &handle) override
    {
        return static_cast<Handle &>(handle).Size();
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

    bool OnDiskFile(FileHandle &handle) override
    {
        return !overlay.is_remote(handle.path.c_str());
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
