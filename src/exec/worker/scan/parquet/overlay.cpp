/* In C++ because the engine's C interface has no file systems. */
#include "exec/worker/scan/parquet/overlay.h"

#include <cerrno>
#include <cstring>
#include <duckdb.hpp>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace
{

using namespace duckdb;

struct OverlaidFile : FileHandle {
    using FileHandle::FileHandle;

    ~OverlaidFile() override
    {
        g_bytes_unref(ending);
        if (descriptor >= 0)
            close(descriptor);
    }

    void Close() override
    {
    }

    [[noreturn]] void Fail(const string &cause) const
    {
        throw IOException("The file '" + path + "' " + cause);
    }

    int64_t Size() const
    {
        return ending_offset + static_cast<int64_t>(g_bytes_get_size(ending));
    }

    int descriptor = -1;
    struct stat status = {};
    GBytes *ending = nullptr;
    int64_t ending_offset = 0;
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
        auto file = make_uniq<OverlaidFile>(*this, path, flags);
        file->descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
        if (file->descriptor < 0 || fstat(file->descriptor, &file->status) != 0)
            file->Fail(string("cannot be read: ") + g_strerror(errno));
        g_autoptr(GError) error = nullptr;
        file->ending = overlay.ending(path.c_str(), file->descriptor, file->status.st_size,
                                      &file->ending_offset, &error);
        if (!file->ending)
            file->Fail(error->message);
        return unique_ptr<FileHandle>(file.release());
    }

    void Read(FileHandle &handle, void *buffer, int64_t length, idx_t location) override
    {
        auto &file = static_cast<OverlaidFile &>(handle);
        auto *out = static_cast<char *>(buffer);
        auto offset = static_cast<int64_t>(location);
        if (offset < 0 || length < 0 || length > file.Size() - offset)
            file.Fail("has a page that lies outside it");
        while (length && offset < file.ending_offset) {
            ssize_t got =
                pread(file.descriptor, out, MIN(length, file.ending_offset - offset), offset);
            if (got <= 0)
                file.Fail(string("cannot be read: ") +
                          (got ? g_strerror(errno) : "it was cut short"));
            out += got;
            offset += got;
            length -= got;
        }
        const auto *ending = static_cast<const char *>(g_bytes_get_data(file.ending, nullptr));
        if (length)
            memcpy(out, ending + (offset - file.ending_offset), length);
    }

    int64_t GetFileSize(FileHandle &handle) override
    {
        return static_cast<OverlaidFile &>(handle).Size();
    }

    timestamp_t GetLastModifiedTime(FileHandle &handle) override
    {
        return timestamp_t(static_cast<OverlaidFile &>(handle).status.st_mtime * G_USEC_PER_SEC);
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
