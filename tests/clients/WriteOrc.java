import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.TimeZone;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.*;
import org.apache.orc.*;

/**
 * Writes ORC with the library that Hive and Spark use. Each line of input is a file, as JSON: its
 * path, options, zone, and either a schema and rows or a file to copy. An empty line answers it.
 */
public class WriteOrc {
    static void put(TypeDescription type, ColumnVector column, int row, JsonNode value) {
        column.ensureSize(row + 1, true);
        if (value.isNull()) {
            column.noNulls = false;
            column.isNull[row] = true;
        } else if (column instanceof DateColumnVector dates) {
            // The writer takes days on Java's old calendar, and converts them if it is to.
            long millis = Date.valueOf(value.asText()).getTime();
            dates.vector[row] = Math.floorDiv(millis + TimeZone.getDefault().getOffset(millis), 86400000);
        } else if (column instanceof LongColumnVector longs) {
            longs.vector[row] = value.asLong();
        } else if (column instanceof DoubleColumnVector doubles) {
            doubles.vector[row] = value.asDouble();
        } else if (column instanceof BytesColumnVector bytes) {
            byte[] text = value.asText().getBytes(StandardCharsets.ISO_8859_1);
            bytes.setRef(row, text, 0, text.length);
        } else if (column instanceof DecimalColumnVector decimals) {
            decimals.set(row, HiveDecimal.create(value.asText()));
        } else if (column instanceof TimestampColumnVector times) {
            String text = value.asText();
            times.set(row, text.endsWith("Z") ? Timestamp.from(Instant.parse(text)) : Timestamp.valueOf(text));
        } else {
            putNested(type, column, row, value);
        }
    }

    /** A struct is an array of its fields, a map one of pairs, and a union a tag and a value. */
    static void putNested(TypeDescription type, ColumnVector column, int row, JsonNode value) {
        var types = type.getChildren();
        if (column instanceof StructColumnVector struct) {
            for (int i = 0; i < types.size(); i++)
                put(types.get(i), struct.fields[i], row, value.get(i));
        } else if (column instanceof UnionColumnVector union) {
            int tag = union.tags[row] = value.get(0).asInt();
            put(types.get(tag), union.fields[tag], row, value.get(1));
        } else if (column instanceof MultiValuedColumnVector many) {
            many.offsets[row] = many.childCount;
            many.lengths[row] = value.size();
            for (JsonNode item : value) {
                if (many instanceof MapColumnVector map) {
                    put(types.get(0), map.keys, many.childCount, item.get(0));
                    put(types.get(1), map.values, many.childCount++, item.get(1));
                } else {
                    put(types.get(0), ((ListColumnVector) many).child, many.childCount++, item);
                }
            }
        }
    }

    static void write(JsonNode file) throws Exception {
        TimeZone.setDefault(TimeZone.getTimeZone(file.path("zone").asText("UTC")));
        var settings = new Configuration(false);
        file.path("options").fields().forEachRemaining(o -> settings.set(o.getKey(), o.getValue().asText()));
        Reader source = file.has("copy")
            ? OrcFile.createReader(new Path(file.get("copy").asText()), OrcFile.readerOptions(settings))
            : null;
        var type = source != null ? source.getSchema() : TypeDescription.fromString(file.get("schema").asText());
        var batch = type.createRowBatch();
        try (var writer = OrcFile.createWriter(new Path(file.get("path").asText()),
                                               OrcFile.writerOptions(settings).setSchema(type).overwrite(true))) {
            for (var rows = source != null ? source.rows() : null; rows != null && rows.nextBatch(batch);)
                writer.addRowBatch(batch);
            for (JsonNode row : file.path("rows")) {
                for (int i = 0; i < batch.cols.length; i++)
                    put(type.getChildren().get(i), batch.cols[i], 0, row.get(i));
                batch.size = 1;
                writer.addRowBatch(batch);
                // A batch that is reset still says that its calendar has been converted.
                batch = type.createRowBatch();
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; System.out.println())
            write(new ObjectMapper().readTree(line));
    }
}
