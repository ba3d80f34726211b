/*
 * It follows SQLite's documented file format, and writes through SQLite's own descriptor while that
 * has the write lock and the log is folded in. As no byte that has a meaning changes, neither a
 * reader nor a crash can tell.
 */
#include "store/wipe.h"

#include <sqlite3.h>
#include <string.h>

#include "base/error.h"

#define PAGES_PER_STEP 256
#define FILE_HEADER_BYTES 100
#define RESERVED_OFFSET 20
#define FIRST_TRUNK_OFFSET 32
#define AUTO_VACUUM_OFFSET 52
/* An overflow page starts with a page's number. Below this, that cannot pass for a tree's kind. */
#define MAX_PAGES (1 << 25)
/* Reading a damaged cell may go this far past its page. */
#define SLACK_BYTES 32

enum { INDEX_BRANCH = 2, TABLE_BRANCH = 5, INDEX_LEAF = 10, TABLE_LEAF = 13 };

typedef struct {
    int64_t number;
    guint8 *bytes;
    bool is_changed;
} Page;

typedef struct {
    sqlite3_file *file;
    int64_t page_bytes, pages;
    int64_t first, end; /* the numbers of this step's pages */
    bool is_free[PAGES_PER_STEP];
    Page page, other;
    bool has_written;
    int status;
} Wiper;

static int64_t number_at(const guint8 *bytes, int width)
{
    int64_t number = 0;
    while (width--)
        number = number << 8 | *bytes++;
    return number;
}

static int64_t take_varint(const guint8 **at)
{
    uint64_t number = 0;
    for (int i = 0; i < 8; i++) {
        number = number << 7 | (**at & 0x7F);
        if (!(*(*at)++ & 0x80))
            return (int64_t)number;
    }
    return (int64_t)(number << 8 | *(*at)++);
}

static bool require(Wiper *wiper, bool is_sound)
{
    if (!is_sound && wiper->status == SQLITE_OK)
        wiper->status = SQLITE_CORRUPT;
    return wiper->status == SQLITE_OK;
}

static bool load(Wiper *wiper, Page *page, int64_t number)
{
    *page = (Page){number, page->bytes, false};
    if (require(wiper, number >= 1 && number <= wiper->pages))
        wiper->status = wiper->file->pMethods->xRead(
            wiper->file, page->bytes, (int)wiper->page_bytes, (number - 1) * wiper->page_bytes);
    /* A last page that was freed before it was ever written reads as zeros. */
    if (wiper->status == SQLITE_IOERR_SHORT_READ)
        wiper->status = SQLITE_OK;
    return wiper->status == SQLITE_OK;
}

static void save(Wiper *wiper, const Page *page)
{
    if (!page->is_changed || wiper->status != SQLITE_OK)
        return;
    wiper->has_written = true;
    wiper->status = wiper->file->pMethods->xWrite(wiper->file, page->bytes, (int)wiper->page_bytes,
                                                  (page->number - 1) * wiper->page_bytes);
}

static void zero(Wiper *wiper, Page *page, int64_t start, int64_t end)
{
    if (!require(wiper, start <= end && end <= wiper->page_bytes) || start == end)
        return;
    guint8 *bytes = page->bytes + start;
    size_t length = (size_t)(end - start);
    page->is_changed |= *bytes || memcmp(bytes, bytes + 1, length - 1) != 0;
    memset(bytes, 0, length);
}

static bool mark_free(Wiper *wiper, int64_t number)
{
    return number >= wiper->first && number < wiper->end &&
           (wiper->is_free[number - wiper->first] = true);
}

/* A trunk has the next one's number, a count, and the numbers of so many free pages. */
static void wipe_free_pages(Wiper *wiper, int64_t trunk)
{
    Page *page = &wiper->page;
    for (int64_t seen = 0; trunk && require(wiper, seen < wiper->pages) && load(wiper, page, trunk);
         seen++, trunk = number_at(page->bytes, 4)) {
        int64_t end = 8 + 4 * number_at(page->bytes + 4, 4);
        for (int64_t at = 8; at < end && require(wiper, end <= wiper->page_bytes); at += 4) {
            int64_t leaf = number_at(page->bytes + at, 4);
            if (mark_free(wiper, leaf) && load(wiper, &wiper->other, leaf)) {
                zero(wiper, &wiper->other, 0, wiper->page_bytes);
                save(wiper, &wiper->other);
            }
        }
        if (mark_free(wiper, trunk))
            zero(wiper, page, end, wiper->page_bytes);
        save(wiper, page);
    }
}

