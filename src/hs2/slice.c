#include "hs2/slice.h"

#include <string.h>

#include "base/error.h"
#include "base/pace.h"

typedef ThriftTransportClass SliceTransportClass;

GType slice_transport_get_type(void);
G_DEFINE_TYPE(SliceTransport, slice_transport, THRIFT_TYPE_TRANSPORT)

static gboolean has_bytes(ThriftTransport *transport, glong count, GError **error)
{
    if (count >= 0 && (gsize)count <= ((SliceTransport *)transport)->input_left)
        return TRUE;
    return error_set(error, ERR_PROTOCOL, "the message is cut short");
}

static gint32 slice_read(ThriftTransport *transport, gpointer into, guint32 length, GError **error)
{
    SliceTransport *slice = (SliceTransport *)transport;
    if (!pace_check(error) || !has_bytes(transport, length, error))
        return -1;
    if (length)
        memcpy(into, slice->input, length);
    slice->input += length;
    slice->input_left -= length;
    return (gint32)length;
}

static gboolean slice_write(ThriftTransport *transport, gpointer bytes, guint32 length,
                            GError **error G_GNUC_UNUSED)
{
    pace_point();
    g_byte_array_append(((SliceTransport *)transport)->output, bytes, length);
    return TRUE;
}

static void slice_transport_class_init(SliceTransportClass *class)
{
    class->read = class->read_all = slice_read;
    class->write = slice_write;
    class->checkReadBytesAvailable = has_bytes;
}

static void slice_transport_init(SliceTransport *slice G_GNUC_UNUSED)
{
}

SliceTransport *slice_transport_new(void)
{
    return g_object_new(slice_transport_get_type(), NULL);
}
