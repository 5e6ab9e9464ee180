#include "vector_file.h"

#include <math.h>
#include <string.h>

#include "decimal.h"

#define FLOAT_OVERFLOW 0x1.ffffffp127 /* the least double that rounds to an infinite float */

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

static const char *trim_end(const char *start, const char *end)
{
    while (end > start && is_blank(end[-1]))
        end--;
    return end;
}

static const char *field_start(const char *start, const char *end)
{
    while (end > start && ((unsigned char)end[-1] > ' ' || !is_blank(end[-1])))
        end--;
    return end;
}

static bool is_whole_number(const char *start, const char *end)
{
    for (; start < end; start++)
        if (*start == '.' || *start > '9')
            return false;
    return true;
}

/* Keys may hold spaces, so a number too many would pass for the end of the key. "route 66 0.1 0.2" is
 * a key; a last field written like the vector's first is not, unless a tab sets it apart. */
static bool key_ends_in_component(const char *key, const char *key_end, const char *first, const char *first_end)
{
    const char *last = field_start(key, key_end);
    double unused;
    if (last == key || (*key_end == '\t' && last[-1] == ' ') || !w2v_decimal_read(last, key_end, false, &unused))
        return false;
    return !is_whole_number(last, key_end) || is_whole_number(first, first_end);
}

/* The last `size` fields are the vector, and the rest is the key. */
static w2v_row_fault read_line(const char *buffer, const char *line, const char *end, w2v_rows *rows)
{
    const char *field = end, *field_end = end;
    for (size_t i = rows->size; i-- > 0;) {
        field_end = trim_end(line, field);
        field = field_start(line, field_end);
        if (field == line)
            return W2V_TOO_FEW_FIELDS;
        double value;
        if (!w2v_decimal_read(field, field_end, rows->doubles, &value) ||
            (!rows->doubles && fabs(value) >= FLOAT_OVERFLOW && isfinite(value))) {
            rows->fault_start = (size_t)(field - buffer);
            rows->fault_end = (size_t)(field_end - buffer);
            return W2V_NOT_A_NUMBER;
        }
        if (rows->doubles)
            ((double *)rows->vectors)[rows->rows * rows->size + i] = value;
        else
            ((float *)rows->vectors)[rows->rows * rows->size + i] = (float)value;
    }
    const char *key_end = trim_end(line, field);
    while (line < key_end && is_blank(*line))
        line++;
    if (key_ends_in_component(line, key_end, field, field_end))
        return W2V_TOO_MANY_NUMBERS;
    rows->keys[2 * rows->rows] = line - buffer;
    rows->keys[2 * rows->rows++ + 1] = key_end - buffer;
    return W2V_ROWS_OK;
}

w2v_row_fault w2v_read_text_rows(const char *buffer, size_t length, w2v_rows *rows)
{
    rows->rows = rows->consumed = 0;
    while (rows->rows < rows->room) {
        const char *line = buffer + rows->consumed, *newline = memchr(line, '\n', length - rows->consumed);
        if (!newline)
            break;
        const char *end = trim_end(line, newline);
        w2v_row_fault fault = end > line ? read_line(buffer, line, end, rows) : W2V_ROWS_OK;
        if (fault)
            return fault;
        rows->consumed = (size_t)(newline + 1 - buffer);
    }
    return W2V_ROWS_OK;
}

void w2v_read_binary_rows(const char *buffer, size_t length, w2v_rows *rows)
{
    const size_t bytes = rows->size * sizeof(float);
    for (rows->rows = rows->consumed = 0; rows->rows < rows->room; rows->rows++) {
        size_t start = rows->consumed;
        while (start < length && buffer[start] == '\n')
            start++;
        const char *space = memchr(buffer + start, ' ', length - start);
        if (!space || (size_t)(buffer + length - space - 1) < bytes)
            break;
        memcpy((char *)rows->vectors + rows->rows * bytes, space + 1, bytes);
        rows->keys[2 * rows->rows] = (int64_t)start;
        rows->keys[2 * rows->rows + 1] = space - buffer;
        rows->consumed = (size_t)(space + 1 - buffer) + bytes;
    }
}

size_t w2v_write_rows(char *buffer, const char *keys, const int64_t *ends, const float *vectors, size_t rows,
                      size_t size, bool binary, bool newlines)
{
    char *at = buffer;
    for (size_t row = 0, start = 0; row < rows; start = (size_t)ends[row++], vectors += size) {
        memcpy(at, keys + start, (size_t)ends[row] - start);
        at += (size_t)ends[row] - start;
        if (binary) {
            memcpy(at, vectors, size * sizeof(float));
            at += size * sizeof(float);
        }
        for (size_t i = 0; !binary && i < size; i++) {
            *at = ' ';
            at = w2v_decimal_write(at + (i > 0), vectors[i]);
        }
        if (newlines)
            *at++ = '\n';
    }
    return (size_t)(at - buffer);
}
