#include "exec/worker/scan/orc/module/fields.h"

#include <stdexcept>

static DataType simple(TypeKind kind, uint64_t precision = 0, uint64_t scale = 0)
{
    return {kind, static_cast<int>(precision), static_cast<int>(scale), nullptr};
}

static DataType decimal_type(const orc::Type &type)
{
    if (!type.getPrecision())
        return simple(TYPE_DECIMAL, DECIMAL_MAX_PRECISION, OLD_DECIMAL_SCALE);
    if (type.getPrecision() > DECIMAL_MAX_PRECISION || type.getScale() > type.getPrecision())
        throw std::runtime_error("it has the impossible type " + type.toString());
    return simple(TYPE_DECIMAL, type.getPrecision(), type.getScale());
}

DataType orc_hive_type(const orc::Type &type)
{
    switch (type.getKind()) {
    case orc::BOOLEAN:
        return simple(TYPE_BOOLEAN);
    case orc::BYTE:
        return simple(TYPE_TINYINT);
    case orc::SHORT:
        return simple(TYPE_SMALLINT);
    case orc::INT:
        return simple(TYPE_INT);
    case orc::LONG:
        return simple(TYPE_BIGINT);
    case orc::FLOAT:
        return simple(TYPE_FLOAT);
    case orc::DOUBLE:
        return simple(TYPE_DOUBLE);
    case orc::STRING:
        return simple(TYPE_STRING);
    case orc::VARCHAR:
        return simple(TYPE_VARCHAR, type.getMaximumLength());
    case orc::CHAR:
        return simple(TYPE_CHAR, type.getMaximumLength());
    case orc::DECIMAL:
        return decimal_type(type);
    case orc::DATE:
        return simple(TYPE_DATE);
    case orc::TIMESTAMP:
    case orc::TIMESTAMP_INSTANT:
        return simple(TYPE_TIMESTAMP);
    case orc::LIST:
        return simple(TYPE_ARRAY);
    case orc::MAP:
        return simple(TYPE_MAP);
    case orc::STRUCT:
    case orc::UNION:
        return simple(type.getSubtypeCount() ? TYPE_STRUCT : TYPE_VOID);
    default:
        return simple(TYPE_BINARY);
    }
}

static StoredField *new_field(const std::string &name, DataType type)
{
    return static_cast<StoredField *>(
        stored_field_new(sizeof(StoredField), name.data(), name.size(), type));
}

static void add_children(StoredField *parent, const orc::Type &type, int level)
{
    if (level > STORED_MAX_LEVELS)
        throw std::runtime_error("its types nest too deep");
    if (type.getKind() == orc::UNION && type.getSubtypeCount())
        g_ptr_array_add(parent->children, new_field("tag", simple(TYPE_TINYINT)));
    for (uint64_t i = 0; i < type.getSubtypeCount(); i++) {
        const orc::Type &member = *type.getSubtype(i);
        StoredField *child = new_field(type.getKind() == orc::STRUCT ? type.getFieldName(i)
                                                                     : "field" + std::to_string(i),
                                       orc_hive_type(member));
        g_ptr_array_add(parent->children, child);
        guint64 id = 0;
        if (member.hasAttributeKey("iceberg.id") &&
            g_ascii_string_to_unsigned(member.getAttributeValue("iceberg.id").c_str(), 10, 0,
                                       G_MAXINT, &id, nullptr))
            child->id = static_cast<int>(id);
        add_children(child, member, level + 1);
    }
}

StoredField *orc_fields(const orc::Type &root)
{
    if (root.getKind() != orc::STRUCT)
        throw std::runtime_error("it holds lone values, and no rows of columns");
    g_autoptr(StoredField) field = new_field("", simple(TYPE_STRUCT));
    add_children(field, root, 1);
    return static_cast<StoredField *>(g_steal_pointer(&field));
}