/* What does not fit in a cell goes on in a chain of pages, and seldom fills the last. */
static void wipe_overflow(Wiper *wiper, int kind, const guint8 *cell)
{
    int64_t size = wiper->page_bytes;
    cell += kind == INDEX_BRANCH ? 4 : 0;
    int64_t payload = take_varint(&cell);
    int64_t most = kind == TABLE_LEAF ? size - 35 : (size - 12) * 64 / 255 - 23;
    if (payload <= most)
        return;
    if (kind == TABLE_LEAF)
        take_varint(&cell);
    int64_t least = (size - 12) * 32 / 255 - 23;
    int64_t local = least + (payload - least) % (size - 4);
    local = local <= most ? local : least;
    if (!require(wiper, cell + local + 4 <= wiper->page.bytes + size))
        return;
    int64_t next = number_at(cell + local, 4);
    int64_t left = payload - local;
    for (;
         left > 0 && require(wiper, left / size < wiper->pages) && load(wiper, &wiper->other, next);
         left -= size - 4)
        next = number_at(wiper->other.bytes, 4);
    if (!require(wiper, !next))
        return;
    zero(wiper, &wiper->other, size + left, size);
    save(wiper, &wiper->other);
}

/* It has a header, its cells' offsets, a gap, and then the cells with a list of holes among them.
 */
static void wipe_tree_page(Wiper *wiper)
{
    Page *page = &wiper->page;
    const guint8 *header = page->bytes + (page->number == 1 ? FILE_HEADER_BYTES : 0);
    int kind = *header;
    bool is_leaf = kind == TABLE_LEAF || kind == INDEX_LEAF;
    if (!is_leaf && kind != TABLE_BRANCH && kind != INDEX_BRANCH)
        return;
    int64_t offsets = header - page->bytes + (is_leaf ? 8 : 12);
    int64_t gap = offsets + 2 * number_at(header + 3, 2);
    int64_t cells = number_at(header + 5, 2) ? number_at(header + 5, 2) : 1 << 16;
    zero(wiper, page, gap, cells);
    for (int64_t hole = number_at(header + 1, 2), floor = cells;
         hole && require(wiper, hole >= floor && hole + 4 <= wiper->page_bytes);
         hole = number_at(page->bytes + hole, 2)) {
        floor = hole + number_at(page->bytes + hole + 2, 2);
        zero(wiper, page, hole + 4, floor);
    }
    for (int64_t at = offsets; kind != TABLE_BRANCH && at < gap && require(wiper, true); at += 2) {
        int64_t cell = number_at(page->bytes + at, 2);
        if (require(wiper, cell >= cells && cell < wiper->page_bytes))
            wipe_overflow(wiper, kind, page->bytes + cell);
    }
    save(wiper, page);
}

static bool wipe_pages(Wiper *wiper, GError **error)
{
    g_autofree guint8 *bytes = wiper->page.bytes = g_malloc0(wiper->page_bytes + SLACK_BYTES);
    g_autofree guint8 *other = wiper->other.bytes = g_malloc0(wiper->page_bytes);
    load(wiper, &wiper->page, 1);
    if (wiper->pages >= MAX_PAGES || bytes[RESERVED_OFFSET] ||
        number_at(bytes + AUTO_VACUUM_OFFSET, 4))
        return error_set(error, ERR_UNSUPPORTED,
                         "The sys database is too large, or laid out by another program, for its "
                         "free space to be wiped. Stop the server, and VACUUM it with sqlite3");
    wipe_free_pages(wiper, number_at(bytes + FIRST_TRUNK_OFFSET, 4));
    for (int64_t number = wiper->first; number < wiper->end; number++)
        if (!wiper->is_free[number - wiper->first] && load(wiper, &wiper->page, number))
            wipe_tree_page(wiper);
    if (wiper->has_written && wiper->status == SQLITE_OK)
        wiper->status = wiper->file->pMethods->xSync(wiper->file, SQLITE_SYNC_NORMAL);
    return wiper->status == SQLITE_OK ||
           error_set(error, ERR_STORAGE, "Cannot wipe the free space of the sys database: %s",
                     sqlite3_errstr(wiper->status));
}

WipeProgress wipe_step(Store *store, int64_t *done, GError **error)
{
    int64_t version = store_number(store, "PRAGMA data_version");
    bool is_last = *done >= store_number(store, "PRAGMA page_count");
    bool is_folded = store_fold_log(store, is_last);
    store_run(store, "BEGIN IMMEDIATE", "");
    Wiper wiper = {.page_bytes = store_number(store, "PRAGMA page_size"),
                   .pages = store_number(store, "PRAGMA page_count"),
                   .first = *done + 1};
    wiper.end = MIN(*done + PAGES_PER_STEP, wiper.pages) + 1;
    /* Another connection may have written since. */
    is_folded &= version == store_number(store, "PRAGMA data_version");
    g_autoptr(GError) fault = NULL;
    sqlite3_file_control(store_connection(store), "main", SQLITE_FCNTL_FILE_POINTER, &wiper.file);
    if (is_folded && !is_last && !store_has_failed(store) && wipe_pages(&wiper, &fault))
        *done = wiper.end - 1;
    if (fault)
        store_fail(store, g_steal_pointer(&fault));
    bool has_ended = store_end(store, error);
    /* The pages in its cache would bring back what was wiped. */
    sqlite3_db_release_memory(store_connection(store));
    return !has_ended ? WIPE_FAILED : !is_folded ? WIPE_WAITS : is_last ? WIPE_DONE : WIPE_GOES_ON;
}
